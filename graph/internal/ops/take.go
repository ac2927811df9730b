package ops

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
)

// Take picks the given indices along an axis of an operand of the given shape.
func Take(from []int, axis int, indices []int) *Op {
	to := withLength(from, axis, len(indices))
	return &Op{
		Name: "take", Shape: to, Axis: axis, Indices: indices, differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			part := make([]float64, Size(to))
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
		Name: "spread", Shape: to, Axis: axis, Indices: indices, differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			whole := make([]float64, Size(to))
			pair(x[0], whole, to, axis, indices, func(part, whole []float64) { floats.Add(whole, part) })
			return whole
		},
		derive: func(_ G.Nodes, _, gradient *G.Node) G.Nodes {
			return G.Nodes{Take(to, axis, indices).Apply(gradient)}
		},
	}
}

// Concat joins operands of the given shapes along an axis.
func Concat(axis int, shapes ...[]int) *Op {
	places, length := make([][]int, len(shapes)), 0
	for i, shape := range shapes {
		places[i] = basic.Range(length, length+shape[axis])
		length += shape[axis]
	}
	to := withLength(shapes[0], axis, length)
	return &Op{
		Name: "concat", Shape: to, Axis: axis, uniform: true, differentiable: slices.Repeat([]bool{true}, len(shapes)),
		Compute: func(parts ...[]float64) []float64 {
			whole := make([]float64, Size(to))
			for i, part := range parts {
				pair(part, whole, to, axis, places[i], func(part, whole []float64) { copy(whole, part) })
			}
			return whole
		},
		derive: func(_ G.Nodes, _, gradient *G.Node) (parts G.Nodes) {
			for _, indices := range places {
				parts = append(parts, Take(to, axis, indices).Apply(gradient))
			}
			return parts
		},
	}
}

// Reshape gives its operand another shape. gorgonia's own shares the operand's
// memory, which TapeMachine then lets the next op overwrite.
func Reshape(to []int) *Op {
	return &Op{
		Name: "reshape", Shape: to, differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 { return slices.Clone(x[0]) },
		derive:  func(x G.Nodes, _, gradient *G.Node) G.Nodes { return G.Nodes{Reshape(x[0].Shape()).Apply(gradient)} },
	}
}

// pair visits each run of numbers in part with its place in whole, which has the
// given shape.
func pair(part, whole []float64, shape []int, axis int, indices []int, visit func(part, whole []float64)) {
	run := Size(shape[axis+1:])
	for block := range slices.Chunk(whole, run*shape[axis]) {
		for _, i := range indices {
			visit(part[:run], block[i*run:][:run])
			part = part[run:]
		}
	}
}
