package edit

import (
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// A Change puts new text in place of the bytes from From up to To.
type Change struct {
	From, To int
	Text     string
}

// Size returns the bytes of a text that c takes out and puts in, not counting what
// stays.
func (c Change) Size(text string) int {
	old, fresh := text[c.From:c.To], c.Text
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

// ReplacedBy returns the change that puts p at s, in parentheses if it needs them.
func (s Site) ReplacedBy(p Phrase) Change { return Change{s.From, s.To, p.Within(s.Least())} }

// newOperator changes the operator of n, or the name of its function.
func newOperator(n *syntax.Node, op string) Change { return Change{n.At, n.At + len(n.Op), op} }

// Apply returns the text of a span after some changes, which are in order and do not overlap.
func Apply(s syntax.Span, changes ...Change) string {
	var b strings.Builder
	at := s.From
	for _, c := range changes {
		b.WriteString(s.Source[at:c.From])
		b.WriteString(c.Text)
		at = c.To
	}
	b.WriteString(s.Source[at:s.To])
	return b.String()
}

// Substituted returns the text of root, with a phrase in place of each outermost
// node for which replacement gives one.
func Substituted(root *syntax.Node, replacement func(*syntax.Node) (Phrase, bool)) string {
	var changes []Change
	var visit func(Site)
	visit = func(s Site) {
		if p, ok := replacement(s.Node); ok {
			changes = append(changes, s.ReplacedBy(p))
			return
		}
		for _, arg := range s.Args {
			if arg != nil {
				visit(Site{arg, s.Node})
			}
		}
	}
	visit(Site{Node: root})
	return Apply(root.Span, changes...)
}
