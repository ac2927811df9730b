package fullbatch

import (
	"context"

	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
)

// Descend makes a run of gradient descent, at a learning rate that adapts if rate is zero.
// unstable says that the rate is known to diverge, so that the run need not show it at length.
func (t *Trainer) Descend(ctx context.Context, rate float64, unstable bool, record journal.Options) (journal.Outcome, error) {
	s := t.Begin(ctx)
	rule := t.rateRule(s, rate)
	o := journal.Outcome{Method: journal.Descent, State: s, FirstRate: rule.Rate()}

	j := journal.New(t.design, t.objective, record)
	stop := t.newStopper(ctx, t.objective, t.options.Tol, false)
	limits := &minimize.Limits{Steps: t.options.Steps, Unstable: unstable}
	o.Reason = s.Run(&minimize.Descent{Solver: minimize.OrVanilla(t.options.Solver), Rule: rule}, j, stop, limits)
	o.LastRate, o.Verdict = rule.Rate(), stop.verdict()
	return j.Close(ctx, o)
}

func (t *Trainer) rateRule(s *minimize.State, rate float64) minimize.RateRule {
	switch {
	case rate != 0:
		return minimize.Fixed(rate)
	case t.options.Solver == nil && t.design.Structure.Detaches:
		return minimize.NewCautious(s.BestFirstRate(minimize.Vanilla))
	case t.options.Solver == nil:
		return minimize.NewSecant(s.BestFirstRate(minimize.Vanilla))
	}
	// Later steps of a solver with a memory are longer than its first.
	return minimize.NewAnneal(s.BestFirstRate(t.options.Solver) / 2)
}
