package table

import (
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/internal/number"
	"github.com/descent/descent/graph/basic/message"
)

// An encoder is a column with its meaning decided.
type encoder struct {
	datasets.Column
	source *column
	// meanings has, for each word of the source, its level or its number, or else NaN.
	meanings []float64
}

// meaning returns the number or the index of the level that v stands for, or else NaN.
func (e *encoder) meaning(v value) float64 {
	if v.isNumber() {
		return v.number()
	}
	return e.meanings[v.word()]
}

// gaps returns the words that have no meaning, and how many cells hold them.
func (e *encoder) gaps() (words []string, cells int) {
	c := e.source
	return c.wordsWhere(func(word string) bool { return math.IsNaN(e.meaning(c.vocab.values[word])) })
}

func (e *encoder) gapCount() int {
	_, cells := e.gaps()
	return cells
}

// unseen returns the words of a category that are neither levels nor blanks.
func (e *encoder) unseen() []string {
	if e.Levels == nil {
		return nil
	}
	words, _ := e.gaps()
	return slices.DeleteFunc(words, isBlank)
}

// numberEncoder reads c as the numeric column to, having made sure that it holds
// only numbers and placeholders. otherCures ends the message about a stray word.
func numberEncoder(c *column, to datasets.Column, report *draft, otherCures message.Text) (*encoder, error) {
	e := &encoder{Column: to, source: c}
	for _, word := range c.vocab.words {
		switch {
		case isDash(word) && to.DashIsZero:
			e.meanings = append(e.meanings, 0)
		case isPlaceholder(word):
			e.meanings = append(e.meanings, math.NaN())
		default:
			return nil, c.strayWord(word, otherCures)
		}
	}
	report.notes = append(report.notes, c.remarks...)
	return e, c.doubt
}

func (c *column) strayWord(word string, otherCures message.Text) error {
	line := c.usage(word).firstLine
	shifts := c.clues.of(shiftClue)
	switch bare := strings.ToLower(strings.TrimLeft(word, "+-")); {
	case bare == "inf" || bare == "infinity" || bare == "∞":
		return c.errorAt(line, "%s is not a finite number: correct it, or list it in Format.NA if it means no value", quote(word))
	case number.Is([]byte(word)):
		return c.errorAt(line, "%s does not have the decimal mark that Format.Decimal gives", quote(word))
	case len(shifts) > 0 && shifts[0].line == line:
		return c.errorAt(line, "%s is not a number, and the line is a cell short, so it seems to lack a separator: correct the line, or delete it", quote(word))
	case line == 1:
		return c.errorAt(line, "%s is not a number: correct it, or use Format.Header = WithHeader if the line holds names", quote(word))
	}
	return c.errorAt(line, "%s is not a number: correct it, or list it in Format.NA if it means no value%v", quote(word), otherCures)
}

// learnNumbers returns the encoder for a numeric column of a training file,
// which records how the numbers are written.
func (g *grid) learnNumbers(c *column, report *draft, otherCures message.Text) (*encoder, error) {
	to := datasets.Column{Name: c.name}
	if c.mark != 0 {
		to.Decimal = string(c.mark)
	}
	if units := c.clues.of(unitClue); len(units) > 0 {
		to.Unit = string(units[0].sign)
	}

	// Accounts write 0 as a dash, so a column that has a 0 means something else by it.
	accounts := c.clues.of(bracketClue)
	_, dashes := c.wordsWhere(isDash)
	mayBeZero := (dashes > 0 || len(accounts) > 0) && !g.hasNumber(c, func(x float64) bool { return x == 0 })
	to.DashIsZero = mayBeZero && len(accounts) > 0
	switch {
	case dashes > 0 && to.DashIsZero:
		c.remarkf("Read a dash in %s as 0, since %s is written as in accounts: list the dash in Format.NA if it means no value.", quote(c.name), quote(accounts[0].text))
	case dashes > 0 && mayBeZero:
		c.remarkf("Read a dash in %s as a missing value, though it could mean zero: if it does, write 0.", quote(c.name))
	}
	return numberEncoder(c, to, report, otherCures)
}

// hasNumber reports whether some number in c passes a test.
func (g *grid) hasNumber(c *column, test func(float64) bool) bool {
	for _, v := range g.valuesOf(c) {
		if v.isNumber() && test(v.number()) {
			return true
		}
	}
	return false
}
