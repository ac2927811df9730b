package main

import (
	"slices"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A group does the same arithmetic on several vectors side by side, so that
// one's latency hides behind the others'.
type group struct {
	isa
	vectors int
}

// A value has one operand, a register or a constant, for each of the vectors.
type value []operand.Op

// Predicates of VCMPPD. Only notEqual, notLess and unordered hold for a NaN.
const (
	equal, less, lessEqual, unordered, notEqual, notLess, greaterEqual, greater = 0, 1, 2, 3, 4, 5, 13, 14
)

func (g group) each(f func(i int) operand.Op) value {
	v := make(value, g.vectors)
	for i := range v {
		v[i] = f(i)
	}
	return v
}

func (g group) read(from reg.Register, mask reg.Register) value {
	return g.each(func(i int) operand.Op { return g.load(at(from, i*g.bytes), mask) })
}

func (g group) inRegisters(v value) value {
	return g.each(func(i int) operand.Op { return g.register(v[i]) })
}

func (g group) write(v value, to reg.Register, mask reg.Register) {
	for i := range v {
		g.store(v[i], at(to, i*g.bytes), mask)
	}
}

func (g group) advance(pointers ...reg.Register) {
	for _, p := range pointers {
		asm.ADDQ(imm(g.vectors*g.bytes), p)
	}
}

func (g group) bits(b uint64) value { return slices.Repeat(value{pooled(g.word(b))}, g.vectors) }

func (g group) num(x float64) value { return g.bits(g.bitsOf(x)) }

// An instruction takes its operands in the assembler's order, with the result last.
type instruction = func(...operand.Op)

func (g group) apply(for32, for64 instruction, a, b value) value {
	return g.each(func(i int) operand.Op {
		to := g.vec()
		pick(g.format, for32, for64)(b[i], g.register(a[i]), to)
		return to
	})
}

func (g group) add(a, b value) value     { return g.apply(asm.VADDPS, asm.VADDPD, a, b) }
func (g group) sub(a, b value) value     { return g.apply(asm.VSUBPS, asm.VSUBPD, a, b) }
func (g group) mul(a, b value) value     { return g.apply(asm.VMULPS, asm.VMULPD, a, b) }
func (g group) div(a, b value) value     { return g.apply(asm.VDIVPS, asm.VDIVPD, a, b) }
func (g group) and(a, b value) value     { return g.apply(asm.VANDPS, asm.VANDPD, a, b) }
func (g group) or(a, b value) value      { return g.apply(asm.VORPS, asm.VORPD, a, b) }
func (g group) xor(a, b value) value     { return g.apply(asm.VXORPS, asm.VXORPD, a, b) }
func (g group) addBits(a, b value) value { return g.apply(asm.VPADDD, asm.VPADDQ, a, b) }
func (g group) neg(x value) value        { return g.xor(x, g.bits(g.signBit())) }
func (g group) abs(x value) value        { return g.and(x, g.bits(g.signBit()-1)) }

// min and max return b if either is a NaN.
func (g group) min(a, b value) value { return g.apply(asm.VMINPS, asm.VMINPD, a, b) }
func (g group) max(a, b value) value { return g.apply(asm.VMAXPS, asm.VMAXPD, a, b) }

// atMost and atLeast keep a NaN.
func (g group) atMost(x value, limit float64) value  { return g.min(g.num(limit), x) }
func (g group) atLeast(x value, limit float64) value { return g.max(g.num(limit), x) }

// toExponent moves x's low bits to where the exponent is, and fromExponent moves them back.
func (g group) toExponent(x value) value {
	return g.apply(asm.VPSLLD, asm.VPSLLQ, x, g.count(g.mantissa))
}
func (g group) fromExponent(x value) value {
	return g.apply(asm.VPSRLD, asm.VPSRLQ, x, g.count(g.mantissa))
}

func (g group) count(n int) value { return slices.Repeat(value{operand.U8(n)}, g.vectors) }

func (g group) sqrt(x value) value {
	return g.each(func(i int) operand.Op {
		to := g.vec()
		pick(g.format, asm.VSQRTPS, asm.VSQRTPD)(x[i], to)
		return to
	})
}

// fma returns a·b + c, rounded once. Unless a is a constant, it is used up.
func (g group) fma(a, b, c value) value {
	return g.each(func(i int) operand.Op {
		to := g.register(a[i])
		pick(g.format, asm.VFMADD213PS, asm.VFMADD213PD)(c[i], g.register(b[i]), to)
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
		mask := reg.Register(g.vec())
		if g.wide() {
			mask = asm.K()
		}
		pick(g.format, asm.VCMPPS, asm.VCMPPD)(operand.U8(predicate), b[i], g.register(a[i]), mask)
		if no != nil {
			return g.blend(mask, yes[i], no[i])
		}
		if g.wide() {
			return g.load(yes[i], mask)
		}
		asm.VANDPD(yes[i], mask, mask)
		return mask
	})
}

// larger and smaller return a NaN if either operand is one.
func (g group) larger(a, b value) value  { return g.choose(a, unordered, a, a, g.max(a, b)) }
func (g group) smaller(a, b value) value { return g.choose(a, unordered, a, a, g.min(a, b)) }
