package gradcheck

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/syntax"
)

// localEdits returns the edits that need nothing but the formula itself.
func (s *search) localEdits(d *draft) [][]edit {
	edits := s.relabellings(d)
	suspects, functions := d.suspects(), s.answer.functions()
	for _, at := range suspects {
		here := slices.Concat(swaps(at, functions), reorderings(at), d.removals(at), omissions(at), regroupings(at), d.rectifications(at), d.outerProducts(at), d.wrappings(at))
		edits = append(edits, slices.Concat(s.rescaling(d, at), here, everywhere(here, at, suspects))...)
	}
	return leastFirst(edits, edit.growth)
}

func quote(n *syntax.Node) string { return ungrouped(n).Quote() }

// confusions are sets of operators and of functions that get taken for one another.
var confusions = [][]string{
	{"+", "-"}, {"*", "/"}, {"*", "@"}, {"*", "+"}, {">", "<", ">=", "<="}, {"==", "!="}, {"&", "|"},
	{"sum", "mean"}, {"max", "min"}, {"maximum", "minimum"}, {"abs", "sign"}, {"exp", "log"},
	{"sin", "cos"}, {"sinh", "cosh"}, {"sigmoid", "tanh"}, {"softmax", "log_softmax"}, {"var", "std"},
}

// swaps puts another operator, function or whole number in place of the one at s. Any
// function may stand for one of those given.
func swaps(s site, functions []string) (edits []edit) {
	if n, err := strconv.Atoi(s.Op); err == nil && s.Kind == syntax.Number && !s.isFactor() {
		for _, other := range []int{n - 1, n + 1} {
			why := fmt.Sprintf("%s should be %d, not %d.", s.role(), other, n)
			edits = append(edits, newEdit(s.At, why, newOperator(s.Node, strconv.Itoa(other))))
		}
	}
	var others []string
	if isCall(s.Node) {
		others = slices.Clone(functions)
	}
	for _, set := range confusions {
		if slices.Contains(set, s.Op) && (s.Kind == syntax.Binary || isCall(s.Node)) {
			others = append(others, set...)
		}
	}
	slices.Sort(others)
	for _, other := range slices.Compact(others) {
		if other != s.Op {
			edits = append(edits, newEdit(s.At, whySwap(s, other), newOperator(s.Node, other)))
		}
	}
	return edits
}

// role says what a whole number is for.
func (s site) role() string {
	switch {
	case s.parent == nil:
	case s.Label != "":
		return "The " + s.Label + " of " + s.parent.Op
	case s.parent.Op == "**":
		return "The power of " + quote(s.parent.Args[0])
	case s.parent.Kind == syntax.Index:
		return "The index of " + quote(s.parent.Args[0])
	default:
		return "The number in " + quote(s.parent)
	}
	return "The number"
}

func whySwap(s site, other string) string {
	switch {
	case s.Op == "mean" && other == "sum":
		return "This should be a sum: the mean also divides by the count."
	case s.Op == "sum" && other == "mean":
		return "This should be a mean: the sum is not divided by the count."
	case opposites[s.Op] != "":
		return fmt.Sprintf("The comparison %s picks the wrong cases: write %s for %s.", s.Quote(), other, s.Op)
	case precedence(s.Node) == adding && other != "*":
		return fmt.Sprintf("The term %s has the wrong sign.", quote(s.Args[1]))
	case s.Op == "*" && other == "/":
		return fmt.Sprintf("Divide by %s, where you multiply.", quote(s.Args[1]))
	case s.Op == "/":
		return fmt.Sprintf("Multiply by %s, where you divide.", quote(s.Args[1]))
	case other == "@":
		return "This needs the matrix product @, where * works element by element."
	case s.Op == "@":
		return "This needs *, which works element by element, and not the matrix product @."
	}
	return fmt.Sprintf("This should be %s, not %s.", other, s.Op)
}

// reorderings exchanges the operands at s, and transposes those of a matrix product.
func reorderings(s site) (edits []edit) {
	if s.Kind != syntax.Binary {
		return nil
	}
	left, right := site{s.Args[0], s.Node}, site{s.Args[1], s.Node}
	put := func(why string, a, b phrase) {
		e := newEdit(s.At, why, left.replacedBy(a), right.replacedBy(b))
		if s.Op == "@" {
			e.unlikeliness = len(".T.T") // X @ r is more likely X.T @ r than r @ X
		}
		edits = append(edits, e)
	}
	a, b := phraseOf(left.Node), phraseOf(right.Node)
	switch s.Op {
	case "-":
		put("The difference "+s.Quote()+" is the wrong way round, which gives the wrong sign.", b, a)
	case "/":
		put("The fraction "+s.Quote()+" is upside down.", b, a)
	case "@":
		why := "The product " + s.Quote() + " is in the wrong order"
		put(why+".", b, a)
		put(why+", and a transpose is wrong.", transposed(right.Node), a)
		put(why+", and a transpose is wrong.", b, transposed(left.Node))
		put("The transpose in "+s.Quote()+" is on the wrong side.", transposed(left.Node), transposed(right.Node))
	}
	return edits
}

func isTranspose(n *syntax.Node) bool { return n.Kind == syntax.Attribute && n.Op == "T" }

func transposed(n *syntax.Node) phrase {
	if isTranspose(ungrouped(n)) {
		return phraseOf(ungrouped(n).Args[0])
	}
	return phrase{phraseOf(n).within(atomic) + ".T", atomic}
}

// removals leaves out the term at s, which may be a whole statement such as dw += 0.2*w.
func (d *draft) removals(s site) []edit {
	var removal change
	i := slices.IndexFunc(d.statements, func(statement syntax.Statement) bool { return statement.Value == s.Node })
	switch {
	case s.parent != nil && precedence(s.parent) == adding:
		removal = s.removed()
	case i > 0 && (d.statements[i].Op == "+=" || d.statements[i].Op == "-="):
		removal = change{d.statements[i-1].To, d.statements[i].To, ""}
	default:
		return nil
	}
	e := newEdit(s.From, "The term "+quote(s.Node)+" does not belong: remove it.", removal)
	e.removesTerm, e.removesPenalty = true, d.looksLikePenalty(s.Node)
	return []edit{e}
}

// looksLikePenalty reports whether a node of a gradient on data has parameters in it, and nothing else but numbers.
func (d *draft) looksLikePenalty(n *syntax.Node) bool {
	isParam := func(name string) bool {
		return slices.ContainsFunc(d.given.g.Layout, func(p graph.Param) bool { return p.Name == name })
	}
	isArray := func(name string) bool {
		x, ok := d.given.evaluator.Lookup(name)
		return !isParam(name) && name != "penalised" && (!ok || len(x.Shape()) > 0)
	}
	return !d.given.model.NoData && slices.ContainsFunc(syntax.Names(n), isParam) && !slices.ContainsFunc(syntax.Names(n), isArray)
}

// omissions leaves out something at s: a function, or one or two factors.
func omissions(s site) (edits []edit) {
	switch {
	case isTranspose(s.Node):
		edits = append(edits, newEdit(s.At, quote(s.Args[0])+" should not be transposed.", s.replacedBy(phraseOf(s.Args[0]))))
	case isCall(s.Node) && len(s.Args) > 0, s.Op == "**":
		why := fmt.Sprintf("This should be %s itself, not %s.", quote(s.Args[0]), s.Quote())
		edits = append(edits, newEdit(s.At, why, s.replacedBy(phraseOf(s.Args[0]))))
	case precedence(s.Node) == multiplying && s.isProduct():
		c, negated := chainOf(s.Node)
		for from := range c {
			for to := from + 1; to <= min(from+2, len(c)) && to-from < len(c); to++ {
				extra, text := slices.Clone(c[from:to]), c.without(from, to).String()
				if negated {
					text = "-" + text
				} else if rest := c.without(from, to); len(rest) == 1 && rest[0].node != nil {
					text = phraseOf(rest[0].node).within(s.least())
				}
				why := "The factor %s does not belong: remove it."
				if c[from].op() == "/" {
					why = "The division by %s does not belong: remove it."
				}
				extra[0].lead = ""
				edits = append(edits, newEdit(c[from].node.From, fmt.Sprintf(why, extra), change{s.From, s.To, text}))
			}
		}
	}
	return edits
}

// regroupings puts parentheses round a sum that a product has split: a * b + c
// becomes a * (b + c), and a + b * c becomes (a + b) * c.
func regroupings(s site) (edits []edit) {
	if precedence(s.Node) != adding {
		return nil
	}
	group := func(from, to int) {
		why := "Parentheses are missing round " + syntax.Span{Source: s.Source, From: from, To: to}.Quote() + "."
		edits = append(edits, newEdit(from, why, change{from, from, "("}, change{to, to, ")"}))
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

// rectifications puts the slope of a rectifier in place of its output, as (Z > 0) for
// the loss's A = maximum(0, Z).
func (d *draft) rectifications(s site) []edit {
	value := s.Node
	if loss := d.given.evaluator.Loss(); loss != nil && s.Kind == syntax.Name {
		if i := definition(loss.Statements, s.Op); i >= 0 {
			value = loss.Statements[i].Value
		}
	}
	cases := conditions(value)
	if cases == nil || value.Op != "relu" && value.Op != "maximum" {
		return nil
	}
	why := fmt.Sprintf("The derivative of %s is (%s), not %s.", value.Op, cases[0], s.Quote())
	e := newEdit(s.From, why, s.replacedBy(phrase{cases[0], loose}))
	e.unlikeliness = -e.growth() // however long, it reads better than sign(A)
	return []edit{e}
}

// outerProducts reads a @ b.T as a textbook does, whose vectors are columns.
func (d *draft) outerProducts(s site) []edit {
	if !d.misshapen || s.Op != "@" {
		return nil
	}
	right := ungrouped(s.Args[1])
	if isTranspose(right) {
		right = right.Args[0]
	}
	outer := fmt.Sprintf("outer(%s, %s)", phraseOf(s.Args[0]).text, phraseOf(right).text)
	return []edit{newEdit(s.At, "A vector has no transpose, and @ of two is one number: write "+outer+".", change{s.From, s.To, outer})}
}

// wrappings applies something to the value at s, as far as its shape allows.
func (d *draft) wrappings(s site) (edits []edit) {
	x, known := d.array(s.Node)
	misshapen := !known || d.misshapen
	if s.Kind == syntax.Number || s.parent != nil && s.parent.Kind == syntax.Group || known && len(x.Shape()) == 0 && !d.varies(s.Node) {
		return nil
	}
	inner, name := phraseOf(s.Node), quote(s.Node)
	wrap := func(format, why string) {
		text := inner.text
		if format[0] == '%' {
			text = inner.within(atomic)
		}
		edits = append(edits, newEdit(s.From, why, change{s.From, s.To, fmt.Sprintf(format, text)}))
	}
	wrap("sign(%s)", "This needs only the sign of "+name+".")
	wrap("abs(%s)", "This needs the size of "+name+", whatever its sign.")
	if s.least() < atomic {
		wrap("%s**2", name+" should be squared.")
	}
	if s.isFactor() && inner.precedence == atomic {
		wrap("(1 - %s)", "This should be 1 - "+name+", not "+name+".")
		wrap("(%s - 1)", "This should be "+name+" - 1, not "+name+".")
	}
	if (!known || len(x.Shape()) == 2) && !isTranspose(s.Node) {
		wrap("%s.T", name+" needs a transpose.")
	}
	if !known || len(x.Shape()) == 1 {
		wrap("%s[:, None]", name+" must be a column here, to go with each row: write [:, None] after it.")
	}
	if misshapen {
		wrap("%s.ravel()", name+" must be a vector here: flatten it with .ravel().")
		wrap("diag(%s)", name+" belongs on the diagonal of a matrix.")
		for _, reduction := range []string{"sum", "mean"} {
			wrap(reduction+"(%s, axis=0)", "The rows of "+name+" must be added up: take their "+reduction+" with axis=0.")
			wrap(reduction+"(%s, axis=1)", "The columns of "+name+" must be added up: take their "+reduction+" with axis=1.")
			wrap(reduction+"(%s)", "The elements of "+name+" must be added up: take their "+reduction+".")
		}
	}
	if isCall(s.Node) && slices.Contains([]string{"sum", "mean", "max", "var", "std", "logsumexp"}, s.Op) {
		for _, argument := range []string{"axis=0", "axis=1", "keepdims=True", "axis=1, keepdims=True"} {
			text := ", " + argument
			if s.Kind == syntax.Method && len(s.Args) == 1 {
				text = argument
			}
			edits = append(edits, newEdit(s.At, "This "+s.Op+" needs "+argument+".", change{s.To - 1, s.To - 1, text}))
		}
	}
	return edits
}

// relabellings reads y in the other usual coding of two classes.
func (s *search) relabellings(d *draft) []edit {
	targets := targetsOf(s.given.data)
	coded := func(low float64) bool {
		return !slices.ContainsFunc(targets, func(y float64) bool { return y != low && y != 1 })
	}
	e, other := edit{why: "y is 0 or 1 here, and the formula is right for labels of ±1: write 2*y - 1 for y."}, "(2*y - 1)"
	if !coded(0) {
		e, other = edit{why: "y is ±1 here, and the formula is right for labels of 0 or 1: write (y + 1)/2 for y."}, "((y + 1)/2)"
	}
	for _, statement := range d.statements {
		syntax.Walk(statement.Value, func(n *syntax.Node) {
			if n.Kind == syntax.Name && n.Op == "y" {
				e.changes = append(e.changes, change{n.From, n.To, other})
			}
		})
	}
	if e.changes == nil || !coded(0) && !coded(-1) {
		return nil
	}
	e.at = e.changes[0].from
	return []edit{e}
}
