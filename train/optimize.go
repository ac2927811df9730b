package train

import (
	"context"
	"math"

	"github.com/descent/descent/train/internal/minimize"
)

// optimize makes a run of Newton's method, of L-BFGS, or of each in its turn.
func (t *trainer) optimize(ctx context.Context, b bounds, progress func(Progress)) (outcome, error) {
	s := t.begin(ctx, t.better)
	o := outcome{bounds: b, state: s, firstRate: math.NaN(), lastRate: math.NaN()}
	journal := t.newJournal(t.better, Progress{}, progress)
	journal.interval = 1
	for _, stage := range t.stages() {
		optimum := t.newOptimum(ctx, t.better, b.tol, stage.name == Newton)
		limits := &minimize.Limits{Steps: min(b.steps, s.Step+max(0, stage.steps))}
		journal.outlook.Total = limits.Steps
		o.method, o.reason = stage.name, s.Run(stage.method, journal, optimum, limits)
		// The verdict on a saddle or a kink may show a way on that the method missed.
		for o.stuck() && optimum.verdict().Lower != nil && s.Step < limits.Steps {
			s.StepTo(optimum.verdict().Lower)
			o.reason = s.Run(stage.method, journal, optimum, limits)
		}
		o.verdict = optimum.verdict()
		if !o.stuck() && !o.outOfSteps() || s.Step >= b.steps {
			break
		}
	}
	if o.reason == minimize.Converged && t.Tol == 0 && !t.derived && !o.verdict.AtKink {
		t.polish(o, journal)
	}
	return journal.close(ctx, o)
}

// polish takes the digits that the tolerance leaves, where they cost next to nothing.
func (t *trainer) polish(o outcome, journal *journal) {
	const refinements = 100 // each gains a fixed share of a digit, and seldom less than a tenth
	upTo := func(steps int) *minimize.Limits { return &minimize.Limits{Steps: min(o.steps, o.state.Step+steps)} }
	mayEndWithNewton := t.Method == Auto && !t.byResiduals() && t.hessianCostsUpTo(cheapHessian)
	switch {
	case o.method != Newton && !mayEndWithNewton:
	case t.byResiduals():
		o.state.Run(new(minimize.Refinement), journal, upTo(refinements))
	default: // one more step doubles the digits
		o.state.Run(new(minimize.Newton), journal, upTo(1))
	}
}

func (o outcome) stuck() bool { return o.reason == minimize.Stalled || o.reason == minimize.Saddle }

func (o outcome) outOfSteps() bool {
	return o.reason == minimize.OutOfSteps || o.reason == minimize.Oscillating
}
