package graph

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/ops"
)

// Poisson returns regression for counts, whose mean is exp(X·w). Its loss is the
// mean negative log-likelihood, less the part that no weight changes.
func Poisson() Model {
	return Model{
		Name: "poisson",
		Build: Spec{Kind: "poisson"}.Describes(func(s *Scope) (prediction, loss *G.Node) {
			if least := slices.Min(ops.Float64s(s.y.Value())); least < 0 {
				panic(fmt.Errorf("the poisson model is for counts, and the target is %v in one row: correct it, or use another model", least))
			}
			z := G.Must(Predict(s.X, s.Param("w", s.Features())))
			mean := G.Must(G.Exp(z))
			return mean, s.Mean(G.Must(G.Sub(mean, G.Must(G.HadamardProd(s.Y, z)))))
		}),
		Hand: Derivation{
			Formula:  "X.T @ (exp(X @ w) - y) / N",
			Gradient: chainRule(func(z, y float64) float64 { return math.Exp(z) - y }),
		},
	}
}
