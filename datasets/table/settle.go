package table

import "slices"

// trimEmptyRows removes the empty rows at the end of the grid, and returns their lines.
func (g *grid) trimEmptyRows() (trimmed lineList) {
	last := len(g.blocks) - 1
	for last > 0 && g.blocks[last].filledRows == 0 {
		last--
	}
	for _, b := range g.blocks[max(last, 0):] {
		for i := b.filledRows; i < b.rows(); i++ {
			trimmed.add(b.line(i))
		}
		b.offsets = b.offsets[:b.filledRows]
	}
	return trimmed
}

// trimTotals removes the last row if it is labelled as a total.
func (g *grid) trimTotals(report *draft) {
	for _, b := range slices.Backward(g.blocks) {
		if b.total {
			report.notes.Add("Skipped line %d, which looks like totals.", b.line(b.filledRows-1))
			b.offsets = b.offsets[:b.filledRows-1]
		}
		if b.filledRows > 0 {
			return
		}
	}
}

// settle counts the rows that have been parsed, and leaves each of their values
// a number or a word of its column's own vocabulary.
func (g *grid) settle() {
	for _, b := range g.blocks {
		g.rows += b.rows()
		g.captions.join(b.captions)
		g.merged.join(b.merged)
		g.laterTables += len(b.headings)
		g.headings = append(g.headings, b.headings[:min(len(b.headings), mostListed-len(g.headings))]...)
		for _, c := range g.columns {
			g.poolWords(b, c)
		}
	}
	g.settleMarks()
	for _, c := range g.columns {
		g.blankCodes(c)
		g.checkUnits(c)
	}
}

// poolWords counts the cells of c in b, and renumbers its words.
func (g *grid) poolWords(b *block, c *column) {
	c.numbers += b.rows()
	r := &b.parser.readers[c.slot]
	if !r.hasWords {
		return
	}
	r.pooled = append(r.pooled, make([]value, len(r.vocab.words)-len(r.pooled))...)
	for i := range b.rows() {
		v := &b.values[i*len(g.columns)+c.slot]
		if !v.isWord() {
			continue
		}
		pooled := &r.pooled[v.word()]
		if *pooled == 0 {
			*pooled = c.vocab.add(r.vocab.words[v.word()])
		}
		*v = *pooled
		c.addWord(*v, b.line(i))
		c.numbers--
	}
}

// blankCodes blanks the numbers in c that are codes for "no value", however they are spelled.
func (g *grid) blankCodes(c *column) {
	codes := g.layout.na.numbers()
	if len(codes) == 0 {
		return
	}
	for line, v := range g.valuesOf(c) {
		if slices.Contains(codes, v.number()) {
			*v = c.vocab.add("")
			c.addWord(*v, line)
			c.numbers--
		}
	}
}

// describe reports on the lines that have been read.
func (g *grid) describe(report *draft) {
	report.Rows = g.rows
	notUTF8 := g.layout.notUTF8
	for _, p := range g.parsers {
		notUTF8 = notUTF8 || slices.ContainsFunc(p.readers, func(r columnReader) bool { return r.notUTF8 })
	}
	if notUTF8 {
		report.notes.Add(`The file is not in UTF-8, so some characters show as \xNN: name its encoding, as in Format.Encoding = windows-1252.`)
	}
	if g.captions.count > 0 {
		report.notes.Add("Skipped %s: a caption or a repeated header, not data.", g.captions)
	}
	g.describeTables(report)
	if g.merged.count > 0 {
		report.notes.Add("A quoted cell holds what look like whole rows, from %s: if they are, remove the stray quote that opens it.", g.merged)
	}
}
