package minimize

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// levelsOff reports whether, from w along a direction, the loss falls towards a
// level that it never reaches. The slope must die away gradually, as it does for
// separable classes, and not end at a stroke, as a hinge's does.
func (s *State) levelsOff(w, direction []float64) bool {
	const (
		far  = 32   // directions: enough for an exponential tail to lose 13 digits
		dead = 1e-6 // of the slope at w
	)
	p := newPoint(len(w))
	if s.clearlyHigher(floats.AddScaledTo(p.W, w, far, direction)) {
		return false
	}
	farSlope := s.probe(&p, w, far, direction)
	if !s.noHigher(p.Loss, s.Loss) {
		return false
	}
	first := s.probe(&p, w, 0, direction)
	return math.Abs(farSlope) < -dead*first && decays(far, func(t float64) float64 {
		return s.probe(&p, w, t, direction) / first
	})
}

// decays reports whether a function that is 1 at zero falls exponentially before
// far: to a sliver of itself as the distance doubles, and yet still there a little
// beyond. One that comes to an end loses so much only in its last stride.
func decays(far float64, f func(t float64) float64) bool {
	const (
		strides = 3 // to a doubling
		sliver  = 0.01
		lost    = 1e-11 // in rounding
	)
	var seen []float64
	for t := 1.0 / 1024; t <= far; t *= math.Exp2(1.0 / strides) {
		value, last := f(t), len(seen)-1
		if !(value > lost) {
			return false
		}
		if last >= strides && seen[last] <= sliver*seen[last-strides] {
			return true
		}
		seen = append(seen, value)
	}
	return false
}

// Loose reports whether the curvature lets the weights move noticeably before the
// loss rises by goal. So it does far down a tail, where the slope is too faint for
// a verdict to tell it from a minimum.
func (s *State) Loose(goal float64) bool {
	const noticeable = 0.01 // of the scales
	c := s.curvatureHere()
	push := randomDirection(len(s.W))
	floats.Div(push, s.function.Scales)
	enough := noticeable * noticeable / goal
	return c != nil && c.solve(push, enough).fall > enough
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
