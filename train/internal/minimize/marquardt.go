package minimize

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// Marquardt is the [Method] of Levenberg and Marquardt, for a function with
// Squares. It has Moré's scaling, Nielsen's damping, and Transtrum and Sethna's
// geodesic acceleration, which bends each step to follow a curved valley. It serves
// one state.
type Marquardt struct {
	lengths []float64 // the longest that each of the Jacobian's columns has lately been
	initial float64   // the first damping, if it is not the usual
	damping float64
	// curving is the last acceleration's length over the square of its step's.
	curving float64
	trial   Point
}

const (
	firstDamping = 1e-3 // the scaled Jacobian's columns have length 1
	// Remembering a column's length keeps its weight from flying off as its effect
	// vanishes. Remembering it for ever would freeze a weight that really shrinks.
	fading      = 0.5
	mostDamping = 1e20 // leaves a step that moves no weight
)

// Step implements [Method].
func (m *Marquardt) Step(s *State) bool {
	l, ok := s.curvatureHere().(*linearisation)
	if !ok {
		return false
	}
	if m.lengths == nil {
		m.lengths, m.damping, m.trial = make([]float64, len(s.W)), cmp.Or(m.initial, firstDamping), newPoint(len(s.W))
		m.curving = math.Inf(1)
	}
	for j, length := range l.lengths {
		m.lengths[j] = max(fading*m.lengths[j], length)
	}
	sp := l.spectrum(m.lengths, basic.Range(0, len(s.W)))
	for growth := 2.0; sp != nil && m.damping < mostDamping && s.Err() == nil; growth *= 2 {
		step, fall := sp.step(m.damping)
		promised := l.factor * fall
		visible := s.Exceeds(s.Loss - promised)
		if (!visible || m.accelerate(s, sp, step)) && m.try(s, step) {
			m.relax(visible, (s.Loss-m.trial.Loss)/promised)
			s.set(&m.trial)
			return true
		}
		m.damping *= growth
		m.curving = math.Inf(1)
	}
	m.lengths = nil
	return false
}

// try reports whether a step is worth keeping.
func (m *Marquardt) try(s *State, step []float64) bool {
	if floats.Equal(floats.AddTo(m.trial.W, s.W, step), s.W) {
		return false
	}
	s.evaluate(&m.trial)
	return s.improves(&s.Point, &m.trial)
}

// relax adjusts the damping after a step that gained the given share of what it
// promised, if rounding let that be seen.
func (m *Marquardt) relax(visible bool, share float64) {
	const leastDamping = lostInRounding * lostInRounding
	if !visible {
		share = 1
	}
	surplus := 2*max(share, 0) - 1
	m.damping = max(leastDamping, m.damping*max(1.0/3, 1-surplus*surplus*surplus))
}

// accelerate adds to a step what the residuals' second derivative along it calls
// for. It reports false if that is too much for the step to be trusted.
func (m *Marquardt) accelerate(s *State, sp *Spectrum, step []float64) bool {
	const (
		h      = 0.1  // the share of the step over which the difference is taken
		limit  = 0.75 // of the step's length
		slight = 0.01 // of it: not worth a pass over the rows
	)
	length := sp.length(step)
	if m.curving*length < slight {
		return true
	}
	q := s.function.Squares
	t, err := q.tabulate(s.ctx, s.W)
	if err != nil {
		s.fail(err)
		return false
	}
	short := floats.ScaleTo(make([]float64, len(step)), h, step)
	moved, err := q.Residuals(floats.AddTo(m.trial.W, s.W, short))
	if err != nil {
		s.fail(err)
		return false
	}
	pull, acceleration := t.bend(moved, short), make([]float64, len(step))
	for k, direction := range sp.Directions {
		floats.AddScaled(acceleration, -2/(h*h)*floats.Dot(direction, pull)/(sp.Values[k]*sp.Values[k]+m.damping), direction)
	}
	m.curving = sp.length(acceleration) / length / length
	if !(m.curving*length <= limit) {
		return false
	}
	floats.AddScaled(step, 0.5, acceleration)
	return true
}

// Refinement is the [Method] that takes the last digits from a sum of squares that
// has converged. Losses no longer tell the steps apart, so it takes undamped ones
// for as long as they shrink.
type Refinement struct{ lastFall float64 }

// Step implements [Method].
func (r *Refinement) Step(s *State) bool {
	const nothing = 1e-26 // of the loss: the step is 10⁻¹³ of the residuals
	sp := s.Spectrum()
	if sp == nil {
		return false
	}
	step, fall := sp.step(0)
	if r.lastFall > 0 && fall >= r.lastFall || fall*s.function.Squares.Factor <= nothing*math.Abs(s.Loss) {
		return false
	}
	r.lastFall = fall
	trial := newPoint(len(step))
	s.probe(&trial, s.W, 1, step)
	if !trial.Finite() || !s.noHigher(trial.Loss, s.Loss) {
		return false
	}
	s.set(&trial)
	return true
}
