package label

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"github.com/descent/descent/datasets/internal/number"
)

// Compare puts numbers first, by value, and then words.
func Compare(a, b string) int {
	key := func(level string) float64 {
		if v, ok := number.Any([]byte(level)); ok {
			return v
		}
		return math.Inf(1)
	}
	return cmp.Or(cmp.Compare(key(a), key(b)), strings.Compare(a, b))
}

// The usual words for an event and for its absence.
var (
	affirmative = regexp.MustCompile(`(?i)^(1|\+|y|yes|t|true|on|pos|positive|case|ja|wahr|oui|vrai|s[ií]|sim|da)$`)
	negative    = regexp.MustCompile(`(?i)^(0|-1|-|n|f|false|off|neg|negative|control|none|nein|falsch|faux|(no|not|non)([ _-].*|(?-i:\p{Lu}\p{Ll}.*))?)$`)
)

// CompareOutcomes orders the two classes of a target, so that the second is the one
// that a person would call positive.
func CompareOutcomes(a, b string) int {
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
		return Compare(a, b)
	}
	return cmp.Or(cmp.Compare(polarity(a), polarity(b)), Compare(strings.ToLower(a), strings.ToLower(b)), Compare(a, b))
}
