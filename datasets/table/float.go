package table

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// maxDigits is how many decimal digits always fit a uint64.
const maxDigits = 19

// powersOfTen are all exact, as integers and as float64.
var powersOfTen = [maxDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// scanFloat reads a plain finite number such as -12.5e3 at text[start], with
// the given decimal mark. The result is correctly rounded. It returns the index
// after the number, which is start if there is none.
//
// Most of the time spent on a file is spent here. Unlike strconv.ParseFloat it
// finds the end of the cell as it goes, and takes eight digits at a time.
func scanFloat(text []byte, start int, mark byte) (v float64, end int) {
	if start >= len(text) {
		return 0, start
	}
	var negative int // an integer, as a branch on the sign would be mispredicted
	if text[start] == '-' {
		negative = 1
	}
	i := start + negative
	var mantissa uint64
	for ; i < len(text) && isDigit(text[i]); i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	digits, places := i-start-negative, 0
	if i < len(text) && text[i] == mark {
		if mantissa == 0 && digits == 1 && i+1 < len(text) && isDigit(text[i+1]) {
			digits = 0 // a leading zero takes no room
		}
		i++
		first := i
		for n := 8; n == 8; i += n {
			var group uint64
			group, n = eightDigits(load(text, i))
			mantissa = mantissa*powersOfTen[n] + group
		}
		places = i - first
	}
	if digits += places; digits == 0 {
		return 0, start
	}
	if i < len(text) && text[i]|0x20 == 'e' {
		var exponent int
		exponent, i = scanExponent(text, i)
		places -= exponent
	}

	switch {
	case digits > maxDigits || uint(places) > maxDigits:
		return slowFloat(text, start, i)
	case mantissa < 1<<53:
		// Both operands are exact, so the only rounding is the division's.
		v = float64(int64(mantissa)) / float64(powersOfTen[places])
	default:
		v = quotient(mantissa, powersOfTen[places])
	}
	return math.Float64frombits(math.Float64bits(v) | uint64(negative)<<63), i
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// load returns the eight bytes at text[i], with zeros for any past the end.
func load(text []byte, i int) uint64 {
	if i+8 <= len(text) {
		return binary.LittleEndian.Uint64(text[i:])
	}
	var tail [8]byte
	copy(tail[:], text[i:])
	return binary.LittleEndian.Uint64(tail[:])
}

// eightDigits returns the value and the count of the digits that start the
// eight bytes in w. It sums them in pairs, then fours, then all together.
func eightDigits(w uint64) (value uint64, n int) {
	const each = 0x0101010101010101
	w ^= '0' * each
	n = bits.TrailingZeros64((w|(w+0x76*each))&(0x80*each)) / 8 // the first byte above 9
	w <<= 64 - 8*uint(n)
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32, n
}

// scanExponent reads the exponent whose letter is text[start], if digits follow.
func scanExponent(text []byte, start int) (exponent, end int) {
	i, sign := start+1, 1
	if i < len(text) && (text[i] == '-' || text[i] == '+') {
		if text[i] == '-' {
			sign = -1
		}
		i++
	}
	for end = start; i < len(text) && isDigit(text[i]); i, end = i+1, i+1 {
		exponent = min(exponent*10+int(text[i]-'0'), 1e6)
	}
	return sign * exponent, end
}

// quotient returns a/b, correctly rounded. Neither may be 0.
func quotient(a, b uint64) float64 {
	shiftA, shiftB := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<shiftA, b<<shiftB
	q, remainder := bits.Div64(a>>2, a<<62, b)
	// The last bit of q is far below the 53 kept, so it can stand for the remainder.
	q |= min(remainder, 1)
	return float64(int64(q)) * math.Float64frombits(uint64(1023-62-shiftA+shiftB)<<52)
}

// slowFloat is scanFloat for any number of digits and any exponent.
func slowFloat(text []byte, start, end int) (float64, int) {
	plain := append(make([]byte, 0, 32), text[start:end]...)
	for i, c := range plain {
		if c == ',' {
			plain[i] = '.'
		}
	}
	v, err := strconv.ParseFloat(string(plain), 64)
	if err != nil {
		return 0, start
	}
	return v, end
}
