package compiler

import (
	"fmt"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// A Selection is some places along one axis of an array, whose other axes are taken
// whole. It is count places, step apart, from start or else from each of the ids.
type Selection struct {
	outer, length, inner int
	start, count, step   int
	ids                  *Array
	forEach              bool // each element of the part has an id of its own
}

// Along selects evenly spaced places on an axis of a shape. The step must not be negative.
func Along(shape []int, axis, start, count, step int) Selection {
	outer, length, inner := tensors.Around(shape, axis)
	return Selection{outer: outer, length: length, inner: inner, start: start, count: count, step: step}
}

// From returns s with each of the ids for its start.
func (s Selection) From(ids *Array) Selection {
	s.ids = ids
	return s
}

// ForEach is like From, for ids that have the shape of the part: one for each element.
func (s Selection) ForEach(ids *Array) Selection {
	s.ids, s.forEach = ids, true
	return s
}

// Listed selects the given indices, which need no table if they are evenly spaced.
func (b *Builder) Listed(shape []int, axis int, indices []int) Selection {
	step := indices[min(1, len(indices)-1)] - indices[0]
	for i, index := range indices {
		if step < 0 || index != indices[0]+i*step {
			return Along(shape, axis, 0, 1, 1).From(b.Constant(len(indices), func(i int) float64 { return float64(indices[i]) }))
		}
	}
	return Along(shape, axis, indices[0], len(indices), step)
}

// BadID returns the error for an id that names none of so many places.
func BadID(id float64, places int) error {
	return fmt.Errorf("an id or a class is %v, and must be a whole number from 0 to %d: number them so, or make room for more", id, places-1)
}

// exact reports whether the builder's floats can hold every id of s.
func (b *Builder) exact(s Selection) bool {
	const wholeFloat32s = 1 << 24
	return s.ids == nil || s.length <= wholeFloat32s || b.dtype() == G.Float64
}

func (s Selection) offset() int { return s.start * s.inner }

func (s Selection) axes() []axis {
	return []axis{{s.outer, s.length * s.inner}, {s.count, s.step * s.inner}, {s.inner, 1}}
}

// indexed returns the loops that pair the elements of a part, in one slot, with those
// of the whole, in another.
func (s Selection) indexed(part, whole int) nest {
	const outer, ids, index, count, inner = 0, 1, 2, 3, 4
	starts := s.length - (s.count-1)*s.step
	loops := grid(s.outer, s.ids.Size(), starts, s.count, s.inner).spanning(right, ids)
	if s.forEach {
		loops[ids].size /= s.outer * s.inner
		loops.spanning(right, outer, ids, inner)
	}
	loops.spanning(part, outer, ids, count, inner)
	loops[outer].stride[whole] = s.length * s.inner
	loops[index].stride[whole], loops[index].indexed = s.inner, true
	loops[count].stride[whole] = s.step * s.inner
	loops[inner].stride[whole] = 1
	return loops
}

// Take returns the selected part of x, or nil if the ids are too large for float32.
func (b *Builder) Take(x *Array, s Selection) *Array {
	switch {
	case s.ids == nil:
		return viewed(b.pick(b.view(x), s.offset(), s.axes()...))
	case !b.exact(s):
		return nil
	}
	loops := s.indexed(result, left)
	t := b.term(move, nil, loops, b.view(x), b.distinct(b.view(s.ids)))
	return viewed(b.store(&sum{size: loops.touched(result), terms: []*term{t}}))
}

// Spread is the transpose of Take. It returns zeros, with x added to the selected part.
func (b *Builder) Spread(x *Array, s Selection) *Array {
	if !b.exact(s) {
		return nil
	}
	return b.Join([]*Array{x}, []Selection{s})
}

// Join is like Spread, for several parts of one array.
func (b *Builder) Join(parts []*Array, places []Selection) *Array {
	joined := &sum{size: places[0].outer * places[0].length * places[0].inner}
	for i, x := range parts {
		var t *term
		if s := places[i]; s.ids == nil {
			t = b.put(b.view(x), s.offset(), s.axes()...)
		} else {
			t = b.term(move, kernel.Plus, s.indexed(left, result), b.view(x), b.distinct(b.view(s.ids)))
		}
		t.adds, t.final = true, x.Sole
		joined.terms = append(joined.terms, t)
	}
	return pending(joined)
}
