package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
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
	bracketClue                   // a negative number such as (12)
	shiftClue                     // a word that a lost separator would explain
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

// awaitsMark reports whether a column has a number such as 1,234, and none that settles it.
func (g *grid) awaitsMark() bool {
	return slices.ContainsFunc(g.columns, func(c *column) bool {
		return len(c.clues.of(undecidedClue)) > 0 && len(c.clues.of(markClue)) == 0
	})
}

// settleMarks finds each column's decimal mark, and gives the undecided values
// their numbers. What stays unclear is kept as the column's doubt, which matters
// only if the column is used as numbers.
func (g *grid) settleMarks() {
	var shown clues
	asTrained := true // no column shows that this file is written in another way
	for _, c := range g.columns {
		if marks := c.clues.of(markClue); len(marks) > 0 && c.mostlyNumbers() {
			shown.add(markClue, marks[0].sign, marks[0].line, nil)
			asTrained = asTrained && (c.trained.Decimal == "" || c.trained.Decimal == string(marks[0].sign))
		}
	}
	common := g.layout.decimal
	if len(shown) == 1 {
		common = byte(shown[0].sign)
	}

	var waiting []*column
	for _, c := range g.columns {
		marks, undecided := c.clues.of(markClue), c.clues.of(undecidedClue)
		switch {
		case len(marks) > 1:
			c.doubt = c.conflict(marks, "decimal marks", message.New("write them all in one way, or give Format.Decimal"))
		case len(marks) == 1:
			c.mark = byte(marks[0].sign)
		case len(undecided) > 0:
			g.borrowMark(c, undecided, common, asTrained)
			// Rows that are yet to be read must agree with the choice.
			c.clues.add(markClue, rune(c.mark), undecided[0].line, []byte(undecided[0].text))
		default:
			c.mark = common
		}
		if len(undecided) > 0 {
			waiting = append(waiting, c)
		}
	}
	g.eachBlock(func(b *block) {
		for _, c := range waiting {
			for i := range b.rows() {
				if v := &g.row(b, i)[c.slot]; v.isUndecided() {
					*v = v.decide(c.mark)
				}
			}
		}
	})
}

// borrowMark settles a column whose only marks are in numbers such as 1,234: by
// the training file, or else by the mark that the other columns have in common.
func (g *grid) borrowMark(c *column, undecided clues, common byte, asTrained bool) {
	const took = "Took %q as the decimal mark of %s, as in %s: its numbers, such as %s, do not show it."
	first := undecided[0]
	c.mark = '.'
	// A point is decimal, unless something hints at another custom.
	hinted := g.layout.sep.char == ';' || common == ',' || c.trained.Decimal == ","
	switch {
	case len(undecided) == 1 && first.sign == '.' && !hinted:
	case asTrained && c.trained.Decimal != "":
		c.mark = c.trained.Decimal[0]
		c.remarkf(took, c.trained.Decimal, quote(c.name), "the training file", quote(first.text))
	case common == 0,
		// Beside whole numbers such as 850, it looks like thousands whatever the others say.
		first.sign == rune(common) && len(g.distinctNumbers(c, 1)) > 0:
		c.doubt = c.errorAt(first.line, `%s could have a decimal mark or a thousands separator: give Format.Decimal = '.' or Format.Decimal = ','`, quote(first.text))
	default:
		c.mark = common
		c.remarkf(took, string(common), quote(c.name), "other columns", quote(first.text))
	}
}

// checkUnits doubts a column whose numbers are not all in one unit, which must
// be that of the training file.
func (g *grid) checkUnits(c *column) {
	if c.isText || c.numbers == 0 {
		return
	}
	for _, v := range g.valuesOf(c) {
		if c.percents == 0 && c.nonZeros > 0 {
			break // one is enough to be at odds with a later percentage
		}
		c.nonZeros += basic.OneIf(v.isNumber() && v.number() != 0)
	}
	units := c.clues.of(unitClue)
	switch {
	case len(units) == 0 && c.trained.Unit == "%" && g.hasNumber(c, func(x float64) bool { return math.Abs(x) > 1 }):
		c.doubt = fmt.Errorf("column %s held percentages in the training file, and here has plain numbers above 1: write them with %%", quote(c.name))
	case len(units) == 0:
	case len(units) > 1:
		c.doubt = c.conflict(units, "units", message.New("convert them to one"))
	case c.percents > 0 && c.percents < c.nonZeros:
		c.doubt = c.errorAt(units[0].line, "%s is a percentage, and other numbers in the column are not: write them all in one way", quote(units[0].text))
	case c.trained.Unit != "" && c.trained.Unit != string(units[0].sign):
		c.doubt = c.errorAt(units[0].line, "%s is not in %s, as the training file's numbers were: convert it", quote(units[0].text), c.trained.Unit)
	case units[0].sign == '%':
		c.remarkf("Read the percentages in %s as fractions: 50%% is 0.5.", quote(c.name))
	}
}

func (c *column) conflict(cs clues, what string, cure message.Text) error {
	return c.errorAt(cs[1].line, "%s and %s on line %d have different %s: %v", quote(cs[1].text), quote(cs[0].text), cs[0].line, what, cure)
}
