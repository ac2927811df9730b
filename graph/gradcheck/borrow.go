package gradcheck

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/internal/syntax"
)

// longestLoan is the most bytes that an edit takes from the true formulas. More
// would be the answer, and no longer a repair of the student's own.
const longestLoan = 70

// maxLoans is more pieces than any exercise's formulas have.
const maxLoans = 200

// A loan is a piece of the loss or of its true derivative.
type loan struct {
	phrase
	formula.Array
	slopeOf string // the function of the loss whose derivative it is
	factor  bool   // it is one or two factors of a product in the derivative
}

// findLoans returns the pieces that have a value, each once.
func (s *search) findLoans(v *version) (loans []loan) {
	add := func(p phrase, factor bool) {
		if i := slices.IndexFunc(loans, func(l loan) bool { return l.phrase == p }); i >= 0 {
			loans[i].factor = loans[i].factor || factor
			return
		}
		if len(p.text) > longestLoan || len(loans) == maxLoans {
			return
		}
		if x, ok := v.array(p.text); ok {
			loans = append(loans, loan{phrase: p, Array: x, factor: factor})
		}
	}
	var roots []*syntax.Node
	if loss := v.evaluator.Loss(); loss != nil {
		for _, statement := range loss.Statements {
			roots = append(roots, statement.Target, statement.Value)
		}
	}
	for _, root := range slices.Concat(roots, s.answer.derivatives, s.answer.losses) {
		if root == nil {
			continue
		}
		for _, at := range spots(root) {
			if at.To-at.From <= longestLoan && at.Label == "" {
				add(phraseOf(at.Node), at.isFactor())
			}
			for _, condition := range conditions(at.Node) {
				add(phrase{condition, loose}, true)
			}
			for _, pair := range pairs(at.Node) {
				add(pair, true)
			}
		}
	}
	for i, l := range loans {
		if len(l.Shape()) == 0 && s.isConstant(l.text) {
			loans[i].factor = false // a fit finds it
		} else if l.factor {
			loans[i].slopeOf = s.slopeOf(l)
		}
	}
	return loans
}

// pairs returns the last factor of a product times each of the few before it: the
// derivative of sigmoid, for one, is two factors.
func pairs(n *syntax.Node) (products []phrase) {
	if n.Kind != syntax.Binary || n.Op != "*" {
		return nil
	}
	links, _ := chainOf(n.Args[0])
	for _, l := range links[max(0, len(links)-mostSlips):] {
		if l.op() == "*" && l.node.Kind != syntax.Number {
			products = append(products, product(phraseOf(l.node), "*", phraseOf(n.Args[1])))
		}
	}
	return products
}

// chainRuleEdits brings in the derivative of one of the loss's functions.
func (s *search) chainRuleEdits(d *draft) [][]edit {
	return s.borrow(d, func(l loan) bool { return l.slopeOf != "" })
}

// borrowedEdits brings in any other piece of the true formulas.
func (s *search) borrowedEdits(d *draft) [][]edit {
	return s.borrow(d, func(l loan) bool { return l.slopeOf == "" })
}

// borrow returns the edits that use the chosen loans: as a factor that is missing,
// or in place of a piece of the hand's.
func (s *search) borrow(d *draft, chosen func(loan) bool) [][]edit {
	v := d.worst.on
	if s.loans[v] == nil {
		s.loans[v] = s.findLoans(v)
	}
	loans := slices.DeleteFunc(slices.Clone(s.loans[v]), func(l loan) bool { return !chosen(l) })
	suspects := d.suspects()
	var edits []edit
	for _, at := range suspects {
		if s.done() {
			break
		}
		for _, l := range loans {
			if l.factor {
				edits = append(edits, d.multiplications(at, l)...)
			}
		}
		here := d.replacements(at, loans)
		edits = append(edits, slices.Concat(here, everywhere(here, at, suspects))...)
	}
	return leastFirst(edits, func(e edit) int { return e.changes[0].size(d.text) })
}

func (s *search) isConstant(text string) bool {
	return s.given.number(text, s.points[0].w) == s.given.number(text, s.points[len(s.points)-1].w)
}

// multiplications multiplies and divides the value at s by a loan.
func (d *draft) multiplications(at spot, l loan) (edits []edit) {
	x, known := d.array(at.Node)
	inProduct := at.parent != nil && at.parent.Op == "@"
	misshapen := !known || d.misshapen
	inProduct = inProduct || misshapen && at.isFactor()
	if !at.isProduct() && !inProduct || at.Label != "" || at.Kind == syntax.Group && !inProduct || at.Op == "1" {
		return nil
	}
	own := phraseOf(at.Node)
	l.phrase = d.abbreviated(l.phrase, at.From)
	put := func(p phrase, cure string) {
		why := fmt.Sprintf("%s is missing: "+cure+".", l.cause(), d.subject(at), l.text)
		e := newEdit(at.From, why, at.replacedBy(p))
		if inProduct && at.parent.Args[0] == at.Node {
			e.detour = len("(r * )") // X.T @ (r * t) is more usual than X.T * t @ r
		}
		edits = append(edits, e)
	}
	if misshapen || at.Kind == syntax.Number || len(l.Shape()) < len(x.Shape()) || l.SameShape(x) {
		put(product(own, "*", l.phrase), "multiply %s by %s")
		put(product(own, "/", l.phrase), "divide %s by %s")
	}
	if len(l.Shape()) == 2 && (misshapen || l.Shape()[0] == l.Shape()[1]) {
		put(product(l.phrase, "@", own), "put %[3]s @ before %[2]s")
		put(product(own, "@", l.phrase), "follow %s by @ %s")
		edits[len(edits)-1].detour += len("(X.T @ )") // X.T @ r is more usual than r @ X
	}
	return edits
}

// cause says what a loan is, as a missing factor.
func (l loan) cause() string {
	switch {
	case l.slopeOf != "":
		return "The derivative of " + l.slopeOf
	case l.text == "penalised":
		return "The loss spares the intercept, so a factor"
	case len(l.Shape()) == 0:
		return "The derivative of an outer function"
	}
	return "A factor of the chain rule"
}

// slopeOf returns the function in the loss whose derivative a loan is, or "".
func (s *search) slopeOf(l loan) string {
	const step, near = 1e-6, 1e-4
	w := s.points[0].w
	values := s.given.value(l.text, w)
	if len(values) < 2 || s.done() {
		return ""
	}
	statements, _ := syntax.Parse(s.answer.lossText)
	for _, statement := range statements {
		for _, at := range spots(statement.Value) {
			if at.Kind != syntax.Call || len(at.Args) == 0 {
				continue
			}
			// The argument that varies may come last, as in maximum(0, z).
			for _, arg := range at.Args[:min(2, len(at.Args))] {
				s.work += statement.From + 2*(at.To-at.From)
				nudged := changed(at.Span, change{arg.From, arg.To, fmt.Sprintf("(%s) + %v", arg.Text(), step)})
				slopes := s.given.value(fmt.Sprintf("%s(%s - %s) / %v", at.Source[:statement.From], nudged, at.Text(), step), w)
				if arg.Kind != syntax.Number && len(slopes) == len(values) && floats.Distance(slopes, values, math.Inf(1)) < near {
					return at.Op
				}
			}
		}
	}
	return ""
}

// replacements puts each loan, and each of the hand's own names, in place of a
// piece of the same shape. A whole part is never replaced.
func (d *draft) replacements(at spot, loans []loan) (edits []edit) {
	isWhole := func(part part) bool {
		return ungrouped(d.statements[definition(d.statements, part.name)].Value) == at.Node
	}
	x, known := d.array(at.Node)
	if at.Kind == syntax.Group || at.Label != "" || slices.ContainsFunc(d.parts, isWhole) {
		return nil
	}
	tried := map[phrase]bool{}
	put := func(l loan) {
		if l.text == at.Text() || tried[l.phrase] {
			return
		}
		tried[l.phrase] = true
		opening := "This should be"
		if l.slopeOf != "" {
			opening = l.cause() + " is"
		}
		why := fmt.Sprintf("%s %s, not %s.", opening, l.text, at.Quote())
		e := newEdit(at.From, why, at.replacedBy(l.phrase))
		e.detour = (at.To - at.From) / 2 // the same change reads better on a smaller piece
		edits = append(edits, e)
	}
	for _, s := range d.statements {
		if s.To < at.From && s.Target != nil && s.Target.Kind == syntax.Name && at.Kind == syntax.Name {
			put(loan{phrase: phraseOf(s.Target)})
		}
	}
	for _, l := range loans {
		if known && l.SameShape(x) || at.Kind == syntax.Name && l.binding == atomic || !known && at.isProduct() {
			l.phrase = d.abbreviated(l.phrase, at.From)
			put(l)
		}
	}
	return edits
}
