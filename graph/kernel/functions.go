package kernel

import "math"

// The portable exp, log and tanh look up the nearest of some evenly spaced points, and
// go on from there with a few terms of a series. Their parts are small enough to be
// inlined, so only unusual arguments cost a call.

const (
	// Adding rounder to a small number rounds it, and leaves it in the low bits.
	rounder = 0x1.8p52

	// ln 2 in two parts, the first short enough that its multiples are exact.
	ln2High = 0x1.62e42fep-1
	ln2Low  = math.Ln2 - ln2High

	smallestNormal = 0x1p-1022

	expSteps = 256 // points for each doubling
	moderate = 700 // up to here, eˣ is far from overflow and underflow

	logSteps = 128 // points for each unit, up to 2

	tanhSteps = 32 // points for each unit
	saturated = 20 // from here on, tanh rounds to 1
)

var (
	powersOfTwo = tabulate(expSteps, func(i float64) float64 { return math.Exp2(i / expSteps) })
	logPoints   = tabulate(2*logSteps+1, func(i float64) float64 { return math.Log(i / logSteps) })
	tanhPoints  = tabulate(2*saturated*tanhSteps+1, func(i float64) float64 { return math.Tanh(i/tanhSteps - saturated) })
)

func tabulate(n int, f func(i float64) float64) []float64 {
	table := make([]float64, n)
	for i := range table {
		table[i] = f(float64(i))
	}
	return table
}

// reduce splits eˣ into scale·eʳ, for a moderate x.
func reduce(x float64) (scale, r float64) {
	rounded := x*(expSteps*math.Log2E) + rounder
	n, bits := rounded-rounder, math.Float64bits(rounded)
	scale = math.Float64frombits(math.Float64bits(powersOfTwo[bits%expSteps]) + bits/expSteps<<52)
	return scale, x - n*(ln2High/expSteps) - n*(ln2Low/expSteps)
}

// grow returns scale·eʳ, for what reduce returns.
func grow(scale, r float64) float64 { return scale + scale*(r+r*r*(1.0/2+r*(1.0/6+r*(1.0/24)))) }

func exps[T Float](c, a, _ []T) {
	for i, v := range a[:len(c)] {
		if x := float64(v); math.Abs(x) < moderate {
			c[i] = T(grow(reduce(x)))
		} else {
			c[i] = T(exp(x))
		}
	}
}

func sigmoids[T Float](c, a, _ []T) {
	for i, v := range a[:len(c)] {
		if x := float64(v); math.Abs(x) < moderate {
			e := grow(reduce(x))
			c[i] = T(e / (1 + e))
		} else {
			c[i] = T(min(exp(x), 1))
		}
	}
}

// split returns k and m for a normal x = 2ᵏ·m, with m between √½ and √2.
func split(x float64) (k, m float64) {
	const sqrtHalf = 0x3fe6a09e667f3bcd // its bits
	exponent := int64(math.Float64bits(x)-sqrtHalf) >> 52
	return float64(exponent), math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<52)
}

// reduceLog splits log(m + rest) into far + log(1+r), for an m up to 2.
func reduceLog(m, rest float64) (far, r float64) {
	// Adding offset rounds m to a point, and leaves its index in the low bits.
	const offset = rounder / logSteps
	rounded := m + offset
	point := rounded - offset
	return logPoints[uint32(math.Float64bits(rounded))], (m - point + rest) / point
}

// addLog returns far + log(1+r), for what reduceLog returns.
func addLog(far, r float64) float64 {
	s := r * r
	return far + (r + s*((r*(1.0/3)-1.0/2)+s*((r*(1.0/5)-1.0/4)+s*(r*(1.0/7)-1.0/6))))
}

func logs[T Float](c, a, _ []T) {
	for i, v := range a[:len(c)] {
		if x := float64(v); x >= smallestNormal && x <= math.MaxFloat64 {
			k, m := split(x)
			c[i] = T(k*ln2High + (k*ln2Low + addLog(reduceLog(m, 0))))
		} else {
			c[i] = T(log(x))
		}
	}
}

// softpluses takes max(x, 0) + log(1+e) for e = e^−|x|, and puts back what rounding 1+e lost.
func softpluses[T Float](c, a, _ []T) {
	for i, v := range a[:len(c)] {
		x := float64(v)
		size := math.Abs(x)
		if !(size < moderate) {
			c[i] = T(max(x, exp(-size)))
			continue
		}
		e := grow(reduce(-size))
		m := 1 + e
		c[i] = T((x+size)/2 + addLog(reduceLog(m, e-(m-1))))
	}
}

// tanhs uses the formula for tanh(p+r), written as a small change to tanh p, which
// keeps rounding from making the flat tails ragged.
func tanhs[T Float](c, a, _ []T) {
	// Adding offset rounds x to a point, and leaves its index in the low bits.
	const offset = rounder/tanhSteps + saturated
	points := tanhPoints
	for i, v := range a[:len(c)] {
		x := float64(v)
		if !(math.Abs(x) < saturated) {
			c[i] = max(-1, min(v, 1))
			continue
		}
		rounded := x + offset
		r := x - (rounded - offset)
		s := r * r
		far, near := points[uint32(math.Float64bits(rounded))], r+r*s*(-1.0/3+s*(2.0/15+s*(-17.0/315)))
		c[i] = T(far + near*(1-far*far)/(1+far*near))
	}
}

// exp and log mend the ends of the range, where math's amd64 assembly is wrong.
func exp(x float64) float64 {
	if x > 709 {
		return math.Exp(x-1) * math.E
	}
	return math.Exp(x)
}

func log(x float64) float64 {
	if x < smallestNormal {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}
