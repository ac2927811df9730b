package gradcheck

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// A goal is something that must show at some point, lest a slip in it pass.
type goal struct {
	name  string
	text  string // a formula for the share of the elements that take a branch
	term  *term  // if it is no branch
	param int    // whose derivative the term is part of
	quiet bool   // it is the hand formula's own, and no news if it is out of reach

	test   *syntax.Node // the comparison that leads to this branch, if arithmetic is done there that must be reached
	before string       // the statements before the branch

	share float64 // the most that it has shown on one version of the data
	best  *point  // where it did
	most  float64 // on any version
}

// goals returns the branches of the loss and of a hand formula, and the terms of
// the true derivative.
func (c *checker) goals(text string) []*goal {
	goals := branches(c.answer.lossText)
	for _, g := range branches(text) {
		g.quiet = true
		if g.test != nil && !c.dependsOnDraws(g) {
			g.test = nil
		}
		goals = append(goals, g)
	}
	goals = append(goals, c.ownTerms(text)...)
	for _, part := range c.parts {
		if terms := allTerms(c.answer.derivatives[part.param]); len(terms) > 1 {
			for _, t := range terms {
				goals = append(goals, &goal{name: t.Text, text: t.Text, term: &t, param: part.param})
			}
		}
	}
	return slices.DeleteFunc(goals, func(g *goal) bool {
		_, err := c.given.evaluator.Compile(g.text)
		return err != nil
	})
}

// ownTerms returns a goal for each term that a hand formula adds to a derivative. One that is tiny at the
// usual points, as a high power is, must not pass for that reason.
func (c *checker) ownTerms(text string) (goals []*goal) {
	statements, _ := syntax.Parse(text)
	statements = c.unpacked(statements)
	for _, part := range c.parts {
		for i, s := range statements {
			if !slices.Contains(s.Assigned(), part.name) && i != part.index(statements) {
				continue
			}
			if terms := outerTerms(s.Value); len(terms) > 1 || s.Op == "+=" || s.Op == "-=" {
				for _, t := range terms {
					t.before = text[:s.From]
					goals = append(goals, &goal{name: t.Text, text: t.before + t.Text, term: &t, param: part.param, quiet: true})
				}
			}
		}
	}
	return goals
}

// dependsOnDraws reports whether a branch is chosen by weights or data, and is neither an option nor a guard.
func (c *checker) dependsOnDraws(g *goal) bool {
	left, right := g.test.Args[0], g.test.Args[1]
	isOption := !math.IsNaN(c.constant(g.before + "(" + left.Text() + ") - (" + right.Text() + ")"))
	return !isOption && !c.isGuard(left, g.before) && !c.isGuard(right, g.before)
}

// branches returns a goal for each side of each choice in a text.
func branches(text string) (goals []*goal) {
	statements, _ := syntax.Parse(text)
	var visit func(at edit.Site, before string, within []string)
	visit = func(at edit.Site, before string, within []string) {
		n := at.Node
		if n == nil {
			return
		}
		for side, condition := range conditions(n) {
			all := append(slices.Clone(within), condition)
			name := strings.Join(all, " and ")
			i := slices.IndexFunc(goals, func(g *goal) bool { return g.name == name })
			if i < 0 {
				i = len(goals)
				goals = append(goals, &goal{name: name, before: before, text: before + "mean(1.0 * (" + strings.Join(all, ") * (") + "))"})
			}
			if n.Kind == syntax.Binary && leadsToArithmetic(at, side) {
				goals[i].test = n
			}
		}
		var sides []string
		if isWhere(n) && !edit.IsCall(edit.Ungrouped(n.Args[0])) {
			sides = conditions(edit.Ungrouped(n.Args[0]))
		}
		for i, arg := range n.Args {
			if i > 0 && len(sides) == 2 {
				visit(edit.Site{Node: arg, Parent: n}, before, append(slices.Clone(within), sides[i-1]))
			} else {
				visit(edit.Site{Node: arg, Parent: n}, before, within)
			}
		}
	}
	for _, s := range statements {
		if s.Target != nil && s.Target.Kind == syntax.Index {
			visit(edit.Site{Node: s.Target}, text[:s.From], nil)
		}
		visit(edit.Site{Node: s.Value}, text[:s.From], nil)
	}
	return goals
}

func isWhere(n *syntax.Node) bool { return n != nil && n.Op == "where" && len(n.Args) == 3 }

// leadsToArithmetic reports whether more than a plain number may depend on a side of the comparison at s:
// 0 if it holds, and 1 if it does not.
func leadsToArithmetic(s edit.Site, side int) bool {
	if isWhere(s.Parent) && s.Parent.Args[0] == s.Node {
		return s.Parent.Args[1+side].Kind != syntax.Number
	}
	return side == 0 || s.Parent == nil // a mask with a name may be used either way
}

var opposites = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<"}

// conditions returns the cases that n tells apart, if it is a choice.
func conditions(n *syntax.Node) (cases []string) {
	operand := func(i int) string { return edit.PhraseOf(n.Args[i]).Within(edit.Adding) }
	switch {
	case n.Kind == syntax.Binary && opposites[n.Op] != "":
		return []string{operand(0) + " " + n.Op + " " + operand(1), operand(0) + " " + opposites[n.Op] + " " + operand(1)}
	case n.Kind == syntax.Binary && (n.Op == "==" || n.Op == "!=") && comparedLabel(n) != nil:
		other := map[string]string{"==": "!=", "!=": "=="}[n.Op]
		return []string{n.Text(), operand(0) + " " + other + " " + operand(1)}
	case !edit.IsCall(n) || len(n.Args) == 0:
	case slices.Contains([]string{"abs", "absolute", "fabs", "sign", "relu"}, n.Op):
		return []string{operand(0) + " > 0", operand(0) + " < 0"}
	case len(n.Args) == 2 && n.Args[0].Kind == syntax.Number && (n.Op == "maximum" || n.Op == "minimum"):
		return []string{operand(1) + " > " + operand(0), operand(1) + " < " + operand(0)}
	case slices.Contains([]string{"maximum", "minimum", "clip", "clamp"}, n.Op):
		for i := 1; i < len(n.Args); i++ {
			cases = append(cases, operand(0)+" > "+operand(i), operand(0)+" < "+operand(i))
		}
	}
	return cases
}

// meet records how far each goal shows at p, unless it is clear already.
func (c *checker) meet(goals []*goal, p *point) {
	for _, g := range goals {
		if g.share >= clearShare {
			continue
		}
		if share := c.share(g, p); share > g.share {
			g.share, g.best, g.most = share, p, max(g.most, share)
			if g.term == nil && p.extra {
				p.branch = g.name
			}
		}
	}
}

func (c *checker) share(g *goal, p *point) (share float64) {
	if g.term == nil {
		return p.on.number(g.text, p.w)
	}
	from, _ := c.entries(g.param)
	for i, x := range c.termAt(*g.term, g.param, p) {
		if allowance := p.allowance(0, p.autodiff[from+i], p.scales[from+i]); allowance > 0 {
			share = max(share, math.Abs(x)*tolerance/allowance)
		}
	}
	return share
}

// unreached returns the first branch in which the hand formula computes something that no point has shown, or "".
func unreached(goals []*goal) string {
	for _, g := range goals {
		if g.test != nil && g.quiet && g.most == 0 {
			return g.quoted()
		}
	}
	return ""
}

func (g *goal) quoted() string { return syntax.Span{Source: g.name, To: len(g.name)}.Quote() }

// unmet returns notes on the goals that no point showed.
func unmet(goals []*goal) (notes []string) {
	const most = 3 // of each kind
	missed := map[bool][]string{}
	for _, g := range goals {
		if g.most < faintShare && !g.quiet && len(missed[g.term != nil]) < most {
			missed[g.term != nil] = append(missed[g.term != nil], g.quoted())
		}
	}
	for _, branch := range missed[false] {
		notes = append(notes, fmt.Sprintf("No point reached the branch where %s, so it is not checked.", branch))
	}
	for _, term := range missed[true] {
		notes = append(notes, fmt.Sprintf("The term %s was too small to show at any point, so it is not checked.", term))
	}
	return notes
}
