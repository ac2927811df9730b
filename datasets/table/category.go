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
)

// categoryField makes each different value in c a level.
func (g *grid) categoryField(c *column, baseline bool, report *Report) (field, error) {
	numbers := g.distinctNumbers(c, maxLevels+1)
	if c.vocab.overflows() || len(c.vocab.words)+len(numbers) > maxLevels {
		return field{}, fmt.Errorf("column %s has more than %d different values, too many for a category: group them, or leave it out", quote(c.name), maxLevels)
	}
	// Of the spellings of one word, the commonest names the level.
	commonest := map[string]int{}
	for i, word := range c.vocab.words {
		if best, ok := commonest[loose(word)]; !ok || c.uses[i].count > c.uses[best].count {
			commonest[loose(word)] = i
		}
	}
	levels := map[string]bool{}
	var merged []string
	for _, word := range c.vocab.words {
		if usual := c.vocab.words[commonest[loose(word)]]; word != usual && !c.text {
			merged = append(merged, quote(word)+" as "+quote(usual))
		} else {
			levels[levelName(word)] = true
		}
	}
	if len(merged) > 0 {
		report.notef("In %s, read %s (--categorical keeps them apart).", quote(c.name), list(merged, strings.Clone))
	}
	for _, v := range numbers {
		levels[label.Number(v)] = true
	}
	g.spellNumbers(c)
	sorted := slices.SortedFunc(maps.Keys(levels), compareLevels)
	return matchLevels(c, datasets.Column{Name: c.name, Levels: sorted, Baseline: baseline}), nil
}

// loose removes the slips of typing from a word: its case, full-width letters
// and a final full stop. In a short code, such as Aa, they are likely to be meant.
func loose(word string) string {
	if len(word) <= 2 && !strings.EqualFold(word, "no") {
		return word
	}
	return strings.ToLower(strings.TrimSuffix(width.Fold.String(word), "."))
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
	index, alike := label.NewIndex(to.Levels), map[string]int{}
	for i, level := range to.Levels {
		if _, taken := alike[loose(level)]; taken {
			i = unseen
		}
		alike[loose(level)] = i
	}
	for i, word := range c.vocab.words {
		level, ok := index.Find(levelName(word))
		if v, isNumber := anyNumber([]byte(word)); !ok && isNumber && math.Abs(v) < 1<<53 {
			level, ok = index.Find(label.Number(v))
		}
		if !ok {
			level, ok = alike[loose(word)]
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
		if level != unseen {
			f.levelOf[i] = renumbered[level]
		}
	}
	f.Levels = kept
}
