// Package array has NumPy's operations on gorgonia nodes. It takes nodes of any rank that
// hold float32 or float64, and gives nodes, which mix freely with gorgonia's own:
//
//	h := array.Tanh(array.Add(array.MatMul(x, w), b))
//	loss := array.Mean(array.Square(array.Sub(h, y)))
//
// Operands broadcast as in NumPy, and a negative axis counts from the last. A function of two
// operands takes a plain number for either. A condition is an array of ones and zeros. Ids are
// whole numbers, in an array of floats or else of [G.Int], which can only be reshaped. No array is empty.
//
// Every function has first and second derivatives, by [G.Grad] or by [Grad]. Comparisons and
// roundings pass no gradient. All run on gorgonia's TapeMachine and on the fused one, which has
// kernels for all but [Det], [SlogDet], [Inv] and [Solve].
//
// A wrong shape makes a function panic with an error that names it, the shapes and the line that
// called it. Inside a model, graph.New returns that error.
//
// Start reading at arithmetic.go. For how an op is defined, see cumsum.go.
package array

import (
	"slices"

	"gorgonia.org/tensor"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
)

// An Operand is a node, or a number that takes the type of float of the node beside it.
type Operand interface{ *G.Node | float64 | int }

// nodeOf returns an operand as a node. like is the node beside it, if there is one.
func nodeOf(x any, like *G.Node) *G.Node {
	if n, ok := x.(*G.Node); ok {
		return n
	}
	if like == nil {
		op.Refuse("the operands are plain numbers, or nil: make one a node with array.Full, or compute this in Go")
	}
	if whole, ok := x.(int); ok {
		return op.Number(like, float64(whole))
	}
	return op.Number(like, x.(float64))
}

// pair returns two operands as nodes.
func pair(a, b any) (x, y *G.Node) {
	x, _ = a.(*G.Node)
	y, _ = b.(*G.Node)
	return nodeOf(a, y), nodeOf(b, x)
}

// axisOf returns an axis of x as a number from 0.
func axisOf(x *G.Node, axis int) int { return axisAmong(x.Dims(), x, axis) }

// axisAmong is like axisOf, for a result that has the given number of axes.
func axisAmong(rank int, x *G.Node, axis int) int {
	switch {
	case rank == 0:
		op.Refuse("a scalar has no axis %d: give it one with array.Reshape", axis)
	case axis < -rank || axis >= rank:
		op.Refuse("there is no axis %d for the shape %v: choose one from %d to %d", axis, x.Shape(), -rank, rank-1)
	}
	return (axis + rank) % rank
}

// axesAmong is like axisAmong for several axes, which must all differ.
func axesAmong(rank int, x *G.Node, axes []int) []int {
	found := make([]int, len(axes))
	for i, axis := range axes {
		if found[i] = axisAmong(rank, x, axis); slices.Contains(found[:i], found[i]) {
			op.Refuse("the axes %v name one of the shape %v twice: name each once", axes, x.Shape())
		}
	}
	return found
}

// reducedAxes returns the axes in ascending order, or all of x's if there are none.
func reducedAxes(x *G.Node, axes []int) []int {
	if len(axes) == 0 {
		return basic.Range(0, x.Dims())
	}
	return slices.Sorted(slices.Values(axesAmong(x.Dims(), x, axes)))
}

// checked returns a copy of a shape, whose lengths must be positive and not absurdly large.
func checked(shape []int) []int {
	const most = 1 << 40 // elements
	size := 1.0
	for _, length := range shape {
		if size *= float64(length); length < 1 || size > most {
			op.Refuse("there can be no array of shape %v: make each length 1 or more, and their product at most 2⁴⁰", tensor.Shape(shape))
		}
	}
	return slices.Clone(shape)
}
