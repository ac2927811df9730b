package formula

import (
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/syntax"
)

// Gradient evaluates a gradient that was derived by hand, at the weights w.
// If the formula's shapes do not fit together, or the result's is not that of
// w, the error matches [ErrShape]. For any other model, see [Evaluator].
func Gradient(gradient string, d graph.Data, w []float64) ([]float64, error) {
	g, err := graph.New(graph.Linear(), d)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	ev, err := NewEvaluator(g)
	if err != nil {
		return nil, err
	}
	p, err := ev.Compile(gradient)
	if err != nil {
		return nil, err
	}
	s, want := p.Last().expr.shape, ev.scope.names["w"].shape
	if !s.fits(want) {
		return nil, syntax.OfKind(ErrShape, p.Statements[len(p.Statements)-1].Value.Errorf(
			"the gradient %s, but must be a vector of %d like w: %s", s.predicate(want...), want[0].n, gradientHint(s)))
	}
	values, err := p.Last().At(w)
	return slices.Clone(values), err
}

func gradientHint(s shape) string {
	switch {
	case !s.has("d") && s.has("N"):
		return "is X.T @ missing in front?"
	case !s.has("d"):
		return "it needs a slope for each weight"
	case slices.Contains(s, unit):
		return "flatten it with .ravel()"
	case s.has("N"):
		return "sum it over the rows"
	}
	return "is @ w missing?"
}
