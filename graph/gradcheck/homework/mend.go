package homework

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

const (
	mostSlips = 3
	// searchWork bounds the search. It is counted, not timed, so that a report is the same on any machine.
	searchWork = 2 * tape.MaxWork
	trialWork  = 2000 // of a trial, beside its run
)

// A repair is an edit of a statement.
type repair struct {
	edit.Edit
	statement *syntax.Node
	ofLoss    bool // the statement feeds the loss
	isPenalty bool // it removes a term that looks like the gradient of one
	fitted    bool // it has a number that was worked out from the run
}

func (r repair) text() string { return edit.Apply(r.statement.Span, r.Changes...) }

// over returns the patches with r's beside them.
func (r repair) over(others patches) patches {
	all := patches{r.statement: syntax.ParseFile("(" + r.text() + ")").Args[0]}
	if kind := r.statement.Kind; kind == syntax.Assignment || kind == syntax.Keyword && r.statement.Op == "return" {
		all[r.statement] = syntax.ParseFile(r.text()).Args[0]
	}
	maps.Copy(all, others)
	return all
}

// A search looks for edits that make a failing run pass.
type search struct {
	*checker
	spent atomic.Int64
}

// mend adds to a report the fewest small edits that make the program pass, if it finds any.
func (c *checker) mend(ctx context.Context, r *run, report *Report) {
	s := &search{checker: c}
	var repairs []repair
	for d := r.draw; len(repairs) < mostSlips; {
		found, whole := s.find(ctx, d)
		if found == nil {
			break
		}
		repairs, d.patches = append(repairs, *found), found.over(d.patches)
		if whole {
			c.list(repairs, report)
			return
		}
	}
	if s.spent.Load() > searchWork && r.work > searchWork/1000 {
		report.Notes = append(report.Notes, "With smaller arrays, more changes could be tried.")
	}
	if repairs != nil {
		at := repairs[0].statement.Span
		at.At = repairs[0].At
		report.Formula, report.Slips = at.Text(), []Slip{c.slip(at, repairs[0].Why+" That is not all, though: no small change mends the rest.")}
	}
}

func (c *checker) list(repairs []repair, report *Report) {
	slices.SortStableFunc(repairs, func(a, b repair) int { return a.At - b.At })
	var before, after []string
	for _, r := range repairs {
		at := r.statement.Span
		at.At = r.At
		slip := c.slip(at, r.Why+c.remark(r))
		slip.Fix = r.text()
		report.Slips, before, after = append(report.Slips, slip), append(before, at.Text()), append(after, slip.Fix)
	}
	report.Formula, report.Fix = strings.Join(before, "\n"), strings.Join(after, "\n")
}

// remark says when the loss may be what is wrong.
func (c *checker) remark(r repair) string {
	switch {
	case r.ofLoss:
		return " This line feeds the loss, so here the loss is what is wrong, if the gradient is as you meant it."
	case r.isPenalty:
		return " Or else the loss is what is wrong: it has no penalty to match this term."
	}
	return ""
}

func (r *run) allowanceForEdits() int { return 4*r.work + 100_000 }

// find returns an edit that makes a draw pass or, failing that, one that mends some of its claims.
func (s *search) find(ctx context.Context, d draw) (found *repair, whole bool) {
	base, t := s.traced(d)
	var wrong []*claim
	if base.claims == nil || base.loss.ID == 0 || base.differentiate() != nil {
		base.claims, base.loss.X = nil, math.NaN()
	} else {
		wrong = base.wrong()
	}
	for _, suspects := range s.suspects(base, t, wrong) {
		suspects = slices.DeleteFunc(suspects, func(s *suspect) bool { return d.patches[s.Node] != nil })
		for batch := range slices.Chunk(s.repairs(base, suspects), 16) {
			if ctx.Err() != nil || s.spent.Load() > searchWork {
				return found, whole
			}
			for i, left := range inParallel(batch, func(r repair) []string { return s.try(base, r) }) {
				switch r := &batch[i]; {
				case len(left) == 0 && s.holds(base, *r, true):
					return r, true
				case len(left) == 0 && !whole && !r.fitted && s.holds(base, *r, false): // another slip may show only at other sizes
					found, whole = r, true
				case found == nil && len(left) > 0 && len(left) < len(wrong) && !r.ofLoss && areAmong(left, wrong):
					found = r
				}
			}
		}
		if found != nil {
			break
		}
	}
	return found, whole
}

func areAmong(names []string, claims []*claim) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(claims, func(c *claim) bool { return c.of.name == name })
	})
}

func inParallel[T, U any](all []T, f func(T) U) []U {
	results := make([]U, len(all))
	basic.InChunks(len(all), 1, func(i, _ int) { results[i] = f(all[i]) })
	return results
}

// repairs returns the edits of some statements, the smallest first.
func (s *search) repairs(base *run, suspects []*suspect) (all []repair) {
	for _, suspect := range suspects {
		if s.spent.Load() > searchWork {
			break
		}
		edits := suspect.edits()
		s.spent.Add(int64(len(edits)) * 100)
		for _, e := range edits {
			all = append(all, repair{Edit: e, statement: suspect.Node, ofLoss: suspect.feedsLoss, isPenalty: suspect.isPenalty(e.Removed, base.claims)})
		}
		all = append(all, slices.Concat(inParallel(suspect.scalings(base), func(k scaling) []repair { return s.fit(base, suspect, k) })...)...)
	}
	slices.SortStableFunc(all, func(a, b repair) int { return size(a.statement.Source, a.Edit) - size(b.statement.Source, b.Edit) })
	return all
}
