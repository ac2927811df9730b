package minimize

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// kinkTol is the finest tolerance for a method that has stalled at a kink, where
// the loss goes as the distance and not as its square.
const kinkTol = 1e-10

// judgeKink tests whether the shortest convex combination of nearby gradients is
// about zero. A gradient is nearby if its tangent plane passes within the goal of
// the loss here. For a convex loss, every such plane lies below the whole loss,
// so a level combination of them proves the minimum (Lemaréchal's ε-descent).
//
// It looks for each gradient in the direction that those so far leave open, and
// so either closes in on zero or comes upon a lower loss.
func (s *State) judgeKink(v *Verdict, tol float64) {
	const (
		aboutZero = 1e-7 // of the longest gradient: what solving by their products allows
		maxSize   = 2000 // gradients kept, whose memory goes as the square
	)
	scales := s.function.Scales
	search := &kinkSearch{state: s, trial: newPoint(len(scales)), distance: eps}
	if s.Stalled {
		tol = max(tol, kinkTol)
	}
	search.goal = tol * s.magnitude()
	for j, g := range s.Gradient {
		search.goal += placement * eps * math.Abs(g*s.W[j])
	}

	hull := newHull(floats.MulTo(make([]float64, len(scales)), s.Gradient, scales))
	for range 50 * (len(scales) + 2) {
		length := floats.Norm(hull.shortest, 2)
		if length <= aboutZero*hull.longest && length > 0 || length == 0 && len(hull.points) > 1 {
			v.Reason, v.AtKink, v.Gap, v.Goal = Converged, true, search.goal, search.goal
			return
		}
		if length == 0 || len(hull.points) > maxSize || s.Err() != nil {
			return
		}
		direction := floats.MulTo(make([]float64, len(scales)), hull.shortest, scales)
		floats.Scale(-1/length, direction)
		gradient, lower := search.opposing(direction)
		if gradient == nil {
			v.Lower = lower
			return
		}
		floats.Mul(gradient, scales)
		if !hull.add(gradient) {
			return
		}
	}
}

// A kinkSearch finds nearby gradients.
type kinkSearch struct {
	state    *State
	goal     float64
	trial    Point
	distance float64 // at which the last one was found
}

// A tangent touches the loss at some distance along a line.
type tangent struct {
	gradient        []float64
	distance, slope float64
	below           float64 // how far it passes below the loss at distance 0
}

// opposing returns a nearby gradient that does not fall in the given direction.
// If there is none, it returns weights at which the loss is lower, if it can.
func (k *kinkSearch) opposing(direction []float64) (gradient, lower []float64) {
	const tries, growth = 200, 8
	s := k.state
	here := tangent{gradient: s.Gradient, slope: floats.Dot(s.Gradient, direction)}
	if here.slope >= 0 {
		return mix(here, here, 0), nil
	}
	down, up := here, tangent{distance: math.Inf(1)}
	t := max(k.distance, k.goal/-here.slope)
	for range tries {
		next := k.touch(t, direction, here.slope)
		fall := max(s.Loss-k.trial.Loss-s.rounding(s.Loss), -t*next.slope)
		switch {
		case !k.trial.Finite():
			up = tangent{distance: t}
		case fall > k.goal/2:
			return nil, k.onward(t, direction)
		case next.slope < 0:
			down = next
		default:
			up = next
		}
		// Take as much of the rising tangent as keeps the mixture nearby.
		share := 1.0
		if up.below > k.goal {
			share = (k.goal - down.below) / (up.below - down.below)
		}
		if up.gradient != nil && share*up.slope+(1-share)*down.slope >= 0 {
			k.distance = up.distance * share
			return mix(down, up, share), nil
		}
		t = min(t*growth, (down.distance+up.distance)/2)
	}
	return nil, nil
}

// onward returns the weights at distance t, or as much farther as the loss goes on
// falling. A method that is jammed would otherwise gain only the goal at each try.
func (k *kinkSearch) onward(t float64, direction []float64) []float64 {
	s := k.state
	for loss := k.trial.Loss; s.probe(&k.trial, s.W, 2*t, direction) < 0 && s.noHigher(k.trial.Loss, loss); t *= 2 {
		loss = k.trial.Loss
	}
	return floats.AddScaledTo(k.trial.W, s.W, t, direction)
}

// touch returns the tangent at distance t, given the slope at 0. Where rounding
// hides the change of the loss, convexity bounds it by the slopes.
func (k *kinkSearch) touch(t float64, direction []float64, firstSlope float64) tangent {
	s := k.state
	k.trial.Gradient = make([]float64, len(direction))
	slope := s.probe(&k.trial, s.W, t, direction)
	measured := math.Abs(s.Loss-k.trial.Loss+t*slope) + s.rounding(s.Loss)
	return tangent{k.trial.Gradient, t, slope, min(measured, t*math.Abs(slope-firstSlope))}
}

// mix returns a's gradient with the given share of it replaced by b's.
func mix(a, b tangent, share float64) []float64 {
	mixed := floats.ScaleTo(make([]float64, len(a.gradient)), 1-share, a.gradient)
	floats.AddScaled(mixed, share, b.gradient)
	return mixed
}
