package train

import (
	"context"
	"fmt"

	"github.com/descent/descent/train/internal/minimize"
)

// descend makes a run of gradient descent, at a rate that adapts if rate is zero.
func (t *trainer) descend(ctx context.Context, rate float64, b bounds, progress func(Progress)) (outcome, error) {
	s := t.begin(ctx, t.plain)
	rule := t.rateRule(s, rate)
	o := outcome{bounds: b, method: Descent, state: s, firstRate: rule.Rate()}

	journal := t.newJournal(t.plain, t.outlook(rate, b), progress)
	optimum := t.newOptimum(ctx, t.plain, b.tol, false)
	limits := &minimize.Limits{Steps: b.steps, Unstable: t.unstable(rate)}
	o.reason = s.Run(&minimize.Descent{Solver: t.solver(), Rule: rule}, journal, optimum, limits)
	o.lastRate, o.verdict = rule.Rate(), optimum.verdict()
	return journal.close(ctx, o)
}

func (p *problem) solver() minimize.NewSolver {
	if p.Solver == nil {
		return minimize.Vanilla
	}
	return p.Solver
}

func (p *problem) rateRule(s *minimize.State, rate float64) minimize.RateRule {
	switch {
	case rate != 0:
		return minimize.Fixed(rate)
	case p.Solver == nil && p.blank.structure.Detaches:
		return minimize.NewCautious(s.BestFirstRate(minimize.Vanilla))
	case p.Solver == nil:
		return minimize.NewSecant(s.BestFirstRate(minimize.Vanilla))
	}
	// Later steps of a solver with a memory are longer than its first.
	return minimize.NewAnneal(s.BestFirstRate(p.Solver) / 2)
}

// outlook returns the progress of a run of descent that has yet to start.
func (p *problem) outlook(rate float64, b bounds) Progress {
	switch needed := p.stepsNeeded(rate, b.tol); {
	case needed <= float64(b.steps):
		return Progress{Total: int(needed)}
	case p.unstable(rate):
		return Progress{} // it will soon diverge
	case needed > float64(b.steps) && p.Steps == 0:
		warning := fmt.Sprintf("This run is forecast to need %s, and will stop at %d.", countSteps(needed), b.steps)
		return Progress{Total: b.steps, Warning: warning}
	}
	return Progress{Total: b.steps}
}
