package main

import (
	"math"
	"math/big"

	asm "github.com/mmcloughlin/avo/build"
)

// The functions here cover only the usual arguments. For others they return NaN,
// which has the kernel package compute that element again.

// onlyIf returns y where the predicate holds of a and limit, and NaN elsewhere.
func (g group) onlyIf(a value, predicate uint8, limit float64, y value) value {
	return g.choose(a, predicate, g.num(limit), y, g.num(math.NaN()))
}

// roundingOffset, added to a small number, rounds it and leaves it in the low bits.
func (g group) roundingOffset() value { return g.num(1.5 * g.whole()) }

func (g group) sin(x value) value { return g.wave(x, 0) }
func (g group) cos(x value) value { return g.wave(x, 1) }

// wave returns the sine of x and so many right angles.
func (g group) wave(x value, rightAngles float64) value {
	rounded := g.fma(g.num(2/math.Pi), x, g.roundingOffset())
	n, r := g.sub(rounded, g.roundingOffset()), x
	for _, part := range g.halfPi() {
		r = g.fma(g.num(-part), n, r)
	}
	z := g.mul(r, r)
	sine := g.fma(g.mul(g.polynomial(z, g.waveSeries(1)...), z), r, r)
	cosine := g.fma(g.polynomial(z, g.waveSeries(0)...), z, g.num(1))

	quadrant := g.add(rounded, g.num(rightAngles))
	odd := g.toExponent(g.and(quadrant, g.bits(1)))
	sign := g.apply(asm.VPSLLD, asm.VPSLLQ, g.and(quadrant, g.bits(2)), g.count(8*g.size-2))
	return g.onlyIf(g.abs(x), less, g.largestAngle, g.xor(g.choose(odd, equal, g.num(0), sine, cosine), sign))
}

// halfPi returns three numbers of the format that add up to π/2.
func (f *format) halfPi() (parts [3]float64) {
	const digits = "1.5707963267948966192313216916397514420985846996875529104874722962"
	rest, _ := new(big.Float).SetPrec(200).SetString(digits)
	for i := range parts {
		part, _ := rest.Float64()
		parts[i] = pick(f, float64(float32(part)), part)
		rest.Sub(rest, big.NewFloat(parts[i]))
	}
	return parts
}

// waveSeries returns the terms of cosine's series (first = 0) or sine's (1) that
// follow the one of that power, highest first.
func (f *format) waveSeries(first int) []float64 {
	terms, term := make([]float64, f.waveTerms), 1.0
	for k := range terms {
		power := first + 2*(k+1)
		term /= -float64(power * (power - 1))
		terms[len(terms)-1-k] = term
	}
	return terms
}

// pow is e^(y·log x), with the exponent carried in two numbers. It leaves out
// whole and half powers, which can be exact.
func (g group) pow(x, y value) value {
	const largestExponent = 40 // up to here, the logarithm's error stays below the last place
	high, low := g.longLog(x)
	exponent := g.mul(y, high)
	rest := g.fma(low, y, g.fma(high, y, g.neg(exponent)))
	e := g.exp(exponent)
	power := g.onlyIf(g.abs(exponent), less, largestExponent, g.fma(rest, e, e))
	power = g.onlyIf(x, less, math.Inf(1), g.onlyIf(x, greaterEqual, g.smallestNormal(), power))

	halves := g.add(y, y)
	nearest := g.sub(g.add(halves, g.roundingOffset()), g.roundingOffset())
	return g.onlyIf(g.sub(halves, nearest), notEqual, 0, power)
}

// longLog returns log x as a sum, for a normal x, with five bits more than the format has.
func (g group) longLog(x value) (high, low value) {
	k, f := g.split(x)
	// log(1+f) is 2·atanh(f/(2+f)), and s misses that ratio by about lost/(2+f).
	d := g.add(f, g.num(2))
	s := g.div(f, d)
	lost := g.fma(g.sub(g.sub(d, g.num(2)), f), s, g.fma(g.neg(s), d, f))
	z := g.mul(s, s)
	tail := g.fma(g.mul(g.polynomial(z, g.atanhSeries()...), z), g.neg(s), g.div(lost, g.add(s, g.num(1))))

	sum, carry := g.twoSum(g.mul(k, g.num(g.ln2High)), g.add(s, s))
	return g.twoSum(sum, g.add(g.fma(g.num(g.ln2Low()), k, carry), tail))
}

// twoSum returns a + b and its rounding error, for an a that is 0 or the larger.
func (g group) twoSum(a, b value) (sum, carry value) {
	sum = g.add(a, b)
	return sum, g.add(g.sub(a, sum), b)
}
