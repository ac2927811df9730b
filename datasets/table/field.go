package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/internal/label"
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

// categoryField makes each different value in c a level.
func (g *grid) categoryField(c *column, baseline bool) (field, error) {
	numbers := g.distinctNumbers(c, maxLevels+1)
	if c.vocab.overflows() || len(c.vocab.words)+len(numbers) > maxLevels {
		return field{}, fmt.Errorf("column %s has more than %d different values, too many for a category: group them, or leave it out", quote(c.name), maxLevels)
	}
	g.spellNumbers(c)
	levels := map[string]bool{}
	for _, word := range c.vocab.words {
		levels[levelName(word)] = true
	}
	return matchLevels(c, datasets.Column{Name: c.name, Levels: slices.SortedFunc(maps.Keys(levels), compareLevels), Baseline: baseline}), nil
}

// spellNumbers turns the numbers in a column of words into words too.
func (g *grid) spellNumbers(c *column) {
	if c.numbers == 0 {
		return
	}
	for at := range g.cellsOf(c) {
		if at.isNumber() {
			*at = c.vocab.add(label.Number(at.number()))
		}
	}
}

// levelName spells a whole number in one way, so that 1 and 1.0 are one level.
func levelName(word string) string {
	if at := strings.IndexAny(word, ".,"); at > 0 && len(word)-at != 4 && strings.Trim(word[at+1:], "0") == "" && isNumber([]byte(word)) {
		return word[:at]
	}
	return word
}

// compareLevels puts numbers first, by value, and then words.
func compareLevels(a, b string) int {
	key := func(level string) float64 {
		if v, ok := anyNumber([]byte(level)); ok {
			return v
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(key(a), key(b)), strings.Compare(a, b))
}

// matchLevels returns the field that reads the words of c as the levels of to.
func matchLevels(c *column, to datasets.Column) field {
	f := field{Column: to, source: c, levelOf: make([]int, len(c.vocab.words))}
	index := label.NewIndex(to.Levels)
	for i, word := range c.vocab.words {
		level, ok := index.Find(levelName(word))
		if v, isNumber := anyNumber([]byte(word)); !ok && isNumber && math.Abs(v) < 1<<53 {
			level, ok = index.Find(label.Number(v))
		}
		if f.levelOf[i] = level; !ok {
			f.levelOf[i] = unseen
		}
	}
	return f
}

// unseenWords returns the indices of the words that are not levels of f.
func (f *field) unseenWords() (words []int) {
	for i, level := range f.levelOf {
		if level == unseen {
			words = append(words, i)
		}
	}
	return words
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

// keepLevels drops the levels that are not marked as used.
func (f *field) keepLevels(used []bool) {
	var kept []string
	renumbered := make([]int, len(used))
	for i, level := range f.Levels {
		if renumbered[i] = unseen; used[i] {
			renumbered[i], kept = len(kept), append(kept, level)
		}
	}
	for i, level := range f.levelOf {
		f.levelOf[i] = renumbered[level]
	}
	f.Levels = kept
}
