package train

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// A stopper decides when a run is over.
//
// A run has converged when its loss is within the tolerance of the least
// possible: a small gradient or a small change proves nothing. For least
// squares the least loss is known. Otherwise, whenever descent seems to have
// stalled, a second-order search looks for a lower one.
type stopper struct {
	*descent
	pace  *pacer
	tol   float64
	limit int

	first, best float64 // the run's losses: at the start, and the least
	lowest      float64 // the least loss known to be possible
	goal        float64 // for least squares, the gap to reach
	rose        bool    // the loss has gone up at some step
	recent      [5]float64
}

func newStopper(d *descent, pace *pacer, tol float64, limit int, loss float64) *stopper {
	s := &stopper{descent: d, pace: pace, tol: tol, limit: limit, first: loss, best: loss, lowest: loss}
	if solution := d.problem.solution; solution != nil && tol != None {
		s.goal, s.lowest = solution.Goal(tol), solution.Loss
	}
	return s
}

// check returns the run's final status, or "" if it should go on.
func (s *stopper) check(ctx context.Context, step int, loss float64) Status {
	rising := loss > s.best+rounding(loss, s.first)
	if s.rose = s.rose || rising; loss < s.best {
		s.best = loss
	}
	var status Status
	switch {
	case !basic.Finite(loss) || s.bottomless() || rising && s.exploded(loss):
		return Diverged
	case s.tol == None:
	case s.problem.solution != nil:
		status = s.checkGap(step, loss)
	case !s.separated(loss):
		status = s.checkStall(ctx, step, loss)
	case s.problem.Steps == 0:
		status = StepLimit
	}
	switch {
	case status != "" || step < s.limit:
		return status
	case rising && (s.unstable() || loss > s.first):
		return Diverged
	}
	return StepLimit
}

func (s *stopper) unstable() bool { return s.problem.unstable(s.pace.rate) }

// exploded reports whether the loss is past recovery. An unstable run goes on
// just long enough for its plot to show what went wrong.
func (s *stopper) exploded(loss float64) bool {
	if s.unstable() {
		return loss > 100*s.first
	}
	return loss-s.first > 1e20*(math.Abs(s.first)+s.first-s.best) && s.first != 0
}

// bottomless reports whether the loss has fallen as only an unbounded one can.
func (s *stopper) bottomless() bool { return s.best < -1e100*max(1, math.Abs(s.first)) }

// separated reports whether a built-in classifier has every row right, so that
// its loss has no minimum: one wrong row alone would cost ln 2.
func (s *stopper) separated(loss float64) bool {
	model := &s.problem.blank.model
	return model.Classifier && model.Spec.Kind != "" && model.L2 == 0 && loss*float64(s.problem.train.Rows()) < math.Ln2
}

// checkGap judges least squares.
func (s *stopper) checkGap(step int, loss float64) Status {
	// The exact gap costs half a step, so wait until the loss says that it is near.
	near := loss-s.lowest <= s.goal+4*rounding(loss, s.first) || step%64 == 0 || s.pace.spent
	switch {
	case near && s.problem.solution.Gap(s.Weights) <= s.goal:
		return Converged
	case s.pace.spent:
		return StepLimit
	}
	return ""
}

// checkStall judges a loss whose optimum is unknown.
func (s *stopper) checkStall(ctx context.Context, step int, loss float64) Status {
	goal := func() float64 {
		return max(s.tol*max(math.Abs(loss), 1e-6*(s.first-loss)), 4*rounding(loss, s.first), 4*s.pace.noise)
	}
	earlier := &s.recent[step%len(s.recent)]
	stalled := s.pace.spent || step >= len(s.recent) && math.Abs(*earlier-loss) <= goal()
	if *earlier = loss; !stalled {
		return ""
	}
	// If a huge constant or a flat start hides all progress, the loss is no guide.
	blind := s.first-loss <= 1e-9*math.Abs(loss) && !s.pace.kinked
	if loss-min(s.lowest, s.best) <= goal() && (!blind || step%20 == len(s.recent) && s.atRest()) {
		s.pace.noise = s.lossNoise(loss)
		if s.lowest = s.lowestNearby(ctx, loss, goal()); loss-s.lowest <= goal() && ctx.Err() == nil {
			return Converged
		}
	}
	if s.pace.spent || !slices.ContainsFunc(s.Gradient, func(g float64) bool { return g != 0 }) {
		return StepLimit // more steps would change nothing
	}
	return ""
}

// atRest reports whether the gradient, against the curvature, would hardly move
// the weights.
func (s *stopper) atRest() bool {
	curvature, err := s.highestCurvature()
	return err == nil && floats.Norm(s.Gradient, 2) < 1e-8*curvature*(floats.Norm(s.Weights, 2)+floats.Norm(s.Scales(), 2))
}
