package gradcheck

import (
	"math"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// maxTerms stops a product of sums from being multiplied out without end.
const maxTerms = 12

// A term is one of the expressions that add up to another.
type term struct {
	edit.Phrase
	negative bool
	before   string // any statements that it needs
}

func (t term) String() string {
	if t.negative {
		return "-" + t.Within(edit.Multiplying)
	}
	return t.Text
}

func (t term) sign() string {
	if t.negative {
		return " - "
	}
	return " + "
}

// outerTerms returns the terms of n as it is written.
func outerTerms(n *syntax.Node) (terms []term) {
	if n == nil {
		return nil
	}
	for _, s := range (edit.Site{Node: n}).Summands() {
		terms = append(terms, term{Phrase: edit.PhraseOf(s.Node), negative: s.Subtracted()})
	}
	return terms
}

// split returns the terms of the outermost sum that n is linear in, multiplied out:
// those of X.T @ (p - y) are X.T @ p and -X.T @ y. It returns nil if there is none.
func split(n *syntax.Node) (terms []term) {
	if n == nil { // it is nested past the limit
		return nil
	}
	n = edit.Ungrouped(n)
	if edit.Precedence(n) == edit.Adding {
		return outerTerms(n)
	}
	for _, arg := range linearOperands(n) {
		for _, t := range split(arg) {
			if t.Text == "1" && n.Op == "*" {
				t.Phrase = edit.PhraseOf(n.Args[basic.OneIf(arg == n.Args[0])])
			} else {
				t.Phrase = edit.Phrase{Text: edit.Apply(n.Span, edit.Site{Node: arg, Parent: n}.ReplacedBy(t.Phrase)), Precedence: edit.Precedence(n)}
			}
			terms = append(terms, t)
		}
		if terms != nil {
			break
		}
	}
	return terms
}

// linearOperands returns the operands over whose terms n distributes.
func linearOperands(n *syntax.Node) []*syntax.Node {
	switch {
	case n.Op == "*", n.Op == "@":
		return n.Args
	case n.Op == "/", edit.IsNegation(n), edit.IsCall(n) && (n.Op == "sum" || n.Op == "mean"):
		return n.Args[:1]
	}
	return nil
}

// allTerms returns the outer terms, then those that they split into, and so on.
func allTerms(n *syntax.Node) []term {
	terms := outerTerms(n)
	for i := 0; i < len(terms) && len(terms) < maxTerms; i++ {
		for _, t := range split(syntax.Expression(terms[i].Text)) {
			terms = append(terms, term{Phrase: t.Phrase, negative: t.negative != terms[i].negative})
		}
	}
	return terms[:min(len(terms), maxTerms)]
}

// termAt returns a term of a parameter's derivative at p, broadcast to its shape.
func (c *checker) termAt(t term, param int, p *point) []float64 {
	text := t.before + "0 * " + p.on.g.Layout[param].Name + t.sign() + t.Within(edit.Multiplying)
	from, to := c.entries(param)
	if values := p.on.value(text, p.w); len(values) == to-from {
		return values
	}
	return nil
}

// origin names the term of the loss whose gradient for a parameter is t, as in
// "the penalty 0.1 * w @ w", or returns "". It tells by differences.
func (c *checker) origin(t term, part part, p *point) string {
	const step, near = 1e-5, 1e-3
	layout := p.on.g.Layout[part.param]
	gradient := c.termAt(t, part.param, p)
	if len(gradient) != layout.Size || c.ofHessian {
		return ""
	}
	up, down, rise := slices.Clone(p.w), slices.Clone(p.w), 0.0
	for i, slope := range gradient {
		move := math.Copysign(step*p.scales[layout.Offset+i], slope)
		up[layout.Offset+i] += move
		down[layout.Offset+i] -= move
		rise += 2 * move * slope
	}
	var sources []term
	for _, loss := range c.answer.losses {
		sources = append(sources, allTerms(loss)...)
	}
	for _, source := range sources {
		high, low := p.on.value(source.String(), up), p.on.value(source.String(), down)
		if len(high) != 1 || len(low) != 1 || !(math.Abs(high[0]-low[0]-rise) <= near*rise) {
			continue
		}
		if p.on.isPenalty(syntax.Expression(source.Text)) {
			return "the penalty " + source.Text
		}
		return source.String() + " in the loss"
	}
	return ""
}

// isPenalty reports whether a term of a loss on data, or of its gradient, has parameters
// in it and nothing else but numbers.
func (v *version) isPenalty(n *syntax.Node) bool {
	isParam := func(name string) bool {
		return slices.ContainsFunc(v.g.Layout, func(p graph.Param) bool { return p.Name == name })
	}
	mayBeData := func(name string) bool {
		x, ok := v.evaluator.Lookup(name)
		return !isParam(name) && name != "penalised" && (!ok || len(x.Shape()) > 0)
	}
	names := syntax.Names(n)
	return !v.model.NoData && slices.ContainsFunc(names, isParam) && !slices.ContainsFunc(names, mayBeData)
}
