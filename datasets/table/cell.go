package table

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A cell is a number or, in the spare bits of a NaN, something else: a missing
// value, a word, or a number that awaits its column's decimal mark. So one pass
// can store any file, and a column's kind is decided with all of it in view.
type cell uint64

const (
	notNumber cell = 0x7ff8 << 48

	missing = notNumber
	// A word holds an index into a vocabulary.
	wordTag = notNumber | 1<<40
	// An undecided number holds its digits and three flags.
	undecidedTag = notNumber | 2<<40
	tagMask      = notNumber | 3<<40

	commaFlag    cell = 1 << 32
	negativeFlag cell = 1 << 33
	percentFlag  cell = 1 << 34
)

func numberCell(v float64) cell { return cell(math.Float64bits(v)) }
func wordCell(index int) cell   { return wordTag | cell(index) }

func (c cell) isNumber() bool    { return c&notNumber != notNumber }
func (c cell) isWord() bool      { return c&tagMask == wordTag }
func (c cell) isUndecided() bool { return c&tagMask == undecidedTag }

// number returns the cell's value, which is NaN unless it is a number.
func (c cell) number() float64 { return math.Float64frombits(uint64(c)) }
func (c cell) word() int       { return int(uint32(c)) }

func undecidedCell(n numeral, digits uint32, mark byte) cell {
	c := undecidedTag | cell(digits)
	if mark == ',' {
		c |= commaFlag
	}
	if n.negative {
		c |= negativeFlag
	}
	if n.unit == '%' {
		c |= percentFlag
	}
	return c
}

// decide turns an undecided cell into a number, given the decimal mark.
func (c cell) decide(mark byte) cell {
	v, divisor := float64(uint32(c)), 1.0
	if (c&commaFlag != 0) == (mark == ',') {
		divisor = 1000
	}
	if c&percentFlag != 0 {
		divisor *= 100
	}
	if c&negativeFlag != 0 {
		v = -v
	}
	return numberCell(v / divisor)
}

// isMissing reports whether text says "no value" in any kind of column.
func isMissing(text string) bool {
	switch text {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "-nan", "NAN", "NULL", "null", `\N`:
		return true
	}
	return false
}

// isPlaceholder reports whether text says "no value" among numbers, though
// among words it could be a category.
func isPlaceholder(text string) bool {
	switch strings.ToLower(text) {
	case "-", "--", "–", "—", ".", "..", "na", "n.a.", "n/a", "nan", "null", "none", "missing":
		return true
	}
	return false
}

// clean returns a name or a word in the one spelling that is compared, shown
// and saved: accents composed, quotes undoubled, single spaces in place of any
// blanks and control characters, and bytes that are not UTF-8 as \xNN.
func clean(raw []byte) string {
	var text strings.Builder
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&text, `\x%02x`, raw[0])
		case unicode.IsControl(r) || r == '\ufeff':
			text.WriteByte(' ')
		default:
			text.WriteRune(r)
		}
		raw = raw[size:]
	}
	spaced := strings.Join(strings.Fields(text.String()), " ")
	return norm.NFC.String(strings.ReplaceAll(spaced, `""`, `"`))
}

// A vocabulary numbers the different words of a column.
type vocabulary struct {
	words []string
	cells map[string]cell // by word, and by the spellings that it had in the file
}

// unlisted stands for every word that did not fit in a vocabulary.
// No cleaned word is the same, as none ends in a space.
const unlisted = "… "

// overflows reports whether v has more words than a category may.
func (v *vocabulary) overflows() bool {
	_, full := v.cells[unlisted]
	return full || len(v.words) > maxLevels
}

// add returns the cell for a cleaned word.
func (v *vocabulary) add(word string) cell {
	c, ok := v.cells[word]
	if !ok {
		c = wordCell(len(v.words))
		v.words = append(v.words, word)
		v.remember(word, c)
	}
	return c
}

func (v *vocabulary) remember(spelling string, c cell) {
	if v.cells == nil {
		v.cells = map[string]cell{}
	}
	v.cells[spelling] = c
}

// learn returns the cell for a spelling that is not in v.cells. A vocabulary
// stops growing well past maxLevels, so that free text costs no memory.
func (v *vocabulary) learn(raw []byte) cell {
	if len(v.cells) >= 4*maxLevels {
		if isMissing(string(raw)) {
			return missing
		}
		return v.add(unlisted)
	}
	c := missing
	if word := clean(raw); !isMissing(word) {
		c = v.add(word)
	}
	v.remember(string(raw), c)
	return c
}
