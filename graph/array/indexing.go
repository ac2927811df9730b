package array

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// End is a bound for a slice that lies past the end of any axis, and -End lies before its start.
const End = math.MaxInt32

// Slice returns x[start:stop] along an axis. As in Python, a negative bound counts from the end,
// and one that is out of range is moved in.
func Slice(x *G.Node, axis, start, stop int) *G.Node { return SliceStep(x, axis, start, stop, 1) }

// SliceStep returns x[start:stop:step] along an axis. The step may be negative.
func SliceStep(x *G.Node, axis, start, stop, step int) *G.Node {
	indices := tensors.SliceIndices(x.Shape()[axisOf(x, axis)], start, stop, step)
	if len(indices) == 0 {
		op.Refuse("%d:%d:%d picks nothing along axis %d of the shape %v: choose bounds and a step that pick some", start, stop, step, axis, x.Shape())
	}
	return Take(x, axis, indices...)
}

// Flip reverses x along an axis.
func Flip(x *G.Node, axis int) *G.Node { return SliceStep(x, axis, -1, -End, -1) }

// Select returns x at one index along an axis, and removes that axis.
func Select(x *G.Node, axis, index int) *G.Node { return Squeeze(Take(x, axis, index), axis) }

// Take returns x at some fixed indices along an axis. A negative one counts from the end.
func Take(x *G.Node, axis int, indices ...int) *G.Node {
	axis = axisOf(x, axis)
	length, places := x.Shape()[axis], make([]int, len(indices))
	checked(tensors.With(x.Shape(), axis, len(indices)))
	for i, index := range indices {
		if index < -length || index >= length {
			op.Refuse("there is no index %d along axis %d of the shape %v: choose one from %d to %d", index, axis, x.Shape(), -length, length-1)
		}
		places[i] = (index + length) % length
	}
	return op.Taken(x, axis, places)
}

// Pad returns x with so many zeros before and after it along an axis.
func Pad(x *G.Node, axis, before, after int) *G.Node {
	axis = axisOf(x, axis)
	length := x.Shape()[axis]
	if min(before, after) < 0 || max(before, after) > End {
		op.Refuse("cannot pad the shape %v with %d and %d zeros: give counts from 0 up, and use array.Slice to shorten an axis", x.Shape(), before, after)
	}
	return op.SpreadOut(x, axis, basic.Range(before, before+length), before+length+after)
}

// Gather returns x at each of the ids along an axis, as numpy.take does. The axes of the ids take
// that axis's place. An id that is negative, or past the axis's end, makes the run fail.
func Gather(x *G.Node, axis int, ids *G.Node) *G.Node {
	axis = axisOf(x, axis)
	return op.Op{Kind: op.Gather, Operands: G.Nodes{x, ids}, Axes: []int{axis}, Shape: gathered(x, axis, ids)}.Node()
}

func gathered(x *G.Node, axis int, ids *G.Node) []int {
	return slices.Replace(x.Shape(), axis, axis+1, ids.Shape()...)
}

// ScatterAdd returns x with the updates added where [Gather] would pick, as numpy.add.at does.
// The updates broadcast to the shape that Gather would give, and those for equal ids add up.
func ScatterAdd(x *G.Node, axis int, ids, updates *G.Node) *G.Node {
	axis = axisOf(x, axis)
	return scatterAdd(op.Scatter, x, axis, ids, BroadcastTo(updates, gathered(x, axis, ids)...))
}

func scatterAdd(kind *op.Kind, x *G.Node, axis int, ids, updates *G.Node) *G.Node {
	return Add(x, op.Op{Kind: kind, Operands: G.Nodes{updates, ids}, Axes: []int{axis}, Shape: x.Shape()}.Node())
}

// GatherElements is like [Gather], with an id for each element of the result, as in torch.gather
// and numpy.take_along_axis. The ids have x's lengths on all the other axes.
func GatherElements(x *G.Node, axis int, ids *G.Node) *G.Node {
	axis = elementAxis(x, axis, ids)
	return op.Op{Kind: op.GatherElements, Operands: G.Nodes{x, ids}, Axes: []int{axis}, Shape: ids.Shape()}.Node()
}

// ScatterAddElements is to [GatherElements] as [ScatterAdd] is to Gather. It is torch.scatter_add.
func ScatterAddElements(x *G.Node, axis int, ids, updates *G.Node) *G.Node {
	return scatterAdd(op.ScatterElements, x, elementAxis(x, axis, ids), ids, BroadcastTo(updates, ids.Shape()...))
}

// elementAxis is like axisOf, and checks that the ids match x on the other axes.
func elementAxis(x *G.Node, axis int, ids *G.Node) int {
	axis = axisOf(x, axis)
	if ids.Dims() != x.Dims() || !slices.Equal(tensors.With(ids.Shape(), axis, 1), tensors.With(x.Shape(), axis, 1)) {
		op.Refuse("the array has shape %v and the ids %v: give the ids the array's lengths on all axes but %d", x.Shape(), ids.Shape(), axis)
	}
	return axis
}
