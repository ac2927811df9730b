package main

import (
	"math"
	"slices"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A group does the same arithmetic on several vectors side by side, so that
// one's latency hides behind the others'.
type group struct {
	isa
	size int
}

// A value has one operand, a register or a constant, for each of the vectors.
type value []operand.Op

// Predicates of VCMPPD. Only notEqual, notLess and unordered hold for a NaN.
const (
	equal, less, lessEqual, unordered, notEqual, notLess, greaterEqual, greater = 0, 1, 2, 3, 4, 5, 13, 14
)

func (g group) each(f func(i int) operand.Op) value {
	v := make(value, g.size)
	for i := range v {
		v[i] = f(i)
	}
	return v
}

func (g group) read(from reg.Register, mask reg.Register) value {
	return g.each(func(i int) operand.Op { return g.load(at(from, i*g.bytes()), mask) })
}

func (g group) write(v value, to reg.Register, mask reg.Register) {
	for i := range v {
		g.store(v[i], at(to, i*g.bytes()), mask)
	}
}

func (g group) advance(pointers ...reg.Register) {
	for _, p := range pointers {
		asm.ADDQ(imm(g.size*g.bytes()), p)
	}
}

func (g group) bits(b uint64) value { return slices.Repeat(value{pooled(b)}, g.size) }

func (g group) num(x float64) value { return g.bits(math.Float64bits(x)) }

func (g group) register(op operand.Op) operand.Op {
	if operand.IsMem(op) {
		return g.load(op, nil)
	}
	return op
}

func (g group) apply(instruction func(...operand.Op), a, b value) value {
	return g.each(func(i int) operand.Op {
		to := g.vec()
		instruction(b[i], g.register(a[i]), to)
		return to
	})
}

func (g group) add(a, b value) value     { return g.apply(asm.VADDPD, a, b) }
func (g group) sub(a, b value) value     { return g.apply(asm.VSUBPD, a, b) }
func (g group) mul(a, b value) value     { return g.apply(asm.VMULPD, a, b) }
func (g group) div(a, b value) value     { return g.apply(asm.VDIVPD, a, b) }
func (g group) and(a, b value) value     { return g.apply(asm.VANDPD, a, b) }
func (g group) or(a, b value) value      { return g.apply(asm.VORPD, a, b) }
func (g group) addBits(a, b value) value { return g.apply(asm.VPADDQ, a, b) }
func (g group) neg(x value) value        { return g.apply(asm.VXORPD, x, g.bits(1<<63)) }
func (g group) abs(x value) value        { return g.and(x, g.bits(1<<63-1)) }

// atMost and atLeast keep a NaN, which the instructions take from their second operand.
func (g group) atMost(x value, limit float64) value  { return g.apply(asm.VMINPD, g.num(limit), x) }
func (g group) atLeast(x value, limit float64) value { return g.apply(asm.VMAXPD, g.num(limit), x) }

// shift moves x's bits by the width of the mantissa.
func (g group) shift(instruction func(...operand.Op), x value) value {
	return g.apply(instruction, x, slices.Repeat(value{operand.U8(52)}, g.size))
}

func (g group) sqrt(x value) value {
	return g.each(func(i int) operand.Op {
		to := g.vec()
		asm.VSQRTPD(x[i], to)
		return to
	})
}

// fma returns a·b + c, rounded once. Unless a is a constant, it is used up.
func (g group) fma(a, b, c value) value {
	return g.each(func(i int) operand.Op {
		to := g.register(a[i])
		asm.VFMADD213PD(c[i], g.register(b[i]), to)
		return to
	})
}

// polynomial evaluates the coefficients, highest power first, at x.
func (g group) polynomial(x value, coefficients ...float64) value {
	p := g.num(coefficients[0])
	for _, c := range coefficients[1:] {
		p = g.fma(p, x, g.num(c))
	}
	return p
}

// choose returns yes in the lanes where the predicate holds of a and b, and
// elsewhere no, or zero if no is nil.
func (g group) choose(a value, predicate uint8, b, yes, no value) value {
	return g.each(func(i int) operand.Op {
		to, mask := g.vec(), reg.Register(g.vec())
		if g.wide() {
			mask = asm.K()
		}
		asm.VCMPPD(operand.U8(predicate), b[i], g.register(a[i]), mask)
		switch {
		case no == nil && g.wide():
			asm.VMOVUPD_Z(yes[i], mask, to)
		case no == nil:
			asm.VANDPD(yes[i], mask, to)
		case g.wide():
			asm.VMOVUPD(no[i], to)
			asm.VMOVUPD(yes[i], mask, to)
		default:
			asm.VBLENDVPD(mask, yes[i], g.register(no[i]), to)
		}
		return to
	})
}
