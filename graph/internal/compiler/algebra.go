package compiler

import (
	"math"
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// apply returns op of each pair of elements, simplified where that is safe. An
// operand with one element is repeated.
func (b *Builder) apply(op *kernel.Op, x, y view) view {
	size := max(x.size(), y.size())
	if x.of.isNumber() && y.of.isNumber() {
		return b.stretch(b.number(b.calculate(op, x.of.start, y.of.start)), size)
	}
	x, y = b.stretch(x, size), b.stretch(y, size)
	if op == kernel.Times {
		if simpler, ok := b.simplifyProduct(x, y); ok {
			return simpler
		}
	}
	t := b.elementwise(op, grid(size).spanning(result, 0), x, y)
	for i, l := range t.loops {
		if l.stride[left] == 0 && l.stride[right] == 0 { // what both repeat, so does the result
			t.loops[i].stride[result] = 0
		}
	}
	t.loops = t.loops.packed(result, like(t.leader()))
	axes := t.loops.axes(result)
	t.loops = t.loops.writing()
	b.align(t)
	return view{of: b.shared(t), axes: axes}
}

func (b *Builder) scale(x view, factor float64) view {
	return b.apply(kernel.Times, x, b.number(factor))
}

// elementwise returns the term for op of the elements of x and y, in the order of the loops.
func (b *Builder) elementwise(op *kernel.Op, loops nest, x, y view) *term {
	return b.term(apply, op, loops.spanningAll(left).spanningAll(right), x, y)
}

// leader returns the slot whose layout and tiles a term on elements follows: the
// larger operand, or else the one that has had its layout for longest.
func (t *term) leader() int {
	x, y := t.at[left].of, t.at[right].of
	if y == nil {
		return left
	}
	settled := func(v *value) bool { return v.computed() && !v.invariant && !v.outer }
	switch a, b := t.loops.touched(left), t.loops.touched(right); {
	case a > b, a == b && settled(x) && (!settled(y) || x.id <= y.id):
		return left
	case a < b, settled(y):
		return right
	}
	return left
}

func (b *Builder) simplifyProduct(x, y view) (view, bool) {
	for range 2 {
		x, y = y, x
		factor, known := y.known()
		if known && factor == 1 {
			return x, true
		}
		if unscaled, inner := x.unscaled(); known && inner != 1 && moderate(factor) {
			return b.scale(unscaled, inner*factor), true
		}
	}
	return view{}, false
}

// factors returns the op and operands of v, if its value is computed from values
// that are laid out as it is, or from numbers.
func (v view) factors() (op *kernel.Op, x, y view) {
	if !v.of.computed() || len(v.of.terms) > 1 {
		return nil, x, y
	}
	t := v.of.terms[0]
	var operands [slots]view
	for slot := left; slot < slots && t.kind == apply; slot++ {
		switch at := t.at[slot]; {
		case at.of.isNumber():
			operands[slot] = view{of: at.of, axes: []axis{{v.size(), 0}}}
		case slices.ContainsFunc(t.loops, func(l loop) bool { return l.stride[slot] != l.stride[result] }):
			return nil, x, y
		default:
			operands[slot] = view{at.of, at.offset + v.offset, v.axes}
		}
		op = t.op
	}
	return op, operands[left], operands[right]
}

// unscaled splits v into x·factor if the factor is a number that may be moved.
func (v view) unscaled() (x view, factor float64) {
	op, x, y := v.factors()
	if op != kernel.Times {
		return v, 1
	}
	if x.of.isNumber() {
		x, y = y, x
	}
	if c, ok := y.known(); ok && moderate(c) {
		return x, c
	}
	return v, 1
}

// moderate reports whether multiplying by x later, not sooner, is unlikely to
// change what overflows.
func moderate(x float64) bool { return 1e-12 < math.Abs(x) && math.Abs(x) < 1e12 }

// ByMultiplying reports whether p is a small whole or half.
func ByMultiplying(p float64) bool { return math.Abs(p) <= 16 && math.Mod(p, 0.5) == 0 }

// power returns xᵖ for a p that [ByMultiplying] accepts.
func (b *Builder) power(x view, p float64) view {
	switch {
	case p < 0:
		return b.apply(kernel.Over, b.number(1), b.power(x, -p))
	case p == 0:
		return b.stretch(b.number(1), x.size())
	case p == 0.5:
		return b.apply(kernel.Sqrt, x, x)
	case math.Mod(p, 2) == 0:
		half := b.power(x, p/2)
		return b.apply(kernel.Times, half, half)
	}
	return b.apply(kernel.Times, b.power(x, p-1), x)
}
