package graph

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
)

// Predict returns the linear predictions X·w.
func Predict(x, w *G.Node) (*G.Node, error) {
	if x.Dims() != 2 || w.Dims() == 0 || x.Shape()[1] != w.Shape()[0] {
		return nil, fmt.Errorf("cannot multiply X of shape %v by w of shape %v: w needs one row for each column of X", x.Shape(), w.Shape())
	}
	return array.MatMul(x, w), nil
}

// MSE returns the mean squared error of the predictions. The shapes must be
// the same: N against N×1 would broadcast to a square.
func MSE(y, prediction *G.Node) (*G.Node, error) {
	if y.Dims() != prediction.Dims() || !y.Shape().Eq(prediction.Shape()) {
		return nil, fmt.Errorf("the targets have shape %v and the predictions %v: give them the same shape", y.Shape(), prediction.Shape())
	}
	return array.Mean(array.Square(array.Sub(prediction, y))), nil
}

// Linear returns the linear model with mean squared error.
func Linear() Model {
	return Model{
		Name: "linear",
		Build: Spec{Kind: "linear"}.Describes(func(s *Scope) (prediction, loss *G.Node) {
			prediction = G.Must(Predict(s.X, s.Param("w", s.Features())))
			return prediction, G.Must(MSE(s.Y, prediction))
		}),
		Hand: Derivation{
			Formula:  "2/N * X.T @ (X @ w - y)",
			Gradient: chainRule(func(z, y float64) float64 { return 2 * (z - y) }),
		},
	}
}
