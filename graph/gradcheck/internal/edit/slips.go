package edit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// confusions are sets of operators and of functions that get taken for one another.
var confusions = [][]string{
	{"+", "-"}, {"*", "/"}, {"*", "@"}, {"*", "+"}, {">", "<", ">=", "<="}, {"==", "!="}, {"==", "<="}, {"&", "|"},
	{"sum", "mean"}, {"max", "min"}, {"argmax", "argmin"}, {"maximum", "minimum"}, {"abs", "sign"}, {"exp", "log"},
	{"sin", "cos"}, {"sinh", "cosh"}, {"sigmoid", "tanh"}, {"softmax", "log_softmax"}, {"var", "std"},
}

// Swaps puts another operator, function or whole number in place of the one at s. Any
// function may stand for one of those given.
func Swaps(s Site, functions []string) (edits []Edit) {
	if n, err := strconv.Atoi(s.Op); err == nil && s.Kind == syntax.Number && !s.IsFactor() {
		for _, other := range []int{n + 1, n - 1} {
			why := fmt.Sprintf("%s should be %d, not %d.", s.role(), other, n)
			edits = append(edits, New(s.At, why, newOperator(s.Node, strconv.Itoa(other))))
		}
	}
	var others []string
	if IsCall(s.Node) {
		others = slices.Clone(functions)
	}
	for _, set := range confusions {
		if slices.Contains(set, s.Op) && (s.Kind == syntax.Binary || IsCall(s.Node)) {
			others = append(others, set...)
		}
	}
	slices.Sort(others)
	for _, other := range slices.Compact(others) {
		if other != s.Op {
			edits = append(edits, New(s.At, whySwap(s, other), newOperator(s.Node, other)))
		}
	}
	return edits
}

// role says what a whole number is for.
func (s Site) role() string {
	switch {
	case s.Parent == nil:
	case s.Label != "":
		return "The " + s.Label + " of " + s.Parent.Op
	case s.Parent.Op == "**":
		return "The power of " + Quote(s.Parent.Args[0])
	case s.Parent.Kind == syntax.Index:
		return "The index of " + Quote(s.Parent.Args[0])
	default:
		return "The number in " + Quote(s.Parent)
	}
	return "The number"
}

func whySwap(s Site, other string) string {
	switch {
	case s.Op == "mean" && other == "sum":
		return "This should be a sum: the mean also divides by the count."
	case s.Op == "sum" && other == "mean":
		return "This should be a mean: the sum is not divided by the count."
	case strings.ContainsAny(s.Op, "<>"):
		return fmt.Sprintf("The comparison %s picks the wrong cases: write %s for %s.", s.Quote(), other, s.Op)
	case Precedence(s.Node) == Adding && other != "*":
		return fmt.Sprintf("The term %s has the wrong sign.", Quote(s.Args[1]))
	case s.Op == "*" && other == "/":
		return fmt.Sprintf("Divide by %s, where you multiply.", Quote(s.Args[1]))
	case s.Op == "/":
		return fmt.Sprintf("Multiply by %s, where you divide.", Quote(s.Args[1]))
	case other == "@":
		return "This needs the matrix product @, where * works element by element."
	case s.Op == "@":
		return "This needs *, which works element by element, and not the matrix product @."
	}
	return fmt.Sprintf("This should be %s, not %s.", other, s.Op)
}

// Reorderings exchanges the operands at s, and transposes those of a matrix product.
func Reorderings(s Site) (edits []Edit) {
	if s.Kind != syntax.Binary {
		return nil
	}
	left, right := Site{s.Args[0], s.Node}, Site{s.Args[1], s.Node}
	put := func(why string, a, b Phrase) {
		e := New(s.At, why, left.ReplacedBy(a), right.ReplacedBy(b))
		if s.Op == "@" {
			e.Unlikeliness = len(".T.T") // X @ r is more likely X.T @ r than r @ X
		}
		edits = append(edits, e)
	}
	a, b := PhraseOf(left.Node), PhraseOf(right.Node)
	switch s.Op {
	case "-":
		put("The difference "+s.Quote()+" is the wrong way round, which gives the wrong sign.", b, a)
	case "/":
		put("The fraction "+s.Quote()+" is upside down.", b, a)
	case "@":
		why := "The product " + s.Quote() + " is in the wrong order"
		put(why+".", b, a)
		put(why+", and a transpose is wrong.", Transposed(right.Node), a)
		put(why+", and a transpose is wrong.", b, Transposed(left.Node))
		put("The transpose in "+s.Quote()+" is on the wrong side.", Transposed(left.Node), Transposed(right.Node))
	}
	return edits
}

// Removals leaves out the term at s, which may be a whole statement such as dw += 0.2*w.
func Removals(s Site, statements []syntax.Statement) []Edit {
	var removal Change
	i := slices.IndexFunc(statements, func(statement syntax.Statement) bool { return statement.Value == s.Node })
	switch {
	case s.IsTerm():
		removal = s.Removed()
	case i > 0 && (statements[i].Op == "+=" || statements[i].Op == "-="):
		removal = Change{statements[i-1].To, statements[i].To, ""}
	default:
		return nil
	}
	e := New(s.From, "The term "+Quote(s.Node)+" does not belong: remove it.", removal)
	e.Removed = s.Node
	return []Edit{e}
}

// Omissions leaves out something at s: a function, or one or two factors.
func Omissions(s Site) (edits []Edit) {
	switch {
	case IsTranspose(s.Node):
		edits = append(edits, New(s.At, Quote(s.Args[0])+" should not be transposed.", s.ReplacedBy(PhraseOf(s.Args[0]))))
	case IsCall(s.Node) && len(s.Args) > 0, s.Op == "**":
		why := fmt.Sprintf("This should be %s itself, not %s.", Quote(s.Args[0]), s.Quote())
		edits = append(edits, New(s.At, why, s.ReplacedBy(PhraseOf(s.Args[0]))))
	case Precedence(s.Node) == Multiplying && s.IsProduct():
		c, negated := chainOf(s.Node)
		for from := range c {
			for to := from + 1; to <= min(from+2, len(c)) && to-from < len(c); to++ {
				extra, text := slices.Clone(c[from:to]), c.without(from, to).String()
				if negated {
					text = "-" + text
				} else if rest := c.without(from, to); len(rest) == 1 && rest[0].node != nil {
					text = PhraseOf(rest[0].node).Within(s.Least())
				}
				why := "The factor %s does not belong: remove it."
				if c[from].op() == "/" {
					why = "The division by %s does not belong: remove it."
				}
				extra[0].lead = ""
				edits = append(edits, New(c[from].node.From, fmt.Sprintf(why, extra), Change{s.From, s.To, text}))
			}
		}
	}
	return edits
}

// Regroupings puts parentheses round a sum that a product has split: a * b + c
// becomes a * (b + c), and a + b * c becomes (a + b) * c.
func Regroupings(s Site) (edits []Edit) {
	if Precedence(s.Node) != Adding {
		return nil
	}
	group := func(from, to int) {
		why := "Parentheses are missing round " + syntax.Span{Source: s.Source, From: from, To: to}.Quote() + "."
		edits = append(edits, New(from, why, Change{from, from, "("}, Change{to, to, ")"}))
	}
	left, _ := chainOf(s.Args[0])
	right, _ := chainOf(s.Args[1])
	for i, first := range left {
		for j, last := range right {
			if i > 0 || j < len(right)-1 {
				group(first.node.From, last.node.To)
			}
		}
	}
	return edits
}

// Wrapping puts the value at s in a format, such as "abs(%s)". If the format begins
// with the value, as "%s.T" does, that gets any parentheses that it needs.
func Wrapping(s Site, format, why string) Edit {
	inner := PhraseOf(s.Node)
	text := inner.Text
	if format[0] == '%' {
		text = inner.Within(Atomic)
	}
	return New(s.From, why, Change{s.From, s.To, fmt.Sprintf(format, text)})
}

// MissingArguments gives the call at s each of some arguments in turn, as its last.
func MissingArguments(s Site, arguments ...string) (edits []Edit) {
	comma := ", "
	if s.Kind == syntax.Method && len(s.Args) == 1 {
		comma = ""
	}
	for _, argument := range arguments {
		edits = append(edits, New(s.At, "This "+s.Op+" needs "+argument+".", Change{s.To - 1, s.To - 1, comma + argument}))
	}
	return edits
}

// Rescaling multiplies a whole product by a number, in its simplest form with the given
// constants. Its reason calls the product subject.
func Rescaling(at Site, subject string, by float64, constants []Constant) Edit {
	f := NameFactor(by, constants)
	why := fmt.Sprintf("%s needs a factor of %v.", subject, f)
	changes := at.scaled(f)
	switch {
	case f.IsSign():
		why = subject + " has the wrong sign."
	case f.size < 0:
		why = fmt.Sprintf("%s has the wrong sign, and needs a factor of %v.", subject, f)
	case at.Kind == syntax.Number && at.Parent != nil:
		why = fmt.Sprintf("%s should be %s, not %s.", at.role(), changes[0].Text, at.Op)
	case len(f.up)+len(f.down) == 0:
		why = fmt.Sprintf("%s needs a factor of %v%s.", subject, f, newCoefficient(at.Node, math.Abs(by)))
	}
	return New(at.From, why, changes...)
}

// newCoefficient words what becomes of the number that a product begins with.
func newCoefficient(n *syntax.Node, by float64) string {
	c, _ := chainOf(n)
	scaled := c.times(Factor{size: rounded(by)})
	if len(c) != len(scaled) || c[0].text == scaled[0].text || len(c) > 1 && c[1].op() != "*" {
		return ""
	}
	return fmt.Sprintf(": its coefficient should be %s, not %s", scaled[0].text, c[0].text)
}
