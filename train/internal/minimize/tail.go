package minimize

import (
	"math"
	"math/bits"
	"slices"
)

// levelsOff reports whether, from w along a direction, the loss falls towards a
// level that it never reaches. The slope must die away gradually, as it does for
// separable classes, and not end at a stroke, as a hinge's does.
func (s *State) levelsOff(w, direction []float64) bool {
	const (
		far = 32 // directions: enough for an exponential tail to lose 13 digits

		// These are shares of the slope at w. Doubling the distance squares the share
		// in an exponential tail, so it cannot jump over the range from faint to lost.
		faint = 1e-4
		dead  = 1e-6
		lost  = 1e-11
	)
	p := newPoint(len(w))
	farSlope := s.probe(&p, w, far, direction)
	if !(p.Loss <= s.Loss+hiddenRounding*s.rounding(s.Loss)) {
		return false
	}
	first := s.probe(&p, w, 0, direction)
	if !(math.Abs(farSlope) < -dead*first) {
		return false
	}
	for t := 1.0 / 1024; t <= far; t *= 2 {
		if share := s.probe(&p, w, t, direction) / first; share <= faint {
			return share > lost
		}
	}
	return false
}

// Runaway is the [Stopper] that ends a run once simply scaling up the weights
// lowers the loss for ever, as it does when they separate all the classes.
type Runaway struct {
	// Escape is the direction, once one has been found.
	Escape []float64
}

// Check implements [Stopper]. It costs an evaluation, so it looks ever less often.
func (r *Runaway) Check(s *State) Reason {
	const firstStep = 8 // few weights separate anything sooner
	if s.Step < firstStep || bits.OnesCount(uint(s.Step)) != 1 || !s.levelsOff(s.W, s.W) {
		return Continue
	}
	r.Escape = slices.Clone(s.W)
	return NoMinimum
}
