package fused

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/node"
)

// A selection is some places along one axis of a tensor, whose other axes are taken
// whole. It is count places, step apart, from start or else from each of the ids.
type selection struct {
	outer, length, inner int
	start, count, step   int
	ids                  view
}

func along(shape []int, axis, start, count, step int) selection {
	outer, length, inner := around(shape, axis)
	return selection{outer: outer, length: length, inner: inner, start: start, count: count, step: step}
}

func byIDs(shape []int, axis int, ids view) selection {
	s := along(shape, axis, 0, 1, 1)
	s.ids = ids
	return s
}

// listed selects the given indices, which need no table if they are evenly spaced.
func (l *lowering) listed(shape []int, axis int, indices []int) selection {
	step := indices[min(1, len(indices)-1)] - indices[0]
	for i, index := range indices {
		if step < 0 || index != indices[0]+i*step {
			ids := l.generated(len(indices), func(i int) float64 { return float64(indices[i]) })
			ids.of.invariant = true
			return byIDs(shape, axis, ids)
		}
	}
	return along(shape, axis, indices[0], len(indices), step)
}

func (s selection) offset() int { return s.start * s.inner }

func (s selection) axes() []axis {
	return []axis{{s.outer, s.length * s.inner}, {s.count, s.step * s.inner}, {s.inner, 1}}
}

// starts returns how many places s could start from.
func (s selection) starts() int { return s.length - (s.count-1)*s.step }

// indexed returns the loops that pair the elements of a part, in one slot, with those
// of the whole, in another.
func (s selection) indexed(part, whole int) nest {
	const outer, ids, index, count, inner = 0, 1, 2, 3, 4
	loops := grid(s.outer, s.ids.size(), s.starts(), s.count, s.inner).spanning(part, outer, ids, count, inner).spanning(right, ids)
	loops[outer].stride[whole] = s.length * s.inner
	loops[index].stride[whole], loops[index].indexed = s.inner, true
	loops[count].stride[whole] = s.step * s.inner
	loops[inner].stride[whole] = 1
	return loops
}

// take returns the selected part of x.
func (b *builder) take(x view, s selection) tensorOrSum {
	if s.ids.of == nil {
		return tensorOf(b.pick(x, s.offset(), s.axes()...))
	}
	loops := s.indexed(result, left)
	part := &sum{size: loops.touched(result), terms: []*term{b.term(move, nil, loops, x, b.distinct(s.ids))}}
	return tensorOf(b.store(part))
}

// spread returns zeros, with x added to the selected part.
func (l *lowering) spread(x *G.Node, s selection) tensorOrSum {
	return pending(&sum{size: s.outer * s.length * s.inner, terms: []*term{l.insert(x, s)}})
}

// insert returns the term that adds x to the selected part.
func (l *lowering) insert(x *G.Node, s selection) (t *term) {
	if s.ids.of == nil {
		t = l.put(l.view(x), s.offset(), s.axes()...)
	} else {
		t = l.term(move, plus, s.indexed(left, result), l.view(x), l.distinct(s.ids))
	}
	t.adds, t.final = true, l.uses[x] == 1
	return t
}

func (b *builder) transpose(x view, shape []int, order ...int) view {
	loops, axes := grid(shape...).spanningAll(left), make([]axis, len(order))
	for i, from := range order {
		axes[i] = axis{loops[from].size, loops[from].stride[left]}
	}
	return b.pick(x, 0, axes...)
}

func (l *lowering) concat(n *G.Node, op node.Layer) tensorOrSum {
	joined, s := &sum{size: size(n)}, along(node.Shape(n), op.Axis, 0, 0, 1)
	for _, x := range op.Operands {
		s.start, s.count = s.start+s.count, size(x)/(s.outer*s.inner)
		joined.terms = append(joined.terms, l.insert(x, s))
	}
	return pending(joined)
}

// sliced returns what a slice with so many elements selects, or false if that is not
// within its source.
//
// A program may re-aim a slice between runs. Until one does, slices are views, which
// cost nothing. From then on each reads its start in every run.
func (l *lowering) sliced(op node.Layer, elements int) (s selection, ok bool) {
	s = along(node.Shape(op.Source), op.Axis, 0, 0, 1)
	s.count = elements / (s.outer * s.inner)
	made := bounds(*op.Slice, s.length)
	s.start, s.step = made[0], made[2]
	if !s.matches(made) {
		return s, false
	}
	if !l.reaimed {
		l.assume(func() bool {
			l.reaimed = bounds(*op.Slice, s.length) != made
			return !l.reaimed
		})
		return s, true
	}
	s.ids = l.generated(1, func(int) float64 { return float64(bounds(*op.Slice, s.length)[0]) })
	l.before = append(l.before, func() error {
		if now := bounds(*op.Slice, s.length); !s.matches(now) {
			return reaimedBadly(op, s, now)
		}
		return nil
	})
	return s, true
}

func reaimedBadly(op node.Layer, s selection, now [3]int) error {
	return fmt.Errorf("a slice of %s was aimed at %d:%d:%d, and must take %d of the %d along axis %d, %d apart, as it did when it was made",
		op.Source.Name(), now[0], now[1], now[2], s.count, s.length, op.Axis, s.step)
}

// bounds returns the start, end and step of a slice along an axis of the given length.
func bounds(s tensor.Slice, length int) [3]int {
	if s == nil || s.End() <= s.Start() {
		return [...]int{0, length, 1}
	}
	return [...]int{s.Start(), min(s.End(), length), max(s.Step(), 1)}
}

// matches reports whether the bounds differ from s only in their start. gorgonia may
// drop a last step that is partial.
func (s selection) matches(bounds [3]int) bool {
	start, span, step := bounds[0], bounds[1]-bounds[0], bounds[2]
	return start >= 0 && span > 0 && step == s.step && slices.Contains([]int{span / step, basic.CeilDiv(span, step)}, s.count)
}
