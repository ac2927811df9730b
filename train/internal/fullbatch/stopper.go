package fullbatch

import (
	"context"
	"sync"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
)

// FitTol is the default tolerance of a fit. It gives weights that match the exact ones to about
// five digits of the largest.
const FitTol = 1e-12

// A stopper is the [minimize.Stopper] that ends a run at the optimum, or on
// finding that there is none.
type stopper struct {
	known *minimize.KnownMinimum // for least squares; the rest is for other losses

	convergence *minimize.Convergence
	runaway     *minimize.Runaway
	// lookAhead returns where Newton's method gets to from the start, and any escape that it finds.
	// Where the loss flattens out for ever, its steps do not shrink, so it never misses that.
	lookAhead func() (end minimize.Point, escape []float64)
	// mayDrift says that weights can lose their effect by growing, as those inside an exponential can.
	mayDrift bool
	// hasOutlier reports whether one huge value may hide the slopes of all other rows.
	hasOutlier func() bool

	// escape is the direction, on the design, in which the loss has no minimum.
	escape   []float64
	allSteps bool // the caller has asked for a number of steps, minimum or not
	stepped  *design.Objective
	judged   *design.Objective
	twin     minimize.Function // of judged
}

// lookAheadStep is when a first-order method that has not converged lets Newton's look ahead for
// a loss without a minimum, which it would itself take all its steps to find.
const lookAheadStep = 200

// newStopper returns the one for a run that steps on o.
func (t *Trainer) newStopper(ctx context.Context, o *design.Objective, tol float64, newton bool) *stopper {
	stop := &stopper{allSteps: t.options.AllSteps, stepped: o, judged: t.design.Conditioned}
	switch {
	case tol == graph.None:
		return stop
	case t.design.Squares.Solution != nil:
		solution := t.design.Squares.Solution
		gap := func(w []float64) float64 { return solution.Gap(o.OnDesign(w)) }
		stop.known = &minimize.KnownMinimum{Least: solution.Loss, Gap: gap, Goal: solution.Goal(tol)}
		return stop
	}
	if o != t.design.Conditioned {
		stop.twin = t.function(ctx, t.design.Conditioned)
	}
	stop.convergence = &minimize.Convergence{Tol: tol, EveryStep: newton && !t.byResiduals, Judge: stop.judge}
	if t.design.Model.HasPenalty() || t.design.Structure.Network {
		return stop
	}
	stop.runaway, stop.mayDrift = new(minimize.Runaway), !t.design.Structure.Linear && t.wholeHessian
	if t.design.Structure.Invariant {
		stop.lookAhead = sync.OnceValues(func() (minimize.Point, []float64) { return t.lookAhead(ctx) })
		stop.hasOutlier = sync.OnceValue(func() bool { return hasOutlier(t.design.Train.X) })
	}
	return stop
}

func (o *stopper) Check(s *minimize.State) minimize.Reason {
	switch {
	case o.known != nil:
		return o.known.Check(s)
	case o.convergence == nil || o.escape != nil && o.allSteps:
		return minimize.Continue
	}
	reason := o.convergence.Check(s)
	switch {
	case o.escape != nil:
	case reason != minimize.Continue:
		return reason
	case o.runaway != nil && o.runaway.Check(s) == minimize.NoMinimum:
		o.escape = o.stepped.OnDesign(o.runaway.Escape)
	case o.lookAhead != nil && s.Step == lookAheadStep:
		_, o.escape = o.lookAhead()
	}
	if o.escape != nil && !o.allSteps {
		return minimize.NoMinimum
	}
	return minimize.Continue
}

// judge gives the verdict on the conditioned columns, and doubts a minimum where the
// slopes that would disprove it may be too faint to see.
func (o *stopper) judge(s *minimize.State, tol float64) minimize.Verdict {
	if o.stepped != o.judged {
		s = s.Twin(o.twin, o.judged.FromDesign(s.W))
	}
	v := s.Judge(tol)
	switch {
	case v.Reason == minimize.NoMinimum:
		o.escape = o.judged.OnDesign(v.Escape)
	case v.Reason == minimize.Converged && o.mayDrift:
		if v.Escape = s.Drift(v.Goal); v.Escape != nil {
			v.Reason = minimize.Drifted
		}
	case v.Reason != minimize.Converged || o.lookAhead == nil:
	case v.AtKink && o.hasOutlier():
		v.Reason = minimize.Stalled
	case s.Loose(v.Goal):
		var end minimize.Point
		if end, o.escape = o.lookAhead(); s.Exceeds(end.Loss + v.Goal) {
			v.Reason, v.Lower = minimize.Stalled, end.W
		}
	}
	return v
}

// verdict returns the last that was given.
func (o *stopper) verdict() (v minimize.Verdict) {
	if o.convergence != nil {
		v = o.convergence.Verdict
	}
	if v.Reason != minimize.Drifted {
		v.Escape = o.escape
	}
	return v
}

func (t *Trainer) lookAhead(ctx context.Context) (end minimize.Point, escape []float64) {
	start := t.start
	if t.objective != t.design.Conditioned {
		start = t.design.Conditioned.FromDesign(start)
	}
	s := minimize.NewState(ctx, t.function(ctx, t.design.Conditioned), start)
	stop := t.newStopper(ctx, t.design.Conditioned, FitTol, true)
	stop.allSteps, stop.lookAhead = false, nil
	s.Run(new(minimize.Newton), stop, &minimize.Limits{Steps: newtonSteps})
	return s.Point, stop.escape
}
