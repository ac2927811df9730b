package table

import (
	"bytes"
	"slices"

	"github.com/descent/descent/datasets/internal/number"
	"github.com/descent/descent/graph/basic"
)

const unclosedQuote = "a quoted cell never closes: add the missing quote, or remove the stray one"

// A block is the rows that some consecutive records hold.
type block struct {
	firstLine, lineCount int
	parser               *parser
	err                  error

	values     []value // row-major
	offsets    []int32 // each row's line, counted from firstLine
	filledRows int     // how many rows it has without the empty ones at its end
	total      bool    // the last of those is labelled as a total
	leftOut    []bool  // for each row; set by a plan

	captions lineList  // lines that are not data: text across the table, or the header again
	headings []heading // where the header comes again
	merged   lineList  // rows that seem to have swallowed others

	// The cells that are kept as text, row-major: the i-th lies between ends i and i+1.
	copies   []byte
	copyEnds []int32
}

func (b *block) rows() int        { return len(b.offsets) }
func (b *block) line(row int) int { return b.firstLine + int(b.offsets[row]) }

// A parser fills blocks. Each goroutine has its own.
type parser struct {
	*layout
	readers []columnReader  // one for each column of the grid
	at      []*columnReader // the same, by position in the file; nil if ignored
	columns []*column
	copied  []int
	text    []byte   // of the block in hand
	cells   [][]byte // scratch
}

func newParser(l *layout, columns []*column, copied []int) *parser {
	p := &parser{layout: l, columns: columns, copied: copied}
	p.readers, p.at = make([]columnReader, len(columns)), make([]*columnReader, len(l.names))
	for k, c := range columns {
		p.readers[k] = newColumnReader(c, l)
		p.at[c.position] = &p.readers[k]
	}
	return p
}

// parse fills b from p.text.
func (p *parser) parse(b *block) (err error) {
	text, width := p.text, len(p.readers)
	// Bounding the rows by the bytes keeps blank lines from taking up room.
	most := min(b.lineCount, len(text)/len(p.names))
	b.parser = p
	b.values = zeroed(b.values, (most+1)*width)
	b.offsets = zeroed(b.offsets, most)[:0]
	b.copyEnds = append(b.copyEnds, 0)
	line, lastData, title := b.firstLine, 0, ""
	for i := 0; i < len(text); {
		next, lines, regular := p.row(b.values[b.rows()*width:][:width], text, i, line)
		kind := dataRow
		// A comment or a caption can have a cell for every column, and a number too.
		if opensWithWord := text[i] == '#' || text[i] >= 'A'; !regular || p.numeric[0] && opensWithWord {
			if kind, err = p.review(text, i, line); err != nil {
				return err
			}
		}
		switch kind {
		case dataRow:
			b.filledRows, lastData, title = b.rows()+1, i, ""
			if lines > 1 && p.looksLikeRows(text[i:next]) {
				b.merged.add(line)
			}
			fallthrough
		case emptyRow:
			b.offsets = append(b.offsets, int32(line-b.firstLine))
			p.copyCells(b, i)
		case caption:
			b.captions.add(line)
			title = captionOf(p.cells)
		case headerAgain:
			b.captions.add(line)
			b.headings = append(b.headings, heading{title, line})
		}
		i, line = next, line+lines
	}
	b.total = b.filledRows > 0 && p.isTotal(text, lastData)
	return nil
}

// copyCells keeps the text of the copied columns in the record at p.text[i].
func (p *parser) copyCells(b *block, i int) {
	if len(p.copied) == 0 {
		return
	}
	p.cells = p.cells[:0]
	for range slices.Max(p.copied) + 1 {
		var cell []byte
		cell, i, _ = p.sep.cell(p.text, i)
		p.cells = append(p.cells, cell)
	}
	for _, j := range p.copied {
		cell := p.cells[j]
		if bytes.Contains(cell, doubledQuote) {
			cell = bytes.ReplaceAll(cell, doubledQuote, doubledQuote[:1])
		}
		b.copies = append(b.copies, cell...)
		b.copyEnds = append(b.copyEnds, int32(len(b.copies)))
	}
}

// row parses the record at text[i] into row, and returns the start of the next
// and the number of lines up to it. A record is regular if it has a cell for
// every column, a number among them.
func (p *parser) row(row []value, text []byte, i, line int) (next, lines int, regular bool) {
	start, lines, numbers, newWord := i, 1, false, false
	for j := 0; ; j++ {
		var r *columnReader
		if j < len(p.at) {
			r = p.at[j]
		}
		var last bool
		if r != nil && !r.isText {
			var n int
			n, i, last = p.plainNumbers(row, p.at[j:], text, i)
			j += n
			numbers = numbers || n > 0
			if last {
				return i, lines, j == len(p.at)
			}
			r = nil
			if j < len(p.at) {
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
			known := len(r.vocab.words)
			row[r.slot] = r.read(content, line)
			newWord = newWord || len(r.vocab.words) > known
			numbers = numbers || !row[r.slot].isWord()
		}
		i = next
		if last {
			trailingSeparator := j == len(p.at) && len(content) == 0
			if newWord && len(content) == 0 && p.fillsLast { // only a word's first line is ever reported
				p.noteShifts(text, start, line)
			}
			return next, lines, numbers && (j+1 == len(p.at) || trailingSeparator)
		}
	}
}

// plainNumbers is the fast path. It parses cells from text[i] on for as long as
// they are plain numbers, and returns how many, where it stopped, and whether
// that is the end of the record.
func (p *parser) plainNumbers(row []value, readers []*columnReader, text []byte, i int) (n, next int, last bool) {
	for n, r := range readers {
		if r == nil || r.isText {
			return n, i, false
		}
		start, mark, quoted := i, r.bareMark, false
		if text[i] <= '"' {
			start = p.sep.skipPadding(text, i)
			if quoted = text[start] == '"'; quoted {
				start, mark = start+1, r.mark
			}
		}
		v, end := number.Scan(text, start, mark)
		if end == start || text[end-1] == ',' || quoted && text[end] != '"' {
			return n, i, false
		}
		row[r.slot] = numberValue(v)
		if hasLeadingZero(text[start:]) {
			r.paddedWidth = max(r.paddedWidth, end-start)
		}
		end += basic.OneIf(quoted)
		if text[end] == p.sep.char && p.sep.char != blanks {
			i = end + 1
			continue
		}
		next, last, ok := p.sep.cellEnd(text, end)
		if !ok {
			return n, i, false
		}
		i = next
		if last {
			return n + 1, i, true
		}
	}
	return len(readers), i, false
}
