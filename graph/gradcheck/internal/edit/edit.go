// Package edit makes the small changes to a formula's text that could mend a slip in
// it, each with a sentence that says why. It sees only the syntax tree, so its caller
// has to try them.
package edit

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// An Edit is one small change to a formula, with the slip that it would mend.
type Edit struct {
	Changes []Change
	At      int // where the caret goes
	Why     string

	Removed      *syntax.Node // the term that it takes out of a sum, if any
	Unlikeliness int          // bytes that it counts as, over its size, for being a less likely slip
}

// Growth returns how much longer e makes the text.
func (e Edit) Growth() (bytes int) {
	for _, c := range e.Changes {
		bytes += len(c.Text) - (c.To - c.From)
	}
	return bytes
}

// Before returns where an offset in the edited text was before the edit.
func (e Edit) Before(offset int) int {
	for _, c := range e.Changes {
		if offset > c.From {
			offset = max(c.From, offset+c.To-c.From-len(c.Text))
		}
	}
	return offset
}

// Together returns the first edit with the changes of them all, in order.
func Together(edits []Edit) Edit {
	all := edits[0]
	all.Changes = nil
	for _, e := range edits {
		all.Changes = append(all.Changes, e.Changes...)
	}
	slices.SortStableFunc(all.Changes, func(a, b Change) int { return a.From - b.From })
	return all
}

// New returns an edit with its caret at an offset. A reason that begins with "the" gets
// a capital: any other word may be a name.
func New(at int, why string, changes ...Change) Edit {
	if rest, ok := strings.CutPrefix(why, "the "); ok {
		why = "The " + rest
	}
	return Edit{Changes: changes, At: at, Why: why}
}

// Everywhere returns the edits of a piece that recurs, made at each of its places.
func Everywhere(edits []Edit, at Site, suspects []Site) (repeated []Edit) {
	twins := slices.DeleteFunc(slices.Clone(suspects), func(s Site) bool { return s.Text() != at.Text() })
	if len(twins) < 2 || twins[0].Node != at.Node {
		return nil
	}
	for _, e := range edits {
		if len(e.Changes) != 1 || e.Changes[0].From < at.From || e.Changes[0].To > at.To {
			continue
		}
		c := e.Changes[0]
		e.Changes, e.Why, e.Unlikeliness = nil, e.Why+" The same goes wherever it recurs.", len(at.Source)
		for _, twin := range twins {
			e.Changes = append(e.Changes, Change{c.From + twin.From - at.From, c.To + twin.From - at.From, c.Text})
		}
		repeated = append(repeated, Together([]Edit{e}))
	}
	return repeated
}

// LeastFirst makes each edit a try of its own, in the order of their sizes.
func LeastFirst(edits []Edit, size func(Edit) int) (tries [][]Edit) {
	slices.SortStableFunc(edits, func(a, b Edit) int { return size(a) + a.Unlikeliness - size(b) - b.Unlikeliness })
	return slices.Collect(slices.Chunk(edits, 1))
}
