package graph

import (
	"math"

	vec "gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Derivation is the gradient of a model's loss, without the penalties.
type Derivation struct {
	// Formula is the gradient in NumPy's notation, for people to read.
	Formula string
	// Gradient computes it. The weights and the result are laid out as
	// [Graph.Weights] is.
	Gradient func(x *mat.Dense, y, w []float64) []float64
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

func softmaxGradient(x *mat.Dense, y, w []float64) []float64 {
	_, d := x.Dims()
	var z, gradient mat.Dense
	z.Mul(x, mat.NewDense(d, len(w)/d, w))
	for i, class := range y {
		row := z.RawRowView(i)
		logTotal := vec.LogSumExp(row)
		for k := range row {
			row[k] = math.Exp(row[k] - logTotal)
		}
		row[int(class)]--
	}
	gradient.Mul(x.T(), &z)
	gradient.Scale(1/float64(len(y)), &gradient)
	return gradient.RawMatrix().Data
}
