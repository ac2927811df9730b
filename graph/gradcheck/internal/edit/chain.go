package edit

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// A link is one factor of a product, with the operator and the blanks before it.
type link struct {
	lead string
	text string
	node *syntax.Node // nil if it is new
}

func (l link) op() string {
	if l.lead == "" {
		return "*"
	}
	return strings.TrimSpace(l.lead)
}

// A chain is a product as it was typed, without the minus before it.
type chain []link

func chainOf(n *syntax.Node) (c chain, negated bool) {
	switch {
	case IsNegation(n):
		inner := n.Args[0]
		if Precedence(Ungrouped(inner)) == Multiplying {
			inner = Ungrouped(inner)
		}
		c, negated = chainOf(inner)
		return c, !negated
	case Precedence(n) != Multiplying:
		return chain{{"", Phrase{n.Text(), Precedence(n)}.Within(Multiplying), n}}, false
	}
	left, right := n.Args[0], n.Args[1]
	c, negated = chainOf(left)
	return append(c, link{n.Source[left.To:right.From], right.Text(), right}), negated
}

func (c chain) String() string {
	var b strings.Builder
	for _, l := range c {
		b.WriteString(l.lead + l.text)
	}
	return b.String()
}

// without returns c without the links from up to to.
func (c chain) without(from, to int) chain {
	rest := slices.Delete(slices.Clone(c), from, to)
	switch {
	case len(rest) == 0 || from == 0 && rest[0].op() == "/":
		return slices.Insert(rest, 0, link{text: "1"})
	case from == 0:
		rest[0].lead = ""
	case c[from].op() == "@" && from < len(rest) && rest[from].op() == "*":
		rest[from].lead = c[from].lead // X.T @ a * b becomes X.T @ b
	}
	return rest
}

// times returns c multiplied by the size and the constants of f. It cancels what
// it can, and changes a number that is there before it adds one.
func (c chain) times(f Factor) chain {
	c = slices.Clone(c)
	apply := func(k Constant, op, opposite string) {
		if i := slices.IndexFunc(c, func(l link) bool { return l.op() == opposite && l.text == k.Within(Negating) }); i >= 0 {
			c = c.without(i, i+1)
		} else {
			c = append(c, link{lead: " " + op + " ", text: k.Within(Negating)})
		}
	}
	for _, k := range f.up {
		apply(k, "*", "/")
	}
	for _, k := range f.down {
		apply(k, "/", "*")
	}
	size := math.Abs(f.size)
	if size == 1 {
		return c
	}
	for i, l := range c {
		old, err := strconv.ParseFloat(l.text, 64)
		if err != nil {
			continue
		}
		number := rounded(old * size)
		if l.op() == "/" {
			number = rounded(old / size)
		}
		if number == 1 && len(c) > 1 {
			return c.without(i, i+1)
		}
		if l.op() == "/" && number != math.Trunc(number) {
			continue
		}
		if len(numeral(number)) <= len(l.text)+len(f.String())+1 {
			c[i].text = numeral(number)
			return c
		}
	}
	if divides(size) {
		return append(c, link{lead: " / ", text: numeral(1 / size)})
	}
	c[0].lead = " * "
	return slices.Insert(c, 0, link{text: numeral(size)})
}

// scaled returns the changes that multiply a whole product by f.
func (s Site) scaled(f Factor) (changes []Change) {
	c, negated := chainOf(s.Node)
	switch {
	case f.size > 0:
	case s.follows() && !negated:
		changes = append(changes, newOperator(s.Parent, map[string]string{"+": "-", "-": "+"}[s.Parent.Op]))
	default:
		negated = !negated
	}
	text := c.times(f).String()
	if negated && c[0].node != nil && Precedence(Ungrouped(c[0].node)) == Loose && strings.HasPrefix(text, c[0].text) {
		text = "1.0 * " + text // NumPy does not negate a condition
	}
	if negated {
		text = "-" + text
	}
	return append(changes, Change{s.From, s.To, text})
}

// Removed returns the change that takes a term out of its sum.
func (s Site) Removed() Change {
	left, right := s.Parent.Args[0], s.Parent.Args[1]
	switch {
	case s.follows():
		return Change{left.To, s.To, ""}
	case s.Parent.Op == "-":
		return Change{s.From, right.From, "-"}
	}
	return Change{s.From, right.From, ""}
}

// Pairs returns the last factor of a product times each of the few before it: the
// derivative of sigmoid, for one, is two factors.
func Pairs(n *syntax.Node) (products []Phrase) {
	if n.Kind != syntax.Binary || n.Op != "*" {
		return nil
	}
	const few = 3
	links, _ := chainOf(n.Args[0])
	for _, l := range links[max(0, len(links)-few):] {
		if l.op() == "*" && l.node.Kind != syntax.Number {
			products = append(products, Product(PhraseOf(l.node), "*", PhraseOf(n.Args[1])))
		}
	}
	return products
}
