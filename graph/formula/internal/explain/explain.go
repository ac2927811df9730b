// Package explain turns a graph into text. It takes a [graph.Graph], with any notes
// that a formula left on it. It gives the loss and gorgonia's derivatives as NumPy
// and LaTeX ([Gradient], [Hessian]), or as a drawing for Graphviz ([DOT]).
//
// Start at readGradient in derivatives.go, which chooses the nodes to read, and then
// reader.go, which turns a node into a term of package algebra. It leaves inputs,
// named calls, array ops and indexing to a file each. This file prints the terms.
package explain

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula/internal/algebra"
)

// An Explanation has the fields of formula.Explanation, which documents them.
type Explanation struct {
	Text, LaTeX string
	Shared      []string
	Loss        string
	Gradients   []string
	Hessian     string
	Directions  []string
}

// Gradient explains g's loss and gradient. isFunction reports whether a name is that
// of a function in formulas, which a printed definition must not hide.
func Gradient(g *graph.Graph, isFunction func(name string) bool) (Explanation, error) {
	r, lines, err := readGradient(g, isFunction)
	if err != nil {
		return Explanation{}, err
	}
	return r.explain(lines, curvature{}), nil
}

// Hessian is like [Gradient], and explains the second derivative too.
func Hessian(g *graph.Graph, isFunction func(name string) bool) (Explanation, error) {
	r, lines, err := readGradient(g, isFunction)
	if err != nil {
		return Explanation{}, err
	}
	second, err := g.SecondDerivatives()
	if err != nil {
		return Explanation{}, err
	}
	return r.explain(lines, r.curvature(second)), nil
}

func (r *reader) explain(gradient []line, c curvature) Explanation {
	var e Explanation
	lines := slices.Concat(gradient, c.lines)
	hidesInput := func(l line) int { return basic.OneIf(r.used[l.name]) } // as dx does, if dx is given
	slices.SortStableFunc(lines, func(a, b line) int { return hidesInput(a) - hidesInput(b) })
	page := r.Arrange(termsOf(lines)...)
	e.Text, e.LaTeX = r.text(page, lines, c.directions), latex(page, lines)

	var formulas []string
	if len(r.graph.Params) == 1 {
		formulas = []string{r.alone(gradient[0]), r.alone(gradient[1])}
	} else {
		page = r.Arrange(termsOf(gradient)...)
		e.Shared = r.definitions(page)
		for _, result := range page.Results {
			formulas = append(formulas, result.NumPy())
		}
	}
	e.Loss, e.Gradients = formulas[0], formulas[1:]

	switch {
	case len(c.lines) == 1:
		e.Hessian = r.alone(c.lines[0])
	case len(c.lines) > 1:
		page = r.Arrange(termsOf(c.lines)...)
		e.Hessian = strings.Join(append(r.definitions(page), results(page, c.lines)...), "; ")
	}
	for _, direction := range c.directions {
		e.Directions = append(e.Directions, direction.name)
	}
	return e
}

func (r *reader) alone(l line) string {
	page := r.ArrangeAlone(l.term)
	return strings.Join(append(r.definitions(page), page.Results[0].NumPy()), "; ")
}

// definitions begins with "y = y" if the loss redefined y: a text that defines an
// input's name starts from the input.
func (r *reader) definitions(page algebra.Page) (statements []string) {
	for _, name := range r.redefined {
		statements = append(statements, name+" = "+name)
	}
	for _, d := range page.Definitions {
		statements = append(statements, d.Name+" = "+d.NumPy())
	}
	return statements
}

func results(page algebra.Page, lines []line) (statements []string) {
	for i, l := range lines {
		statements = append(statements, l.name+" = "+page.Results[i].NumPy())
	}
	return statements
}

func (r *reader) text(page algebra.Page, lines, directions []line) string {
	var statements []string
	if len(directions) > 0 {
		statements = append(statements, "# Hv is the Hessian times v, which may be any direction.")
		for _, direction := range directions {
			statements = append(statements, direction.name+" = "+r.Spell(direction.term))
		}
	}
	if len(r.redefined) > 0 {
		statements = append(statements, "# As before the loss redefined it: "+strings.Join(r.redefined, ", "))
	}
	return strings.Join(slices.Concat(statements, r.definitions(page), results(page, lines)), "\n") + "\n"
}

func latex(page algebra.Page, lines []line) string {
	var rows []string
	for _, d := range page.Definitions {
		rows = append(rows, algebra.LaTeXName(d.Name)+" &= "+d.LaTeX())
	}
	for i, l := range lines {
		rows = append(rows, l.latex+" &= "+page.Results[i].LaTeX())
	}
	return "\\begin{align*}\n  " + strings.Join(rows, " \\\\\n  ") + "\n\\end{align*}\n"
}
