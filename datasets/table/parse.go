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

// A chunk is the rows of one block.
type chunk struct {
	parser *parser
	cells  []cell  // row-major
	lines  []int32 // each row's line in the file
	solid  int     // how many rows it has without the empty ones at its end
	total  bool    // the last of those is labelled as a total
	asides []int   // lines that are not data: captions, or the header again
	err    error

	// These are set by a plan.
	leftOut   []bool // for each row
	firstKept int    // the row of the set that its first kept row becomes
}

// A role is the part that a record plays in its table.
type role int

const (
	dataRow   role = iota
	emptyRow       // bare separators: a row with every value missing
	blankLine      // nothing at all
	aside
)

func newParser(l *layout, columns []*column) *parser {
	p := &parser{layout: l, readers: make([]columnReader, len(columns)), at: make([]*columnReader, len(l.names))}
	for k, c := range columns {
		p.readers[k] = newColumnReader(c, l)
		p.at[c.position] = &p.readers[k]
	}
	return p
}

func (p *parser) parse(b block, c *chunk) (err error) {
	// Bounding the rows by the bytes keeps blank lines from taking up room.
	width, most := len(p.readers), min(b.lines, len(b.text)/len(p.names))
	cells, lines := make([]cell, (most+1)*width), make([]int32, 0, most)
	line, lastData := b.line, 0
	for i := 0; i < len(b.text); {
		next, breaks, regular := p.row(cells[len(lines)*width:][:width], b.text, i, line)
		kind := dataRow
		if !regular {
			if kind, err = p.review(b.text, i, line); err != nil {
				return err
			}
		}
		switch kind {
		case dataRow:
			lines = append(lines, int32(line))
			c.solid, lastData = len(lines), i
		case emptyRow:
			lines = append(lines, int32(line))
		case aside:
			c.asides = append(c.asides, line)
		}
		i, line = next, line+breaks
	}
	c.parser, c.cells, c.lines = p, cells[:len(lines)*width], lines
	c.total = c.solid > 0 && p.isTotal(b.text, lastData)
	return nil
}

// row parses the record at text[i] into row, and returns the start of the next
// and the number of lines up to it. A record is regular if it has a cell for
// every column, a number among them.
func (p *parser) row(row []cell, text []byte, i, line int) (next, lines int, regular bool) {
	lines, numbers := 1, false
	for j := 0; ; j++ {
		var r *columnReader
		if j < len(p.at) {
			r = p.at[j]
		}
		var last bool
		if r != nil && !r.text {
			var n int
			n, i, last = p.plainNumbers(row, p.at[j:], text, i)
			if j, numbers = j+n, numbers || n > 0; last {
				return i, lines, j == len(p.at)
			}
			if r = nil; j < len(p.at) {
				r = p.at[j]
			}
		}
		content, next, last := p.sep.cell(text, i)
		if next == unclosed {
			return next, lines, false
		}
		if next-i > len(content)+2 { // room for quotes, and so for line breaks
			lines += bytes.Count(text[i:next-1], newline)
		}
		if r != nil {
			c := r.read(content, line)
			row[r.slot], numbers = c, numbers || c.isNumber() || c.isUndecided()
		}
		if i = next; last {
			trailingSeparator := j == len(p.at) && len(content) == 0
			return next, lines, numbers && (j+1 == len(p.at) || trailingSeparator)
		}
	}
}

// plainNumbers is the fast path. It parses cells from text[i] on for as long as
// they are plain numbers, and returns how many, where it stopped, and whether
// that is the end of the record.
func (p *parser) plainNumbers(row []cell, readers []*columnReader, text []byte, i int) (n, next int, last bool) {
	for n, r := range readers {
		if r == nil || r.text {
			return n, i, false
		}
		start, mark, quoted := i, r.bareMark, false
		if text[i] <= '"' {
			start = p.sep.skipPadding(text, i)
			if quoted = text[start] == '"'; quoted {
				start, mark = start+1, r.mark
			}
		}
		v, end := scanFloat(text, start, mark)
		if end == start || text[end-1] == ',' || quoted && text[end] != '"' {
			return n, i, false
		}
		row[r.slot] = numberCell(v)
		if end += oneIf(quoted); text[end] == byte(p.sep) && p.sep != blanks {
			i = end + 1
			continue
		}
		next, last, ok := p.sep.cellEnd(text, end)
		if !ok {
			return n, i, false
		}
		if i = next; last {
			return n + 1, i, true
		}
	}
	return len(readers), i, false
}

// review looks again at a record that is not regular.
func (p *parser) review(text []byte, i, line int) (role, error) {
	if p.cells, i = p.sep.record(p.cells[:0], text, i); i == unclosed {
		return 0, fmt.Errorf("line %d: %s", line, unclosedQuote)
	}
	cells, width := filled(p.cells), len(p.names)
	switch {
	case len(cells) == 0 && len(p.cells) < width:
		return blankLine, nil
	case len(cells) == 0:
		return emptyRow, nil
	case p.isCaption(cells, len(p.cells)) || p.isHeader(cells):
		return aside, nil
	case len(p.cells) < width || len(cells) > width:
		return 0, fmt.Errorf("line %d has %s, but the table has %s: correct the line, or check --separator (now %q) and --skip",
			line, count(len(p.cells), "cell"), count(width, "column"), p.sep)
	}
	return dataRow, nil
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
