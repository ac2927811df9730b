package gradcheck

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// A goal is something that must show at some point, lest a slip in it pass.
type goal struct {
	name  string
	text  string // a formula for the share of the elements that take a branch
	term  *term  // if it is no branch
	param int    // whose derivative the term is part of
	quiet bool   // it is the hand formula's own, and no news if it is out of reach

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
		goals = append(goals, g)
	}
	for _, part := range c.parts {
		if terms := allTerms(c.answer.derivatives[part.param]); len(terms) > 1 {
			for _, t := range terms {
				goals = append(goals, &goal{name: t.text, text: t.text, term: &t, param: part.param})
			}
		}
	}
	return slices.DeleteFunc(goals, func(g *goal) bool {
		_, err := c.given.evaluator.Compile(g.text)
		return err != nil
	})
}

// branches returns a goal for each side of each choice in a text.
func branches(text string) (goals []*goal) {
	statements, _ := syntax.Parse(text)
	var visit func(n *syntax.Node, before string, within []string)
	visit = func(n *syntax.Node, before string, within []string) {
		if n == nil {
			return
		}
		for _, condition := range conditions(n) {
			all := append(slices.Clone(within), condition)
			name := strings.Join(all, " and ")
			if !slices.ContainsFunc(goals, func(g *goal) bool { return g.name == name }) {
				goals = append(goals, &goal{name: name, text: before + "mean(1.0 * (" + strings.Join(all, ") * (") + "))"})
			}
		}
		var sides []string
		if n.Op == "where" && len(n.Args) == 3 && !isCall(ungrouped(n.Args[0])) {
			sides = conditions(ungrouped(n.Args[0]))
		}
		for i, arg := range n.Args {
			if i > 0 && len(sides) == 2 {
				visit(arg, before, append(slices.Clone(within), sides[i-1]))
			} else {
				visit(arg, before, within)
			}
		}
	}
	for _, s := range statements {
		visit(s.Value, text[:s.From], nil)
	}
	return goals
}

var opposites = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<"}

// conditions returns the cases that n tells apart, if it is a choice.
func conditions(n *syntax.Node) (cases []string) {
	operand := func(i int) string { return phraseOf(n.Args[i]).within(adding) }
	switch {
	case n.Kind == syntax.Binary && opposites[n.Op] != "":
		return []string{operand(0) + " " + n.Op + " " + operand(1), operand(0) + " " + opposites[n.Op] + " " + operand(1)}
	case !isCall(n) || len(n.Args) == 0:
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

func unmet(goals []*goal) (notes []string) {
	const most = 3 // of each kind
	missed := map[bool][]string{}
	for _, g := range goals {
		if g.most < faintShare && !g.quiet && len(missed[g.term != nil]) < most {
			missed[g.term != nil] = append(missed[g.term != nil], syntax.Span{Source: g.name, To: len(g.name)}.Quote())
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
