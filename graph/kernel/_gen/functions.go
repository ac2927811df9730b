package main

import "math"

// reduce splits eˣ into 2ⁿ·(even+odd)/(even−odd), the fraction being the format's
// Padé approximant. It returns n + rounder.
func (g group) reduce(x value) (rounded, even, odd value) {
	rounded = g.fma(g.num(math.Log2E), x, g.num(g.rounder()))
	n := g.sub(rounded, g.num(g.rounder()))
	r := g.fma(g.num(-g.ln2Low()), n, g.fma(g.num(-g.ln2High), n, x))
	r2 := g.mul(r, r)
	odd = g.mul(g.polynomial(r2, g.odd...), r)
	return rounded, g.polynomial(r2, g.even...), odd
}

// excess returns (even+odd)/(even−odd) − 1.
func (g group) excess(even, odd value) value { return g.div(g.add(odd, odd), g.sub(even, odd)) }

// halves returns two factors of 2ⁿ, which may itself be out of range where eˣ is not.
// The second is 0 where eˣ underflows, since a product that underflows is slow.
func (g group) halves(rounded value) (first, second value) {
	half := g.fma(g.num(0.5), g.sub(rounded, g.num(g.rounder())), g.num(g.rounder()))
	rest := g.toExponent(g.sub(rounded, g.sub(half, g.num(g.rounder()))))
	least := g.num(math.Round(g.underflow*math.Log2E) + g.rounder())
	rest = g.choose(rounded, notEqual, least, rest, nil)
	return g.toExponent(half), rest
}

func (g group) exp(x value) value {
	rounded, even, odd := g.reduce(g.atMost(g.atLeast(x, g.underflow), g.overflow))
	excess := g.excess(even, odd)
	scale, rest := g.halves(rounded)
	return g.mul(g.fma(excess, scale, scale), rest)
}

func (g group) expm1(x value) value {
	rounded, even, odd := g.reduce(g.atMost(g.atLeast(x, -40), g.overflow))
	excess := g.excess(even, odd)
	halfScale := g.toExponent(g.sub(rounded, g.num(1))) // 2ⁿ itself may overflow
	half := g.fma(excess, halfScale, g.sub(halfScale, g.num(0.5)))
	return g.add(half, half)
}

// tanh is (e²ˣ−1)/(e²ˣ+1), with the approximant's division folded into that one.
func (g group) tanh(x value) value {
	size := g.atMost(g.abs(x), 20)
	rounded, even, odd := g.reduce(g.add(size, size))
	scale := g.toExponent(rounded)
	sum, gap := g.add(even, odd), g.sub(even, odd)
	// Written so, the numerator is exactly 2·odd near zero.
	numerator := g.fma(g.sub(scale, g.num(1)), sum, g.add(odd, odd))
	return g.or(g.div(numerator, g.fma(scale, sum, gap)), g.and(x, g.bits(g.signBit())))
}

// decay returns e^−|x|.
func (g group) decay(x value) value { return g.exp(g.or(x, g.bits(g.signBit()))) }

// sigmoid is 1/(1+e) or e/(1+e), for e = e^−|x|, with the approximant's division
// folded into that one.
func (g group) sigmoid(x value) value {
	rounded, even, odd := g.reduce(g.atLeast(g.or(x, g.bits(g.signBit())), g.underflow))
	sum, gap := g.add(even, odd), g.sub(even, odd)
	scale, rest := g.halves(rounded)
	e := g.mul(g.mul(sum, scale), rest)
	return g.div(g.choose(x, less, g.num(0), e, gap), g.add(e, gap))
}

// softplus is max(x, 0) + log(1+e), with 1+e = 2ᵏ·(1+f) found without rounding 1+e.
func (g group) softplus(x value) value {
	e := g.decay(x)
	k := g.choose(e, greater, g.num(math.Sqrt2-1), g.num(1), nil)
	f := g.choose(k, equal, g.num(0), e, g.fma(g.num(0.5), e, g.num(-0.5)))
	return g.add(g.fma(g.num(math.Ln2), k, g.logNearOne(f)), g.atLeast(x, 0))
}

// logNearOne returns log(1+f) for 1+f between √½ and √2, as 2·atanh(f/(2+f)).
func (g group) logNearOne(f value) value {
	s := g.div(f, g.add(f, g.num(2)))
	z := g.mul(s, s)
	series := g.polynomial(z, g.atanhSeries()...)
	return g.fma(g.fma(series, z, f), g.neg(s), f)
}

// split returns k and f for a normal x = 2ᵏ·(1+f), with 1+f between √½ and √2.
func (g group) split(x value) (k, f value) {
	// Offsetting the bits makes the exponent turn over at √½, not at 1.
	sqrtHalf := g.bitsOf(math.Sqrt2 / 2)
	bits := g.addBits(x, g.bits(g.bitsOf(1)-sqrtHalf))
	f = g.sub(g.addBits(g.and(bits, g.bits(1<<g.mantissa-1)), g.bits(sqrtHalf)), g.num(1))
	return g.sub(g.or(g.fromExponent(bits), g.num(g.whole())), g.num(g.whole()+g.bias)), f
}

// log returns log(x) + correction, or without it where log(x) is not finite.
func (g group) log(x, correction value) value {
	k, f := g.split(g.choose(x, less, g.num(g.smallestNormal()), g.mul(x, g.num(0x1p54)), x))
	small := g.add(g.logNearOne(f), correction)
	k = g.sub(k, g.choose(x, less, g.num(g.smallestNormal()), g.num(54), nil))
	y := g.fma(g.num(g.ln2High), k, g.fma(g.num(g.ln2Low()), k, small))
	y = g.choose(x, notLess, g.num(math.Inf(1)), x, y)
	y = g.choose(x, equal, g.num(0), g.num(math.Inf(-1)), y)
	return g.choose(x, less, g.num(0), g.num(math.NaN()), y)
}

// log1p puts back what rounding 1+x lost.
func (g group) log1p(x value) value {
	u := g.add(x, g.num(1))
	return g.log(u, g.div(g.sub(x, g.sub(u, g.num(1))), u))
}
