package graph

import (
	"cmp"
	"fmt"

	G "gorgonia.org/gorgonia"
)

// HuberDeviations is the usual delta, in deviations of the residuals. It keeps 95% of
// least squares' efficiency where the noise is normal.
const HuberDeviations = 1.345

// Huber returns the linear model whose loss is r²/2 for a residual r within
// delta of zero and grows in a straight line beyond, so outliers pull less.
// A delta of zero stands for [HuberDeviations] times [Scope.Deviation].
func Huber(delta float64) Model {
	bound := cmp.Or(delta, HuberDeviations)
	return Model{
		Name: "huber",
		Build: Spec{Kind: "huber", Delta: delta}.Describes(func(s *Scope) (prediction, loss *G.Node) {
			if !(bound > 0) {
				panic(fmt.Errorf("the Huber loss's delta is %v: it must be positive", delta))
			}
			corner, half := s.Constant(bound), s.Constant(bound/2)
			if delta == 0 {
				corner, half = G.Must(G.Mul(corner, s.Deviation())), G.Must(G.Mul(half, s.Deviation()))
			}
			prediction = G.Must(Predict(s.X, s.Param("w", s.Features())))
			size := G.Must(G.Abs(G.Must(G.Sub(prediction, s.Y))))
			// Choosing by a mask, which has no gradient, loses no digits to an outlier.
			far := G.Must(G.Gt(size, corner, true))
			near := G.Must(G.Sub(s.Constant(1), far))
			curve := G.Must(G.Mul(s.Constant(0.5), G.Must(G.Square(size))))
			line := G.Must(G.Mul(corner, G.Must(G.Sub(size, half))))
			return prediction, s.Mean(G.Must(G.Add(G.Must(G.HadamardProd(near, curve)), G.Must(G.HadamardProd(far, line)))))
		}),
		Hand: Derivation{
			Formula:  fmt.Sprintf("X.T @ maximum(-%v, minimum(%[1]v, X @ w - y)) / N", bound),
			Gradient: chainRule(func(z, y float64) float64 { return max(-bound, min(bound, z-y)) }),
		},
	}
}
