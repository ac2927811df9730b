package homework

import (
	"context"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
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
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(len(all), runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(all); i = int(next.Add(1)) - 1 {
				results[i] = f(all[i])
			}
		})
	}
	group.Wait()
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
		all = append(all, slices.Concat(inParallel(suspect.scalings(base.claims), func(k scaling) []repair { return s.fit(base, suspect, k) })...)...)
	}
	slices.SortStableFunc(all, func(a, b repair) int { return size(a.statement.Source, a.Edit) - size(b.statement.Source, b.Edit) })
	return all
}

// trial runs the program with a repair. Unless that changes the loss, the gradient is that of base.
func (s *search) trial(base *run, r repair) *run {
	d := base.draw
	d.patches, d.allowance, d.unrecorded = r.over(d.patches), base.allowanceForEdits(), true
	if base.claims == nil { // it stopped early
		d.allowance, d.unrecorded = 0, false
	}
	tried, fault := s.run(d)
	s.spent.Add(int64(tried.work + trialWork))
	switch {
	case fault != nil:
		return nil
	case tried.loss.X == base.loss.X && len(tried.claims) == len(base.claims):
		for i, c := range base.claims {
			if len(c.autodiff) != len(tried.claims[i].of.cells) {
				return nil
			}
			tried.claims[i].autodiff = c.autodiff
		}
		return tried
	case !r.ofLoss && base.claims != nil:
		return nil
	}
	// A loss that no longer depends on a variable has not been mended.
	if tried = s.differentiated(d); tried == nil || slices.ContainsFunc(tried.claims, claim.isFlat) {
		return nil
	}
	return tried
}

func (c claim) isFlat() bool {
	return !slices.ContainsFunc(c.autodiff, func(slope float64) bool { return slope != 0 })
}

// differentiated returns a run with its gradient, or nil if it stops or shows nothing.
func (s *search) differentiated(d draw) *run {
	const times = 10 // that a run with its gradient costs as much as one without
	d.unrecorded = false
	r, fault := s.run(d)
	s.spent.Add(int64(times * (r.work + trialWork)))
	if fault != nil || r.differentiate() != nil || r.isBlank() {
		return nil
	}
	return r
}

// off returns the variables whose claims differ from autodiff by more than guards and rounding can.
func (r *run) off() (names []string) {
	limit := 10 * tolerance * r.largest()
	for _, c := range r.claims {
		right := c.fits()
		for i, slope := range c.autodiff {
			right = right && math.Abs(c.hand.cells[i].X-slope) <= min(limit, slight*math.Abs(slope)+slight*limit)
		}
		if !right {
			names = append(names, c.of.name)
		}
	}
	return names
}

// try returns the variables whose claims a repair leaves wrong.
func (s *search) try(base *run, r repair) []string {
	if tried := s.trial(base, r); tried != nil {
		return tried.off()
	}
	return []string{""}
}

// fit finds any number that makes a claim right, and returns a repair for each way to write it.
func (s *search) fit(base *run, suspect *suspect, k scaling) []repair {
	r := repair{Edit: k.with(k.neutral+1, nil), statement: suspect.Node, ofLoss: suspect.feedsLoss, fitted: true}
	tried := s.trial(base, r)
	if tried == nil || len(tried.claims) != len(base.claims) {
		return nil
	}
	for i, c := range base.claims {
		before, after := c.residuals(), tried.claims[i].residuals()
		if len(before) != len(after) || !slices.Contains(base.off(), c.of.name) {
			continue
		}
		for j := range after {
			after[j] = before[j] - after[j]
		}
		if by, ok := multiple(after, before); ok && basic.Finite(by) && math.Abs(k.neutral+by) > tolerance {
			var repairs []repair
			for _, constants := range suspect.constants() {
				r.Edit = k.with(k.neutral+by, constants)
				repairs = append(repairs, r)
			}
			return slices.CompactFunc(repairs, func(a, b repair) bool { return a.text() == b.text() })
		}
	}
	return nil
}

func (c claim) residuals() (residuals []float64) {
	for i, slope := range c.autodiff {
		if c.fits() {
			residuals = append(residuals, c.hand.cells[i].X-slope)
		}
	}
	return residuals
}

// holds reports whether a repair passes at fresh draws and, if asked, with other numbers in
// the run code. That tells N from a 6 that happens to equal it.
func (s *search) holds(base *run, r repair, varied bool) bool {
	d := base.draw
	d.patches = r.over(d.patches)
	passes := func(d draw, must bool) bool {
		tried := s.differentiated(d)
		if tried == nil {
			return !must
		}
		if tried.wrong() == nil {
			return true
		}
		d.unguarded = true
		bare := s.differentiated(d)
		return tried.isSlightlyOff() && bare != nil && bare.wrong() == nil
	}
	if !passes(d, true) {
		return false
	}
	var draws []draw
	for i := range usualDraws {
		fresh := s.draw(len(scales)+usualDraws+i, 1)
		fresh.patches = d.patches
		draws = append(draws, fresh)
	}
	for _, numerals := range s.variations() {
		if maps.Copy(numerals, d.patches); varied {
			other := d
			other.patches, other.allowance = numerals, base.allowanceForEdits()
			draws = append(draws, other)
		}
	}
	return !slices.Contains(inParallel(draws, func(d draw) bool { return passes(d, false) }), false)
}

// variations returns patches for the numerals of the run code and of the file's defaults.
// Each changes all that have one value, which keeps the shapes that fit fitting.
func (p *program) variations() (all []patches) {
	const most = 16
	settings := slices.DeleteFunc(slices.Clone(p.statements), isFormula)
	for _, f := range p.functions() {
		settings = append(settings, f.Args[0])
	}
	byText := map[string]patches{}
	for _, setting := range settings {
		syntax.Walk(setting, func(n *syntax.Node) {
			x, err := strconv.ParseFloat(n.Op, 64)
			if n.Kind != syntax.Number || err != nil || x == 0 || x == 1 {
				return
			}
			other := fmt.Sprintf("%e", 0.8*x)
			if whole, err := strconv.Atoi(n.Op); err == nil {
				other = strconv.Itoa(whole + 2)
			}
			if byText[n.Op] == nil {
				byText[n.Op] = patches{}
				all = append(all, byText[n.Op])
			}
			byText[n.Op][n] = &syntax.Node{Kind: syntax.Number, Op: other}
		})
	}
	return all[:min(len(all), most)]
}

// isFormula reports whether a statement's numerals may be more than sizes and options.
func isFormula(statement *syntax.Node) bool {
	found := statement.Kind == syntax.Keyword
	syntax.Walk(statement, func(n *syntax.Node) {
		found = found || n.Kind == syntax.Binary && !strings.Contains(n.Text(), "rand")
	})
	return found
}
