package formula

import (
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula/internal/algebra"
)

// An Explanation is a loss and its gradient, written in NumPy.
type Explanation struct {
	// Shared defines, in lines such as "h1 = tanh(X @ W1)", the names that long
	// formulas use. It is empty for a model of one parameter, whose formulas each
	// begin with their own definitions so that they can be pasted.
	Shared []string

	Loss      string
	Gradients []string // one for each of the graph's Params
}

// Explain reads the loss and gorgonia's symbolic gradient from g, and simplifies
// them. It derives nothing: a gradient that gorgonia gets wrong is shown wrong.
func Explain(g *graph.Graph) (Explanation, error) {
	derivatives, err := g.Derivatives()
	if err != nil {
		return Explanation{}, err
	}
	r := newReader(g)
	terms := []*algebra.Term{r.read(g.Loss).term}
	r.backward = true
	for _, d := range derivatives {
		terms = append(terms, r.whole(r.read(d)))
	}
	if len(derivatives) > 1 {
		shared, texts := r.Print(terms...)
		return Explanation{shared, texts[0], texts[1:]}, nil
	}
	alone := func(t *algebra.Term) string {
		definitions, texts := r.Print(t)
		return strings.Join(append(definitions, texts...), "; ")
	}
	return Explanation{Loss: alone(terms[0]), Gradients: []string{alone(terms[1])}}, nil
}
