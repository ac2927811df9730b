package table

import (
	"cmp"
	"unicode/utf8"

	"github.com/descent/descent/datasets/internal/number"
	"github.com/descent/descent/graph/basic"
)

// noMark is the decimal mark of a column that has not shown one. It matches no
// byte after a run of digits, so only whole numbers take the fast path.
const noMark = '0'

// A columnReader turns the cells of one column into values, and holds what one
// parser has learned about that column.
type columnReader struct {
	slot   int  // as in the column
	isText bool // likewise
	// mark is the decimal mark. bareMark is the same outside quotes, where the
	// separator cannot be one.
	mark, bareMark byte
	pointInDoubt   bool // 1.234 may be a thousand and more
	layout         *layout

	vocab    vocabulary
	pooled   []value // for each word of vocab, its value in the column's own, or 0
	hasWords bool
	notUTF8  bool
	percents int // other than 0%
	clues    clues

	paddedWidth int // as in the column
}

func newColumnReader(c *column, l *layout) columnReader {
	r := columnReader{slot: c.slot, isText: c.isText, layout: l, pointInDoubt: !l.isSheet && (l.commas || c.trained.Decimal == ",")}
	r.setMark(cmp.Or(l.decimal, noMark))
	for _, code := range l.na {
		r.vocab.remember(code, r.vocab.add(""))
	}
	for _, level := range c.trained.Levels {
		r.vocab.add(level)
	}
	return r
}

func (r *columnReader) setMark(mark byte) {
	r.mark, r.bareMark = mark, mark
	if mark == r.layout.sep.char {
		r.bareMark = noMark
	}
}

// read returns the value of any cell.
func (r *columnReader) read(cell []byte, line int) value {
	v, ok := r.vocab.values[string(cell)]
	if !ok && !r.isText {
		v, ok = r.readNumber(cell, line)
	}
	if !ok {
		v = r.vocab.learn(cell)
		r.notUTF8 = r.notUTF8 || !utf8.Valid(cell)
	}
	r.hasWords = r.hasWords || v.isWord()
	return v
}

func (r *columnReader) readNumber(cell []byte, line int) (v value, ok bool) {
	n, ok := number.Split(cell)
	if ok {
		v, ok = r.readFigures(n, cell, line)
	}
	if ok && n.Unit != 0 {
		r.clues.add(unitClue, n.Unit, line, cell)
		r.percents += basic.OneIf(n.Unit == '%' && v.number() != 0)
	}
	if ok && n.Bracketed {
		r.clues.add(bracketClue, 0, line, cell)
	}
	return v, ok
}

func (r *columnReader) readFigures(n number.Numeral, cell []byte, line int) (v value, ok bool) {
	if r.mark != noMark {
		if x, ok := n.Value(r.mark); ok || r.layout.decimal != 0 {
			return numberValue(x), ok
		}
	} else if digits, mark, ok := n.Ambiguous(); ok && (mark == ',' || r.pointInDoubt) {
		r.clues.add(undecidedClue, rune(mark), line, cell)
		return undecidedValue(n, digits, mark), true
	}
	x, mark, ok := n.Guess()
	if ok && mark != 0 {
		r.clues.add(markClue, rune(mark), line, cell)
		if r.mark == noMark {
			r.setMark(mark)
		}
	}
	return numberValue(x), ok
}
