package basic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name that name may be a slip for, or "" if none is within
// maxEdits of it. Letter case is ignored, and a name that would have to be replaced
// whole is not near.
func Nearest(name string, known []string, maxEdits int) string {
	if len(known) == 0 {
		return ""
	}
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
	}
	// The longer name wins a tie, since a swap costs as much as two dropped letters.
	nearest := slices.MinFunc(known, func(a, b string) int {
		return cmp.Or(distance(a)-distance(b), len(b)-len(a), strings.Compare(a, b))
	})
	if edits := distance(nearest); edits > maxEdits || edits >= min(len(name), len(nearest)) {
		return ""
	}
	return nearest
}
