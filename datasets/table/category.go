package table

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/internal/label"
	"github.com/descent/descent/datasets/internal/number"
)

// blankLevel names the level of an empty cell.
const blankLevel = "(blank)"

func isBlankLevel(level string) bool { return level == blankLevel || isBlank(level) }

// learnCategory makes each different value in c a level of to. Blanks are levels
// too, each as it is spelled, if to allows that: NA may be North America.
func (g *grid) learnCategory(c *column, to datasets.Column, report *draft) (*encoder, error) {
	numbers := g.distinctNumbers(c, maxLevels+1)
	if c.vocab.overflows() || len(c.vocab.words)+len(numbers) > maxLevels {
		return nil, fmt.Errorf("column %s has more than %d different values, too many for a category: group them, or leave it out", quote(c.name), maxLevels)
	}
	levels := c.usualSpellings(report)
	for _, v := range numbers {
		levels[c.spell(v)] = true
	}
	g.spellNumbers(c)
	to.Levels = slices.SortedFunc(maps.Keys(levels), label.Compare)
	if c.isTarget && len(to.Levels) == 2 {
		slices.SortFunc(to.Levels, label.CompareOutcomes)
	}

	blanks, _ := c.wordsWhere(isBlank)
	to.BlankIsLevel = to.BlankIsLevel && len(blanks) > 0
	if to.BlankIsLevel {
		to.Levels = withBlanks(to.Levels, blanks)
	}
	return categoryEncoder(c, to), nil
}

// usualSpellings returns the levels that the words of c make. Of the spellings
// of one word the commonest names the level, unless c was declared a category.
func (c *column) usualSpellings(report *draft) map[string]bool {
	words, _ := c.written()
	commonest := map[string]string{}
	for _, word := range words {
		best, ok := commonest[loose(word)]
		if !ok || c.usage(word).count > c.usage(best).count {
			commonest[loose(word)] = word
		}
	}
	levels, similar := map[string]bool{}, map[string]string{}
	var merged, apart []string
	for _, word := range words {
		if usual := commonest[loose(word)]; word != usual && !c.isText {
			merged = append(merged, quote(word)+" as "+quote(usual))
			continue
		}
		levels[levelName(word)] = true
		if other, ok := similar[withoutTypos(word)]; ok && !c.isText {
			apart = append(apart, quote(word)+" apart from "+quote(other))
		}
		similar[withoutTypos(word)] = word
	}
	if len(merged) > 0 {
		report.notes.Add("In %s, read %s (Options.Categorical keeps them apart).", quote(c.name), list(merged, strings.Clone))
	}
	if len(apart) > 0 {
		report.notes.Add("In %s, kept %s, since such short codes may differ on purpose.", quote(c.name), list(apart, strings.Clone))
	}
	return levels
}

// withBlanks adds the levels for blanks. They come last, so that a few gaps do
// not become the baseline, unless the column is a box that is ticked or not.
func withBlanks(levels, blanks []string) []string {
	var added []string
	for _, word := range slices.Sorted(slices.Values(blanks)) {
		if level := cmp.Or(word, blankLevel); !slices.Contains(levels, level) {
			added = append(added, level)
		}
	}
	if len(levels) == 1 && slices.Equal(added, []string{blankLevel}) {
		return append(added, levels...)
	}
	return append(levels, added...)
}

// loose is withoutTypos, except for a short code such as Aa, where they are likely to be meant.
func loose(word string) string {
	if len(word) <= 2 && !strings.EqualFold(word, "no") {
		return word
	}
	return withoutTypos(word)
}

// withoutTypos removes the usual typos from a word: its case, full-width
// letters and a final full stop.
func withoutTypos(word string) string {
	if strings.Contains(word, `\"`) { // R's escapes, where the top of a file did not show them
		word = strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(word, `"`), `"`), `\"`, `"`)
	}
	return strings.ToLower(strings.TrimSuffix(width.Fold.String(word), "."))
}

// spellNumbers turns the numbers in a column of words into words too.
func (g *grid) spellNumbers(c *column) {
	if c.numbers == 0 {
		return
	}
	for line, v := range g.valuesOf(c) {
		if v.isNumber() {
			*v = c.vocab.add(c.spell(v.number()))
			c.addWord(*v, line)
		}
	}
	c.numbers = 0
}

// levelName spells a whole number in one way, so that 1 and 1.0 are one level.
func levelName(word string) string {
	if at := strings.IndexAny(word, ".,"); at > 0 && len(word)-at != 4 && strings.Trim(word[at+1:], "0") == "" && number.Is([]byte(word)) {
		return word[:at]
	}
	return word
}

// categoryEncoder reads the words of c as the levels of to.
func categoryEncoder(c *column, to datasets.Column) *encoder {
	const none = -1
	index, alike := label.NewIndex(to.Levels), map[string]int{}
	for i, level := range to.Levels {
		if _, taken := alike[loose(level)]; taken {
			i = none
		}
		alike[loose(level)] = i
	}
	find := func(word string) int {
		if i, ok := index[word]; ok && isBlank(word) {
			return i
		}
		switch {
		case isBlank(word) && to.BlankIsLevel: // one program's NA is another's empty cell
			return slices.IndexFunc(to.Levels, isBlankLevel)
		case isBlank(word):
			return none
		}
		i, ok := index.Find(levelName(word))
		if x, isNumber := number.Any([]byte(word)); !ok && isNumber && math.Abs(x) < 1<<53 {
			i, ok = index.Find(label.Number(x))
		}
		if !ok {
			i, ok = alike[loose(word)]
		}
		if !ok {
			return none
		}
		return i
	}
	e := &encoder{Column: to, source: c, meanings: slices.Repeat([]float64{math.NaN()}, len(c.vocab.words))}
	for i, word := range c.vocab.words {
		if level := find(word); level != none {
			e.meanings[i] = float64(level)
		}
	}
	return e
}
