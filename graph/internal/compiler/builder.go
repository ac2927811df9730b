package compiler

import (
	"encoding/binary"
	"math"
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/kernel"
)

// A Builder collects the terms of one program. Equal terms share one value.
type Builder struct {
	precision
	made    int // values and terms
	numbers map[uint64]*value
	values  map[recipe]*value
	wanted  map[recipe]int // how many products would have liked each copy
	shares  map[any]any    // see [Share]

	outputs       []*value
	before, after []step        // in each run
	assumptions   []func() bool // the graph must be compiled again if one fails
	mistaken      *bool         // a guess has failed, in this program or an earlier one
}

// A recipe identifies a term.
type recipe struct {
	kind     kind
	op       *kernel.Op
	operands [2]place
	loops    string
}

// NewBuilder returns a builder for one type of float. previous is the program that the new
// one is to replace, or nil.
func NewBuilder(dtype tensor.Dtype, previous *Program) *Builder {
	b := &Builder{
		precision: precisionOf(dtype), mistaken: new(bool),
		numbers: map[uint64]*value{}, values: map[recipe]*value{}, wanted: map[recipe]int{}, shares: map[any]any{},
	}
	if previous != nil {
		b.mistaken = previous.mistaken
	}
	return b
}

// Dtype returns the type of float that the program computes in.
func (b *Builder) Dtype() tensor.Dtype { return b.dtype() }

// Share returns what create gave when it was first called for the key. An op and its
// gradient can so use the same arrays.
func Share[T any](b *Builder, key any, create func() T) T {
	if b.shares[key] == nil {
		b.shares[key] = create()
	}
	return b.shares[key].(T)
}

func (t *term) recipe() recipe {
	loops := make([]byte, 0, 64)
	for _, l := range t.loops {
		for _, n := range [...]int{l.size, l.stride[result], l.stride[left], l.stride[right]} {
			loops = binary.AppendUvarint(loops, uint64(n))
		}
	}
	return recipe{t.kind, t.op, [2]place(t.at[left:]), string(loops)}
}

func (b *Builder) next() int {
	b.made++
	return b.made
}

// value returns a new value that the terms write.
func (b *Builder) value(size int, terms ...*term) *value {
	// What never changes is kept, unless it is larger than this and than what it is made from.
	worthKeeping := 64 << 10
	v := &value{id: b.next(), size: size, terms: terms, invariant: true}
	var previous *term
	for _, t := range terms {
		t.at[result].of, t.previous, previous = v, previous, t
		t.operands(func(operand *value, _ bool) {
			v.invariant, worthKeeping = v.invariant && operand.invariant, max(worthKeeping, operand.size)
		})
	}
	v.invariant = v.invariant && size <= worthKeeping
	return v
}

// shared returns the value that t, or a term like it, writes once throughout.
func (b *Builder) shared(t *term) *value {
	t.loops = t.loops.merge()
	r := t.recipe()
	if b.values[r] == nil {
		v := b.value(t.loops.volume(), t)
		repeated := func(slot int) bool { return t.at[slot].of.outer || t.loops.touched(slot) < v.size }
		b.values[r], v.outer = v, t.kind == apply && repeated(left) && repeated(right)
	}
	return b.values[r]
}

// hosted returns a value that a step gives, once it has what it needs.
func (b *Builder) hosted(size int, does func(*value) step, needs ...*value) *value {
	v := b.value(size, &term{kind: host, needs: needs, order: b.next()})
	v.terms[0].step, v.invariant = does(v), false
	return v
}

func (b *Builder) number(x float64) view {
	x = b.round(x)
	bits := math.Float64bits(x)
	if b.numbers[bits] == nil {
		b.numbers[bits] = b.value(1)
		b.numbers[bits].start = x
	}
	return view{of: b.numbers[bits]}
}

// term returns a term whose loops count the elements of each operand in order.
func (b *Builder) term(kind kind, op *kernel.Op, loops nest, operands ...view) *term {
	t := &term{kind: kind, op: op, loops: loops}
	for i, v := range operands {
		slot := left + i
		loops, offset, ok := t.loops.through(slot, 0, v)
		if !ok {
			v = b.dense(v)
			loops, offset, _ = t.loops.through(slot, 0, v)
		}
		t.loops, t.at[slot] = loops, place{v.of, offset}
	}
	t.order = b.next()
	return t
}

// pick returns the elements of v that some axes visit, counting them in order.
func (b *Builder) pick(v view, offset int, axes ...axis) view {
	loops := make(nest, len(axes))
	for i, a := range axes {
		loops[i] = loop{size: a.size, stride: [slots]int{left: a.stride}}
	}
	loops, start, ok := loops.through(left, offset, v)
	if !ok {
		return b.pick(b.dense(v), offset, axes...)
	}
	return view{v.of, start, loops.axes(left)}
}

// stretch repeats v, unless it has the given size already.
func (b *Builder) stretch(v view, size int) view {
	if v.size() == size {
		return v
	}
	return view{v.of, v.offset, []axis{{size, 0}}}
}

// dense returns v as the whole of a value, copying it if need be.
func (b *Builder) dense(v view) view {
	if v.isWhole() && !v.of.isNumber() {
		return whole(v.of)
	}
	return whole(b.shared(b.copyOf(v)))
}

// distinct returns v with each of its elements in a place of its own.
func (b *Builder) distinct(v view) view {
	if v.repeats() {
		return b.dense(v)
	}
	return v
}

func (b *Builder) copyOf(v view) *term {
	return b.term(move, nil, grid(v.size()).spanning(result, 0).spanning(left, 0), v)
}

// relayout returns the term that copies what t reads in a slot, for loops that
// differ from t's only in that slot's strides.
func (t *term) relayout(slot int, loops nest) *term {
	copying := make(nest, 0, len(loops))
	for i, l := range t.loops {
		if l.stride[slot] != 0 {
			copying = append(copying, loop{size: l.size, stride: [slots]int{result: loops[i].stride[slot], left: l.stride[slot]}})
		}
	}
	return &term{kind: move, loops: copying.merge(), at: [slots]place{left: t.at[slot]}, order: t.order}
}

// readCopy makes t read a copy of an operand, with the strides that loops give it.
func (b *Builder) readCopy(t *term, slot int, loops nest) {
	copying := t.relayout(slot, loops)
	r := copying.recipe()
	if b.values[r] == nil {
		if t.at[slot].of.outer { // quicker to compute than to transpose
			b.recompute(copying)
		}
		b.values[r] = b.shared(copying)
	}
	t.at[slot] = place{of: b.values[r]}
	for i := range t.loops {
		t.loops[i].stride[slot] = loops[i].stride[slot]
	}
}

// recompute makes a copy compute its numbers afresh, if one op on elements gave them.
func (b *Builder) recompute(copying *term) {
	from := copying.at[left]
	if !from.of.computed() || len(from.of.terms) > 1 || from.of.terms[0].kind != apply || from.of.cleared {
		return
	}
	maker, t := from.of.terms[0], *copying
	t.kind, t.op, t.loops = apply, maker.op, slices.Clone(t.loops)
	for i, l := range t.loops {
		t.loops[i].stride[right] = l.stride[left]
	}
	for slot := left; slot < slots; slot++ {
		at := maker.at[slot]
		loops, offset, ok := t.loops.through(slot, from.offset, view{at.of, at.offset, maker.loops.axes(slot)})
		if !ok {
			return
		}
		t.loops, t.at[slot] = loops, place{at.of, offset}
	}
	*copying = t
	b.align(copying)
}

// align copies those operands of a term on elements that a vector could not read
// as it writes the result.
func (b *Builder) align(t *term) {
	inner := t.loops.innermost(result)
	if inner == none || t.kind == move && t.op == kernel.Max {
		return
	}
	for slot := left; slot < slots; slot++ {
		if t.loops[inner].stride[slot] > 1 {
			b.readCopy(t, slot, t.loops.packed(slot, like(result)))
		}
	}
}
