package table

import (
	"bytes"
	"fmt"
	"slices"
)

// A file may hold several tables under one another, each with the same header.
// Their rows are pooled.

// A heading is the start of one such table.
type heading struct {
	caption string // empty if it has none
	line    int    // of its header
}

func (h heading) String() string {
	if h.caption == "" {
		return fmt.Sprintf("one at line %d", h.line)
	}
	return fmt.Sprintf("%s at line %d", quote(h.caption), h.line)
}

func captionOf(cells [][]byte) string { return clean(bytes.Join(cells, []byte{' '})) }

// headingOf takes the record above the header for its caption.
func (s *sample) headingOf(header record) heading {
	h := heading{line: header.line}
	if i := slices.IndexFunc(s.records, func(r record) bool { return r.line == header.line }); i > 0 {
		h.caption = captionOf(s.records[i-1].cells)
	}
	return h
}

// repeats reports whether cells are the same as those of a line above the data.
func repeats(cells [][]byte, above []string) bool {
	return len(cells) > 1 && len(cells) <= len(above) &&
		slices.EqualFunc(cells, above[:len(cells)], func(c []byte, name string) bool { return string(c) == name })
}

// precedesHeader reports whether the first record from text[i] on that is not empty is the header.
func (p *parser) precedesHeader(text []byte, i int) bool {
	var cells [][]byte
	for len(cells) == 0 && i != unclosed && i < len(text) {
		cells, i = p.sep.record(cells, text, i)
		cells = filled(cells)
	}
	return repeats(cells, p.header)
}

// describeTables says which tables were pooled, if there are several.
func (g *grid) describeTables(report *draft) {
	if g.laterTables > 0 {
		tables := g.laterTables + 1
		report.notes.Add("Pooled the rows of %d tables that have the same header: %s. To keep them apart, give each a file of its own.",
			tables, listSome(append([]heading{g.layout.heading}, g.headings...), tables, heading.String))
	}
}
