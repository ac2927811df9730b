package ops

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Take picks the given indices along an axis of an operand of the given shape.
func Take(from []int, axis int, indices []int) *Op {
	to := withLength(from, axis, len(indices))
	return &Op{
		Name: "take", Shape: to, Axis: axis, Indices: indices, sloped: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			part := make([]float64, tensor.Shape(to).TotalSize())
			pair(part, x[0], from, axis, indices, func(part, whole []float64) { copy(part, whole) })
			return part
		},
		derive: func(_ G.Nodes, _, gradient *G.Node) G.Nodes {
			return G.Nodes{Spread(from, axis, indices).Apply(gradient)}
		},
	}
}

// Spread is the transpose of [Take]. It adds its operand to zeros of the given
// shape, at the indices along an axis.
func Spread(to []int, axis int, indices []int) *Op {
	return &Op{
		Name: "spread", Shape: to, Axis: axis, Indices: indices, sloped: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			whole := make([]float64, tensor.Shape(to).TotalSize())
			pair(x[0], whole, to, axis, indices, func(part, whole []float64) { floats.Add(whole, part) })
			return whole
		},
		derive: func(_ G.Nodes, _, gradient *G.Node) G.Nodes {
			return G.Nodes{Take(to, axis, indices).Apply(gradient)}
		},
	}
}

func withLength(shape []int, axis, length int) []int {
	shape = slices.Clone(shape)
	shape[axis] = length
	return shape
}

// pair visits each run of numbers in part with its place in whole, which has the
// given shape.
func pair(part, whole []float64, shape []int, axis int, indices []int, visit func(part, whole []float64)) {
	run := 1
	if axis+1 < len(shape) {
		run = shape[axis+1]
	}
	for block := range slices.Chunk(whole, run*shape[axis]) {
		for _, i := range indices {
			visit(part[:run], block[i*run:][:run])
			part = part[run:]
		}
	}
}
