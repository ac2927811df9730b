package gradcheck

import (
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

func precedence(n *syntax.Node) int {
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
	text       string
	precedence int
}

func phraseOf(n *syntax.Node) phrase {
	n = ungrouped(n)
	return phrase{n.Text(), precedence(n)}
}

// within returns the text for a place that needs at least the given precedence.
func (p phrase) within(least int) string {
	if p.precedence < least {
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
