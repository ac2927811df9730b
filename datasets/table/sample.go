package table

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"

	"github.com/descent/descent/datasets/internal/number"
	"github.com/descent/descent/graph/basic"
)

// sampleLines is how many lines the layout is guessed from.
const sampleLines = 200

// A sample is the top of a file, cut up by one separator.
type sample struct {
	sep     separator
	records []record // those that are not empty
	start   int      // the number of its first line
	// preamble is the first line that [withoutPreamble] emptied, or 0.
	preamble int
	width    int    // the commonest number of cells
	numeric  []bool // for each column, whether it mostly holds numbers
}

type record struct {
	cells      [][]byte
	line, next int // the number of its first line, and of the line after it
	quoted     bool
}

// sepLine is the first line with which a file tells Excel its separator.
var sepLine = regexp.MustCompile(`^"?sep=([,;|\t])"?\r?\n`)

// bestSample cuts head with the given separator, or else with the likeliest.
func bestSample(head []byte, line int, given byte, na codes, expected nameSet) *sample {
	chars := []byte{'\t', ';', ',', '|', blanks} // the earlier wins a tie
	if m := sepLine.FindSubmatch(head); m != nil {
		chars, head, line = m[1], head[len(m[0]):], line+1
	}
	if given != 0 {
		chars = []byte{given}
	}
	head, above := withoutPreamble(head)
	var candidates []separator
	for _, char := range chars {
		// Quotes between spaces are most likely R's, even if its escapes come later.
		candidates = append(candidates, separator{char, char == blanks})
		if bytes.Contains(head, escapedQuote) {
			candidates = append(candidates, separator{char, char != blanks})
		}
	}
	first := newSample(head, line, candidates[0], na) // by tabs, unless the separator is known
	best, bestScore := first, first.score(line)
	for _, sep := range candidates[1:] {
		s := newSample(head, line, sep, na)
		if score := s.score(line); score > bestScore || score == bestScore && s.hasExpectedHeader(expected) && !best.hasExpectedHeader(expected) {
			best, bestScore = s, score
		}
	}
	if best != first && (best.splitsLoneColumn(first, expected) || best.winsByTitles(first, expected)) {
		best = first
	}
	if above >= 0 {
		best.preamble = line + above
	}
	return best
}

// splitsLoneColumn reports whether s cuts up what whole shows to be one column under an
// expected name. There "1,5", "New York" and the name "Conc (M)" are single cells.
func (s *sample) splitsLoneColumn(whole *sample, expected nameSet) bool {
	named := func(r record) bool { return r.matches(expected) > 0 }
	loneName := func(r record) bool { return len(r.cells) == 1 && named(r) }
	if len(s.records) > 0 && loneName(s.records[0]) {
		return !slices.ContainsFunc(s.records[1:], named)
	}
	return slices.ContainsFunc(whole.top(), loneName) && !slices.ContainsFunc(s.records, named)
}

// top returns the records among which a header is most likely.
func (s *sample) top() []record {
	const mostTitles = 10 // to look further would slow the reading of wide files
	return s.records[:min(len(s.records), mostTitles+1)]
}

// hasExpectedHeader reports whether a record as wide as the table has an expected name.
func (s *sample) hasExpectedHeader(expected nameSet) bool {
	return slices.ContainsFunc(s.top(), func(r record) bool { return len(r.cells) == s.width && r.matches(expected) > 0 })
}

// winsByTitles reports whether s is cut at blanks, and beats tabs only by the lines
// above their header. Both cut rows of numbers alike, so a few titles can tip the scales.
func (s *sample) winsByTitles(tabs *sample, expected nameSet) bool {
	if s.sep.char != blanks || tabs.width < 2 {
		return false
	}
	i := tabs.likeliestHeader(expected)
	if i < 0 {
		return false
	}
	line := tabs.records[i].line
	isHeader := func(r record) bool { return r.line == line && r.comment() && s.namesEachColumn(r, expected) }
	return tabs.score(line) > s.score(line) && !slices.ContainsFunc(s.records, isHeader)
}

func newSample(head []byte, line int, sep separator, na codes) *sample {
	s := &sample{sep: sep, start: line}
	widths := map[int]int{}
	for len(head) > 0 && len(s.records) < sampleLines {
		cells, end := sep.record(nil, head, 0)
		if end == unclosed { // parsing will report it, unless it is only a title
			cells, end = nil, bytes.IndexByte(head, '\n')+1
		}
		for j, cell := range cells {
			if slices.Contains(na, string(cell)) && !number.Is(cell) {
				cells[j] = []byte("NA") // or it might be taken for a name or a unit
			}
		}
		r := record{cells, line, line + bytes.Count(head[:end], newline), head[0] == '"'}
		head, line = head[end:], r.next
		if len(filled(cells)) == 0 {
			continue
		}
		s.records = append(s.records, r)
		if r.comment() && s.width > 0 {
			continue
		}
		n := len(cells)
		widths[n]++
		if widths[n] > widths[s.width] || widths[n] == widths[s.width] && n > s.width {
			s.width = n
		}
	}

	// Titles and the header are at the top, so judge the columns lower down.
	s.numeric = make([]bool, s.width)
	for j := range s.numeric {
		numbers, words := 0, 0
		for _, r := range s.records[len(s.records)/2:] {
			if len(r.cells) == s.width && (s.width <= 2 || len(filled(r.cells)) > 1) {
				n, w := tally(r.cells[j])
				numbers, words = numbers+n, words+w
			}
		}
		s.numeric[j] = numbers > 0 && numbers >= words
	}
	return s
}

// tally counts the numbers and the words among cells.
func tally(cells ...[]byte) (numbers, words int) {
	for _, c := range cells {
		switch {
		case number.Is(c):
			numbers++
		case !isBlank(string(c)):
			words++
		}
	}
	return numbers, words
}

// score is higher the more records from the given line on have the same width and the
// fewer of their cells are words, since the wrong separator leaves numbers stuck together.
func (s *sample) score(line int) float64 {
	if s.width < 2 {
		return 0
	}
	score := 0.0
	for _, r := range s.records {
		if r.line >= line && len(r.cells) == s.width {
			numbers, words := tally(r.cells...)
			score += 1 + float64(numbers)/float64(max(1, numbers+words))
			if slices.ContainsFunc(r.cells, isMisquoted) {
				score -= 0.5
			}
		}
	}
	return score
}

// isMisquoted reports whether a cell still has its opening quote, and an escaped one.
func isMisquoted(cell []byte) bool {
	return bytes.HasPrefix(cell, []byte{'"'}) && bytes.Contains(cell, escapedQuote)
}

// hintsAtCommas reports whether the sample has semicolons between cells, or a
// number with a comma or with points between thousands.
func (s *sample) hintsAtCommas() bool {
	return s.sep.char == ';' || slices.ContainsFunc(s.records, func(r record) bool {
		return slices.ContainsFunc(r.cells, func(c []byte) bool {
			return (bytes.IndexByte(c, ',') >= 0 || bytes.Count(c, []byte{'.'}) > 1) && number.Is(c)
		})
	})
}

// fills reports whether nearly all records as wide as the table have a cell in column j.
func (s *sample) fills(j int) bool {
	rows, empty := 0, 0
	for _, r := range s.records {
		if len(r.cells) == s.width && j < s.width {
			rows++
			empty += basic.OneIf(len(r.cells[j]) == 0)
		}
	}
	return empty <= 1+rows/20
}

// tableWidth returns the number of columns, not counting trailing separators.
func (s *sample) tableWidth(header []string) int {
	used := 1
	for _, r := range s.records {
		if len(r.cells) == s.width {
			used = max(used, len(filled(r.cells)))
		}
	}
	if header == nil {
		return used
	}
	width := len(header)
	for width > used && header[width-1] == "" {
		width--
	}
	return width
}

func (r record) comment() bool { return bytes.HasPrefix(r.cells[0], []byte{'#'}) }

func (r record) cleaned() []string {
	cells := make([]string, len(r.cells))
	for j, c := range r.cells {
		cells[j] = clean(c)
	}
	return cells
}

// matches counts the names that are among the cells of r. A small number does
// not count, since it also names a column of a file without a header.
func (r record) matches(names nameSet) int {
	found := nameSet{}
	for _, c := range r.cells {
		position, _ := strconv.Atoi(string(c))
		if name := fold(string(c)); name != "" && names[name] && (position < 1 || position > len(r.cells)+1) {
			found[name] = true
		}
	}
	return len(found)
}

// reachesData reports whether s ends in what is surely a row of the expected table,
// so that its layout need not wait for more lines.
func (s *sample) reachesData(expected nameSet) bool {
	if len(s.records) == 0 {
		return false
	}
	inputs := max(1, len(expected)-1) // the target may be absent
	last := s.records[len(s.records)-1]
	numbers, _ := tally(last.cells...)
	if len(last.cells) != s.width || s.width < inputs {
		return false
	}
	for j, cell := range last.cells {
		if number.Is(cell) && !s.numeric[j] { // the lines above the table still outweigh it
			return false
		}
	}
	for i, r := range s.records {
		if r.matches(expected) >= inputs && len(r.cells) == s.width {
			below := len(s.records) - 1 - i
			return below > 1 || below == 1 && numbers > 0 // one row of words may be units
		}
	}
	unnamed := expected["1"] || expected["2"]
	return unnamed && numbers > 0 && last.matches(expected) == 0
}
