package table

import (
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/descent/descent/graph/basic"
)

// A kind is what a column can be to a model.
type kind int

const (
	useless kind = iota
	numeric
	categorical
)

const (
	// Text with up to fewLevels values is a category if any value repeats. Up to
	// manyLevels, the values must appear twice each on average.
	fewLevels  = 10
	manyLevels = 100
)

const (
	noValues      = "no values"
	withErrorBars = "numbers with error bars, which must be split off first"
)

var (
	datePattern = regexp.MustCompile(`(?i)^(\w{3,9},? )?(` +
		`\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}([ T].*)?|` + // 2024-01-31, 31/1/24 10:00
		`\d{4}[-/](0[1-9]|1[0-2])|\d{1,2}:\d\d(:[\d.]+)?( ?[ap]m)?|` + // 2024-01, 10:00
		`(\d{1,2}\.?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?[- ]\d{1,4}(,? .*)?` + // 31 Jan 2024
		`)$`)
	quantityPattern = regexp.MustCompile(`^([-+]?\d[\d.,]* ?[\pL°][\pL/²³.]*|(\pL{1,3}\p{Sc} ?|\pL{3} |[<>≤≥~] ?)\d[\d.,]*)$`) // 12 kg, USD 12, <5
	errorBarPattern = regexp.MustCompile(`^\(?[-+−]?[\d.,]+([eE][-+]?\d+)? ?(±|\\xb1|\+/?-) ?[\d.,]`)                          // 0.063 ± 0.004, also in Latin-1
)

// classify returns the kind of c and, if it is useless, the reason.
// A numeric column may have stray words: they are errors, not categories.
func (g *grid) classify(c *column) (kind, string) {
	written, filled := c.written()
	filled += c.numbers
	words, cells := c.wordsWhere(func(word string) bool { return !isPlaceholder(word) })
	switch {
	case filled == 0:
		return useless, noValues
	case c.isText:
		return categorical, ""
	case c.numbers == 0 && len(words) == 0:
		return useless, noValues
	}
	distinct := g.distinctNumbers(c, len(words))
	numbers := len(distinct)
	// Many different words among whole numbers are codes, such as 3101 and A/5 2117.
	coded := len(words) > 2*fewLevels && 10*cells > c.numbers &&
		!slices.ContainsFunc(distinct, isFraction) && !mostly(words, quantityPattern)
	if c.numbers > 0 && !coded && (c.numbers >= cells || numbers >= len(words)) {
		return numeric, ""
	}

	values := len(written) + numbers
	switch {
	case mostly(words, datePattern):
		return useless, "dates or times"
	case values == 1 && filled == g.rows:
		return useless, "only one value"
	case values == 1, fewEnough(values, filled) && (values <= fewLevels || numbers < len(words)):
		return categorical, ""
	case mostly(words, errorBarPattern):
		return useless, withErrorBars
	case mostly(words, quantityPattern):
		return useless, "numbers with units, which must be removed first"
	case 2*values > filled || c.vocab.overflows():
		return useless, "identifiers or free text"
	}
	return useless, "text with too many different values"
}

// fewEnough reports whether so many different values, in so many cells, make a category.
func fewEnough(values, cells int) bool {
	return values < cells && values <= fewLevels || 2*values <= cells && values <= manyLevels
}

// isTickBox reports whether c is 1 in several rows, and empty in all the others.
func (g *grid) isTickBox(c *column) bool {
	return c.numbers > 1 && slices.Equal(c.vocab.words, []string{""}) && !g.hasNumber(c, func(x float64) bool { return x != 1 })
}

// mostly reports whether more than half of the first words match the pattern.
func mostly(words []string, pattern *regexp.Regexp) bool {
	words = words[:min(len(words), manyLevels)]
	matches := 0
	for _, word := range words {
		matches += basic.OneIf(pattern.MatchString(word))
	}
	return 2*matches > len(words)
}

// distinctNumbers returns the different numbers in c, stopping at limit.
func (g *grid) distinctNumbers(c *column, limit int) []float64 {
	seen := map[float64]bool{}
	for _, v := range g.valuesOf(c) {
		if len(seen) == min(limit, c.numbers) {
			break
		}
		if v.isNumber() {
			seen[v.number()] = true
		}
	}
	return slices.Collect(maps.Keys(seen))
}

func isFraction(v float64) bool { return v != math.Trunc(v) }
