package table

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/descent/descent/graph/basic/message"
)

// A layout is the shape of a file's table.
type layout struct {
	sep     separator
	decimal byte // 0 unless the user gave it
	// commas says that the decimal mark may well be a comma, so that 1.234 is in doubt.
	commas bool
	// isSheet says that the text was made from a workbook, where 1.234 is never in doubt.
	isSheet bool
	// header holds the cleaned cells of the header, and is nil without one.
	header []string
	// units holds those of a row of units below it, if there is one.
	units   []string
	heading heading // of the first table
	// names has a name for each column: its position, if the header has none.
	names []string
	// numeric marks the columns that mostly hold numbers in the sample.
	numeric []bool
	na      codes
	notUTF8 bool // the sample is not
	// fillsLast says that the last column is seldom empty in the sample.
	fillsLast bool
}

// unnamed reports whether column j is blank in a file that has a header.
func (l *layout) unnamed(j int) bool {
	return l.header != nil && (j >= len(l.header) || l.header[j] == "")
}

// findLayout guesses what f leaves open, and advances in to the first row of data.
func findLayout(in *stream, f Format, expected nameSet, report *draft) (*layout, error) {
	if err := in.skipTo(f.Skip + 1); err != nil {
		return nil, err
	}
	na := newCodes(f.NA)
	sampleOf := func(head []byte) *sample { return bestSample(head, in.line, byte(f.Separator), na, expected) }
	head, err := in.peek(sampleLines, func(head []byte) bool { return sampleOf(head).reachesData(expected) })
	if err != nil {
		return nil, err
	}
	if err := checkText(head); err != nil {
		return nil, err
	}
	s := sampleOf(head)
	switch {
	case len(s.records) == 0 && bytes.Contains(head, []byte{'"'}):
		return nil, fmt.Errorf("line %d: %s", in.line, unclosedQuote)
	case len(s.records) == 0 && f.Skip > 0:
		return nil, message.Errorf("nothing is left after skipping %s: lower Format.Skip", count(f.Skip, "line"))
	case len(s.records) == 0:
		return nil, errors.New("the file is empty")
	}

	l := &layout{sep: s.sep, decimal: byte(f.Decimal), commas: s.hintsAtCommas(), isSheet: in.isSheet, numeric: s.numeric, na: na, notUTF8: !utf8.Valid(head)}
	header, start := s.findHeader(f.Header, expected, report)
	if header != nil {
		l.header, l.heading = s.headerNames(*header), s.headingOf(*header)
		if i := slices.IndexFunc(s.records, func(r record) bool { return r.line > header.line && r.line < start }); i >= 0 {
			l.units = s.records[i].cleaned()
		}
	}
	l.names = make([]string, s.tableWidth(l.header))
	if len(l.names) > maxColumns {
		return nil, fmt.Errorf("the file has more than %d columns: it should have one row for each example", maxColumns)
	}
	l.fillsLast = s.fills(len(l.names) - 1)
	copy(l.names, l.header)
	taken := newNameSet(l.header)
	for j, name := range l.names {
		if name != "" {
			continue
		}
		l.names[j] = strconv.Itoa(j + 1)
		if taken[l.names[j]] { // as in the ",0,1,2" that pandas writes
			l.names[j] = "unnamed " + l.names[j]
		}
	}
	return l, in.skipTo(start)
}
