package gradcheck

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// A change puts new text in place of the bytes from up to to.
type change struct {
	from, to int
	text     string
}

// size returns the bytes of a text that c takes out and puts in, not counting what
// stays.
func (c change) size(text string) int {
	old, fresh := text[c.from:c.to], c.text
	if strings.Contains(fresh, old) {
		return len(fresh) - len(old)
	}
	for old != "" && fresh != "" && old[0] == fresh[0] {
		old, fresh = old[1:], fresh[1:]
	}
	for old != "" && fresh != "" && old[len(old)-1] == fresh[len(fresh)-1] {
		old, fresh = old[:len(old)-1], fresh[:len(fresh)-1]
	}
	return len(old) + len(fresh)
}

func (s site) replacedBy(p phrase) change { return change{s.From, s.To, p.within(s.least())} }

// newOperator changes the operator of n, or the name of its function.
func newOperator(n *syntax.Node, op string) change { return change{n.At, n.At + len(n.Op), op} }

// changed applies changes that do not overlap, and are in order, to a span.
func changed(s syntax.Span, changes ...change) string {
	var b strings.Builder
	at := s.From
	for _, c := range changes {
		b.WriteString(s.Source[at:c.from])
		b.WriteString(c.text)
		at = c.to
	}
	b.WriteString(s.Source[at:s.To])
	return b.String()
}

// substituted returns the text of root, with a phrase in place of each outermost
// node for which replacement gives one.
func substituted(root *syntax.Node, replacement func(*syntax.Node) (phrase, bool)) string {
	var changes []change
	var visit func(site)
	visit = func(s site) {
		if p, ok := replacement(s.Node); ok {
			changes = append(changes, s.replacedBy(p))
			return
		}
		for _, arg := range s.Args {
			if arg != nil {
				visit(site{arg, s.Node})
			}
		}
	}
	visit(site{Node: root})
	return changed(root.Span, changes...)
}

// An edit is one small change to a formula, with the slip that it would mend.
type edit struct {
	changes []change
	at      int // where the caret goes
	why     string

	removesTerm, removesPenalty bool
	unlikeliness                int // bytes that it counts as, over its size, for being a less likely slip
}

func (e edit) growth() (bytes int) {
	for _, c := range e.changes {
		bytes += len(c.text) - (c.to - c.from)
	}
	return bytes
}

// before returns where an offset in the edited text was before the edit.
func (e edit) before(offset int) int {
	for _, c := range e.changes {
		if offset > c.from {
			offset = max(c.from, offset+c.to-c.from-len(c.text))
		}
	}
	return offset
}

// together returns the first edit with the changes of them all, in order.
func together(edits []edit) edit {
	all := edits[0]
	all.changes = nil
	for _, e := range edits {
		all.changes = append(all.changes, e.changes...)
	}
	slices.SortStableFunc(all.changes, func(a, b change) int { return a.from - b.from })
	return all
}

// newEdit begins a reason that begins with "the" with a capital: any other word is a name.
func newEdit(at int, why string, changes ...change) edit {
	if rest, ok := strings.CutPrefix(why, "the "); ok {
		why = "The " + rest
	}
	return edit{changes: changes, at: at, why: why}
}
