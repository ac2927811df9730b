package table

import (
	"fmt"
	"slices"
)

// A clue is the first cell of a column that is written in some way.
type clue struct {
	kind clueKind
	sign rune // the mark or the unit
	line int
	text string
}

type clueKind int

const (
	markClue      clueKind = iota // a number that shows its decimal mark
	undecidedClue                 // a number such as 1,234
	unitClue                      // a number with a currency or percent sign
)

type clues []clue

// add records a clue, unless an earlier line has given the same one.
func (cs *clues) add(kind clueKind, sign rune, line int, text []byte) {
	for i := range *cs {
		if c := &(*cs)[i]; c.kind == kind && c.sign == sign {
			if line < c.line {
				c.line, c.text = line, clean(text)
			}
			return
		}
	}
	*cs = append(*cs, clue{kind, sign, line, clean(text)})
}

// of returns the clues of one kind, in the order of the file.
func (cs clues) of(kind clueKind) clues {
	cs = slices.DeleteFunc(slices.Clone(cs), func(c clue) bool { return c.kind != kind })
	slices.SortFunc(cs, func(a, b clue) int { return a.line - b.line })
	return cs
}

// settleNumbers finds each column's decimal mark and checks its units. What
// stays unclear is kept as the column's doubt, which matters only if the column
// is used as numbers.
func (g *grid) settleNumbers(sep separator) {
	var shown clues
	for _, c := range g.columns {
		if marks := c.clues.of(markClue); len(marks) > 0 && c.mostlyNumbers() {
			shown.add(markClue, marks[0].sign, marks[0].line, nil)
		}
	}
	for _, c := range g.columns {
		c.mark = '.'
		switch marks, undecided := c.clues.of(markClue), c.clues.of(undecidedClue); {
		case len(marks) > 1:
			c.doubt = c.conflict(marks, "decimal marks", "write them all in one way, or pass --decimal")
		case len(marks) == 1:
			c.mark = byte(marks[0].sign)
		case len(undecided) > 0:
			g.borrowMark(c, undecided, shown, sep)
		}
		switch units := c.clues.of(unitClue); {
		case len(units) > 1:
			c.doubt = c.conflict(units, "units", "convert them to one")
		case c.percents > 0 && c.percents < g.nonZeros(c):
			c.doubt = c.errorAt(units[0].line, "%s is a percentage, and other numbers in the column are not: write them all in one way", quote(units[0].text))
		case len(units) == 1 && units[0].sign == '%':
			c.remarks = append(c.remarks, fmt.Sprintf("Read the percentages in %s as fractions: 50%% is 0.5.", quote(c.name)))
		}
	}
}

func (g *grid) nonZeros(c *column) (n int) {
	for cell := range g.cellsOf(c) {
		n += oneIf(cell.isUndecided() || cell.isNumber() && cell.number() != 0)
	}
	return n
}

// borrowMark settles a column whose only marks are in numbers such as 1,234,
// by the marks that the other columns have shown.
func (g *grid) borrowMark(c *column, undecided, shown clues, sep separator) {
	first, agreed := undecided[0], len(shown) == 1
	// A point is decimal, unless semicolons or other columns hint at another custom.
	if len(undecided) == 1 && first.sign == '.' && sep != ';' && (!agreed || shown[0].sign == '.') {
		return
	}
	// Beside whole numbers such as 850, it looks like thousands whatever the others say.
	if !agreed || first.sign == shown[0].sign && len(g.distinctNumbers(c, 1)) > 0 {
		c.doubt = c.errorAt(first.line, "%s could have a decimal mark or a thousands separator: pass --decimal . or --decimal ,", quote(first.text))
		return
	}
	c.mark = byte(shown[0].sign)
	c.remarks = append(c.remarks, fmt.Sprintf("Took %q as the decimal mark of %s, as in other columns: its numbers, such as %s, do not show it.",
		string(shown[0].sign), quote(c.name), quote(first.text)))
}

func (c *column) conflict(cs clues, what, cure string) error {
	return c.errorAt(cs[1].line, "%s and %s on line %d have different %s: %s", quote(cs[1].text), quote(cs[0].text), cs[0].line, what, cure)
}
