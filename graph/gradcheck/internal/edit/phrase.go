package edit

import (
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// How tightly each form of expression holds together, the loosest first.
const (
	Loose = iota // a comparison, or conditions joined by & or |
	Adding
	Multiplying
	Negating
	Raising
	Atomic
)

// Precedence returns how tightly n holds together.
func Precedence(n *syntax.Node) int {
	switch {
	case n.Kind == syntax.Unary:
		return Negating
	case n.Kind != syntax.Binary:
		return Atomic
	}
	return map[string]int{"+": Adding, "-": Adding, "*": Multiplying, "/": Multiplying, "@": Multiplying, "**": Raising}[n.Op]
}

// Ungrouped returns n without the parentheses round it.
func Ungrouped(n *syntax.Node) *syntax.Node {
	for n.Kind == syntax.Group {
		n = n.Args[0]
	}
	return n
}

// IsCall reports whether n calls a function or a method.
func IsCall(n *syntax.Node) bool { return n.Kind == syntax.Call || n.Kind == syntax.Method }

// IsNegation reports whether n is a minus with one operand.
func IsNegation(n *syntax.Node) bool { return n.Kind == syntax.Unary && n.Op == "-" }

// A Phrase is the text of an expression, ready to go into another.
type Phrase struct {
	Text       string
	Precedence int
}

// PhraseOf returns n as it was typed, without the parentheses round it.
func PhraseOf(n *syntax.Node) Phrase {
	n = Ungrouped(n)
	return Phrase{n.Text(), Precedence(n)}
}

// Within returns the text for a place that needs at least the given precedence.
func (p Phrase) Within(least int) string {
	if p.Precedence < least {
		return "(" + p.Text + ")"
	}
	return p.Text
}

// Product returns a op b, where op is *, / or @.
func Product(a Phrase, op string, b Phrase) Phrase {
	least := Negating
	if op == "*" && !strings.Contains(b.Text, "@") {
		least = Multiplying
	}
	return Phrase{a.Within(Multiplying) + " " + op + " " + b.Within(least), Multiplying}
}

// Quote returns n for a message, without the parentheses round it.
func Quote(n *syntax.Node) string { return Ungrouped(n).Quote() }

// IsTranspose reports whether n ends in .T.
func IsTranspose(n *syntax.Node) bool { return n.Kind == syntax.Attribute && n.Op == "T" }

// Transposed returns the transpose of n, by adding a .T or by dropping one.
func Transposed(n *syntax.Node) Phrase {
	if IsTranspose(Ungrouped(n)) {
		return PhraseOf(Ungrouped(n).Args[0])
	}
	return Phrase{PhraseOf(n).Within(Atomic) + ".T", Atomic}
}
