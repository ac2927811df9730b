package table

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/descent/descent/graph/basic"
)

// findHeader returns the header, or nil if there is none, and the line at which
// the data starts. It notes what it passes over.
func (s *sample) findHeader(mode Header, expected nameSet, report *draft) (header *record, start int) {
	// With no header, the table starts at the first record that is not a title.
	top := max(0, slices.IndexFunc(s.records, func(r record) bool {
		if mode == WithHeader {
			return s.wide(r)
		}
		numbers, _ := s.underNumbers(r)
		return !r.comment() && (s.wide(r) || numbers > 0)
	}))
	hasHeader := mode == WithHeader
	if mode == GuessHeader {
		if i := s.likeliestHeader(expected); i >= 0 {
			top, hasHeader = i, true
		} else {
			// Names that are numbers look like data.
			hasHeader = s.records[top].matches(expected) > 0 || s.countsFromZero(s.records[top]) || s.namesYears(top)
		}
		if !hasHeader {
			report.notes.Add("Found no header, so the columns are named 1, 2, … (Format.Header = WithHeader overrides this).")
		}
	}
	start = s.start
	if top > 0 || s.preamble > 0 && s.preamble < s.records[top].line {
		start = s.records[top].line
		report.notes.Add("Skipped %s above the table.", count(start-s.start, "line"))
	}
	if !hasHeader {
		return nil, start
	}
	header = &s.records[top]
	if top+1 < len(s.records) && s.isUnits(s.records[top+1]) {
		top++
		report.notes.Add("Skipped line %d, which looks like units.", s.records[top].line)
	}
	return header, s.records[top].next
}

// wide reports whether r reaches across the table, as a title does not.
func (s *sample) wide(r record) bool {
	return len(filled(r.cells))*2 > s.width || len(filled(r.cells)) > 1 && len(r.cells) == s.width
}

// underNumbers counts the numbers and the words that r has in numeric columns.
func (s *sample) underNumbers(r record) (numbers, words int) {
	for j, c := range r.cells[:min(len(r.cells), s.width)] {
		if s.numeric[j] && !isPlaceholder(string(c)) {
			n, w := tally(c)
			numbers, words = numbers+n, words+w
		}
	}
	return numbers, words
}

// likeliestHeader returns the index of the record above the data that looks
// most like column names, or -1.
func (s *sample) likeliestHeader(expected nameSet) int {
	best, bestRank := -1, []int(nil)
	hasNumbers := slices.Contains(s.numeric, true)
	for i, r := range s.records {
		numbers, words := s.underNumbers(r)
		if numbers > 0 && words == 0 && len(r.cells) >= s.width && len(filled(r.cells))*2 > s.width {
			break // a row of data
		}
		matches := r.matches(expected)
		if r.comment() && (!s.namesEachColumn(r, expected) || matches == 0 && s.proseFollows(i, expected)) {
			continue
		}
		if !s.wide(r) || matches == 0 && words <= numbers && (hasNumbers || best >= 0) {
			continue
		}
		// Most important first. A tie goes to the earlier, as units follow names.
		_, names := tally(r.cells...)
		if !hasNumbers {
			names = 0 // a row of data has as many
		}
		touchesNext := i+1 == len(s.records) || s.records[i+1].line == r.next
		fits := len(r.cells) == s.width || len(r.cells) == s.width-1
		rank := []int{matches, basic.OneIf(!r.comment()), basic.OneIf(fits), names, basic.OneIf(touchesNext)}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = i, rank
		}
	}
	return best
}

// namesEachColumn reports whether the comment r has one name for each column.
// Between spaces a lone # only opens the comment, unless it is an expected name.
func (s *sample) namesEachColumn(r record, expected nameSet) bool {
	names := r.cells
	if s.sep.char == blanks && string(names[0]) == "#" && !expected["#"] {
		names = names[1:]
	}
	return len(names) == s.width || len(filled(names)) == s.tableWidth(nil)
}

// proseFollows reports whether the comments under record i say more than a row of
// units would. It is then a sentence that happens to have a word for each column.
func (s *sample) proseFollows(i int, expected nameSet) bool {
	worded := 0
	for _, r := range s.records[i+1:] {
		if !isComment(r.cells[0]) {
			break
		}
		if bytes.ContainsFunc(bytes.Join(r.cells, nil), unicode.IsLetter) {
			if worded++; worded > 1 || !s.namesEachColumn(r, expected) {
				return true
			}
		}
	}
	return false
}

// countsFromZero reports whether r is the header 0, 1, 2, … that pandas writes
// for columns without names, perhaps after a blank above the row names.
func (s *sample) countsFromZero(r record) bool {
	cells := r.cells
	indexed := len(cells[0]) == 0
	if indexed {
		cells = cells[1:]
	}
	for j, c := range cells {
		if string(c) != strconv.Itoa(j) {
			return false
		}
	}
	// Among whole numbers it could as well be data.
	hasMark := func(r record) bool { return bytes.ContainsAny(bytes.Join(r.cells, nil), ".,") }
	return indexed && len(cells) > 1 || len(cells) > 2 && slices.ContainsFunc(s.records, hasMark)
}

// namesYears reports whether the numbers of record i are several years in
// order, where no later record starts with a year.
func (s *sample) namesYears(i int) bool {
	const firstYear, lastYear = 1900, 2100
	years := func(r record) (years []int) {
		for j, c := range r.cells[:min(len(r.cells), s.width)] {
			if !s.numeric[j] {
				continue
			}
			year, err := strconv.Atoi(string(c))
			if err != nil || year < firstYear || year > lastYear {
				break
			}
			years = append(years, year)
		}
		return years
	}
	top := years(s.records[i])
	numbers, _ := s.underNumbers(s.records[i])
	return len(top) > 1 && len(top) == numbers && slices.IsSorted(top) && i+1 < len(s.records) &&
		!slices.ContainsFunc(s.records[i+1:], func(r record) bool { return len(years(r)) > 0 })
}

// isUnits reports whether r has no numbers, and has words where several belong.
func (s *sample) isUnits(r record) bool {
	if numbers, _ := tally(r.cells...); numbers > 0 || len(r.cells) != s.width {
		return false
	}
	_, words := s.underNumbers(r)
	written := 0
	for j, c := range r.cells {
		written += basic.OneIf(s.numeric[j] && !isBlank(string(c)))
	}
	return words > 0 && written > 1
}

// headerNames returns the cleaned cells of the header r, lined up with the data.
func (s *sample) headerNames(r record) []string {
	names := r.cleaned()
	// NumPy writes its header as a comment.
	if s.sep.char == blanks && names[0] == "#" && len(names) > s.width {
		names = names[1:]
	}
	if !slices.Contains(s.numeric, false) {
		names[0] = strings.TrimPrefix(names[0], "# ")
	}
	// R writes nothing at all above its row names.
	last := s.records[len(s.records)-1]
	if len(names) == s.width-1 && len(filled(last.cells)) == s.width && s.hasRowNames(r.next) {
		names = append([]string{""}, names...)
	}
	return names
}

// rowNumber is a row's name in R. Rows drawn twice are 7 and 7.1.
var rowNumber = regexp.MustCompile(`^\d+(\.[1-9]\d?)?$`)

// hasRowNames reports whether every record from the given line on starts with a
// name of its own: a word, or a row's number. Before a comma that must be in
// quotes, or it could be the start of 1,5.
func (s *sample) hasRowNames(line int) bool {
	seen := map[string]bool{}
	whole := 0
	for _, r := range s.records {
		if r.line < line {
			continue
		}
		name := string(r.cells[0])
		isName := !s.numeric[0] || r.quoted || s.sep.char != ',' && rowNumber.MatchString(name)
		if seen[name] || len(r.cells) != s.width || !isName {
			return false
		}
		seen[name] = true
		whole += basic.OneIf(r.quoted || !s.numeric[0] || !strings.Contains(name, "."))
	}
	return len(seen) > 1 && 2*whole >= len(seen) // or they are measurements, and the header lacks a name
}
