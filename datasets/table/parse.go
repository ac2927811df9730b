package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const unclosedQuote = "a quoted cell never closes: add the missing quote, or remove the stray one"

// A parser turns blocks into chunks. Each goroutine has its own.
type parser struct {
	*layout
	readers []columnReader  // one for each column of the grid
	at      []*columnReader // the same, by position in the file; nil if ignored
	cells   [][]byte        // scratch
}

// A columnReader is what one parser has learned about one column.
type columnReader struct {
	*column
	// mark is the decimal mark, once it is given or a cell has shown it.
	mark      byte
	irregular bool // it has had a cell that is not a number
	vocab     vocabulary
	clues     clues
}

// A chunk is the rows of one block.
type chunk struct {
	parser *parser
	cells  []cell // row-major
	lines  []int  // each row's line in the file
	asides []int  // lines that are not data: captions, or the header again
	total  bool   // its last row is labelled as a total
	err    error

	// These are set by a plan.
	leftOut   []bool // for each row
	firstKept int    // the row of the set that its first kept row becomes
}

func newParser(l *layout, columns []*column) *parser {
	p := &parser{layout: l, readers: make([]columnReader, len(columns)), at: make([]*columnReader, len(l.names))}
	for k, c := range columns {
		r := &p.readers[k]
		r.column = c
		r.mark = l.decimal
		for _, level := range c.known {
			r.vocab.add(level)
		}
		p.at[c.position] = r
	}
	return p
}

func (p *parser) parse(b block, c *chunk) error {
	// Bounding the rows by the bytes keeps empty lines from taking up room.
	width, most := len(p.readers), min(b.lines, len(b.text)/len(p.names))
	cells, lines := make([]cell, (most+1)*width), make([]int, 0, most)
	line, lastRow := b.line, 0
	for i := 0; i < len(b.text); {
		next, breaks, regular := p.row(cells[len(lines)*width:][:width], b.text, i, line)
		isData := regular
		if !regular {
			var err error
			if isData, err = p.review(b.text, i, line, c); err != nil {
				return err
			}
		}
		if isData {
			lines, lastRow = append(lines, line), i
		}
		i, line = next, line+breaks
	}
	c.parser, c.cells, c.lines = p, cells[:len(lines)*width], lines
	c.total = len(lines) > 0 && p.isTotal(b.text, lastRow)
	return nil
}

// row parses the record at text[i] into row, and returns the start of the next
// and the number of lines up to it. A record is regular if it has a cell for
// every column, a number among them.
func (p *parser) row(row []cell, text []byte, i, line int) (next, lines int, regular bool) {
	sep, numbers := p.sep, false
	lines = 1
	for j := 0; ; j++ {
		var r *columnReader
		if j < len(p.at) {
			r = p.at[j]
		}
		var last, done bool
		if r != nil && !r.text {
			// Try for a plain number, which needs no separate search for its end.
			start, quote := sep.skipPadding(text, i), 0
			if text[start] == '"' {
				quote = 1
			}
			v, end := scanFloat(text, start+quote, r.quickMark(sep, quote))
			if end > start+quote && text[end-1] != ',' && (quote == 0 || text[end] == '"') {
				row[r.slot] = numberCell(v)
				if end += quote; text[end] == byte(sep) && sep != blanks {
					i, numbers = end+1, true
					continue
				}
				next, last, done = sep.cellEnd(text, end)
				numbers = numbers || done
			}
		}
		if !done {
			var content []byte
			if content, next, last = sep.cell(text, i); next == unclosed {
				return next, lines, false
			}
			if next-i > len(content)+2 { // room for quotes, and so for line breaks
				lines += bytes.Count(text[i:next-1], newline)
			}
			if r != nil {
				c := r.read(content, line, p.decimal)
				row[r.slot], numbers = c, numbers || c.isNumber() || c.isUndecided()
			}
			if j >= len(p.at) && len(content) == 0 && last {
				j-- // a trailing separator
			}
		}
		if i = next; last {
			return next, lines, numbers && j+1 == len(p.at)
		}
	}
}

// review looks again at a record that is not regular.
func (p *parser) review(text []byte, i, line int, c *chunk) (isData bool, err error) {
	if p.cells, i = p.sep.record(p.cells[:0], text, i); i == unclosed {
		return false, fmt.Errorf("line %d: %s", line, unclosedQuote)
	}
	cells, width := filled(p.cells), len(p.names)
	switch {
	case len(cells) == 0:
		return false, nil
	case p.isCaption(cells, len(p.cells)) || p.isHeader(cells):
		c.asides = append(c.asides, line)
		return false, nil
	case len(p.cells) < width || len(cells) > width:
		return false, fmt.Errorf("line %d has %s, but the table has %s: correct the line, or check --separator (now %q) and --skip",
			line, count(len(p.cells), "cell"), count(width, "column"), p.sep)
	}
	return true, nil
}

// isCaption reports whether a record of n cells is text across the table,
// such as a footnote or a comment.
func (p *parser) isCaption(cells [][]byte, n int) bool {
	numbers, words := tally(cells[0])
	if words == 0 || numbers > 0 {
		return false
	}
	if string(cells[0]) == "#" || bytes.HasPrefix(cells[0], []byte("# ")) {
		return n != len(p.names) || p.numeric[0]
	}
	return len(cells) == 1 && (n < len(p.names) || n > 2 && p.numeric[0])
}

func (p *parser) isHeader(cells [][]byte) bool {
	return len(cells) > 1 && len(cells) <= len(p.header) &&
		slices.EqualFunc(cells, p.header[:len(cells)], func(c []byte, name string) bool {
			return string(c) == name
		})
}

// isTotal reports whether the record at text[i] is the only one that starts
// with a label such as "Total".
func (p *parser) isTotal(text []byte, i int) bool {
	p.cells, _ = p.sep.record(p.cells[:0], text, i)
	j := slices.IndexFunc(p.cells, func(c []byte) bool { return len(c) > 0 })
	label := p.cells[j]
	switch strings.ToLower(strings.TrimSuffix(string(label), ":")) {
	case "total", "totals", "grand total", "sum", "summe", "gesamt", "average", "mean":
		isLevel := p.at[j] != nil && slices.Contains(p.at[j].known, string(label))
		return !isLevel && !bytes.Contains(text[:i], label)
	}
	return false
}

// quickMark returns the decimal mark that a plain number may have. While the
// column's is unknown it allows none, so that read gets to see the first clue.
func (r *columnReader) quickMark(sep separator, quote int) byte {
	const noMark = '0' // digits are taken before a mark is looked for
	if r.mark == 0 || r.mark == byte(sep) && quote == 0 {
		return noMark
	}
	return r.mark
}

// read returns the cell for any text. The decimal mark is 0 unless the user gave it.
func (r *columnReader) read(text []byte, line int, decimal byte) cell {
	c, known := r.vocab.cells[string(text)]
	if !known && !r.text {
		c, known = r.readNumber(text, line, decimal)
	}
	if !known {
		c = r.vocab.learn(text)
	}
	r.irregular = r.irregular || !c.isNumber()
	return c
}

func (r *columnReader) readNumber(text []byte, line int, decimal byte) (c cell, ok bool) {
	n, ok := newNumeral(text)
	if !ok {
		return 0, false
	}
	if c, ok = r.readFigures(n, text, line, decimal); ok && n.unit != 0 {
		r.clues.add(unitClue, n.unit, line, text)
	}
	return c, ok
}

func (r *columnReader) readFigures(n numeral, text []byte, line int, decimal byte) (c cell, ok bool) {
	if digits, mark, ok := n.ambiguous(); ok && r.mark == 0 {
		r.clues.add(undecidedClue, rune(mark), line, text)
		return undecidedCell(n, digits, mark), true
	}
	if r.mark != 0 {
		if v, ok := n.value(r.mark); ok || decimal != 0 {
			return numberCell(v), ok
		}
	}
	v, mark, ok := n.guess()
	if ok && mark != 0 {
		r.clues.add(markClue, rune(mark), line, text)
		if r.mark == 0 {
			r.mark = mark
		}
	}
	return numberCell(v), ok
}
