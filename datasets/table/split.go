package table

import "bytes"

// A separator cuts records into cells. The text it is given must end with '\n'.
//
// Quoting is that of RFC 4180, but a quote inside a cell that does not start
// with one is an ordinary character, and spaces around a cell are ignored.
type separator struct {
	char byte
	// escapes says that \" in a quoted cell is a quote, as R's write.table has it.
	escapes bool
}

// blanks is the separator of space-aligned files: any run of spaces and tabs.
const blanks = ' '

// unclosed takes the place of an index when a quoted cell has no proper end.
const unclosed = -1

var escapedQuote, doubledQuote = []byte(`\"`), []byte(`""`)

// skipPadding returns the index of the first byte from i on that matters.
func (s separator) skipPadding(text []byte, i int) int {
	for s.pads(text[i]) {
		i++
	}
	return i
}

func (s separator) pads(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\r' || c == '\t' && s.char != '\t')
}

// cellEnd reports whether a cell can end at text[i]. If so, next is the start
// of the next cell, or of the next record if this cell is the last.
func (s separator) cellEnd(text []byte, i int) (next int, last, ok bool) {
	switch j := s.skipPadding(text, i); text[j] {
	case '\n':
		return j + 1, true, true
	case s.char:
		return j + 1, false, true
	default:
		return j, false, s.char == blanks && j > i
	}
}

// cell returns the cell at text[i], and next and last as cellEnd does.
// A quote inside a quoted cell comes out doubled.
func (s separator) cell(text []byte, i int) (content []byte, next int, last bool) {
	i = s.skipPadding(text, i)
	start := i
	if text[i] == '"' {
		if i = s.closingQuote(text, i+1); i == unclosed {
			return nil, unclosed, true
		}
		content = text[start+1 : i]
		if next, last, ok := s.cellEnd(text, i+1); ok {
			if s.escapes && bytes.Contains(content, escapedQuote) {
				content = bytes.ReplaceAll(content, escapedQuote, doubledQuote)
			}
			return bytes.TrimSpace(content), next, last
		}
		if bytes.Contains(content, newline) {
			return nil, unclosed, true // that quote belongs to a later row
		}
	}
	for text[i] != s.char && text[i] != '\n' && (s.char != blanks || !s.pads(text[i])) {
		i++
	}
	next, last, _ = s.cellEnd(text, i)
	return bytes.TrimSpace(text[start:i]), next, last
}

func (s separator) closingQuote(text []byte, i int) int {
	for ; i < len(text); i++ {
		if text[i] == '"' && !s.escaped(text, i) {
			if text[i+1] != '"' {
				return i
			}
			i++
		}
	}
	return unclosed
}

func (s separator) escaped(text []byte, i int) bool { return s.escapes && i > 0 && text[i-1] == '\\' }

// record appends the cells of the record at text[i] to cells, stopping at one
// more than maxColumns, and returns the start of the next record.
func (s separator) record(cells [][]byte, text []byte, i int) (_ [][]byte, next int) {
	for last := false; !last; {
		var content []byte
		content, i, last = s.cell(text, i)
		if len(cells) <= maxColumns {
			cells = append(cells, content)
		}
	}
	return cells, i
}

// wholeRecords returns text without the unfinished record at its end.
func (s separator) wholeRecords(text []byte) []byte {
	text = wholeLines(text)
	if !s.mayEndInQuotes(text) {
		return text
	}
	var cells [][]byte
	for i, next := 0, 0; i < len(text); i = next {
		if cells, next = s.record(cells[:0], text, i); next == unclosed {
			return text[:i]
		}
	}
	return text
}

// mayEndInQuotes is a quick test, which spares most blocks a second reading while
// other cores wait. Inside a cell quotes come in pairs, so a cell that is still
// open began at the last run of an odd number of them.
func (s separator) mayEndInQuotes(text []byte) bool {
	for bytes.IndexByte(text, '"') >= 0 {
		end := bytes.LastIndexByte(text, '"') + 1
		start := len(bytes.TrimRight(text[:end], `"`))
		switch {
		case start == 0 || s.escaped(text, start):
			return true
		case (end-start)%2 == 1:
			before := text[start-1]
			return before == s.char || before == '\n' || s.pads(before)
		}
		text = text[:start]
	}
	return false
}

// filled returns cells without the empty ones at the end.
func filled(cells [][]byte) [][]byte {
	for len(cells) > 0 && len(cells[len(cells)-1]) == 0 {
		cells = cells[:len(cells)-1]
	}
	return cells
}
