package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/descent/descent/datasets/internal/number"
)

// isBlank reports whether a word says "no value" in any kind of column.
func isBlank(word string) bool {
	switch word {
	case "", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "-nan", "NAN", "NULL", "null", `\N`:
		return true
	}
	return false
}

// isPlaceholder reports whether a word says "no value" among numbers. Every
// blank does, and so do some that among words would be like any other.
func isPlaceholder(word string) bool {
	switch strings.ToLower(word) {
	case "--", ".", "..", "na", "n.a.", "n/a", "nan", "null", "none", "missing":
		return true
	}
	return isBlank(word) || isDash(word)
}

func isDash(word string) bool { return word == "-" || word == "–" || word == "—" }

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
	words  []string
	values map[string]value // by word, and by the spellings that it had in the file
}

// unlisted stands for every word that did not fit in a vocabulary.
// No cleaned word is the same, as none ends in a space.
const unlisted = "… "

// overflows reports whether v has more words than a category may.
func (v *vocabulary) overflows() bool {
	_, full := v.values[unlisted]
	return full || len(v.words) > maxLevels
}

// add returns the value of a cleaned word.
func (v *vocabulary) add(word string) value {
	found, ok := v.values[word]
	if !ok {
		found = wordValue(len(v.words))
		v.words = append(v.words, word)
		v.remember(word, found)
	}
	return found
}

func (v *vocabulary) remember(spelling string, as value) {
	if v.values == nil {
		v.values = map[string]value{}
	}
	v.values[spelling] = as
}

// learn returns the value of a spelling that is not in v.values. A vocabulary
// stops growing well past maxLevels, so that free text costs no memory.
func (v *vocabulary) learn(raw []byte) value {
	if len(v.values) >= 4*maxLevels && !isBlank(string(raw)) {
		return v.add(unlisted)
	}
	word := v.add(clean(raw))
	v.remember(string(raw), word)
	return word
}

// codes are the words that the user has declared to mean "no value".
type codes []string

func newCodes(declared []string) (na codes) {
	for _, code := range declared {
		if code = clean([]byte(code)); code != "" && !slices.Contains(na, code) {
			na = append(na, code)
		}
	}
	return na
}

// numbers returns the codes that are numbers.
func (na codes) numbers() (numbers []float64) {
	for _, code := range na {
		if x, ok := number.Any([]byte(code)); ok {
			numbers = append(numbers, x)
		}
	}
	return numbers
}
