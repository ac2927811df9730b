package gradcheck

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// How tightly each form of expression holds together, the loosest first.
const (
	loose = iota // a comparison, or conditions joined by & or |
	adding
	multiplying
	negating
	raising
	atomic
)

func binding(n *syntax.Node) int {
	switch {
	case n.Kind == syntax.Unary:
		return negating
	case n.Kind != syntax.Binary:
		return atomic
	}
	return map[string]int{"+": adding, "-": adding, "*": multiplying, "/": multiplying, "@": multiplying, "**": raising}[n.Op]
}

func ungrouped(n *syntax.Node) *syntax.Node {
	for n.Kind == syntax.Group {
		n = n.Args[0]
	}
	return n
}

func isCall(n *syntax.Node) bool { return n.Kind == syntax.Call || n.Kind == syntax.Method }

func isNegation(n *syntax.Node) bool { return n.Kind == syntax.Unary && n.Op == "-" }

// A phrase is the text of an expression, ready to go into another.
type phrase struct {
	text    string
	binding int
}

func phraseOf(n *syntax.Node) phrase {
	n = ungrouped(n)
	return phrase{n.Text(), binding(n)}
}

// within returns the text for a place that needs at least the given binding.
func (p phrase) within(least int) string {
	if p.binding < least {
		return "(" + p.text + ")"
	}
	return p.text
}

// product returns a op b, where op is *, / or @.
func product(a phrase, op string, b phrase) phrase {
	least := negating
	if op == "*" && !strings.Contains(b.text, "@") {
		least = multiplying
	}
	return phrase{a.within(multiplying) + " " + op + " " + b.within(least), multiplying}
}

// A spot is a node with its parent, which is nil for a whole statement.
type spot struct {
	*syntax.Node
	parent *syntax.Node
}

// spots returns root and every node inside it, each before its own parts.
func spots(root *syntax.Node) []spot {
	all := []spot{{root, nil}}
	syntax.Walk(root, func(n *syntax.Node) {
		for _, arg := range n.Args {
			if arg != nil {
				all = append(all, spot{arg, n})
			}
		}
	})
	return all
}

// least returns the binding that a phrase needs to stand in s without parentheses.
func (s spot) least() int {
	if s.parent == nil {
		return loose
	}
	first := s.parent.Args[0] == s.Node
	switch kind := s.parent.Kind; {
	case kind == syntax.Unary, s.parent.Op == "**" && !first:
		return negating
	case kind == syntax.Binary && first && binding(s.parent) != raising:
		return max(adding, binding(s.parent))
	case kind == syntax.Binary:
		return binding(s.parent) + 1
	case first && (kind == syntax.Method || kind == syntax.Attribute || kind == syntax.Index):
		return atomic
	}
	return loose
}

// isProduct reports whether s is a whole product, and not a factor of a longer one.
func (s spot) isProduct() bool {
	return s.least() <= adding || binding(s.parent) == adding
}

// summands returns the terms that n adds up, or else n itself.
func (s spot) summands() []spot {
	switch {
	case s.Kind == syntax.Group:
		return spot{s.Args[0], s.Node}.summands()
	case binding(s.Node) == adding:
		return append(spot{s.Args[0], s.Node}.summands(), spot{s.Args[1], s.Node})
	}
	return []spot{s}
}

// subtracted reports whether s comes after the minus of a difference.
func (s spot) subtracted() bool { return s.follows() && s.parent.Op == "-" }

// follows reports whether s comes after the sign of a sum or a difference.
func (s spot) follows() bool {
	return s.parent != nil && binding(s.parent) == adding && s.parent.Args[1] == s.Node
}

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

func (s spot) replacedBy(p phrase) change { return change{s.From, s.To, p.within(s.least())} }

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
	var visit func(spot)
	visit = func(s spot) {
		if p, ok := replacement(s.Node); ok {
			changes = append(changes, s.replacedBy(p))
			return
		}
		for _, arg := range s.Args {
			if arg != nil {
				visit(spot{arg, s.Node})
			}
		}
	}
	visit(spot{Node: root})
	return changed(root.Span, changes...)
}

// parsed returns the tree of an expression, or nil.
func parsed(text string) *syntax.Node {
	statements, err := syntax.Parse(text)
	if err != nil {
		return nil
	}
	return statements[0].Value
}

// feeding returns the statements, up to the last, that the last one needs.
func feeding(statements []syntax.Statement) map[*syntax.Node]bool {
	values := map[*syntax.Node]bool{}
	needed := map[string]bool{}
	for i, s := range slices.Backward(statements) {
		if i < len(statements)-1 && !slices.ContainsFunc(s.Assigned(), func(name string) bool { return needed[name] }) {
			continue
		}
		values[s.Value] = true
		for _, name := range s.Assigned() {
			needed[name] = s.Op != "=" || s.Target.Kind == syntax.Index
		}
		for _, name := range syntax.Names(s.Value) {
			needed[name] = true
		}
	}
	return values
}
