// Package shortest spells a float64 as strconv's shortest 'g' format does, in about
// half the time. A classifier's predictions are little else but this.
package shortest

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strconv"
	"sync"

	"github.com/descent/descent/graph/basic"
)

const (
	fractionBits = 52
	exponentBias = 1023
	mostDigits   = 17
	// Outside these powers of ten, the format has an exponent.
	leastPlain, mostPlain = -4, 5
)

// Append is strconv.AppendFloat(text, x, 'g', -1, 64).
func Append(text []byte, x float64) []byte {
	fraction := math.Float64bits(x) % (1 << fractionBits)
	exponent := int(math.Float64bits(math.Abs(x))>>fractionBits) - exponentBias
	// Zero, subnormals, infinities, NaN, and the powers of two, whose neighbours are
	// not equally far from them.
	if fraction == 0 || exponent == -exponentBias || exponent > exponentBias {
		return strconv.AppendFloat(text, x, 'g', -1, 64)
	}
	digits, power := decimal(1<<fractionBits|fraction, exponent-fractionBits)

	const room = len("-0.000") + mostDigits + len("e-308")
	text = slices.Grow(text, room)
	start := len(text) + basic.OneIf(x < 0)
	text = append(text, '-')[:len(text)+room] // a positive number overwrites the sign
	return text[:start+spell(text[start:], digits, power)]
}

// spell writes 17 digits, of which the first stands for the given power of ten, and
// returns the length without the zeros at their end.
func spell(text []byte, digits uint64, power int) int {
	if leastPlain <= power && power < 0 {
		copy(text[:5], "0.000")
		return 1 - power + putDigits(text[1-power:], digits)
	}
	plain := 0 <= power && power <= mostPlain
	point := 1
	if plain {
		point += power
	}
	end := 1 + putDigits(text[1:], digits)
	for i := range point {
		text[i] = text[i+1]
	}
	text[point] = '.'
	if end <= point+1 {
		end = point
	}
	if plain {
		return end
	}

	text = append(text[:end], 'e', "+-"[basic.OneIf(power < 0)])
	power = max(power, -power)
	if power >= 100 {
		text = append(text, '0'+byte(power/100))
	}
	return len(append(text, '0'+byte(power/10%10), '0'+byte(power%10)))
}

// putDigits writes all 17 digits, and returns how many come before the last zeros.
func putDigits(text []byte, digits uint64) int {
	const zeros = 0x30303030_30303030
	middle, last := eightDigits(digits/1e8%1e8), eightDigits(digits%1e8)
	text[0] = '0' + byte(digits/1e16)
	binary.LittleEndian.PutUint64(text[1:], middle|zeros)
	binary.LittleEndian.PutUint64(text[9:], last|zeros)
	if last == 0 {
		return 9 - bits.LeadingZeros64(middle)/8
	}
	return mostDigits - bits.LeadingZeros64(last)/8
}

// eightDigits returns a digit of n in each byte, the first in the lowest. It halves
// the groups of digits three times, dividing all of them by one multiplication.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * (1<<20/100 + 1) >> 20 & 0x0000007f_0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * (1<<10/10 + 1) >> 10 & 0x000f000f_000f000f
	return tens | (twos-10*tens)<<8
}

// decimal returns the shortest decimal that rounds to c·2^q, padded to 17 digits,
// and the power of ten of the first. It is Giulietti's Schubfach method: in units of
// 10^k, the interval that rounds to the number holds at least one whole number and
// at most one multiple of ten.
func decimal(c uint64, q int) (digits uint64, power int) {
	k := q * 1262611 >> 22 // ⌊q·log₁₀2⌋
	scale := &scales()[k-leastK]
	shift := uint(q+scale.exponent) % 64
	// These three are in quarters of 10^k. A tie rounds to an even c.
	low, exact, high := scale.times((4*c-2)<<shift)+c%2, scale.times(4*c<<shift), scale.times((4*c+2)<<shift)-c%2

	below := exact / 4
	tens := below / 10 * 10
	switch {
	case low <= 4*tens:
		digits = tens
	case 4*(tens+10) <= high:
		digits = tens + 10
	default: // the nearest, and of two the even one
		digits = (exact + 1 + below%2) / 4
	}
	if digits < 1e16 {
		return 10 * digits, k + mostDigits - 2
	}
	return digits, k + mostDigits - 1
}

// A scale is a power of ten as a fraction of 128 bits, rounded up, times 2^exponent.
type scale struct {
	high, low uint64
	exponent  int
}

// times returns n times the fraction, rounded to odd so that it compares with even
// numbers as the exact product does.
func (s *scale) times(n uint64) uint64 {
	carried, _ := bits.Mul64(s.low, n)
	whole, fraction := bits.Mul64(s.high, n)
	fraction, carry := bits.Add64(fraction, carried, 0)
	return (whole + carry) | uint64(basic.OneIf(fraction > 1)) // 1 may be the scale's own rounding
}

const leastK, mostK = -324, 292

// scales holds 10^−k for each k that a float64 needs.
var scales = sync.OnceValue(func() *[mostK - leastK + 1]scale {
	var all [mostK - leastK + 1]scale
	for k := leastK; k <= mostK; k++ {
		power := new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(k, -k))), nil))
		rounded := new(big.Float).SetPrec(128).SetMode(big.AwayFromZero)
		if k > 0 {
			rounded.Quo(big.NewFloat(1), power)
		} else {
			rounded.Set(power)
		}
		exponent := rounded.MantExp(nil)
		whole, _ := rounded.SetMantExp(rounded, 128-exponent).Int(nil)
		fraction := whole.Bytes()
		all[k-leastK] = scale{binary.BigEndian.Uint64(fraction), binary.BigEndian.Uint64(fraction[8:]), exponent}
	}
	return &all
})
