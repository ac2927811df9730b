package train

import (
	"context"
	"math"
	"slices"
)

// A stopper decides when a run is over.
//
// A run has converged when its loss is within the tolerance of the least
// possible: a small gradient or a small change proves nothing. For least
// squares the least loss is known. Otherwise, whenever descent seems to have
// stalled, a second-order search looks for a lower one.
type stopper struct {
	*pacer
	ctx   context.Context
	tol   float64
	limit int

	goal   float64 // the gap to reach
	lowest float64 // the least loss known to be possible
	best   float64 // the least loss of the run
	recent [5]float64
}

func newStopper(ctx context.Context, d *descent, pace *pacer, tol float64, limit int, loss float64) *stopper {
	s := &stopper{pacer: pace, ctx: ctx, tol: tol, limit: limit, lowest: loss, best: loss}
	if solution := d.problem.solution; solution != nil && tol != None {
		s.goal, s.lowest = solution.Goal(tol), solution.Loss
	}
	return s
}

// check returns the run's final status, or "" if it should go on.
func (s *stopper) check(step int, loss float64) Status {
	rising := loss > s.best+rounding(loss, s.firstLoss)
	if loss < s.best {
		s.best = loss
	}
	switch {
	case !finite(loss) || rising && s.exploded(loss):
		return Diverged
	case s.separated(loss):
		if s.problem.Steps == 0 || step >= s.limit {
			return StepLimit
		}
	case s.tol != None && s.converged(step, loss):
		return Converged
	case step >= s.limit && rising && (s.unstable() || loss > s.firstLoss):
		return Diverged
	case step >= s.limit || s.tol != None && s.jammed(loss):
		return StepLimit
	}
	return ""
}

// unstable reports whether the rate is known to make plain descent diverge.
func (s *stopper) unstable() bool { return s.problem.Solver == nil && s.rate > s.problem.maxRate() }

// exploded reports whether the loss is past recovery. An unstable run goes on
// just long enough for its plot to show what went wrong.
func (s *stopper) exploded(loss float64) bool {
	if s.unstable() {
		return loss > 100*s.firstLoss
	}
	return loss-s.firstLoss > 1e20*(math.Abs(s.firstLoss)+s.firstLoss-s.best) && s.firstLoss != 0
}

// separated reports whether a built-in classifier has every row right, so that
// its loss has no minimum: one wrong row alone would cost ln 2.
func (s *stopper) separated(loss float64) bool {
	model := &s.problem.blank.model
	return model.Classifier && model.Spec.Kind != "" && model.L2 == 0 && loss*float64(s.problem.train.Rows()) < math.Ln2
}

func (s *stopper) converged(step int, loss float64) bool {
	if solution := s.problem.solution; solution != nil {
		// The exact gap costs half a step, so wait until the loss says that it is near.
		near := loss-s.lowest <= s.goal+4*rounding(loss, s.firstLoss) || step%64 == 0
		return near && solution.Gap(s.Weights) <= s.goal
	}
	s.goal = max(s.tol*max(math.Abs(loss), 1e-6*(s.firstLoss-loss)), 4*rounding(loss, s.firstLoss))
	earlier := &s.recent[step%len(s.recent)]
	stalled := s.spent || step >= len(s.recent) && math.Abs(*earlier-loss) <= s.goal
	if *earlier = loss; !stalled || loss-min(s.lowest, s.best) > s.goal {
		return false
	}
	s.lowest = s.lowestNearby(s.ctx, loss, s.goal)
	return loss-s.lowest <= s.goal && s.ctx.Err() == nil
}

// jammed reports whether more steps would change nothing.
func (s *stopper) jammed(loss float64) bool {
	return s.spent || loss-s.lowest > s.goal && !slices.ContainsFunc(s.Gradient, func(g float64) bool { return g != 0 })
}
