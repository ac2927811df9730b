package train

import (
	"context"

	"github.com/descent/descent/train/internal/minimize"
)

// An optimum is the [minimize.Stopper] that ends a run at the optimum, or on
// finding that there is none.
type optimum struct {
	known *minimize.KnownMinimum // for least squares; the rest is for other losses

	convergence *minimize.Convergence
	runaway     *minimize.Runaway
	scout       func() minimize.Verdict

	// escape is the direction, on the design, in which the loss has no minimum.
	escape  []float64
	goOn    bool // the caller has asked for a number of steps, minimum or not
	stepped *objective
	judged  *objective
}

// scoutStep is when a first-order method that has not converged lets Newton's look
// ahead for a tail, which it would itself take all its steps to find.
const scoutStep = 200

// newOptimum returns the stopper for a run that steps on o.
func (t *trainer) newOptimum(ctx context.Context, o *objective, tol float64, newton bool) *optimum {
	stop := &optimum{goOn: t.Steps != 0 && t.descends(), stepped: o, judged: t.whitened}
	switch {
	case tol == None:
		return stop
	case t.squares != nil:
		solution := t.squares.solution
		gap := func(w []float64) float64 { return solution.Gap(o.onDesign(w)) }
		stop.known = &minimize.KnownMinimum{Least: solution.Loss, Gap: gap, Goal: solution.Goal(tol)}
		return stop
	}
	stop.convergence = &minimize.Convergence{Tol: tol, EveryStep: newton}
	if o != t.whitened {
		f := t.function(ctx, t.whitened)
		stop.convergence.Judge = func(s *minimize.State, tol float64) minimize.Verdict {
			return s.Twin(f, t.whitened.fromDesign(s.W)).Judge(tol)
		}
	}
	if t.blank.model.L2 == 0 && !t.blank.structure.Network {
		stop.runaway = new(minimize.Runaway)
	}
	if !newton && stop.runaway != nil && t.blank.structure.Invariant {
		stop.scout = func() minimize.Verdict { return t.scout(ctx) }
	}
	return stop
}

func (o *optimum) Check(s *minimize.State) minimize.Reason {
	switch {
	case o.known != nil:
		return o.known.Check(s)
	case o.convergence == nil || o.escape != nil && o.goOn:
		return minimize.Continue
	}
	reason := o.convergence.Check(s)
	switch {
	case reason == minimize.NoMinimum:
		o.escape = o.judged.onDesign(o.convergence.Verdict.Escape)
	case reason != minimize.Continue:
		return reason
	case o.runaway != nil && o.runaway.Check(s) == minimize.NoMinimum:
		o.escape = o.stepped.onDesign(o.runaway.Escape)
	case o.scout != nil && s.Step == scoutStep:
		o.escape = o.scout().Escape
	}
	if o.escape != nil && !o.goOn {
		return minimize.NoMinimum
	}
	return minimize.Continue
}

// verdict returns the last that was given.
func (o *optimum) verdict() (v minimize.Verdict) {
	if o.convergence != nil {
		v = o.convergence.Verdict
	}
	v.Escape = o.escape
	return v
}

// scout runs Newton's method from the start, and returns its verdict.
func (t *trainer) scout(ctx context.Context) minimize.Verdict {
	s := minimize.NewState(ctx, t.function(ctx, t.whitened), t.whitened.start)
	stop := t.newOptimum(ctx, t.whitened, fitTol, true)
	stop.goOn = false
	s.Run(new(minimize.Newton), stop, &minimize.Limits{Steps: newtonSteps})
	return stop.verdict()
}
