package table

import (
	"regexp"
	"slices"
)

var (
	// What R and pandas call their row labels, having read them from under a blank name.
	labelName = regexp.MustCompile(`(?i)^(unnamed: ?0(\.\d+)*(_[xy])?|\.\.\.1|row[ _.]?(names?|number|num)|__index_level_\d+__)$`)
	// What pandas calls them when it resets an index. They repeat after sampling or joining.
	resetName   = regexp.MustCompile(`^(index|level_\d)$`)
	counterName = regexp.MustCompile(`(?i)^(#|index|idx|row|no\.?|nr\.?)$`)
	idName      = regexp.MustCompile(`^(?i:(.*[ _.-])?id|id[ _.-].*)$|\p{Ll}I[dD]$`) // id, house_id, PassengerId
	// R also calls them by these, and so do people their features.
	doubtfulName = regexp.MustCompile(`^(X(\.?\d)?|V1)$`)
	dateName     = regexp.MustCompile(`(?i:(^|\PL)(date|datetime|timestamp)($|\PL))|\p{Ll}Date($|\P{Ll})|^[dD]ate\p{Lu}`)
)

const rowNames = "row names"

// labelsRows returns why c only labels the rows, or "" if it is a feature. A
// leading column has nothing but row names to its left, which is where programs put them.
func (g *grid) labelsRows(c *column, leading bool) (reason string) {
	unnamed := g.layout.unnamed(c.position)
	if leading && unnamed || labelName.MatchString(c.name) {
		return rowNames
	}
	reset := leading && resetName.MatchString(c.name)
	counter := unnamed || counterName.MatchString(c.name)
	id := idName.MatchString(c.name)
	if !reset && !counter && !id {
		return ""
	}
	whole := g.wholeNumbers(c)
	n := len(whole)
	if n == 0 {
		return ""
	}
	seldomRepeats := 10*n >= 9*c.numbers // one that often does is a group's
	consecutive := n == c.numbers && whole[n-1]-whole[0] == float64(n-1)
	switch {
	case reset, counter && leading && seldomRepeats, counter && consecutive: // not a price index
		return rowNames
	case id && seldomRepeats:
		return "identifiers"
	}
	return ""
}

// wholeNumbers returns the different numbers of c in order, or nil unless c
// is mostly numbers and all are whole.
func (g *grid) wholeNumbers(c *column) []float64 {
	if !c.mostlyNumbers() || g.hasNumber(c, isFraction) {
		return nil
	}
	numbers := make([]float64, 0, c.numbers)
	for _, v := range g.valuesOf(c) {
		if v.isNumber() {
			numbers = append(numbers, v.number())
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// remarkOnName warns of a numeric feature whose name hints that it is no quantity.
func (g *grid) remarkOnName(c *column, leading bool) {
	switch {
	case dateName.MatchString(c.name):
		c.remarkf("Used %s as plain numbers, though its name says that they are dates: if that is not meant, put it in Options.Drop.", quote(c.name))
	case leading && doubtfulName.MatchString(c.name) && len(g.wholeNumbers(c)) == g.rows:
		c.remarkf("Used %s, though it looks like row numbers: if it is, put it in Options.Drop.", quote(c.name))
	}
}
