package table

import (
	"cmp"
	"math"
	"strings"

	"github.com/descent/descent/datasets"
)

// A field is a column of the grid with its meaning decided.
type field struct {
	datasets.Column
	source *column
	// levelOf gives the level of each word of a category, or unseen.
	levelOf []int
}

// unseen is the level of a word that the category does not have.
const unseen = -1

// has reports whether c is a value that the field can encode.
func (f *field) has(c cell) bool {
	if f.Levels == nil {
		return c.isNumber()
	}
	return c.isWord() && f.levelOf[c.word()] != unseen
}

// value returns the number in c or the index of its level, or else NaN.
func (f *field) value(c cell) float64 {
	switch {
	case !f.has(c):
		return math.NaN()
	case f.Levels == nil:
		return c.number()
	}
	return float64(f.levelOf[c.word()])
}

// numericField makes sure that c holds only numbers and missing values.
// otherCures ends the message about a stray word.
func numericField(c *column, report *Report, otherCures string) (field, error) {
	for i, word := range c.vocab.words {
		if isPlaceholder(word) {
			continue
		}
		line := c.uses[i].firstLine
		switch bare := strings.ToLower(strings.TrimLeft(word, "+-")); {
		case bare == "inf" || bare == "infinity" || bare == "∞":
			return field{}, c.errorAt(line, "%s is not a finite number: correct it, or blank it to leave the row out", quote(word))
		case isNumber([]byte(word)):
			return field{}, c.errorAt(line, "%s does not have the decimal mark that --decimal gives", quote(word))
		case line == 1:
			otherCures = ", or pass --header if the line holds names"
		}
		return field{}, c.errorAt(line, "%s is not a number: correct it%s", quote(word), cmp.Or(otherCures, ", or blank it to leave the row out"))
	}
	report.Notes = append(report.Notes, c.remarks...)
	return field{Column: datasets.Column{Name: c.name}, source: c}, c.doubt
}

// gaps counts the rows, out of all, in which f has no value that it can encode.
func (f *field) gaps(rows int) int {
	rows -= f.source.numbers
	if f.Levels != nil {
		for i, use := range f.source.uses {
			if f.levelOf[i] != unseen {
				rows -= use.count
			}
		}
	}
	return rows
}
