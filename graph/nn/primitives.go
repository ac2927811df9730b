package nn

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/ops"
)

// These stand for ops that gorgonia lacks or gets wrong. The layers are made of them
// and of gorgonia's own, as any other layer can be.

// Constant returns c as a scalar of the same type as another node.
func Constant(like *G.Node, c float64) *G.Node { return ops.Constant(c, like.Dtype()) }

// Reshape returns x's numbers in another shape. One length may be -1, for what is left.
func Reshape(x *G.Node, shape ...int) *G.Node {
	size, known := x.Shape().TotalSize(), 1
	free := slices.Index(shape, -1)
	for i, length := range shape {
		if i != free {
			needPositive("Reshape", "", "a length", length)
			known *= min(length, size+1) // past that it cannot fit, and might overflow
			known = min(known, size+1)
		}
	}
	if x.IsScalar() || len(shape) == 0 || size%known != 0 || free < 0 && known != size {
		refuse("Reshape", "", "the %d numbers of shape %v do not fill the shape %v: choose lengths with that product", size, x.Shape(), shape)
	}
	shape = slices.Clone(shape)
	if free >= 0 {
		shape[free] = size / known
	}
	if slices.Equal(shape, x.Shape()) {
		return x
	}
	return ops.Reshape(shape).Apply(x)
}

// Slice returns the part of x from start up to, but without, end along an axis.
func Slice(x *G.Node, axis, start, end int) *G.Node {
	shape := x.Shape()
	if axis < 0 || axis >= len(shape) || start < 0 || end <= start || end > shape[axis] {
		refuse("Slice", "", "the shape %v has no part %d:%d along axis %d: choose one that is within it, and not empty", shape, start, end, axis)
	}
	return ops.Take(shape, axis, basic.Range(start, end)).Apply(x)
}

// Concat joins nodes along an axis. They must be equally long on the others.
func Concat(axis int, parts ...*G.Node) *G.Node {
	needPositive("Concat", "", "the number of parts", len(parts))
	shapes := make([][]int, len(parts))
	for i, part := range parts {
		shapes[i] = part.Shape()
		a, b := shapes[0], shapes[i]
		if axis < 0 || axis >= min(len(a), len(b)) || !slices.Equal(a[:axis], b[:axis]) || !slices.Equal(a[axis+1:], b[axis+1:]) {
			refuse("Concat", "", "cannot join the shapes %v and %v along axis %d: give both that axis, and equal lengths on the others", a, b, axis)
		}
	}
	return ops.Concat(axis, shapes...).Apply(parts...)
}

// Gather returns a table's row for each of the ids, along a new last axis. An id that
// is not the number of a row makes the run fail.
func Gather(table, ids *G.Node) *G.Node {
	if table.Dims() != 2 || ids.IsScalar() {
		refuse("Gather", "", "the table has shape %v and the ids %v: give it a matrix, and ids with at least one axis", table.Shape(), ids.Shape())
	}
	return ops.Gather(table.Shape()[0], table.Shape()[1], ids.Shape()).Apply(table, ids)
}

// A Window is a square that moves over an image.
type Window struct {
	Size   int // of its side, in pixels
	Stride int // how far it moves at a time; 1 by default
	Pad    int // the pixels of zeros that are added around the image
}

// on returns w with its defaults, if it fits the images x.
func (w Window) on(layer, name string, x *G.Node) ops.Window {
	needImages(layer, name, x)
	needPositive(layer, name, "the size of the window", w.Size)
	height, width := x.Shape()[1], x.Shape()[2]
	switch {
	case w.Stride < 0 || w.Pad < 0 || w.Pad >= w.Size:
		refuse(layer, name, "the window is %+v: make its stride positive, and its padding from 0 to %d", w, w.Size-1)
	case w.Size > min(height, width)+2*w.Pad:
		refuse(layer, name, "a window of %d×%[1]d does not fit images of %d×%d: make it smaller, or pool less before it", w.Size, height, width)
	}
	return ops.Window{Size: w.Size, Stride: max(1, w.Stride), Pad: w.Pad}
}

// Patches returns images whose pixels are the places of a window on x. The channels of
// each are those of all the pixels that the window covers there, row by row.
func Patches(x *G.Node, w Window) *G.Node {
	window, shape := w.on("Patches", "", x), x.Shape()
	patches := ops.Patches(shape, window).Apply(x)
	return Reshape(patches, shape[0], window.Places(shape[1]), window.Places(shape[2]), -1)
}

// MaxPool returns the largest value of each channel in squares of size×size pixels,
// and drops any pixels that are left over. In a tie the first gets the gradient.
func MaxPool(x *G.Node, size int) *G.Node {
	window := Window{Size: size, Stride: size}.on("MaxPool", "", x)
	return ops.Pool(x.Shape(), window).Apply(x, x)
}

// Softmax turns the last axis of x into probabilities.
func Softmax(x *G.Node) *G.Node { return alongLastAxis("Softmax", ops.Softmax, x) }

// LogSoftmax returns the logarithm of [Softmax], even where that would underflow.
func LogSoftmax(x *G.Node) *G.Node { return alongLastAxis("LogSoftmax", ops.LogSoftmax, x) }

func alongLastAxis(layer string, op func(rows, cols int) *ops.Op, x *G.Node) *G.Node {
	needFeatures(layer, "", x)
	m := asMatrix(x)
	return Reshape(op(m.Shape()[0], m.Shape()[1]).Apply(m), x.Shape()...)
}
