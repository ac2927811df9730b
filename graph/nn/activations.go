package nn

import (
	"math"

	G "gorgonia.org/gorgonia"
)

// ReLU returns x where it is positive, and otherwise 0. Its slope at 0 is 0.
func ReLU(x *G.Node) *G.Node { return times(x, G.Must(G.Gt(x, Constant(x, 0), true))) }

// LeakyReLU returns x where it is positive, and otherwise slope·x.
func LeakyReLU(x *G.Node, slope float64) *G.Node {
	return Add(scaled(x, slope), scaled(ReLU(x), 1-slope))
}

// Sigmoid returns 1/(1 + exp(−x)).
func Sigmoid(x *G.Node) *G.Node { return G.Must(G.Sigmoid(x)) }

// Tanh returns the hyperbolic tangent of x.
func Tanh(x *G.Node) *G.Node { return G.Must(G.Tanh(x)) }

// SiLU returns x·sigmoid(x).
func SiLU(x *G.Node) *G.Node { return times(x, Sigmoid(x)) }

// GELU returns x times the normal distribution function of x, in the usual
// approximation by tanh.
func GELU(x *G.Node) *G.Node {
	const cubic = 0.044715
	z := scaled(Add(x, scaled(G.Must(G.Cube(x)), cubic)), math.Sqrt(2/math.Pi))
	return times(x, Sigmoid(scaled(z, 2))) // which is (1 + tanh z)/2
}
