package gradcheck

import (
	"slices"
	"strings"

	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

// An answer is the loss and its true derivative as text. It only suggests where
// to look and what to try, so any part may be missing, as with a custom op.
type answer struct {
	lossText    string         // as typed, if it was
	losses      []*syntax.Node // as typed, and as explained with any penalties
	derivatives []*syntax.Node // for each parameter
}

func (c *checker) newAnswer() answer {
	v := c.given
	a := answer{lossText: v.g.Spec.Loss, derivatives: make([]*syntax.Node, len(v.g.Layout))}
	standalone := c.inliner()
	if typed := v.evaluator.Loss(); typed != nil {
		a.losses = append(a.losses, standalone(a.lossText))
	}
	explain := formula.Explain
	if c.ofHessian {
		explain = formula.ExplainHessian
	}
	e, err := explain(v.g)
	if err != nil {
		return a
	}
	whole := func(text string) string { return strings.Join(append(slices.Clone(e.Shared), text), "\n") }
	if a.lossText == "" {
		a.lossText = whole(e.Loss)
	}
	a.losses = append(a.losses, standalone(whole(e.Loss)))
	switch {
	case !c.ofHessian:
		for i, gradient := range e.Gradients {
			a.derivatives[i] = standalone(whole(gradient))
		}
	case e.Directions == nil:
		a.derivatives[0] = standalone(e.Hessian)
	}
	return a
}

// inliner returns a function that gives the result of a text as one expression, or
// nil if that is too long. It keeps only the names that mean the same to the hand
// formula, and remembers what the others stand for.
func (c *checker) inliner() func(text string) *syntax.Node {
	hand, _ := syntax.Parse(c.text)
	meanings := map[string]edit.Phrase{}
	return func(text string) *syntax.Node {
		statements, _ := syntax.Parse(text)
		var last edit.Phrase
		for _, s := range statements {
			last = edit.Phrase{Text: edit.Substituted(s.Value, func(n *syntax.Node) (edit.Phrase, bool) {
				meaning, ok := meanings[n.Op]
				return meaning, ok && n.Kind == syntax.Name
			}), Precedence: edit.Precedence(s.Value)}
			if len(last.Text) > syntax.MaxLength {
				return nil
			}
			for _, name := range s.Assigned() {
				if _, known := c.given.evaluator.Lookup(name); !known || definition(hand, name) >= 0 {
					meanings[name] = last
				}
			}
		}
		return syntax.Expression(last.Text)
	}
}

// functions returns those that the loss and its derivatives call.
func (a answer) functions() (called []string) {
	roots := slices.Concat(a.losses, a.derivatives)
	statements, _ := syntax.Parse(a.lossText)
	for _, s := range statements {
		roots = append(roots, s.Value)
	}
	for _, root := range roots {
		syntax.Walk(root, func(n *syntax.Node) {
			if edit.IsCall(n) && !slices.Contains(called, n.Op) {
				called = append(called, n.Op)
			}
		})
	}
	return called
}
