package ndarray

import (
	"fmt"
	"slices"

	"github.com/descent/descent/graph/internal/tensors"
)

func (a *Array) view(shape, strides []int) *Array {
	v := *a
	v.Shape, v.strides = shape, strides
	return &v
}

// Axis returns an axis of an array with so many, where -1 is the last.
func Axis(axis, rank int) int {
	if axis < -rank || axis >= rank {
		panic(Error{"IndexError", fmt.Sprintf("there is no axis %d in an array with %d: the first is axis 0", axis, rank)})
	}
	return (axis + rank) % rank
}

// axes is like Axis for several, which must differ.
func (a *Array) axes(given []int) []int {
	axes := make([]int, len(given))
	for i, axis := range given {
		axis = Axis(axis, len(a.Shape))
		if slices.Contains(axes[:i], axis) {
			refuse("axis %d is given twice: give each once", axis)
		}
		axes[i] = axis
	}
	return axes
}

// Transpose returns a view with the axes in another order.
func (a *Array) Transpose(order []int) *Array {
	if len(order) != len(a.Shape) {
		refuse("%s is no order for the axes of the shape %s: give each axis once", Text(order), Text(a.Shape))
	}
	v := a.view(make([]int, len(order)), make([]int, len(order)))
	for i, axis := range a.axes(order) {
		v.Shape[i], v.strides[i] = a.Shape[axis], a.strides[axis]
	}
	return v
}

// Reshape returns the elements in another shape, in which one length may be negative, to
// stand for the rest. As in NumPy, that is a view if strides can describe it, or else a copy.
func (a *Array) Reshape(lengths []int) *Array {
	shape := slices.Clone(lengths)
	if rest := slices.IndexFunc(shape, func(length int) bool { return length < 0 }); rest >= 0 {
		shape[rest] = 1
		shape[rest] = a.Size() / max(1, checkedSize(shape))
	}
	if checkedSize(shape) != a.Size() {
		refuse("the %d numbers of the shape %s do not fill the shape %s: check the lengths, or write -1 for one", a.Size(), Text(a.Shape), Text(lengths))
	}
	places, v := a.places(), a.view(shape, Of(nil, nil, shape, a.Type).strides)
	for axis, step := range v.strides {
		if shape[axis] > 1 && len(places) > 0 {
			v.strides[axis] = places[step] - places[0]
		}
	}
	if slices.Equal(v.places(), places) {
		return v
	}
	return a.like(a.cellsAt(places), shape, a.Type)
}

// BroadcastTo returns a view that repeats a to fill a shape.
func (a *Array) BroadcastTo(shape []int) *Array {
	if slices.Equal(a.Shape, shape) {
		return a
	}
	if both, ok := tensors.Broadcast(a.Shape, shape); !ok || !slices.Equal(both, shape) {
		refuse("the shape %s does not fit into the shape %s: counting from the last axis, each length must be the same, or 1", Text(a.Shape), Text(shape))
	}
	checkedSize(shape)
	strides := make([]int, len(shape))
	for i, length := range a.Shape {
		if length > 1 {
			strides[len(shape)-len(a.Shape)+i] = a.strides[i]
		}
	}
	return a.view(shape, strides)
}

// Broadcast returns the shape that all the arrays broadcast to.
func Broadcast(arrays ...*Array) []int {
	shape := arrays[0].Shape
	for _, b := range arrays[1:] {
		both, ok := tensors.Broadcast(shape, b.Shape)
		if !ok {
			refuse("the shapes %s and %s do not broadcast: counting from the last axis, each pair of lengths must be equal, or one of them 1", Text(shape), Text(b.Shape))
		}
		shape = both
	}
	return shape
}

// Strided returns a view with any strides, so long as it stays inside a's memory.
func (a *Array) Strided(shape, strides []int) *Array {
	v := a.view(shape, strides)
	if len(shape) != len(strides) || slices.ContainsFunc(v.places(), func(place int) bool { return place < 0 || place >= len(a.memory) }) {
		refuse("the strides %s do not fit the shape %s and the array's memory: check them", Text(strides), Text(shape))
	}
	return v
}

// CheckSource refuses to let a tensor be written from other places in the memory that it
// covers. PyTorch makes no copy first, so its result depends on the order of its loops.
func (a *Array) CheckSource(source *Array) {
	if !a.Torch || !a.Shares(source) {
		return
	}
	both := together(a, source)
	written, read := both[0].places(), both[1].places()
	covered := slices.Sorted(slices.Values(written))
	for i, place := range read {
		if _, found := slices.BinarySearch(covered, place); found && place != written[i] {
			panic(Error{"", "this writes over elements of a tensor that it also reads: .clone() the right side"})
		}
	}
}
