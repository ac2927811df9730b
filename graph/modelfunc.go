package graph

import (
	"maps"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
)

// FuncOf returns a model as a function of any number of rows, on Params from [ParamsOf].
// zeros returns data of so many rows, and outputs picks the results from the model's graph on that.
//
// The function's inputs are as [Data.Tensors] lists them. To borrow a machine, it is enough
// to give the number of rows as the one shape.
func FuncOf(params *Params, m Model, zeros func(rows int) Data, outputs func(*Graph) (G.Nodes, error), options ...fused.Option) *Func {
	return &Func{definition: definition{params: params, options: options, build: func(shapes [][]int, training bool) (*built, error) {
		d := zeros(shapes[0][0])
		d.Training = training
		g, err := NewOn(params, m, d, options...)
		if err != nil {
			return nil, err
		}
		s := g.scope
		b := &built{scope: s, graph: g, data: d.Tensors(), in: G.Nodes{s.x}}
		if d.Y != nil {
			b.in = append(b.in, s.y)
		}
		if d.Weights != nil {
			b.in = append(b.in, s.rowWeights)
		}
		for _, name := range slices.Sorted(maps.Keys(d.Columns)) {
			if err := exclusively(func() error { b.in = append(b.in, s.Column(name)); return nil }); err != nil {
				return nil, err
			}
		}
		b.out, err = outputs(g)
		return b, err
	}}}
}

// Tensors returns views of X, of any Y and Weights, and of the Columns in the order of their names.
func (d Data) Tensors() []*tensor.Dense {
	all := []*tensor.Dense{d.X}
	if d.Y != nil {
		all = append(all, d.Y)
	}
	vectors := [][]float64{d.Weights}
	for _, name := range slices.Sorted(maps.Keys(d.Columns)) {
		vectors = append(vectors, d.Columns[name])
	}
	for _, v := range vectors {
		if v != nil {
			all = append(all, tensor.New(tensor.WithShape(len(v)), tensor.WithBacking(v)))
		}
	}
	return all
}
