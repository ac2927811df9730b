package train

import (
	"context"
	"math"

	"github.com/descent/descent/train/internal/minimize"
)

// A stage is a method, and how many steps it may take before the next takes over.
type stage struct {
	name   Method
	method minimize.Method
	steps  int
}

const (
	// Where these methods suit a loss, they need far fewer steps than this.
	newtonSteps, limitedSteps = 50, 50
	// Without the whole Hessian, one of Newton's steps costs dozens of L-BFGS's.
	patientSteps = 150
	// maxNewtonSteps is Newton's cap when it is all that was asked for.
	maxNewtonSteps = 10000

	// Up to this many multiply-adds, a Hessian in every step costs less than the
	// extra steps that L-BFGS takes.
	cheapHessian = 5e7
)

// stages returns the methods to try in turn.
func (t *trainer) stages() []stage {
	limited := stage{LBFGS, new(minimize.QuasiNewton), limitedSteps}
	newton := stage{Newton, new(minimize.Newton), newtonSteps}
	last := stage{LBFGS, &minimize.QuasiNewton{Kinks: t.blank.structure.Piecewise}, math.MaxInt32}
	if t.byResiduals() {
		newton.method, newton.steps = new(minimize.Marquardt), maxNewtonSteps
	}
	switch {
	case t.Method == Newton && t.Steps != 0:
		newton.steps = t.Steps
		return []stage{newton}
	case t.Method == Newton:
		newton.steps = maxNewtonSteps
		return []stage{newton}
	case t.Method == LBFGS:
		return []stage{limited, last}
	case t.byResiduals():
		return []stage{newton, last}
	case !t.wholeHessian():
		limited.steps = patientSteps
		return []stage{limited, newton, last}
	case float64(t.train.Rows())*math.Pow(float64(t.size()), 2) > cheapHessian:
		return []stage{limited, newton, last}
	}
	return []stage{newton, last}
}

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
	switch {
	case o.method != Newton:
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
