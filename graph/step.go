package graph

import (
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
)

// Step lets a gorgonia solver update Weights from Gradient, which it overwrites.
//
// The solver sees all the parameters as one vector. That is faster, and keeps
// clear of what gorgonia's solvers get wrong for scalars.
func (g *Graph) Step(solver G.Solver) error {
	if g.joined == nil {
		e := &vectorEngine{factor: kernel.New(1, 1)}
		e.weights, e.gradient = e.newVector(g.Weights), e.newVector(g.Gradient)
		g.joined = []G.ValueGrad{e}
	}
	return solver.Step(g.joined)
}

// A vectorEngine shows a solver the weights and the gradient. It is also their
// tensor engine: the standard one, with a short cut for scaling the gradient and
// adding it in place. Without that, checking types takes half of a small step.
type vectorEngine struct {
	tensor.StdEng
	weights, gradient vector
	options           tensor.OpOpt
	factor            kernel.Matrix
}

// A vector is one piece of memory in two guises.
type vector struct {
	tensor *tensor.Dense
	column kernel.Matrix
}

func (e *vectorEngine) newVector(v []float64) vector {
	return vector{
		tensor.New(tensor.WithShape(len(v)), tensor.WithBacking(v), tensor.WithEngine(e)),
		kernel.Matrix{Data: v, Rows: len(v), Cols: 1, Stride: len(v)},
	}
}

func (e *vectorEngine) Value() G.Value         { return e.weights.tensor }
func (e *vectorEngine) Grad() (G.Value, error) { return e.gradient.tensor, nil }

var plus, times = kernel.Lookup("+"), kernel.Lookup("⊙")

func (e *vectorEngine) MulScalar(t tensor.Tensor, s any, left bool, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	factor, ok := s.(float64)
	if !ok || t != e.gradient.tensor || !e.inPlace(opts) {
		return e.StdEng.MulScalar(t, s, left, opts...)
	}
	e.factor.Data[0] = factor
	times.Apply(&e.gradient.column, &e.gradient.column, &e.factor)
	return t, nil
}

func (e *vectorEngine) Add(a, b tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	if a != e.weights.tensor || b != e.gradient.tensor || !e.inPlace(opts) {
		return e.StdEng.Add(a, b, opts...)
	}
	plus.Apply(&e.weights.column, &e.weights.column, &e.gradient.column)
	return a, nil
}

func (e *vectorEngine) inPlace(opts []tensor.FuncOpt) bool {
	e.options = tensor.OpOpt{}
	for _, opt := range opts {
		opt(&e.options)
	}
	return !e.options.Safe() && e.options.Incr() == nil && e.options.Reuse() == nil
}
