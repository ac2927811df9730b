package fused

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
	"github.com/descent/descent/graph/kernel"
)

// A canvas is images with all the padding that a window needs around them.
type canvas struct {
	node.Window
	shape   []int
	sides   [2]int // the axes down and across
	channel int    // and that of the channels
}

func newCanvas(w node.Window) canvas {
	c := canvas{Window: w, shape: slices.Clone(w.Images), sides: [...]int{1, 2}, channel: 3}
	if w.ChannelsFirst {
		c.sides, c.channel = [...]int{2, 3}, 1
	}
	for i, side := range c.sides {
		reach := (w.Places[i]-1)*w.Stride[i] + (w.Size[i]-1)*w.Dilation[i] + 1
		c.shape[side] = max(reach, w.Pad[i]+w.Images[side])
	}
	return c
}

func (c canvas) stride(axis int) int { return ops.Size(c.shape[axis+1:]) }

// images returns where the images lie on the canvas.
func (c canvas) images() (offset int, axes []axis) {
	for i, length := range c.Images {
		axes = append(axes, axis{length, c.stride(i)})
	}
	return c.Pad[0]*c.stride(c.sides[0]) + c.Pad[1]*c.stride(c.sides[1]), axes
}

// patches returns the axes that visit what the window covers in each of its places.
func (c canvas) patches() []axis {
	places, within := []axis{{c.shape[0], c.stride(0)}}, []axis(nil)
	for i, side := range c.sides {
		places = append(places, axis{c.Places[i], c.Stride[i] * c.stride(side)})
		within = append(within, axis{c.Size[i], c.Dilation[i] * c.stride(side)})
	}
	channels := []axis{{c.shape[c.channel], c.stride(c.channel)}}
	if c.ChannelsFirst {
		return slices.Concat(places, channels, within)
	}
	return slices.Concat(places, within, channels)
}

func (b *builder) pad(x view, c canvas, with float64) view {
	if ops.Size(c.shape) == x.size() {
		return x
	}
	offset, axes := c.images()
	t := b.put(x, offset, axes...)
	t.adds = false
	return b.store(&sum{size: ops.Size(c.shape), terms: []*term{t}, start: with})
}

func (b *builder) crop(x view, c canvas) view {
	offset, axes := c.images()
	return b.pick(x, offset, axes...)
}

func (b *builder) patches(x view, w node.Window) view {
	c := newCanvas(w)
	return b.pick(b.pad(x, c, 0), 0, c.patches()...)
}

func (l *lowering) unpatches(patches *G.Node, w node.Window) view {
	c := newCanvas(w)
	s := l.claim(patches)
	if s == nil || c.shape[c.channel] < l.lanes() || !s.redirect(ops.Size(c.shape), c.patches()) {
		s = &sum{size: ops.Size(c.shape), terms: []*term{l.put(l.view(patches), 0, c.patches()...)}}
	} else {
		s.model = c.channelsLast()
	}
	return l.crop(l.store(s), c)
}

// channelsLast returns a model of the canvas in which a pixel's channels lie together.
func (c canvas) channelsLast() view {
	return view{of: &value{size: ops.Size(c.shape)}, axes: grid(c.shape...).spanning(result, 0, c.sides[0], c.sides[1], c.channel).axes(result)}
}

// pooled identifies a pooling.
type pooled struct {
	x                 *G.Node
	size, stride, pad [2]int
	places            [2]int
}

// A pooling finds the first maximum of each window: across each of its rows, and then
// down those maxima. So no step has more than two loops.
type pooling struct {
	canvas
	rounds [2]round
	maxima view
}

// A round picks from the places of a window along one axis.
type round struct {
	from   view
	places []selection
	wins   []view // for each place but the first: 1 where it beats all those before, and else 0
}

var (
	greater = kernel.Lookup(">")
	unless  = oneLessSquare // (1 − a)·b, for an a of 0 or 1
)

func (l *lowering) pooling(x *G.Node, w node.Window) pooling {
	key := pooled{x, w.Size, w.Stride, w.Pad, w.Places}
	if p, ok := l.poolings[key]; ok {
		return p
	}
	p := pooling{canvas: newCanvas(w)}
	p.maxima = l.pad(l.view(x), p.canvas, math.Inf(-1))
	shape := slices.Clone(p.shape)
	for i := range p.rounds {
		r, side := &p.rounds[i], 1-i
		r.from = p.maxima
		for start := range w.Size[side] {
			s := along(shape, p.sides[side], start, w.Places[side], w.Stride[side])
			r.places = append(r.places, s)
			next := l.take(r.from, s).view
			if start > 0 {
				r.wins = append(r.wins, l.apply(greater, next, p.maxima))
				next = l.apply(largest, p.maxima, next)
			}
			p.maxima = next
		}
		shape[p.sides[side]] = w.Places[side]
	}
	l.poolings[key] = p
	return p
}

// pool returns its second operand where its first has the first maximum of each window.
func (l *lowering) pool(op node.Layer) view {
	x := op.Operands[0]
	if z := rectified(x); z != nil && x == op.Operands[1] { // there are fewer maxima to rectify
		maxima := l.pooling(z, op.Window).maxima
		return l.apply(ifPositive, maxima, maxima)
	}
	p := l.pooling(x, op.Window)
	if x == op.Operands[1] {
		return p.maxima
	}
	picked := l.pad(l.view(op.Operands[1]), p.canvas, 0)
	for _, r := range p.rounds {
		from := picked
		picked = l.take(from, r.places[0]).view
		for i, s := range r.places[1:] {
			picked = l.apply(plus, l.apply(unless, r.wins[i], picked), l.apply(times, r.wins[i], l.take(from, s).view))
		}
	}
	return picked
}

// unpool is the transpose of pool.
func (b *builder) unpool(p pooling, gradient view) view {
	for _, r := range slices.Backward(p.rounds[:]) {
		spread := &sum{size: r.from.size(), model: r.from}
		for i, s := range slices.Backward(r.places) {
			switch {
			case len(r.places) == 1:
				spread.terms = append(spread.terms, b.put(gradient, s.offset(), s.axes()...))
			case i == 0:
				spread.terms = append(spread.terms, b.putApplied(unless, r.wins[0], gradient, s.offset(), s.axes()...))
			default:
				spread.terms = append(spread.terms, b.putApplied(times, r.wins[i-1], gradient, s.offset(), s.axes()...))
			}
			if i > 1 {
				gradient = b.apply(unless, r.wins[i-1], gradient)
			}
		}
		gradient = b.store(spread)
	}
	return b.crop(gradient, p.canvas)
}
