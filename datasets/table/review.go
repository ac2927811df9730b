package table

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/descent/descent/datasets/internal/number"
	"github.com/descent/descent/graph/basic/message"
)

// A role is the part that a record plays in its table.
type role int

const (
	dataRow   role = iota
	emptyRow       // bare separators: a row with every value missing
	blankLine      // nothing at all
	caption
	headerAgain
)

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
	case repeats(cells, p.header):
		return headerAgain, nil
	case p.isCaption(cells, len(p.cells)), repeats(cells, p.units), p.mayBeTitle(cells, len(p.cells)) && p.precedesHeader(text, i):
		return caption, nil
	case len(p.cells) < width || len(cells) > width:
		return 0, message.Errorf("line %d has %s, but the table has %s: correct the line, or check Format.Separator (now %q) and Format.Skip",
			line, count(len(p.cells), "cell"), count(width, "column"), p.sep.char)
	}
	return dataRow, nil
}

// joinedNumbers are two with no separator between them: 14.6 9, 14.6-9 or 14.69.5.
var joinedNumbers = regexp.MustCompile(`^[-+]?\d*([.,]?\d+(\s+[-+]?|[-+])|\.\d+\.)\d[\d.,]*$`)

// noteShifts gives a clue, if the record at text[i] is a cell short, to each numeric column
// whose cell a lost separator would explain: it is two numbers, or the next column's text.
func (p *parser) noteShifts(text []byte, i, line int) {
	p.cells, _ = p.sep.record(p.cells[:0], text, i)
	cells := filled(p.cells)
	if len(cells) != len(p.names)-1 {
		return
	}
	for j, cell := range cells[:min(len(cells), len(p.numeric)-1)] {
		r := p.at[j]
		if r == nil || !p.numeric[j] || number.Is(cell) || isPlaceholder(string(cell)) {
			continue
		}
		if joinedNumbers.Match(cell) || !p.numeric[j+1] {
			r.clues.add(shiftClue, 0, line, cell)
		}
	}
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

// mayBeTitle reports whether a record of n cells opens with a word, and makes a poor row.
func (p *parser) mayBeTitle(cells [][]byte, n int) bool {
	_, words := tally(cells[0])
	misfits := len(cells) == 1 || n < len(p.names) || len(cells) > len(p.names)
	return words > 0 && !isPlaceholder(string(cells[0])) && (misfits || p.numeric[0])
}

// isTotal reports whether the record at text[i] is the only one that starts
// with a label such as "Total".
func (p *parser) isTotal(text []byte, i int) bool {
	p.cells, _ = p.sep.record(p.cells[:0], text, i)
	j := slices.IndexFunc(p.cells, func(c []byte) bool { return len(c) > 0 })
	label := p.cells[j]
	switch strings.ToLower(strings.TrimSuffix(string(label), ":")) {
	case "total", "totals", "grand total", "sum", "summe", "gesamt", "average", "mean":
		isLevel := p.at[j] != nil && slices.Contains(p.columns[p.at[j].slot].trained.Levels, string(label))
		return !isLevel && !bytes.Contains(text[:i], label)
	}
	return false
}

// looksLikeRows reports whether each line of a record would be a row if quotes
// meant nothing, as when a stray quote is closed by an inch mark further down.
func (p *parser) looksLikeRows(record []byte) bool {
	for line := range bytes.Lines(record) {
		if bytes.IndexByte(line, p.sep.char) < 0 {
			return false
		}
		p.cells, _ = p.sep.record(p.cells[:0], bytes.ReplaceAll(line, []byte{'"'}, nil), 0)
		if len(p.cells) != len(p.numeric) {
			return false
		}
		for j, cell := range p.cells {
			cell = bytes.TrimSpace(cell)
			if p.numeric[j] && !number.Is(cell) && !isPlaceholder(string(cell)) {
				return false
			}
		}
	}
	return true
}
