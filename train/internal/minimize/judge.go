package minimize

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// A Verdict says whether a point is a minimum.
type Verdict struct {
	// Reason is Converged, NoMinimum, Saddle, Flat, or Continue for none of them.
	Reason Reason
	// Gap is the loss's distance from the minimum as far as the curvature shows,
	// or +Inf. Goal is the gap that the tolerance allows.
	Gap, Goal float64
	// AtKink says that a converged point is not smooth.
	AtKink bool
	// Step is Newton's, from a converged point that is smooth. It gives more digits than the tolerance does.
	Step []float64
	// Lower holds weights with a lower loss, if the test came upon any.
	Lower []float64
	// Escape is, for NoMinimum, the direction in which the loss goes on falling, and for Drifted the weights that have.
	Escape []float64
}

const (
	eps = 0x1p-52

	// Weights cannot be placed more finely than their rounding, which leaves a gap
	// even where the least loss is zero. A method that has stalled is allowed more.
	// These are in units of the last place.
	placement, stalledPlacement = 64, 1e5

	// A slope this small beside the loss's own is rounding, in a direction that the
	// loss does not depend on.
	noSlope = 1e-13

	// A fall this small beside the loss is looked into for a tail. Much later, the
	// tail's curvature would be lost in rounding.
	tailDepth = 1e-8
)

// Judge tests whether the loss is within the share tol of a minimum.
//
// It goes by derivatives, since one huge term can hide every difference of the
// loss. Where the loss is smooth, Newton's step must promise no more than the
// tolerance, the slope must really turn uphill just beyond that step, and no
// direction without curvature may lead down. Failing that, the point may be a
// kink at which nearby gradients surround zero.
func (s *State) Judge(tol float64) Verdict {
	v := Verdict{Gap: math.Inf(1), Goal: tol * math.Abs(s.Loss)}
	if c := s.curvatureHere(); c != nil {
		v = s.judgeSmooth(c, tol)
	}
	if v.Reason == Continue && s.function.Piecewise && s.slowed(tol) {
		s.judgeKink(&v, tol)
	}
	return v
}

func (s *State) judgeSmooth(c curvature, tol float64) Verdict {
	size, ulps := c.size(s.W), float64(placement)
	if s.Stalled {
		ulps = stalledPlacement
	}
	floor := size * (ulps * eps) * (ulps * eps)
	floor = max(floor, tol*s.nearZero(size))
	v := Verdict{Goal: tol*math.Abs(s.Loss) + floor}
	tail := tailDepth * (math.Abs(s.Loss) + math.Abs(s.Start-s.Loss))

	newton := c.solve(s.Gradient, max(v.Goal, tail))
	v.Gap = newton.fall
	if newton.fall <= tail && s.levelsOff(s.W, newton.step) {
		v.Reason, v.Escape = NoMinimum, newton.step
		return v
	}
	if !(v.Gap <= v.Goal) {
		return v
	}

	magnitude := s.magnitude()
	v.Goal = tol*magnitude + floor
	switch {
	case v.Gap > v.Goal:
	case !(newton.unexplained <= noSlope*noSlope*(magnitude+size)), !s.turnsUphill(c, newton.step, v.Goal):
		v.Gap = math.Inf(1)
	default:
		v.Reason, v.Step = Converged, newton.step
		s.explore(c, &v, size)
	}
	return v
}

// nearZero returns the size that the loss of an Exact function counts as having when
// it is smaller, since a tolerance cannot be a share of zero. size is what the
// weights account for.
func (s *State) nearZero(size float64) float64 {
	const share = 1e-6
	if !s.function.Exact {
		return 0
	}
	return share * max(0, min(size, s.Start-s.Loss))
}

func (s *State) magnitude() float64 {
	if s.function.Magnitude == nil {
		return math.Abs(s.Loss)
	}
	magnitude, err := s.function.Magnitude(s.W)
	s.fail(err)
	return min(magnitude, math.Abs(s.Loss))
}

// turnsUphill checks what the curvature promises, since it may vanish along the
// step, as it does beside one huge value. It takes the step, which settles the
// directions that behave, and looks well beyond the end of the next.
func (s *State) turnsUphill(c curvature, step []float64, goal float64) bool {
	const beyond = 4 // times as far as the goal allows: Newton covers ⅓ of the way on a quartic
	after, far := newPoint(len(step)), newPoint(len(step))
	s.probe(&after, s.W, 1, step)
	next := c.solve(after.Gradient, math.Inf(1))
	if next.fall == 0 {
		return true
	}
	return next.fall <= goal && s.probe(&far, after.W, beyond*math.Sqrt(goal/next.fall), next.step) >= 0
}

// explore looks where the derivatives say nothing, and overrules a verdict of
// Converged if what it finds there shows it to be wrong.
func (s *State) explore(c curvature, v *Verdict, size float64) {
	seed := randomDirection(len(s.W))
	floats.Mul(seed, s.function.Scales)
	weak := c.weak(seed)
	if weak == nil {
		// A slope of exactly zero may be only the convention for a peak, as of −|w|.
		for j, slope := range s.Gradient {
			if slope != 0 {
				seed[j] = 0
			}
		}
		s.lookAlong(seed, v)
		return
	}
	level := s.lookAlong(weak, v)
	if level && size == 0 && s.Loss == s.Start && s.Loss != 0 && c.size(s.function.Scales) == 0 {
		v.Reason = Flat
	}
	// A long step may have gone so far down a tail that it looks like a plain.
	if plain := c.weak(s.W); s.levelsOff(floats.SubTo(seed, s.W, plain), plain) {
		v.Reason, v.Escape = NoMinimum, plain
	}
}

// lookAlong makes the verdict Saddle if the loss is lower either way along a
// direction. It reports whether the loss is level there.
func (s *State) lookAlong(direction []float64, v *Verdict) (level bool) {
	p := newPoint(len(direction))
	reach := floats.Norm(floats.DivTo(p.W, direction, s.function.Scales), math.Inf(1))
	if !basic.Positive(reach) {
		return false
	}
	level = true
	for _, t := range []float64{1, -1, 0.01, -0.01} {
		s.probe(&p, s.W, t/reach, direction)
		level = level && p.Loss == s.Loss
		if s.Exceeds(p.Loss + v.Goal) {
			v.Reason, v.Lower = Saddle, p.W
			break
		}
	}
	return level
}
