package gradcheck

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
)

const (
	// maxGuard is the largest number that is taken to be there only to keep a log, a
	// root or a division from zero. Batch normalisation's 1e-5 is part of its derivation.
	maxGuard = 1e-6
	// guardShare is the most of the gradient that guards may change at an ordinary
	// point. Past it they are part of the model, as they are on very small data.
	guardShare = 1e-3
)

// reconsider checks a hand derivative that failed against the loss without its
// guards, as a textbook has it. It returns the report that asks for less change.
func (c *checker) reconsider(ctx context.Context, s Settings, failed *Report) *Report {
	loss, guards := c.withoutGuards()
	if guards == nil || slices.ContainsFunc(failed.Coordinates, Coordinate.autodiffFails) {
		return failed
	}
	bare, err := c.withLoss(ctx, loss)
	if err != nil {
		return failed
	}
	defer bare.close()
	r, err := bare.check(ctx, s)
	if err != nil || !r.OK && (r.Fix == "" || failed.Fix != "" && len(failed.Fix) <= len(r.Fix)) {
		return failed
	}
	without := "the loss without the guard in " + basic.List(guards, "and")
	if c.guardsAreSlight(ctx, s, failed.Weights, bare) {
		r.Notes = slices.Insert(r.Notes, 0, "This verdict is for "+without+", which matters only where what it guards is nearly zero.")
		return r
	}
	if r.OK {
		failed.Notes = slices.Insert(failed.Notes, 0, "The formula is right for "+without+", but here that changes the gradient too much to leave out.")
	}
	return failed
}

// withLoss returns the subject with another typed loss.
func (s *subject) withLoss(ctx context.Context, loss string) (*subject, error) {
	spec := s.given.g.Spec
	spec.Loss = loss
	m, err := withSpec(s.given.model, spec)
	if err != nil {
		return nil, err
	}
	return newSubject(ctx, m, s.given.data)
}

// guardsAreSlight reports whether the bare loss has nearly the same gradient at the
// chosen point, or else at mild weights: a wide network saturates at the usual ones.
func (c *checker) guardsAreSlight(ctx context.Context, s Settings, chosen []float64, bare *subject) bool {
	slightAt := func(w []float64) bool {
		p, err := c.visit(ctx, c.given, w, 1)
		if err != nil {
			return false
		}
		q, err := c.visit(ctx, bare.given, w, 1)
		return err == nil && floats.Distance(p.autodiff, q.autodiff, 2) <= guardShare*floats.Norm(p.autodiff, 2)
	}
	if s.AtZero || s.At != "" {
		return slightAt(chosen)
	}
	return slices.ContainsFunc([]float64{1, 0.1, 0.01}, func(radius float64) bool { return slightAt(c.draw(c.given, radius, 0)) })
}

// withoutGuards returns a typed loss with its guards taken out, and quotes them.
func (c *checker) withoutGuards() (loss string, guards []string) {
	loss = c.given.g.Spec.Loss
	for {
		guard, removal := c.firstGuard(loss)
		if guard == nil {
			return loss, guards
		}
		loss, guards = edit.Apply(syntax.Span{Source: loss, To: len(loss)}, removal), append(guards, guard.Quote())
	}
}

// firstGuard returns a node that has a guard, or nil, and the change that takes that out.
func (c *checker) firstGuard(loss string) (*syntax.Node, edit.Change) {
	statements, _ := syntax.Parse(loss)
	for _, s := range statements {
		before := loss[:s.From]
		for _, at := range edit.Sites(s.Value) {
			if x := c.clipped(at.Node, before); x != nil {
				return at.Node, at.ReplacedBy(edit.PhraseOf(x))
			}
			terms := at.Summands()
			i := slices.IndexFunc(terms, func(term edit.Site) bool {
				return len(terms) > 1 && mustNotBeZero(at) && !term.Subtracted() && c.isGuard(term.Node, before)
			})
			if i >= 0 {
				return at.Parent, terms[i].Removed()
			}
		}
	}
	return nil, edit.Change{}
}

// mustNotBeZero reports whether s is a divisor, or the argument of a log or a root.
func mustNotBeZero(s edit.Site) bool {
	if s.IsFactor() {
		return s.Parent.Op == "/" && s.Parent.Args[1] == s.Node
	}
	return s.Parent != nil && edit.IsCall(s.Parent) && slices.Contains([]string{"log", "log2", "log10", "sqrt"}, s.Parent.Op)
}

// isGuard reports whether n is a tiny positive constant, after the given statements.
func (c *checker) isGuard(n *syntax.Node, before string) bool {
	x := c.constant(before + n.Text())
	return 0 < x && x <= maxGuard
}

// constant returns the number that a text gives at any weights, or else NaN.
func (c *checker) constant(text string) float64 {
	x := c.given.number(text, c.draw(c.given, 1, 0))
	if x != c.given.number(text, c.draw(c.given, 1, 0)) {
		return math.NaN()
	}
	return x
}

// clipped returns the x of clip(x, guard, 1 - guard) or maximum(x, guard), or else nil.
// An x that can pass 0 or 1, as a probability cannot, meets a real branch there.
func (c *checker) clipped(n *syntax.Node, before string) *syntax.Node {
	if !edit.IsCall(n) || len(n.Args) < 2 || !slices.Contains([]string{"clip", "clamp", "maximum"}, n.Op) {
		return nil
	}
	x, low := n.Args[0], n.Args[1]
	if n.Op == "maximum" && c.isGuard(x, before) {
		x, low = low, x
	}
	if !c.isGuard(low, before) {
		return nil
	}
	outside := fmt.Sprintf("%ssum((%s) < 0)", before, x.Text())
	if len(n.Args) > 2 && n.Args[2].Op != "None" {
		if !(math.Abs(c.constant(before+n.Args[2].Text())-1) <= 2*maxGuard) { // 1 - maxGuard is rounded
			return nil
		}
		outside += fmt.Sprintf(" + sum((%s) > 1)", x.Text())
	}
	for radius, sign := range tries(sparseStride) {
		if c.given.number(outside, c.draw(c.given, radius, sign)) != 0 {
			return nil
		}
	}
	return x
}
