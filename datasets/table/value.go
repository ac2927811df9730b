package table

import (
	"math"

	"github.com/descent/descent/datasets/internal/number"
)

// A value is a parsed cell: a number or, in the spare bits of a NaN, a word or a
// number that awaits its column's decimal mark. So one pass can store any file,
// and a column's kind is decided with all of it in view.
type value uint64

const (
	notNumber value = 0x7ff8 << 48

	// A word holds an index into a vocabulary.
	wordTag = notNumber | 1<<40
	// An undecided number holds its digits and three flags.
	undecidedTag = notNumber | 2<<40
	tagMask      = notNumber | 3<<40

	commaFlag    value = 1 << 32
	negativeFlag value = 1 << 33
	percentFlag  value = 1 << 34
)

func numberValue(x float64) value { return value(math.Float64bits(x)) }
func wordValue(index int) value   { return wordTag | value(index) }

func (v value) isNumber() bool    { return v&notNumber != notNumber }
func (v value) isWord() bool      { return v&tagMask == wordTag }
func (v value) isUndecided() bool { return v&tagMask == undecidedTag }

// number returns NaN unless v is a number.
func (v value) number() float64 { return math.Float64frombits(uint64(v)) }
func (v value) word() int       { return int(uint32(v)) }

func undecidedValue(n number.Numeral, digits uint32, mark byte) value {
	v := undecidedTag | value(digits)
	if mark == ',' {
		v |= commaFlag
	}
	if n.Negative {
		v |= negativeFlag
	}
	if n.Unit == '%' {
		v |= percentFlag
	}
	return v
}

// decide turns an undecided value into a number, given the decimal mark.
func (v value) decide(mark byte) value {
	x, divisor := float64(uint32(v)), 1.0
	if (v&commaFlag != 0) == (mark == ',') {
		divisor = 1000
	}
	if v&percentFlag != 0 {
		divisor *= 100
	}
	if v&negativeFlag != 0 {
		x = -x
	}
	return numberValue(x / divisor)
}
