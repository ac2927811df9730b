package formula

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula/internal/algebra"
)

// An Explanation is a loss and its derivatives, written in NumPy.
type Explanation struct {
	// Text has all of it, a statement a line: definitions, then "loss = …", "dw = …"
	// for each parameter, and any Hessian. It is a formula for a hand gradient.
	Text string
	// LaTeX has the same lines as an align* environment of amsmath.
	LaTeX string

	// Shared defines, in lines such as "h1 = tanh(X @ W1)", the names that Loss and
	// Gradients use. It is empty for a model of one parameter, whose formulas each
	// begin with their own definitions so that they can be pasted.
	Shared []string

	Loss      string
	Gradients []string // one for each of the graph's Params

	// Hessian, from [ExplainHessian], begins with its own definitions. Without
	// Directions it ends in the matrix. With them it ends in the matrix's product
	// with those arrays: for several parameters, a statement for each one's part.
	Hessian    string
	Directions []string // such as "v": one for each parameter, and shaped like it
}

// Explain reads the loss and gorgonia's symbolic gradient from g, and simplifies
// them. It derives nothing: a custom op's wrong gradient is shown wrong.
func Explain(g *graph.Graph) (Explanation, error) {
	r, lines, err := readGradient(g)
	if err != nil {
		return Explanation{}, err
	}
	return r.explain(lines, curvature{}), nil
}

// ExplainHessian is like [Explain], and reads gorgonia's second derivative too.
// That is a product with a direction. For one parameter of up to one axis, the
// direction is moved out to leave the matrix, if that has a formula.
func ExplainHessian(g *graph.Graph) (Explanation, error) {
	r, lines, err := readGradient(g)
	if err != nil {
		return Explanation{}, err
	}
	second, err := r.graph.SecondDerivatives()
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
