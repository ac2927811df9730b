package nn

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
)

// Dropout sets a share of x's numbers to zero in each training step, and scales up
// the rest to make up for them. When the model predicts it returns x.
func Dropout(s *graph.Scope, x *G.Node, share float64) *G.Node {
	if !(0 <= share && share < 1) {
		refuse("Dropout", "", "the share to drop is %v: make it at least 0 and less than 1", share)
	}
	if share == 0 || !s.Training() {
		return x
	}
	kept := array.GreaterEqual(s.Noise(x.Shape()...), share)
	return array.Mul(x, array.Mul(kept, 1/(1-share)))
}

// Gaussian returns seeded standard-normal numbers, in training and in predicting alike. They
// are drawn anew for each call of a [graph.Func], and for each training step of a model.
func Gaussian(s *graph.Scope, shape ...int) *G.Node {
	for _, length := range shape {
		needPositive("Gaussian", "", "the length of an axis", length)
	}
	// This is the Box–Muller transform. With only the 16 bits of one Noise, the tails would end
	// at 4.9 standard deviations. A second fills the gaps in the first, and takes them to 6.8.
	uniform := array.Add(s.Noise(shape...), array.Mul(array.Sub(s.Noise(shape...), 0.5), 1.0/(1<<16)))
	radius := array.Sqrt(array.Mul(array.Log(uniform), -2))
	return array.Mul(radius, array.Cos(array.Mul(s.Noise(shape...), 2*math.Pi)))
}

// GaussianNoise adds normal noise of the given standard deviation to x in each training
// step. When the model predicts it returns x.
func GaussianNoise(s *graph.Scope, x *G.Node, deviation float64) *G.Node {
	if deviation != 0 && !basic.Positive(deviation) {
		refuse("GaussianNoise", "", "the standard deviation is %v: make it finite, and 0 or more", deviation)
	}
	if deviation == 0 || !s.Training() {
		return x
	}
	return array.Add(x, array.Mul(Gaussian(s, x.Shape()...), deviation))
}
