package homework

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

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
	case tried.adopt(base):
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

// adopt gives a run the gradient of another, if the two have the same loss.
func (r *run) adopt(other *run) bool {
	alike := func(a, b claim) bool { return len(a.of.cells) == len(b.autodiff) }
	if r.loss.X != other.loss.X || !slices.EqualFunc(r.claims, other.claims, alike) {
		return false
	}
	for i, c := range other.claims {
		r.claims[i].autodiff = c.autodiff
	}
	return true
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
	if tried == nil {
		return nil
	}
	by, ok := extrapolate(base, tried, base.off())
	if !ok || math.Abs(k.neutral+by) < tolerance {
		return nil
	}
	var repairs []repair
	for _, constants := range suspect.constants() {
		r.Edit = k.with(k.neutral+by, constants)
		repairs = append(repairs, r)
	}
	return slices.CompactFunc(repairs, func(a, b repair) bool { return a.text() == b.text() })
}

// extrapolate takes two runs that differ by 1 in some number. It returns how far from the
// first that must be for the claim for one of some variables to be right, if any distance will do.
func extrapolate(first, second *run, variables []string) (by float64, ok bool) {
	longest := 0 // since any one number can be made right
	for i, c := range first.claims[:min(len(first.claims), len(second.claims))] {
		before, change := c.residuals(), second.claims[i].residuals()
		if len(before) != len(change) || len(before) <= longest || !slices.Contains(variables, c.of.name) {
			continue
		}
		for j := range change {
			change[j] = before[j] - change[j]
		}
		if factor, fits := multiple(change, before); fits {
			by, longest = factor, len(before)
		}
	}
	return by, longest > 1 || longest == 1 && len(variables) == 1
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
