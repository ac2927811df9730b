package formula

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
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
// them. It derives nothing: a gradient that gorgonia gets wrong is shown wrong.
func Explain(g *graph.Graph) (Explanation, error) {
	r := newReader(g)
	lines, err := r.gradient()
	if err != nil {
		return Explanation{}, err
	}
	return r.explain(lines, curvature{}), nil
}

// ExplainHessian is like [Explain], and reads gorgonia's second derivative too.
// That is a product with a direction. For one parameter of up to one axis, the
// direction is moved out to leave the matrix, if that has a formula.
func ExplainHessian(g *graph.Graph) (Explanation, error) {
	r := newReader(g)
	lines, err := r.gradient()
	if err != nil {
		return Explanation{}, err
	}
	second, err := g.SecondDerivatives()
	if err != nil {
		return Explanation{}, err
	}
	return r.explain(lines, r.curvature(second)), nil
}

// A line is one of an explanation's results.
type line struct {
	name, latex string
	term        *algebra.Term
}

func termsOf(lines []line) (terms []*algebra.Term) {
	for _, l := range lines {
		terms = append(terms, l.term)
	}
	return terms
}

const latexLoss = `\mathcal{L}`

func latexGradient(name string) string {
	return `\nabla_{` + algebra.LaTeXName(name) + "} " + latexLoss
}

// gradient returns the line of the loss, and one for each parameter.
func (r *reader) gradient() ([]line, error) {
	derivatives, err := r.graph.Derivatives()
	if err != nil {
		return nil, err
	}
	loss := r.read(r.graph.Loss).Term
	r.Authored()
	r.backward = true
	for _, p := range r.graph.Params {
		r.Reserve("d" + p.Name())
	}
	r.nameSteps(derivatives)
	lines := []line{{r.Fresh("loss"), latexLoss, loss}}
	for i, term := range r.readAll(derivatives) {
		name := r.graph.Params[i].Name()
		lines = append(lines, line{"d" + name, latexGradient(name), term})
	}
	return lines, nil
}

func (r *reader) readAll(nodes G.Nodes) (terms []*algebra.Term) {
	for _, n := range nodes {
		terms = append(terms, r.Fill(r.read(n)))
	}
	return terms
}

// nameSteps finds the steps of backpropagation that several others use. From then
// on they are read whole, as dS for the gradient in the author's S, or as delta1.
func (r *reader) nameSteps(derivatives G.Nodes) {
	forward := maps.Clone(r.readings)
	recurring := r.Recurring(r.readAll(derivatives))
	nodes := node.Sorted(r.graph.Loss)
	steps := map[*algebra.Term]*G.Node{} // the node of the loss whose gradient each is
	for _, n := range nodes {
		core := r.recurringGradient(n, recurring)
		if core != nil && r.defined[steps[core]] == "" {
			steps[core] = n
		}
	}
	count := 0
	for _, n := range nodes {
		switch {
		case steps[r.recurringGradient(n, recurring)] != n:
		case r.defined[n] != "":
			r.steps[n.Deriv()] = r.Fresh("d" + r.defined[n])
		default:
			count++
			r.steps[n.Deriv()] = r.Fresh(fmt.Sprint("delta", count))
		}
	}
	if len(r.steps) > 0 {
		r.readings = forward
	}
}

func (r *reader) recurringGradient(n *G.Node, recurring func(*algebra.Term) *algebra.Term) *algebra.Term {
	gradient, needed := r.readings[n.Deriv()]
	if !needed || n.Op() == nil {
		return nil
	}
	return recurring(gradient.Term)
}

// A curvature is the Hessian's line, or those of its product with the directions.
type curvature struct {
	lines      []line
	directions []line // each with a value that lets the text be pasted
}

func (r *reader) curvature(second graph.SymbolicHessian) (c curvature) {
	r.originals, r.backward = second.Originals, false // turned round twice, sums are in order
	params, one := r.graph.Params, len(r.graph.Params) == 1
	directions := make([]algebra.Array, len(params))
	for i, p := range params {
		name, shape := "v", r.read(p).Shape
		if !one {
			name += "_" + p.Name()
		}
		name = r.Fresh(name)
		directions[i] = algebra.Whole(r.Variable(name, shape))
		if one && len(shape) == 0 {
			directions[i].Term = r.Number(1)
		}
		c.directions = append(c.directions, line{name: name, term: r.Fill(algebra.Array{Term: r.Number(1), Shape: shape})})
	}
	for n, i := range second.Directions {
		r.readings[n] = directions[i]
	}
	hessian := `\nabla^2 ` + latexLoss
	for i, p := range params {
		product := r.part(second.Products[i], directions[i].Shape)
		if matrix, ok := r.Matrix(product, directions[i].Term); ok && one {
			return curvature{lines: []line{{r.Fresh("hessian"), hessian, r.Fill(matrix)}}}
		}
		latex := hessian + "[" + algebra.LaTeXName(c.directions[i].name) + "]"
		if !one {
			latex = "(" + hessian + "[v])_{" + algebra.LaTeXName(p.Name()) + "}"
		}
		c.lines = append(c.lines, line{r.Fresh("H" + c.directions[i].name), latex, r.Fill(product)})
	}
	return c
}

// part reads a parameter's part of the product, which has no node if it is zero.
func (r *reader) part(n *G.Node, shape algebra.Shape) algebra.Array {
	if n == nil {
		return algebra.Array{Term: r.Number(0), Shape: shape}
	}
	return r.read(n)
}

func (r *reader) explain(gradient []line, c curvature) Explanation {
	var e Explanation
	lines := slices.Concat(gradient, c.lines)
	page := r.Arrange(termsOf(lines)...)
	e.Text, e.LaTeX = r.text(page, lines, c.directions), latex(page, lines)

	var formulas []string
	if len(r.graph.Params) == 1 {
		formulas = []string{r.alone(gradient[0]), r.alone(gradient[1])}
	} else {
		page = r.Arrange(termsOf(gradient)...)
		e.Shared = definitions(page)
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
		e.Hessian = strings.Join(append(definitions(page), results(page, c.lines)...), "; ")
	}
	for _, direction := range c.directions {
		e.Directions = append(e.Directions, direction.name)
	}
	return e
}

func (r *reader) alone(l line) string {
	page := r.ArrangeAlone(l.term)
	return strings.Join(append(definitions(page), page.Results[0].NumPy()), "; ")
}

func definitions(page algebra.Page) (statements []string) {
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
		statements = append(statements, results(r.Arrange(termsOf(directions)...), directions)...)
	}
	return strings.Join(slices.Concat(statements, definitions(page), results(page, lines)), "\n") + "\n"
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
