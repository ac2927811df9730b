package compiler

import (
	"cmp"
	"math"
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A sum is a tensor that has yet to be given a layout, so that further terms may
// still join it. That is how the gradients of many slices, or of weights that are
// used many times, come to share one array. In the result's slot, its terms count
// its elements in order.
type sum struct {
	size   int
	terms  []*term
	start  float64
	factor float64 // scales all of it; 0 for none

	// A gradient's model is the tensor that it belongs to, whose layout it takes: most of
	// what is done with either is done with both.
	model view
}

// add makes v a term of s.
func (b *Builder) add(s *sum, v view) {
	t := b.copyOf(b.stretch(v, s.size))
	t.op, t.adds = kernel.Plus, true
	s.terms = append(s.terms, t)
}

// put returns the term that adds v to the elements that some axes visit.
func (b *Builder) put(v view, offset int, axes ...axis) *term {
	t := b.term(move, kernel.Plus, toward(axes).spanningAll(left), v)
	t.adds, t.at[result].offset = true, offset
	return t
}

// toward returns the loops that move through a result as the axes do.
func toward(axes []axis) nest {
	loops := make(nest, len(axes))
	for i, a := range axes {
		loops[i] = loop{size: a.size, stride: [slots]int{result: a.stride}}
	}
	return loops
}

// multiply returns the sum of x·y over the loops that the result ignores.
func (b *Builder) multiply(loops nest, x, y view) *sum {
	s, operands := &sum{size: loops.touched(result)}, [...]view{x, y}
	for i, v := range operands {
		if unscaled, factor := v.unscaled(); factor != 1 && s.size < v.size() { // scale the smaller
			v, s.factor = unscaled, factor*cmp.Or(s.factor, 1)
		}
		if v.of.isNumber() && i == 0 { // only the right one may be
			v = b.dense(v)
		}
		operands[i] = b.distinct(v)
	}
	t := b.term(product, kernel.Plus, loops, operands[:]...)
	t.adds, s.terms = true, []*term{t}
	return s
}

// total returns the sums of x, which the loops visit in order, along the loops that
// the result ignores.
func (b *Builder) total(loops nest, x view) *sum {
	loops.spanningAll(left)
	op, first, second := x.factors()
	if op == kernel.Times && loops.touched(result) == 1 && !first.repeats() && !second.repeats() {
		return b.multiply(loops.spanningAll(right), first, second)
	}
	return b.multiply(loops, x, b.number(1))
}

// maximum is like total, for the largest elements.
func (b *Builder) maximum(loops nest, x view) *sum {
	size := loops.touched(result)
	t := b.term(move, kernel.Max, loops.spanningAll(left), x)
	t.adds = true
	return &sum{size: size, terms: []*term{t}, start: math.Inf(-1)}
}

// redirect makes a lone product add each of its elements where some axes visit a larger
// sum, or reports that it cannot.
func (s *sum) redirect(size int, axes []axis) bool {
	t := s.terms[0]
	loops, _, ok := t.loops.through(result, 0, view{axes: axes})
	if !ok || len(s.terms) > 1 || t.kind != product || t.at[right].of.isNumber() {
		return false
	}
	s.size, t.loops = size, loops
	return true
}

// store gives s a layout.
func (b *Builder) store(s *sum) view {
	slices.SortStableFunc(s.terms, func(a, b *term) int { return a.order - b.order })
	if t := s.terms; len(t) > 1 && t[0].kind == product && t[1].kind == move && t[1].loops.ignore(left) {
		t[0], t[1] = t[1], t[0] // a bias is cheaper to copy than to add
		t[1].order = t[0].order
	}
	layout := view{axes: b.layout(s)}
	fits := func(t *term) bool {
		_, _, ok := t.loops.through(result, t.at[result].offset, layout)
		return ok
	}
	if slices.ContainsFunc(s.terms, func(t *term) bool { return !fits(t) }) {
		layout.axes = []axis{{s.size, 1}}
	}
	for _, t := range s.terms {
		t.loops, t.at[result].offset, _ = t.loops.through(result, t.at[result].offset, layout)
		t.loops = t.loops.merge()
	}
	overwriting := s.overwriting()
	for i, t := range s.terms {
		t.adds = t.adds && i >= overwriting
		b.prepare(t)
	}
	layout.of = b.value(s.size, s.terms...)
	layout.of.start, layout.of.cleared = s.start, overwriting == 0
	if s.factor != 0 {
		return b.scale(layout, s.factor)
	}
	return layout
}

// overwriting returns how many of the first terms write each element once between
// them, and so need nothing to add to.
func (s *sum) overwriting() int {
	first := s.terms[0]
	if first.kind != product && first.loops.ignore(result) {
		return 0
	}
	pieces := s.size / first.loops.touched(result)
	if pieces == 0 || pieces > len(s.terms) {
		return 0
	}
	axes, offsets := first.loops.writing().axes(result), make([]int, pieces)
	for i, t := range s.terms[:pieces] {
		if i > 0 && (t.loops.volume() != first.loops.volume() || !slices.Equal(t.loops.axes(result), axes)) {
			return 0
		}
		offsets[i] = t.at[result].offset
	}
	slices.Sort(offsets)
	gap := offsets[min(1, pieces-1)]
	for i, offset := range offsets {
		if offset != i*gap {
			return 0
		}
	}
	indexed := func(t *term) bool {
		return slices.ContainsFunc(t.loops, func(l loop) bool { return l.indexed && l.stride[result] != 0 })
	}
	if slices.ContainsFunc(s.terms[:pieces], indexed) || !toward(append(axes, axis{pieces, gap})).covers(result, s.size) {
		return 0
	}
	return pieces
}

// prepare puts t, whose result has its layout, into a form that kernels can run.
func (b *Builder) prepare(t *term) {
	switch {
	case t.kind == product && (t.loops.ignore(result) || t.adds):
		b.chooseCopies(t)
	case t.kind == product:
		t.kind, t.op = apply, kernel.Times
		b.align(t)
	case t.kind == apply && (t.adds || t.loops.innermost(result) == none):
		b.spill(t)
	case t.kind == apply || t.adds:
		b.align(t)
	case t.final && t.at[right].of == nil && t.loops.innermost(result) != none && t.loops.innermost(result) == t.loops.innermost(left):
		b.recompute(t)
	}
	t.loops = t.loops.merge()
}

// spill turns t into a move from a value of its own, for kernels that work on
// elements can neither add to their result nor skip through it.
func (b *Builder) spill(t *term) {
	own := &term{kind: apply, op: t.op, loops: t.loops.packed(result, like(result)), at: t.at, order: t.order}
	own.at[result] = place{}
	for i, l := range own.loops {
		t.loops[i].stride[left], t.loops[i].stride[right] = l.stride[result], 0
	}
	b.align(own)
	t.kind, t.op = move, kernel.Plus
	t.at[left], t.at[right] = place{of: b.shared(own)}, place{}
}

// putApplied is like put, for op of each pair of elements.
func (b *Builder) putApplied(op *kernel.Op, x, y view, offset int, axes ...axis) *term {
	t := b.elementwise(op, toward(axes), x, y)
	t.adds, t.at[result].offset = true, offset
	return t
}
