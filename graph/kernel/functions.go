package kernel

import "math"

const (
	// Adding rounder to a small number rounds it to a whole n and leaves the
	// exponent of 2ⁿ in the low bits, where a shift turns it into 2ⁿ.
	rounder = 0x1.8p52 + 1023

	// ln 2 in two parts, the first short enough that its multiples are exact.
	ln2High = 0x1.62e42fep-1
	ln2Low  = math.Ln2 - ln2High

	// moderate bounds the x for which eˣ is far from overflow and underflow.
	moderate = 700
)

// reduce splits eˣ into scale·eʳ, with scale a power of two and |r| ≤ ½ ln 2. It
// and pade are small enough to be inlined.
func reduce(x float64) (scale, r float64) {
	rounded := x*math.Log2E + rounder
	n := rounded - rounder
	return math.Float64frombits(math.Float64bits(rounded) << 52), x - n*ln2High - n*ln2Low
}

// pade splits eʳ into (even+odd)/(even−odd), its sixth Padé approximant.
func pade(r float64) (even, odd float64) {
	s := r * r
	return (1 + s*(5.0/44)) + s*s*(1.0/792+s*(1.0/665280)), r * (1.0/2 + s*(1.0/66+s*(1.0/15840)))
}

func exps[T Float](c, a, _ []T) {
	for i, v := range a[:len(c)] {
		x := float64(v)
		if !(math.Abs(x) < moderate) {
			c[i] = T(exp(x))
			continue
		}
		scale, r := reduce(x)
		even, odd := pade(r)
		c[i] = T(scale + scale*(2*odd/(even-odd)))
	}
}

// tanhs takes (e²ˣ−1)/(e²ˣ+1), with the approximant's division folded into that one.
func tanhs[T Float](c, a, _ []T) {
	const unsaturated = 15 // beyond it, rounding could take the ratio past 1
	for i, v := range a[:len(c)] {
		x := float64(v)
		if !(math.Abs(x) < unsaturated) {
			c[i] = T(math.Tanh(x))
			continue
		}
		scale, r := reduce(2 * x)
		even, odd := pade(r)
		less, more := scale-1, scale+1
		c[i] = T((less*even + more*odd) / (more*even + less*odd))
	}
}

func sigmoids[T Float](c, a, _ []T) {
	for i, v := range a[:len(c)] {
		x := float64(v)
		if !(math.Abs(x) < moderate) {
			c[i] = T(min(exp(x), 1))
			continue
		}
		scale, r := reduce(x)
		even, odd := pade(r)
		numerator := scale * (even + odd)
		c[i] = T(numerator / (numerator + (even - odd)))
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
