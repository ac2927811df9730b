package nn

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
)

// ReLU is [array.ReLU], whose slope at 0 is 0.
func ReLU(x *G.Node) *G.Node { return array.ReLU(x) }

// LeakyReLU returns x where it is positive, and otherwise slope·x.
func LeakyReLU(x *G.Node, slope float64) *G.Node {
	return array.Add(array.Mul(x, slope), array.Mul(array.ReLU(x), 1-slope))
}

// Sigmoid is [array.Sigmoid].
func Sigmoid(x *G.Node) *G.Node { return array.Sigmoid(x) }

// Tanh is [array.Tanh].
func Tanh(x *G.Node) *G.Node { return array.Tanh(x) }

// SiLU returns x·sigmoid(x).
func SiLU(x *G.Node) *G.Node { return array.Mul(x, array.Sigmoid(x)) }

// GELU returns x times the normal distribution function of x, in the usual
// approximation by tanh.
func GELU(x *G.Node) *G.Node {
	const cubic = 0.044715
	z := array.Mul(array.Add(x, array.Mul(array.Pow(x, 3), cubic)), math.Sqrt(2/math.Pi))
	return array.Mul(x, array.Sigmoid(array.Mul(z, 2))) // which is (1 + tanh z)/2
}

// ExactGELU is [GELU] without the approximation, which is PyTorch's default.
func ExactGELU(x *G.Node) *G.Node {
	return array.Mul(array.Mul(x, 0.5), array.Erfc(array.Mul(x, -1/math.Sqrt2)))
}

// Softmax turns the last axis of x into probabilities.
func Softmax(x *G.Node) *G.Node {
	needFeatures("Softmax", "", x)
	return array.Softmax(x, -1)
}

// LogSoftmax returns the logarithm of [Softmax], even where that would underflow.
func LogSoftmax(x *G.Node) *G.Node {
	needFeatures("LogSoftmax", "", x)
	return array.LogSoftmax(x, -1)
}
