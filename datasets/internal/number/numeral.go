// Package number reads numbers as people write them, and plain ones fast.
package number

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// A Numeral is a cell taken apart as a number that a person wrote,
// such as "$1,234.50", "$(12)", "−3,5 €" or "45%".
type Numeral struct {
	figures  []byte // from the first digit or mark to the last
	Negative bool
	Unit     rune // a currency sign, '%' or 0
	// Bracketed marks a negative number as accounts write it.
	Bracketed bool
}

// Split strips the sign and the unit from text. It fails if there is more
// than one of either, or anything else around the figures.
func Split(text []byte) (n Numeral, ok bool) {
	signs, units, unclosed := 0, 0, 0
	// strip reports whether r can stand beside the figures, on the side that has the given bracket.
	strip := func(r, bracket rune) bool {
		switch {
		case r == '-' || r == '−' || r == '–':
			n.Negative = true
			signs++
		case r == '$' || r == '%' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r):
			n.Unit = r
			units++
		case r != bracket:
			return unicode.IsSpace(r)
		case r == '(':
			n.Negative, n.Bracketed = true, true
			signs++
			unclosed++
		default:
			unclosed--
		}
		return true
	}
	// A plus may only lead: "3+" is not 3.
	if len(text) > 0 && text[0] == '+' {
		text = text[1:]
		signs++
	}
	for len(text) > 0 && !isDigit(text[0]) {
		r, size := utf8.DecodeRune(text)
		if !strip(r, '(') {
			break
		}
		text = text[size:]
	}
	for len(text) > 0 && !isDigit(text[len(text)-1]) {
		r, size := utf8.DecodeLastRune(text)
		if !strip(r, ')') {
			break
		}
		text = text[:len(text)-size]
	}
	switch {
	case signs > 1 || units > 1 || unclosed != 0:
		return n, false
	case len(text) == 0: // accounts write 0 as "$-"
		return Numeral{figures: []byte{'0'}, Unit: n.Unit}, n.Negative && !n.Bracketed && units == 1 && n.Unit != '%'
	}
	n.figures = text
	return n, isDigit(text[0]) || isMark(text[0])
}

func isMark(c byte) bool { return c == '.' || c == ',' }

// otherMark returns the mark that groups thousands where mark is the decimal one.
func otherMark(mark byte) byte { return '.' + ',' - mark }

// Value reads the numeral with the given decimal mark.
func (n Numeral) Value(mark byte) (v float64, ok bool) {
	plain, ok := ungroup(make([]byte, 0, 64), n.figures, mark)
	if !ok || plain[len(plain)-1] == ',' { // "3." is a number, but "3," is not
		return 0, false
	}
	// Fortran writes 1.5D+01. Without a mark or a sign, as in 3d6, it is more likely a word.
	if d := bytes.IndexAny(plain, "Dd"); d >= 0 && bytes.ContainsAny(plain, ".,+-") {
		plain[d] = 'e'
	}
	if n.Unit == '%' {
		plain = append(plain, "e-2"...)
	}
	v, end := Scan(append(plain, make([]byte, Slack)...), 0, mark)
	if n.Negative {
		v = -v
	}
	return v, end == len(plain)
}

// ungroup appends figures to dst without their thousands separators. It fails
// unless the groups are as in 1,234,567 or the Indian 12,34,567.
func ungroup(dst, figures []byte, mark byte) (_ []byte, ok bool) {
	var between rune
	for groups := 0; ; groups++ {
		n := 0
		for n < len(figures) && isDigit(figures[n]) {
			n++
		}
		r, size := utf8.DecodeRune(figures[n:])
		switch r {
		case rune(otherMark(mark)), ' ', '\u00a0', '\u2009', '\u202f', '\'', '’':
		default:
			return append(dst, figures...), groups == 0 || n == 3
		}
		if groups == 0 && (n == 0 || n > 3 || figures[0] == '0') ||
			groups > 0 && (r != between || n != 3 && (n != 2 || r != ',')) {
			return nil, false
		}
		between = r
		dst, figures = append(dst, figures[:n]...), figures[n+size:]
	}
}

// Ambiguous reports whether the figures are like 1,234 or 1.234, where the mark
// may be decimal or not. If so it returns the mark, and the digits without it.
func (n Numeral) Ambiguous() (digits uint32, mark byte, ok bool) {
	at := len(n.figures) - 4
	if at < 1 || at > 3 || !isMark(n.figures[at]) || n.figures[0] == '0' {
		return 0, 0, false
	}
	for i, c := range n.figures {
		if i == at {
			continue
		}
		if !isDigit(c) {
			return 0, 0, false
		}
		digits = digits*10 + uint32(c-'0')
	}
	mark = n.figures[at]
	return digits, mark, mark == '.' || n.Unit != '$' && n.Unit != '£' // $1,234 is plain enough
}

// Guess reads the numeral with whichever decimal mark fits, the point if both
// do. It returns the mark that the figures imply, or 0 if they have none.
func (n Numeral) Guess() (v float64, mark byte, ok bool) {
	mark = '.'
	if v, ok = n.Value(mark); !ok {
		mark = ','
		v, ok = n.Value(mark)
	}
	if !bytes.ContainsAny(n.figures, ".,") {
		mark = 0
	}
	return v, mark, ok
}

// Any reads text as a number, whatever its decimal mark.
func Any(text []byte) (v float64, ok bool) {
	n, ok := Split(text)
	if ok {
		v, _, ok = n.Guess()
	}
	return v, ok
}

// Is reports whether text is a number, whatever its decimal mark.
func Is(text []byte) bool {
	_, ok := Any(text)
	return ok
}
