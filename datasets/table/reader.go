package table

import "cmp"

// noMark is the decimal mark of a column that has not shown one. It matches no
// byte after a run of digits, so only whole numbers take the fast path.
const noMark = '0'

// A columnReader turns the text of one column into cells, and holds what one
// parser has learned about that column.
type columnReader struct {
	*column
	// mark is the decimal mark. bareMark is the same outside quotes, where the
	// separator cannot be one.
	mark, bareMark byte
	irregular      bool // it has had a cell that is not a number
	percentsRead   int  // other than 0%
	layout         *layout
	vocab          vocabulary
	clues          clues
}

func newColumnReader(c *column, l *layout) columnReader {
	r := columnReader{column: c, layout: l}
	r.setMark(cmp.Or(l.decimal, noMark))
	for _, level := range c.known {
		r.vocab.add(level)
	}
	return r
}

func (r *columnReader) setMark(mark byte) {
	if r.mark, r.bareMark = mark, mark; mark == byte(r.layout.sep) {
		r.bareMark = noMark
	}
}

// read returns the cell for any text.
func (r *columnReader) read(text []byte, line int) cell {
	c, ok := r.vocab.cells[string(text)]
	if !ok && !r.text {
		if n, isNumeral := newNumeral(text); isNumeral {
			if c, ok = r.readNumeral(n, text, line); ok && n.unit != 0 {
				r.clues.add(unitClue, n.unit, line, text)
				r.percentsRead += oneIf(n.unit == '%' && c.number() != 0)
			}
		}
	}
	if !ok {
		c = r.vocab.learn(text)
	}
	r.irregular = r.irregular || !c.isNumber()
	return c
}

func (r *columnReader) readNumeral(n numeral, text []byte, line int) (c cell, ok bool) {
	if r.mark != noMark {
		if v, ok := n.value(r.mark); ok || r.layout.decimal != 0 {
			return numberCell(v), ok
		}
	} else if digits, mark, ok := n.ambiguous(); ok && (mark == ',' || r.layout.commas) {
		r.clues.add(undecidedClue, rune(mark), line, text)
		return undecidedCell(n, digits, mark), true
	}
	v, mark, ok := n.guess()
	if ok && mark != 0 {
		r.clues.add(markClue, rune(mark), line, text)
		if r.mark == noMark {
			r.setMark(mark)
		}
	}
	return numberCell(v), ok
}
