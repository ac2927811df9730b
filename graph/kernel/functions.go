package kernel

import "math"

// The portable exp and tanh look up the nearest of some evenly spaced points, and
// go on from there with a few terms of a series. They call nothing on the way.

const (
	// Adding rounder to a small number rounds it, and leaves it in the low bits.
	rounder = 0x1.8p52

	expSteps = 256 // points for each doubling
	moderate = 700 // up to here, eˣ is far from overflow and underflow

	tanhSteps = 32 // points for each unit
	saturated = 20 // from here on, tanh rounds to 1
)

var (
	powersOfTwo = tabulate(expSteps, func(i float64) float64 { return math.Exp2(i / expSteps) })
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
	// ln 2 is in two parts, the first short enough that its multiples are exact.
	const ln2High, ln2Low = 0x1.62e42fep-1, math.Ln2 - 0x1.62e42fep-1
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

// tanhs uses tanh(p+r) = (tanh p + tanh r) / (1 + tanh p·tanh r).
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
		c[i] = T((far + near) / (1 + far*near))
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
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

func softplus(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }
