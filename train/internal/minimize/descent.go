package minimize

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// Descent is the [Method] whose steps a gorgonia solver takes. It serves one state.
type Descent struct {
	Solver NewSolver
	Rule   RateRule

	step func(rate float64)
}

// A RateRule decides the rate of each step of descent.
type RateRule interface {
	// Advance is like [Method.Step]. It moves s by calling step, and may take a
	// move back and try another rate.
	Advance(s *State, step func(rate float64)) (moved bool)
	// Rate returns the rate of the next step.
	Rate() float64
}

// Step implements [Method].
func (d *Descent) Step(s *State) bool {
	if d.step == nil {
		d.step = s.stepper(d.Solver)
	}
	return d.Rule.Advance(s, d.step)
}

// stepper returns the function that moves s by a step of a solver, and evaluates it.
func (s *State) stepper(solver NewSolver) func(rate float64) {
	stepper := NewStepper(s.W, s.Gradient, solver)
	var from Point
	return func(rate float64) {
		if s.function.Corners != nil {
			from.set(&s.Point)
		}
		s.fail(stepper.Step(rate))
		s.stopAtCorners(s.W, from.W, from.Gradient)
		s.evaluate(&s.Point)
	}
}

// Fixed is the [RateRule] that never changes its rate, whatever the loss does.
type Fixed float64

// Advance implements [RateRule].
func (f Fixed) Advance(_ *State, step func(rate float64)) bool {
	step(float64(f))
	return true
}

// Rate implements [RateRule].
func (f Fixed) Rate() float64 { return float64(f) }

// BestFirstRate returns, to a factor of four, the rate at which a solver's first
// step lowers the loss most. It leaves s as it was.
func (s *State) BestFirstRate(solver NewSolver) float64 {
	const tries = 100 // in each direction: 4¹⁰⁰ spans any units
	var here Point
	here.set(&s.Point)
	step := s.stepper(solver)
	lossAfter := func(rate float64) float64 {
		defer s.set(&here)
		step(rate)
		if !basic.Finite(s.Loss) {
			return math.Inf(1)
		}
		return s.Loss
	}

	slope := floats.Norm(s.Gradient, 2)
	rate := math.Abs(s.Loss) / slope / slope // right for a parabola that touches zero
	if !basic.Positive(rate) {
		rate = 1
	}
	best := lossAfter(rate)
	for _, factor := range []float64{0.25, 4} {
		for range tries {
			next := lossAfter(rate * factor)
			overshot := factor < 1 && best > here.Loss
			if next >= best && !overshot || s.Err() != nil {
				break
			}
			rate, best = rate*factor, next
		}
	}
	return rate
}

// Cautious is the [RateRule] that never looks at the loss, for a gradient that is not its slope.
// Its rate is the reciprocal of the highest curvature, which it measures at ever longer intervals.
type Cautious struct {
	rate  float64
	steps uint
}

// NewCautious returns the rule that has the given rate until it finds some curvature.
func NewCautious(rate float64) *Cautious { return &Cautious{rate: rate} }

// Advance implements [RateRule].
func (c *Cautious) Advance(s *State, step func(rate float64)) bool {
	if c.steps++; bits.OnesCount(c.steps) == 1 {
		if rate := 1 / s.HighestCurvature(); basic.Positive(rate) {
			c.rate = rate
		}
	}
	step(c.rate)
	return true
}

// Rate implements [RateRule].
func (c *Cautious) Rate() float64 { return c.rate }
