package compiler

import (
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A pooling finds the first maximum of each patch, one axis at a time from the last. So no
// step has more than two loops.
type pooling struct {
	canvas
	rounds []round
	maxima view
}

// A round picks from what one window covers.
type round struct {
	from   view
	places []Selection
	wins   []view // for each place but the first: 1 where it beats all those before, and else 0
}

// unless is (1 − a)·b, for an a of 0 or 1.
var unless = kernel.TanhSlope

func (b *Builder) pooling(x *Array, shape []int, windows []Window) pooling {
	type key struct {
		x       *Array
		windows string
	}
	return Share(b, key{x, fmt.Sprint(shape, windows)}, func() pooling {
		p := pooling{canvas: newCanvas(shape, windows)}
		p.maxima = b.pad(b.view(x), p.canvas, math.Inf(-1))
		shape := slices.Clone(p.shape)
		for _, w := range slices.Backward(windows) {
			r := round{from: p.maxima}
			for i := range w.Size {
				s := Along(shape, w.Axis, i*w.Dilation, w.Places, w.Stride)
				r.places = append(r.places, s)
				next := b.pick(r.from, s.offset(), s.axes()...)
				if i > 0 {
					r.wins = append(r.wins, b.apply(kernel.Greater, next, p.maxima))
					next = b.apply(kernel.Max, p.maxima, next)
				}
				p.maxima = next
			}
			p.rounds, shape[w.Axis] = append(p.rounds, r), w.Places
		}
		return p
	})
}

// Pool returns, for each patch that the windows cover, the element of y at which x has its
// first maximum. Both have the given shape.
func (b *Builder) Pool(x, y *Array, shape []int, windows []Window) *Array {
	p := b.pooling(x, shape, windows)
	if x == y {
		return viewed(p.maxima)
	}
	picked := b.pad(b.view(y), p.canvas, 0)
	for _, r := range p.rounds {
		from := picked
		for i, s := range r.places {
			next := b.pick(from, s.offset(), s.axes()...)
			if i > 0 {
				next = b.apply(kernel.Plus, b.apply(unless, r.wins[i-1], picked), b.apply(kernel.Times, r.wins[i-1], next))
			}
			picked = next
		}
	}
	return viewed(picked)
}

// Unpool is the transpose of Pool in its second operand.
func (b *Builder) Unpool(x, pooled *Array, shape []int, windows []Window) *Array {
	p, gradient := b.pooling(x, shape, windows), b.view(pooled)
	for _, r := range slices.Backward(p.rounds) {
		spread := &sum{size: r.from.size(), model: r.from}
		for i, s := range slices.Backward(r.places) {
			switch {
			case len(r.places) == 1:
				spread.terms = append(spread.terms, b.put(gradient, s.offset(), s.axes()...))
			case i == 0:
				spread.terms = append(spread.terms, b.putApplied(unless, r.wins[0], gradient, s.offset(), s.axes()...))
			default:
				spread.terms = append(spread.terms, b.putApplied(kernel.Times, r.wins[i-1], gradient, s.offset(), s.axes()...))
			}
			if i > 1 {
				gradient = b.apply(unless, r.wins[i-1], gradient)
			}
		}
		gradient = b.store(spread)
	}
	return viewed(b.crop(gradient, p.canvas))
}
