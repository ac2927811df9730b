package graph

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"
)

// Predict returns the linear predictions X·w.
func Predict(x, w *G.Node) (*G.Node, error) {
	if x.Dims() != 2 || w.Dims() == 0 || x.Shape()[1] != w.Shape()[0] {
		return nil, fmt.Errorf("cannot multiply X of shape %v by w of shape %v: w needs one row for each column of X", x.Shape(), w.Shape())
	}
	return G.Mul(x, w)
}

// MSE returns the mean squared error of the predictions. The shapes must be
// the same: gorgonia mishandles N against N×1, and NumPy broadcasts it.
func MSE(y, prediction *G.Node) (*G.Node, error) {
	if y.Dims() != prediction.Dims() || !y.Shape().Eq(prediction.Shape()) {
		return nil, fmt.Errorf("the targets have shape %v and the predictions %v: give them the same shape", y.Shape(), prediction.Shape())
	}
	residual, err := G.Sub(prediction, y)
	if err != nil {
		return nil, err
	}
	return G.Mean(G.Must(G.Square(residual)))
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

// chainRule returns the gradient of a mean of row losses that depend on
// z = X·w, given the slope of one row's loss in z.
func chainRule(slope func(z, y float64) float64) func(*mat.Dense, []float64, []float64) []float64 {
	return func(x *mat.Dense, y, w []float64) []float64 {
		var z, gradient mat.VecDense
		z.MulVec(x, mat.NewVecDense(len(w), w))
		for i := range y {
			z.SetVec(i, slope(z.AtVec(i), y[i])/float64(len(y)))
		}
		gradient.MulVec(x.T(), &z)
		return gradient.RawVector().Data
	}
}

// Huber returns the linear model whose loss is r²/2 for a residual r within
// delta of zero and grows in a straight line beyond, so outliers pull less.
func Huber(delta float64) Model {
	return Model{
		Name: "huber",
		Build: Spec{Kind: "huber", Delta: delta}.Describes(func(s *Scope) (prediction, loss *G.Node) {
			if !(delta > 0) {
				panic(fmt.Errorf("the Huber loss's delta is %v: it must be positive", delta))
			}
			prediction = G.Must(Predict(s.X, s.Param("w", s.Features())))
			size := G.Must(G.Abs(G.Must(G.Sub(prediction, s.Y))))
			// Choosing by a mask, which has no gradient, loses no digits to an outlier.
			far := G.Must(G.Gt(size, G.NewConstant(delta), true))
			near := G.Must(G.Sub(G.NewConstant(1.0), far))
			curve := G.Must(G.Mul(G.NewConstant(0.5), G.Must(G.Square(size))))
			line := G.Must(G.Mul(G.NewConstant(delta), G.Must(G.Sub(size, G.NewConstant(delta/2)))))
			return prediction, s.Mean(G.Must(G.Add(G.Must(G.HadamardProd(near, curve)), G.Must(G.HadamardProd(far, line)))))
		}),
		Hand: Derivation{
			Formula:  fmt.Sprintf("X.T @ maximum(-%v, minimum(%[1]v, X @ w - y)) / N", delta),
			Gradient: chainRule(func(z, y float64) float64 { return max(-delta, min(delta, z-y)) }),
		},
	}
}
