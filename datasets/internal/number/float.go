package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/descent/descent/graph/basic"
)

// maxDigits is how many decimal digits always fit a uint64.
const maxDigits = 19

var powersOfTen = [maxDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// Slack is how far past the end of a number Scan may look.
const Slack = 16

// Scan reads a plain finite number such as -12.5e3 at text[start], with
// the given decimal mark. The result is correctly rounded. It returns the index
// after the number, which is start if there is none. The number must end within
// text, which must have Slack bytes of spare capacity.
//
// Most of the time spent on a file is spent here. Unlike strconv.ParseFloat it
// finds the end of the cell as it goes, and takes eight digits at a time.
func Scan(text []byte, start int, mark byte) (v float64, end int) {
	negative := basic.OneIf(text[start] == '-') // a branch on the sign would be mispredicted
	i := start + negative
	window := (*[Slack]byte)(text[i : i+Slack])
	w := digitValues(window[:])
	whole := countDigits(w)
	n, point := whole, 0
	if window[whole&15] == mark {
		// Close the gap that the mark leaves.
		after := ^uint64(0) << (8 * uint(whole))
		w = w&^after | digitValues(window[1:])&after
		n, point = countDigits(w), 1
	}
	i += n + point
	if n == 0 || n == 8 || text[i]|0x20 == 'e' {
		return scanLongFloat(text, start, mark)
	}
	// Both operands are exact, so the only rounding is the division's.
	v = float64(int64(sumDigits(w, n))) / shortPowers[(n-whole)&7]
	return math.Float64frombits(math.Float64bits(v) | uint64(negative)<<63), i
}

var shortPowers = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// scanLongFloat is Scan for any number of digits, and an exponent.
func scanLongFloat(text []byte, start int, mark byte) (v float64, end int) {
	negative := basic.OneIf(text[start] == '-')
	i := start + negative
	var mantissa uint64
	for ; isDigit(text[i]); i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	digits, places := i-start-negative, 0
	if text[i] == mark {
		i++
		for n := 8; n == 8; i, places = i+n, places+n {
			w := digitValues(text[i : i+8])
			n = countDigits(w)
			mantissa = mantissa*powersOfTen[n] + sumDigits(w, n)
		}
	}
	digits += places
	if digits == 0 {
		return 0, start
	}
	digits -= basic.OneIf(text[start+negative] == '0') // a leading zero takes no room
	if text[i]|0x20 == 'e' {
		var exponent int
		exponent, i = scanExponent(text, i)
		places -= exponent
	}
	if digits > maxDigits || uint(places) > maxDigits {
		return parseFloat(text, start, i)
	}
	v = quotient(mantissa, powersOfTen[places])
	return math.Float64frombits(math.Float64bits(v) | uint64(negative)<<63), i
}

func isDigit(c byte) bool { return c-'0' <= 9 }

const eachByte = 0x0101010101010101

// digitValues packs eight bytes so that each digit is its own value.
func digitValues(text []byte) uint64 { return binary.LittleEndian.Uint64(text) ^ '0'*eachByte }

// countDigits returns the position of the first byte of w that is above 9.
func countDigits(w uint64) int {
	return int(uint(bits.TrailingZeros64((w|(w+0x76*eachByte))&(0x80*eachByte))) / 8)
}

// sumDigits returns the number that the first n digits of w spell.
// It adds them up in pairs, then in fours, then all together.
func sumDigits(w uint64, n int) uint64 {
	w <<= 64 - 8*uint(n)
	w = w * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	w = w * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return w * (10000<<32 + 1) >> 32
}

// scanExponent reads the exponent whose letter is text[start], if digits follow.
func scanExponent(text []byte, start int) (exponent, end int) {
	i, sign := start+1, 1
	if text[i] == '-' || text[i] == '+' {
		if text[i] == '-' {
			sign = -1
		}
		i++
	}
	for end = start; isDigit(text[i]); i, end = i+1, i+1 {
		exponent = min(exponent*10+int(text[i]-'0'), 1e6)
	}
	return sign * exponent, end
}

// quotient returns a/b, correctly rounded. The divisor must not be 0.
func quotient(a, b uint64) float64 {
	shiftA, shiftB := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<shiftA, b<<shiftB
	q, remainder := bits.Div64(a>>2, a<<62, b)
	// The last bit of q is far below the 53 kept, so it can stand for the remainder.
	q |= min(remainder, 1)
	return float64(int64(q)) * math.Float64frombits(uint64(1023-62-shiftA+shiftB)<<52)
}

// parseFloat leaves the number at text[start:end] to strconv.
func parseFloat(text []byte, start, end int) (float64, int) {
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
