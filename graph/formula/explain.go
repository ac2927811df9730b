package formula

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula/internal/explain"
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
// them. It derives nothing: a custom op's wrong gradient is shown wrong.
func Explain(g *graph.Graph) (Explanation, error) { return explainWith(explain.Gradient, g) }

// ExplainHessian is like [Explain], and reads gorgonia's second derivative too.
// That is a product with a direction. For one parameter of up to one axis, the
// direction is moved out to leave the matrix, if that has a formula.
func ExplainHessian(g *graph.Graph) (Explanation, error) { return explainWith(explain.Hessian, g) }

// DOT returns the graph of g's loss and gradient in Graphviz's language. It
// leaves out the nodes that neither needs, such as the gradient for X.
func DOT(g *graph.Graph) (string, error) { return explain.DOT(g) }

func explainWith(read func(*graph.Graph, func(string) bool) (explain.Explanation, error), g *graph.Graph) (Explanation, error) {
	g, err := withPlainProducts(g)
	if err != nil {
		return Explanation{}, err
	}
	e, err := read(g, func(name string) bool { return functions[name].define != nil })
	return Explanation(e), err
}

// withPlainProducts builds a loss again if it has a prod. The one that runs is a tree
// that grows with the data, so its gradient is no formula. That of exp(sum(log(x))) is.
func withPlainProducts(g *graph.Graph) (*graph.Graph, error) {
	isProd := func(n *G.Node) bool { return g.Notes().Calls[n].Function == "prod" }
	if g.Spec.Kind != "formula" || !slices.ContainsFunc(node.Sorted(g.Loss), isProd) {
		return g, nil
	}
	t, err := parseLoss(g.Spec)
	if err != nil {
		return nil, err
	}
	t.plainProducts = true
	m := g.Model()
	m.Build = g.Spec.Describes(t.build)
	return graph.New(m, g.Data())
}
