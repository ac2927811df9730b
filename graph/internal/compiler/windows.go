package compiler

import (
	"slices"

	"github.com/descent/descent/graph/internal/tensors"
)

// A Window moves along one axis of an array, as in a convolution.
type Window struct {
	Axis     int
	Size     int // how many elements it covers
	Stride   int // how far it moves at a time
	Dilation int // how far apart those elements are
	Pad      int // how far before the first element it starts
	Places   int // how many positions it takes
}

// A canvas is an array with all the padding that some windows need around it.
type canvas struct {
	windows       []Window
	inside, shape []int // without the padding, and with it
}

func newCanvas(shape []int, windows []Window) canvas {
	c := canvas{windows, shape, slices.Clone(shape)}
	for _, w := range windows {
		reach := (w.Places-1)*w.Stride + (w.Size-1)*w.Dilation + 1
		c.shape[w.Axis] = max(reach, w.Pad+shape[w.Axis])
	}
	return c
}

func (c canvas) size() int { return tensors.Size(c.shape) }

// interior returns where the array lies on the canvas.
func (c canvas) interior() (offset int, axes []axis) {
	axes = rowMajor(c.shape)
	for _, w := range c.windows {
		offset += w.Pad * axes[w.Axis].stride
		axes[w.Axis].size = c.inside[w.Axis]
	}
	return offset, axes
}

// patches returns the canvas's axes, each window's with a step for each of its places,
// and then an axis for what each window covers.
func (c canvas) patches() []axis {
	axes := rowMajor(c.shape)
	for _, w := range c.windows {
		stride := axes[w.Axis].stride
		axes[w.Axis] = axis{w.Places, w.Stride * stride}
		axes = append(axes, axis{w.Size, w.Dilation * stride})
	}
	return axes
}

func (b *Builder) pad(x view, c canvas, with float64) view {
	if c.size() == x.size() {
		return x
	}
	offset, axes := c.interior()
	t := b.put(x, offset, axes...)
	t.adds = false
	return b.store(&sum{size: c.size(), terms: []*term{t}, start: with})
}

func (b *Builder) crop(x view, c canvas) view {
	offset, axes := c.interior()
	return b.pick(x, offset, axes...)
}

// Windows returns what some windows cover of x, which has the given shape, in each of their
// places. Its axes are x's, and then one for each window. The padding is zeros.
func (b *Builder) Windows(x *Array, shape []int, windows []Window) *Array {
	c := newCanvas(shape, windows)
	return viewed(b.pick(b.pad(b.view(x), c, 0), 0, c.patches()...))
}

// Unwindows is the transpose of Windows: it adds each patch to its place. If an order is
// given, the patches have been transposed by it.
func (b *Builder) Unwindows(patches *Array, shape []int, windows []Window, order []int) *Array {
	c := newCanvas(shape, windows)
	axes := c.patches()
	if order != nil {
		axes = permuted(axes, order)
	}
	// A product can add straight into the canvas, if vectors can run along the channels.
	if model, channels := c.channelsLast(); patches.open() && channels >= b.lanes() && patches.sum.redirect(c.size(), axes) {
		patches.sum.model = model
		return viewed(b.crop(b.store(patches.take()), c))
	}
	return viewed(b.crop(b.store(&sum{size: c.size(), terms: []*term{b.put(b.view(patches), 0, axes...)}}), c))
}

// channelsLast returns a layout of the canvas in which the channels lie together, and how
// many they are. They are the axes, after the first, that have no window.
func (c canvas) channelsLast() (model view, channels int) {
	var first, last []int
	channels = 1
	for i, length := range c.shape {
		if i == 0 || slices.ContainsFunc(c.windows, func(w Window) bool { return w.Axis == i }) {
			first = append(first, i)
		} else {
			last, channels = append(last, i), channels*length
		}
	}
	axes := grid(c.shape...).spanning(result, append(first, last...)...).axes(result)
	return view{of: &value{size: c.size()}, axes: axes}, channels
}
