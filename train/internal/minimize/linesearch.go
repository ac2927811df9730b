package minimize

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A lineSearch moves a state along a direction until the loss has fallen and its
// slope has flattened. These are the weak Wolfe conditions, which also hold just
// past a kink (Lewis and Overton).
type lineSearch struct {
	// from is the point that the last search left.
	from, trial, best Point

	lastGain  float64 // that the last step to make progress promised
	idleSteps int     // since that one
}

// flattened is the share of the first slope that may remain.
const flattened = 0.9

// search starts with a step of the direction's own length, and returns how many
// such lengths it moved: zero if it found nothing better.
func (l *lineSearch) search(s *State, direction []float64) (length float64) {
	const (
		growth = 4
		tries  = 200 // 4²⁰⁰ reaches the depth at which a loss counts as unbounded
		finest = 1e-15
	)
	if l.trial.W == nil {
		l.trial = newPoint(len(direction))
	}
	corner := s.firstCorner(direction)
	firstSlope := floats.Dot(s.Gradient, direction)
	if !(firstSlope < 0) {
		return 0
	}
	// Where rounding hides the change of the loss, slopes bound it: a convex loss
	// rises no faster along a stretch than at its end.
	tooLong, change := math.Inf(1), 0.0
	for t, try := 1.0, 0; try < tries && s.Err() == nil; try++ {
		slope := s.probe(&l.trial, s.W, t, direction)
		atMost := change + (t-length)*slope
		pastKink := length > 0 && atMost < 0 && s.noHigher(l.trial.Loss, s.Loss)
		if pastKink || s.improves(&s.Point, &l.trial) {
			length, change = t, atMost
			l.best.set(&l.trial)
			if slope >= flattened*firstSlope {
				break
			}
		} else {
			tooLong = t
		}
		switch {
		case math.IsInf(tooLong, 1):
			t *= growth
		case length == 0:
			// Aiming for the lowest point would land on kinks, and jam there. So it
			// halves, and cuts deeper only if the direction is far too long.
			t = math.Ldexp(t, -1-try/4)
			if t < corner && corner < tooLong { // or a weight would near zero, but never get there
				t = corner
			}
		default:
			t = (length + tooLong) / 2
		}
		if t-length <= finest*t {
			break
		}
	}
	if length == 0 || floats.Equal(l.best.W, s.W) || l.wanders(s, -length*firstSlope) {
		return 0
	}
	l.from.set(&s.Point)
	s.set(&l.best)
	return length
}

// wanders reports whether the steps are only following rounding errors. Real ones
// lower the loss or, where that is hidden, promise ever less as they close in.
func (l *lineSearch) wanders(s *State, gain float64) bool {
	const patience = 30 // steps, and one more for each weight: BFGS learns a direction at a time
	if l.lastGain == 0 || l.best.Loss < s.Lowest || gain < l.lastGain/2 {
		l.lastGain, l.idleSteps = gain, 0
	}
	l.idleSteps++
	return l.idleSteps > patience+len(s.W)
}
