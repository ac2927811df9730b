package minimize

import (
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
)

// A vectorEngine is the tensor engine of the weights and the gradient: the
// standard one, with a short cut for scaling the gradient and adding it in
// place. Without that, checking types takes half of a small step.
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
		*kernel.Column(v),
	}
}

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

func newVectorEngine(p *Point) *vectorEngine {
	e := &vectorEngine{factor: kernel.New(1, 1)}
	e.weights, e.gradient = e.newVector(p.W), e.newVector(p.Gradient)
	return e
}
