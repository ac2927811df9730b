package nn

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
)

// These are the parts that layers most often need. Package array has many more.

// Constant returns c as a scalar of the same type as another node.
func Constant(like *G.Node, c float64) *G.Node { return array.Full(like, c) }

// Reshape is [array.Reshape].
func Reshape(x *G.Node, shape ...int) *G.Node { return array.Reshape(x, shape...) }

// Slice is [array.Slice], for bounds that must lie within the axis.
func Slice(x *G.Node, axis, start, end int) *G.Node {
	shape := x.Shape()
	if axis < 0 || axis >= len(shape) || start < 0 || end <= start || end > shape[axis] {
		refuse("Slice", "", "the shape %v has no part %d:%d along axis %d: choose one that is within it, and not empty", shape, start, end, axis)
	}
	return array.Slice(x, axis, start, end)
}

// Concat is [array.Concat].
func Concat(axis int, parts ...*G.Node) *G.Node { return array.Concat(axis, parts...) }

// Gather returns a table's row for each of the ids, along a new last axis. An id that
// is not the number of a row makes the run fail.
func Gather(table, ids *G.Node) *G.Node {
	if table.Dims() != 2 || ids.IsScalar() {
		refuse("Gather", "", "the table has shape %v and the ids %v: give it a matrix, and ids with at least one axis", table.Shape(), ids.Shape())
	}
	return array.Gather(table, 0, ids)
}
