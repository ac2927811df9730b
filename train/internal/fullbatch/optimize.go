package fullbatch

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
)

// A stage is a method, and how many steps it may take before the next takes over.
type stage struct {
	name   string
	method minimize.Method
	steps  int
}

const (
	// Where these methods suit a loss, they need far fewer steps than this.
	newtonSteps, lbfgsSteps = 50, 50
	// Without the whole Hessian, one of Newton's steps costs dozens of L-BFGS's.
	patientSteps = 150
	// MaxNewtonSteps is the usual cap for Newton's method alone, or on a curve.
	MaxNewtonSteps = 10000
	unlimited      = math.MaxInt32

	// Up to tinyHessian multiply-adds, one in every step costs less than the extra steps
	// that L-BFGS takes. Up to cheapHessian, one more at the end is not noticed.
	tinyHessian, cheapHessian = 2e6, 5e7
)

// stages returns the methods to try in turn.
func (t *Trainer) stages() []stage {
	newton := stage{journal.Newton, new(minimize.Newton), newtonSteps}
	if t.byResiduals {
		newton = stage{journal.Newton, new(minimize.Marquardt), MaxNewtonSteps}
	}
	lbfgs := stage{journal.LBFGS, new(minimize.QuasiNewton), lbfgsSteps}
	// This copes with anything, kinks too, given the steps.
	last := stage{journal.LBFGS, &minimize.QuasiNewton{Kinks: t.design.Structure.Piecewise}, unlimited}
	switch {
	case t.options.Method == journal.Newton:
		newton.steps = unlimited
		return []stage{newton}
	case t.options.Method == journal.LBFGS:
		return []stage{lbfgs, last}
	case t.byResiduals:
		return []stage{newton}
	case t.hessianCostsUpTo(tinyHessian):
		return []stage{newton, last}
	case !t.wholeHessian:
		lbfgs.steps = patientSteps
	}
	return []stage{lbfgs, newton, last}
}

func (t *Trainer) hessianCostsUpTo(work float64) bool {
	return t.wholeHessian && float64(t.design.Train.Rows())*math.Pow(float64(t.design.Size()), 2) <= work
}

// Optimize makes a run of Newton's method, of L-BFGS, or of each in its turn.
func (t *Trainer) Optimize(ctx context.Context, record journal.Options) (journal.Outcome, error) {
	o := journal.Outcome{State: t.Begin(ctx), FirstRate: math.NaN(), LastRate: math.NaN()}
	j := journal.New(t.design, t.objective, record)
	j.ReportEvery = 1
	if solved, err := t.tryInteriorPoint(ctx, &o, j); err != nil {
		return o, err
	} else if solved {
		return j.Close(ctx, o)
	}
	unfinished := t.runStages(ctx, &o, j) && t.byResiduals
	if unfinished {
		// The Jacobian misses the curvature of a residual that has no slope, as b² has none at 0.
		exact := *t
		exact.byResiduals, t = false, &exact
		o.State = o.State.Twin(t.function(ctx, t.objective), o.State.W)
		t.runStages(ctx, &o, j)
	}
	polishes := t.options.Polish && o.Reason == minimize.Converged && !o.Verdict.AtKink
	if polishes && t.polish(o, j) {
		o.Verdict.Step = nil
	}
	o, err := j.Close(ctx, o)
	if polishes && o.Verdict.Step != nil { // the verdict's own step costs nothing
		o.Weights, o.Refined = t.objective.OnDesign(floats.AddTo(o.Verdict.Step, o.Verdict.Step, o.State.W)), true
	}
	if unfinished && o.Reason == minimize.Converged {
		o.Weights, o.Refined = t.objective.OnDesign(o.State.WithZeros()), true
	}
	return o, err
}

// runStages goes on from an outcome, and reports whether yet another method might help.
func (t *Trainer) runStages(ctx context.Context, o *journal.Outcome, j *journal.Journal) (unfinished bool) {
	s := o.State
	stuck := func() bool { return o.Reason == minimize.Stalled || o.Reason == minimize.Saddle }
	for _, stage := range t.stages() {
		stop, limits := t.newStopper(ctx, t.objective, t.options.Tol, stage.name == journal.Newton), t.upTo(s, stage.steps)
		j.Outlook.Total = limits.Steps
		o.Method, o.Reason = stage.name, s.Run(stage.method, j, stop, limits)
		// The verdict on a saddle or a kink may show a way on that the method missed.
		for stuck() && stop.verdict().Lower != nil && s.Step < limits.Steps {
			s.StepTo(stop.verdict().Lower)
			o.Reason = s.Run(stage.method, j, stop, limits)
		}
		o.Verdict = stop.verdict()
		if t.byResiduals && (stuck() || o.OutOfSteps()) {
			if o.Verdict.Escape = s.Drift(o.Verdict.Goal); o.Verdict.Escape != nil {
				o.Reason = minimize.Drifted
			}
		}
		if !stuck() && !o.OutOfSteps() || s.Step >= t.options.Steps {
			return false
		}
	}
	return true
}

// upTo returns the limits that allow a state so many more steps.
func (t *Trainer) upTo(s *minimize.State, steps int) *minimize.Limits {
	return &minimize.Limits{Steps: s.Step + min(steps, t.options.Steps-s.Step)}
}

// polish takes more steps where they are cheap, and reports whether they are.
func (t *Trainer) polish(o journal.Outcome, j *journal.Journal) bool {
	const refinements = 100 // each gains a fixed share of a digit, and seldom less than a tenth
	mayEndWithNewton := t.options.Method == "" && !t.byResiduals && t.hessianCostsUpTo(cheapHessian)
	switch s := o.State; {
	case o.Method != journal.Newton && !mayEndWithNewton:
		return false
	case t.byResiduals:
		s.Run(new(minimize.Refinement), j, t.upTo(s, refinements))
	default: // one more step doubles the digits
		s.Run(new(minimize.Newton), j, t.upTo(s, 1))
	}
	return true
}
