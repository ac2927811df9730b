package array

import (
	"slices"

	"gorgonia.org/tensor"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// Constant returns an array of the given numbers, in row-major order. It takes its graph and its
// type of float from another node, as the other constants do. With no shape it is a vector.
func Constant(like *G.Node, numbers []float64, shape ...int) *G.Node {
	if len(shape) == 0 {
		shape = []int{len(numbers)}
	}
	if shape = checked(shape); tensors.Size(shape) != len(numbers) {
		op.Refuse("%d numbers do not fill the shape %v: give it %d", len(numbers), tensor.Shape(shape), tensors.Size(shape))
	}
	return op.Op{Kind: op.Constant, Like: op.Number(like, 0), Numbers: slices.Clone(numbers), Shape: shape}.Node()
}

// Full returns an array that has one number throughout. With no shape it is a scalar.
func Full(like *G.Node, number float64, shape ...int) *G.Node {
	return op.BroadcastTo(op.Number(like, number), checked(shape))
}

// Arange returns the vector 0, 1, … n−1.
func Arange(like *G.Node, n int) *G.Node {
	return Constant(like, tensors.Counting(checked([]int{n})[0]))
}

// Eye returns a matrix of zeros with ones on its diagonal.
func Eye(like *G.Node, rows, cols int) *G.Node {
	return op.Op{Kind: op.Eye, Like: op.Number(like, 0), Shape: checked([]int{rows, cols})}.Node()
}

// OneHot returns, along a new last axis of the given length, a one at each of the ids and zeros
// elsewhere. The ids hold floats, and one that is out of range gets only zeros.
func OneHot(ids *G.Node, count int) *G.Node {
	shape := checked(append(ids.Shape(), count))
	return Equal(op.Stretched(ids, shape, []int{ids.Dims()}), Arange(ids, count))
}
