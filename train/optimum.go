package train

import (
	"context"
	"sync"

	"github.com/descent/descent/train/internal/minimize"
)

// An optimum is the [minimize.Stopper] that ends a run at the optimum, or on
// finding that there is none.
type optimum struct {
	known *minimize.KnownMinimum // for least squares; the rest is for other losses

	convergence *minimize.Convergence
	runaway     *minimize.Runaway
	// scout returns where Newton's method gets to from the start, and any escape that
	// it finds. It comes down a tail in even steps, and so never misses one.
	scout func() (end minimize.Point, escape []float64)
	// blinded reports whether one huge value may hide the slopes of all other rows.
	blinded func() bool

	// escape is the direction, on the design, in which the loss has no minimum.
	escape  []float64
	goOn    bool // the caller has asked for a number of steps, minimum or not
	stepped *objective
	judged  *objective
	twin    minimize.Function // of judged
}

// scoutStep is when a first-order method that has not converged lets Newton's look
// ahead for a tail, which it would itself take all its steps to find.
const scoutStep = 200

// newOptimum returns the stopper for a run that steps on o.
func (t *trainer) newOptimum(ctx context.Context, o *objective, tol float64, newton bool) *optimum {
	stop := &optimum{goOn: t.Steps != 0 && t.descends(), stepped: o, judged: t.better}
	switch {
	case tol == None:
		return stop
	case t.squares != nil:
		solution := t.squares.solution
		gap := func(w []float64) float64 { return solution.Gap(o.onDesign(w)) }
		stop.known = &minimize.KnownMinimum{Least: solution.Loss, Gap: gap, Goal: solution.Goal(tol)}
		return stop
	}
	if o != t.better {
		stop.twin = t.function(ctx, t.better)
	}
	stop.convergence = &minimize.Convergence{Tol: tol, EveryStep: newton && !t.byResiduals(), Judge: stop.judge}
	if t.blank.model.HasPenalty() || t.blank.structure.Network {
		return stop
	}
	stop.runaway = new(minimize.Runaway)
	if t.blank.structure.Invariant {
		stop.scout = sync.OnceValues(func() (minimize.Point, []float64) { return t.scout(ctx) })
		stop.blinded = sync.OnceValue(func() bool { return len(outliers(t.train, troublesome)) > 0 })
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
	case o.escape != nil:
	case reason != minimize.Continue:
		return reason
	case o.runaway != nil && o.runaway.Check(s) == minimize.NoMinimum:
		o.escape = o.stepped.onDesign(o.runaway.Escape)
	case o.scout != nil && s.Step == scoutStep:
		_, o.escape = o.scout()
	}
	if o.escape != nil && !o.goOn {
		return minimize.NoMinimum
	}
	return minimize.Continue
}

// judge gives the verdict on the better columns, and doubts a minimum where the
// slopes that would disprove it may be too faint to see.
func (o *optimum) judge(s *minimize.State, tol float64) minimize.Verdict {
	if o.stepped != o.judged {
		s = s.Twin(o.twin, o.judged.fromDesign(s.W))
	}
	v := s.Judge(tol)
	switch {
	case v.Reason == minimize.NoMinimum:
		o.escape = o.judged.onDesign(v.Escape)
	case v.Reason != minimize.Converged || o.scout == nil:
	case v.AtKink && o.blinded():
		v.Reason = minimize.Stalled
	case s.Loose(v.Goal):
		var end minimize.Point
		if end, o.escape = o.scout(); s.Exceeds(end.Loss + v.Goal) {
			v.Reason, v.Lower = minimize.Stalled, end.W
		}
	}
	return v
}

// verdict returns the last that was given.
func (o *optimum) verdict() (v minimize.Verdict) {
	if o.convergence != nil {
		v = o.convergence.Verdict
	}
	v.Escape = o.escape
	return v
}

func (t *trainer) scout(ctx context.Context) (end minimize.Point, escape []float64) {
	s := minimize.NewState(ctx, t.function(ctx, t.better), t.better.start)
	stop := t.newOptimum(ctx, t.better, fitTol, true)
	stop.goOn, stop.scout = false, nil
	s.Run(new(minimize.Newton), stop, &minimize.Limits{Steps: newtonSteps})
	return s.Point, stop.escape
}
