package array

import (
	"slices"

	"gorgonia.org/tensor"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// Reshape returns x's elements in another shape. One length may be -1, for what is left.
func Reshape(x *G.Node, shape ...int) *G.Node {
	size, free, others := tensors.Size(x.Shape()), slices.Index(shape, -1), 1.0
	for axis, length := range shape {
		if axis != free {
			others *= float64(max(0, length))
		}
	}
	filled := slices.Clone(shape)
	if free >= 0 && others > 0 {
		filled[free] = int(float64(size) / others)
		others *= float64(filled[free])
	}
	if others != float64(size) {
		op.Refuse("the %d elements of the shape %v do not fill the shape %v: choose positive lengths with that product, or -1 for one of them",
			size, x.Shape(), tensor.Shape(shape))
	}
	return op.Reshaped(x, filled)
}

// Ravel returns all of x's elements as a vector.
func Ravel(x *G.Node) *G.Node { return Reshape(x, -1) }

// ExpandDims returns x with new axes of length 1, at the given places in the result.
func ExpandDims(x *G.Node, axes ...int) *G.Node {
	shape := x.Shape()
	for _, axis := range slices.Sorted(slices.Values(axesAmong(len(shape)+len(axes), x, axes))) {
		shape = slices.Insert(shape, axis, 1)
	}
	return op.Reshaped(x, shape)
}

// Squeeze removes the given axes, whose length must be 1, or else all of that length.
func Squeeze(x *G.Node, axes ...int) *G.Node {
	if len(axes) == 0 {
		return op.Reshaped(x, slices.DeleteFunc(x.Shape(), func(length int) bool { return length == 1 }))
	}
	rest := tensors.Without(x.Shape(), reducedAxes(x, axes))
	if tensors.Size(rest) != tensors.Size(x.Shape()) {
		op.Refuse("the axes %v of the shape %v are not all of length 1: use array.Select to pick one place on a longer axis", axes, x.Shape())
	}
	return op.Reshaped(x, rest)
}

// Transpose returns x with its axes in the given order, or else in reverse.
func Transpose(x *G.Node, order ...int) *G.Node {
	if len(order) == 0 {
		order = basic.Range(0, x.Dims())
		slices.Reverse(order)
	}
	if len(order) != x.Dims() {
		op.Refuse("the order %v does not suit the shape %v: name each of its axes once, or use array.SwapAxes", order, x.Shape())
	}
	return op.Transposed(x, axesAmong(x.Dims(), x, order))
}

// SwapAxes returns x with two of its axes exchanged.
func SwapAxes(x *G.Node, a, b int) *G.Node {
	a, b = axisOf(x, a), axisOf(x, b)
	order := basic.Range(0, x.Dims())
	order[a], order[b] = b, a
	return op.Transposed(x, order)
}

// BroadcastTo repeats x to fill a shape.
func BroadcastTo(x *G.Node, shape ...int) *G.Node {
	shape = checked(shape)
	if both, _ := tensors.Broadcast(x.Shape(), shape); !slices.Equal(both, shape) {
		op.Refuse("the shape %v does not fit into the shape %v: counting from the last axis, each of its lengths must be 1, or the same as there", x.Shape(), tensor.Shape(shape))
	}
	return op.BroadcastTo(x, shape)
}

// Concat joins arrays along an axis. They must be equally long on the others.
func Concat(axis int, parts ...*G.Node) *G.Node {
	first := firstOf(parts)
	axis = axisOf(first, axis)
	shape := tensors.With(first.Shape(), axis, 0)
	for _, part := range parts {
		own := part.Shape()
		if len(own) != len(shape) || !slices.Equal(tensors.With(own, axis, shape[axis]), shape) {
			op.Refuse("cannot join the shapes %v and %v along axis %d: give them equal lengths on all the other axes", first.Shape(), own, axis)
		}
		shape[axis] += own[axis]
	}
	return op.Joined(parts, axis, shape).Node()
}

// Stack joins arrays of one shape along a new axis.
func Stack(axis int, parts ...*G.Node) *G.Node {
	first, layers := firstOf(parts), make(G.Nodes, len(parts))
	for i, part := range parts {
		if !slices.Equal(part.Shape(), first.Shape()) {
			op.Refuse("cannot stack the shapes %v and %v: give all the parts one shape", first.Shape(), part.Shape())
		}
		layers[i] = ExpandDims(part, axis)
	}
	return Concat(axis, layers...)
}

func firstOf(arrays G.Nodes) *G.Node {
	if len(arrays) == 0 {
		op.Refuse("there are no arrays: give it one or more")
	}
	return arrays[0]
}
