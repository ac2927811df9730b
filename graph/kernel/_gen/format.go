package main

import "math"

// A format is a floating-point type, with what the functions need to know of it.
type format struct {
	size     int // bytes
	mantissa int // bits
	bias     float64

	// ln2High is the start of ln 2, short enough that its multiples are exact.
	ln2High float64
	// Beyond these, eˣ rounds to zero and to infinity.
	underflow, overflow float64
	// The Padé approximant of eʳ that is exact to rounding on |r| ≤ ½ ln 2 is
	// (even(r²) + r·odd(r²)) / (even(r²) − r·odd(r²)). The highest power is first.
	even, odd []float64
	// atanhTerms are the terms of atanh's series, after the first, that a logarithm needs.
	atanhTerms int
	// waveTerms are those that the series of sine and cosine need up to π/4.
	waveTerms int
	// largestAngle is how far three numbers' worth of π can reduce an angle.
	largestAngle float64
}

var (
	float32Format = &format{
		size: 4, mantissa: 23, bias: 127,
		ln2High: 0x1.62e4p-1, underflow: -104, overflow: 89,
		even: []float64{1.0 / 10, 1}, odd: []float64{1.0 / 120, 1.0 / 2},
		atanhTerms: 4, waveTerms: 5, largestAngle: 0x1p15,
	}
	float64Format = &format{
		size: 8, mantissa: 52, bias: 1023,
		ln2High: 0x1.62e42fep-1, underflow: -746, overflow: 710,
		even: []float64{1.0 / 665280, 1.0 / 792, 5.0 / 44, 1}, odd: []float64{1.0 / 15840, 1.0 / 66, 1.0 / 2},
		atanhTerms: 10, waveTerms: 8, largestAngle: 0x1p29,
	}
)

// pick returns the instruction, or other thing, that goes with the format.
func pick[T any](f *format, for32, for64 T) T {
	if f == float32Format {
		return for32
	}
	return for64
}

func (f *format) bitsOf(x float64) uint64 {
	return pick(f, uint64(math.Float32bits(float32(x))), math.Float64bits(x))
}

func (f *format) signBit() uint64 { return 1 << (8*f.size - 1) }

// word repeats a number's bits to fill 64.
func (f *format) word(bits uint64) uint64 { return pick(f, bits<<32|bits, bits) }

// whole returns the least number whose last bit is worth one.
func (f *format) whole() float64 { return math.Ldexp(1, f.mantissa) }

// rounder, added to a small number, rounds it to a whole n and leaves the
// exponent of 2ⁿ in the low bits, where a shift turns it into 2ⁿ.
func (f *format) rounder() float64 { return 1.5*f.whole() + f.bias }

func (f *format) smallestNormal() float64 { return math.Exp2(1 - f.bias) }

// atanhSeries returns the terms in s² of (2s − 2·atanh s)/s³, highest first.
func (f *format) atanhSeries() (terms []float64) {
	for k := f.atanhTerms; k > 0; k-- {
		terms = append(terms, -2/float64(2*k+1))
	}
	return terms
}

// ln2Low returns what ln2High leaves of ln 2.
func (f *format) ln2Low() float64 {
	const rounded = 0x1.62e42fefa39efp-1 // ln 2 as a float64
	return (rounded - f.ln2High) + (math.Ln2 - rounded)
}
