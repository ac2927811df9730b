package node

import (
	"fmt"
	"reflect"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"

	G "gorgonia.org/gorgonia"
)

// A slice is one that [G.Slice] made, or its gradient.
type slice struct {
	source      *G.Node
	aim         *tensor.Slice // the op's own, which [G.UnsafeLet] changes
	axis, count int
}

// newSlice reads the op of a slice that has so many elements.
func newSlice(fields reflect.Value, source *G.Node, elements int) slice {
	s := slice{source: source, aim: pointer[tensor.Slice](fields, "Slice"), axis: whole(fields, "along")}
	outer, _, inner := tensors.Around(Shape(source), s.axis)
	s.count = elements / (outer * inner)
	return s
}

func sliceOf(n *G.Node) slice {
	_, fields := private(n.Op())
	return newSlice(fields, Children(n)[0], sizeOf(n))
}

// bounds are where a slice is aimed.
type bounds struct{ start, end, step int }

func (s slice) length() int {
	_, length, _ := tensors.Around(Shape(s.source), s.axis)
	return length
}

func (s slice) bounds() bounds {
	aim := *s.aim
	if aim == nil || aim.End() <= aim.Start() {
		return bounds{0, s.length(), 1}
	}
	return bounds{aim.Start(), min(aim.End(), s.length()), max(aim.Step(), 1)}
}

// fits reports whether the bounds take as many places as s does. gorgonia may drop a last
// step that is partial.
func (s slice) fits(b bounds) bool {
	span := b.end - b.start
	return b.start >= 0 && span > 0 && (s.count == span/b.step || s.count == basic.CeilDiv(span, b.step))
}

// indices returns the places that s takes.
func (s slice) indices() []int {
	b, indices := s.bounds(), make([]int, s.count)
	for i := range indices {
		indices[i] = b.start + i*b.step
	}
	return indices
}

// selection returns what s selects, or false if that is not within its source.
//
// A program may re-aim a slice between runs. Until one does, slices are views, which
// cost nothing. From then on each reads its start in every run.
func (s slice) selection(b *compiler.Builder) (_ compiler.Selection, ok bool) {
	made := s.bounds()
	selection := compiler.Along(Shape(s.source), s.axis, made.start, s.count, made.step)
	if !s.fits(made) || b.Guess(func() bool { return s.bounds() == made }) {
		return selection, s.fits(made)
	}
	b.Before(func() error {
		if now := s.bounds(); !s.fits(now) || now.step != made.step {
			return fmt.Errorf("a slice of %s was aimed at %d:%d:%d, and must take %d of the %d along axis %d, %d apart, as it did when it was made",
				s.source.Name(), now.start, now.end, now.step, s.count, s.length(), s.axis, made.step)
		}
		return nil
	})
	return selection.From(b.Generated(1, func(int) float64 { return float64(s.bounds().start) })), true
}

func (s slice) lowerTake(b *compiler.Builder, _ op.Op, x ...*compiler.Array) *compiler.Array {
	if selection, ok := s.selection(b); ok {
		return b.Take(x[0], selection)
	}
	return nil
}

func (s slice) lowerSpread(b *compiler.Builder, _ op.Op, x ...*compiler.Array) *compiler.Array {
	if selection, ok := s.selection(b); ok {
		return b.Spread(x[1], selection)
	}
	return nil
}
