// Package graph turns a model, which is an ordinary function, into a
// differentiated gorgonia graph that runs on the fused machine.
package graph

import (
	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"
)

// A Model says how to predict and what a prediction costs. Only Build is
// required; the other fields say what a function cannot.
type Model struct {
	// Build asks the scope for data and parameters and returns the prediction
	// and a scalar loss. It may panic, as [G.Must] does: [New] returns an error.
	Build func(s *Scope) (prediction, loss *G.Node)

	// Name appears in reports and in saved models.
	Name string

	// Spec is set by the built-in models only, so that saved ones can be rebuilt.
	Spec Spec

	// L2 adds L2·‖w‖² to the loss, sparing the intercept and the biases.
	L2 float64

	// Hand is the gradient as derived by hand. Training never uses it.
	Hand Derivation

	// LeastSquares promises that the prediction is X·w and the loss its mean
	// squared error, which opens the exact solution, forecasts and compression.
	LeastSquares bool

	// Linear promises that the loss sees X only through its product with the
	// one parameter, so that weights can be reported in the data's own units.
	Linear bool

	// Classifier says that the targets are classes, and that the prediction is
	// the probability of each (N×K) or, with two, of the second (N).
	Classifier bool

	// NoOptimum says that training is not expected to settle, so that using all
	// the steps is no failure.
	NoOptimum bool
}

// A Spec describes a built-in model as plain data.
type Spec struct {
	Kind       string     `json:"kind,omitempty"` // linear, huber, logistic, softmax, mlp or formula
	Delta      float64    `json:"delta,omitempty"`
	Hidden     []int      `json:"hidden,omitempty"`
	Activation Activation `json:"activation,omitempty"`
	Loss       string     `json:"loss,omitempty"`
}

// A Derivation is the gradient of a model's loss, without the L2 penalty.
type Derivation struct {
	// Formula is the gradient in NumPy's notation, for people to read.
	Formula string
	// Gradient computes it. The weights and the result are laid out as
	// [Graph.Weights] is.
	Gradient func(x *mat.Dense, y, w []float64) []float64
}
