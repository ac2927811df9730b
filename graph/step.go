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
		engine := &vectorEngine{factor: kernel.New(1, 1)}
		vector := func(v []float64) G.Value {
			return tensor.New(tensor.WithShape(len(v)), tensor.WithBacking(v), tensor.WithEngine(engine))
		}
		g.joined = []G.ValueGrad{joinedParams{vector(g.Weights), vector(g.Gradient)}}
	}
	return solver.Step(g.joined)
}

type joinedParams struct{ weights, gradient G.Value }

func (p joinedParams) Value() G.Value         { return p.weights }
func (p joinedParams) Grad() (G.Value, error) { return p.gradient, nil }

// A vectorEngine is tensor's standard engine with a short cut for scaling and
// adding in place. Without it, checking types takes up half of a small step.
type vectorEngine struct {
	tensor.StdEng
	options tensor.OpOpt
	factor  kernel.Matrix
}

var plus, times = kernel.Lookup("+"), kernel.Lookup("⊙")

func (e *vectorEngine) MulScalar(t tensor.Tensor, s any, left bool, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	factor, ok := s.(float64)
	v := column(t)
	if !ok || v.Rows == 0 || !e.inPlace(opts) {
		return e.StdEng.MulScalar(t, s, left, opts...)
	}
	e.factor.Data[0] = factor
	times.Apply(&v, &v, &e.factor)
	return t, nil
}

func (e *vectorEngine) Add(a, b tensor.Tensor, opts ...tensor.FuncOpt) (tensor.Tensor, error) {
	u, v := column(a), column(b)
	if u.Rows == 0 || u.Rows != v.Rows || !e.inPlace(opts) {
		return e.StdEng.Add(a, b, opts...)
	}
	plus.Apply(&u, &u, &v)
	return a, nil
}

func (e *vectorEngine) inPlace(opts []tensor.FuncOpt) bool {
	e.options = tensor.OpOpt{}
	for _, opt := range opts {
		opt(&e.options)
	}
	return !e.options.Safe() && e.options.Incr() == nil && e.options.Reuse() == nil
}

// column returns t's memory, or no rows unless t is a plain float64 vector.
func column(t tensor.Tensor) kernel.Matrix {
	d, ok := t.(*tensor.Dense)
	if !ok || d.Dims() != 1 || d.Dtype() != tensor.Float64 || d.RequiresIterator() {
		return kernel.Matrix{}
	}
	data := d.Float64s()
	return kernel.Matrix{Data: data, Rows: len(data), Cols: 1, Stride: len(data)}
}
