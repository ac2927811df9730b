package table

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/descent/descent/datasets/internal/number"
)

// The usual words for an event and for its absence.
var (
	affirmative = regexp.MustCompile(`(?i)^(1|\+|y|yes|t|true|on|pos|positive|case|ja|wahr|oui|vrai|s[ií]|sim|da)$`)
	negative    = regexp.MustCompile(`(?i)^(0|-1|-|n|f|false|off|neg|negative|control|none|nein|falsch|faux|(no|not|non)([ _-].*|(?-i:\p{Lu}\p{Ll}.*))?)$`)
)

// compareOutcomes orders the two classes of a target, so that the second is the one
// that a person would call positive.
func compareOutcomes(a, b string) int {
	polarity := func(level string) int {
		switch {
		case affirmative.MatchString(level):
			return 1
		case negative.MatchString(level):
			return -1
		}
		return 0
	}
	_, aIsNumber := number.Any([]byte(a))
	_, bIsNumber := number.Any([]byte(b))
	if aIsNumber && bIsNumber {
		return compareLevels(a, b)
	}
	return cmp.Or(cmp.Compare(polarity(a), polarity(b)), compareLevels(strings.ToLower(a), strings.ToLower(b)), compareLevels(a, b))
}
