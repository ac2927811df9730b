// Package minimize finds the minima of plain functions. It knows nothing of
// data sets, graphs or prose.
//
// A run has parts that know nothing of each other. A [Method] takes steps; for
// [Descent], a [RateRule] sizes them; and each [Stopper] may end the run, with a
// [Reason]. They meet only in the [State].
package minimize

import (
	"context"
	"math"
	"slices"
)

// A Method moves a state to a point that it expects to be better.
type Method interface {
	// Step reports false, and leaves the point alone, if it has no step to take.
	Step(s *State) (moved bool)
}

// A Stopper looks at the start of a run and at the state after each step.
type Stopper interface {
	Check(s *State) Reason
}

// A Reason says why a run ended.
type Reason string

// The reasons.
const (
	Continue    Reason = ""            // it has not
	Converged   Reason = "converged"   // the loss is shown to be within the tolerance of the least
	NoMinimum   Reason = "no minimum"  // the loss falls ever more slowly as the weights grow without end
	Drifted     Reason = "drifted"     // a weight has gone so far that it no longer changes the loss
	Unbounded   Reason = "unbounded"   // the loss falls without end
	Diverged    Reason = "diverged"    // the loss grew
	OutOfSteps  Reason = "step limit"  // the steps ran out
	Oscillating Reason = "oscillating" // the steps ran out, and some had raised the loss
	Saddle      Reason = "saddle"      // there is no slope, but the loss curves down
	Flat        Reason = "flat"        // there is neither slope nor curvature at the start
	Stalled     Reason = "stalled"     // the method has no step left to take
	Interrupted Reason = "interrupted" // the context ended or the function failed: see [State.Err]
)

// A State is where a run has got to.
type State struct {
	Point
	Step    int     // the steps taken
	Start   float64 // the loss at step 0
	Lowest  float64 // the least loss at any step
	Fall    float64 // of the loss, in the last step
	Stalled bool    // the method has no step left to take

	ctx       context.Context
	function  Function
	err       error
	bulk      float64 // the size of the squares whose rounding the loss has kept
	lastLoss  float64
	curvature curvature // at Point, once something has asked for it
}

// NewState returns the state of a run of f that starts at w.
func NewState(ctx context.Context, f Function, w []float64) *State {
	s := &State{ctx: ctx, Point: newPoint(len(w))}
	s.Restart(f, w)
	return s
}

// Unevaluated returns a state that has no function, for a run that takes its steps elsewhere and fills it in.
func Unevaluated(ctx context.Context) *State { return &State{ctx: ctx} }

// Restart begins a run of another function. A method that has served s can go on with
// what it has learnt, which helps if the two are much alike.
func (s *State) Restart(f Function, w []float64) {
	if f.Scales == nil {
		f.Scales = slices.Repeat([]float64{1}, len(w))
	}
	if f.Eval == nil {
		f.Eval = s.evalSquares
	}
	*s = State{ctx: s.ctx, function: f, Point: s.Point}
	copy(s.W, w)
	s.evaluate(&s.Point)
	s.Start, s.Lowest, s.lastLoss = s.Loss, s.Loss, s.Loss
	s.bulk = math.Abs(s.Loss)
}

// Run takes steps of m until one of the stoppers gives a reason not to, asking
// them in order. Another method may then go on from the same state.
func (s *State) Run(m Method, stoppers ...Stopper) Reason {
	s.Stalled = false
	for {
		for _, stopper := range stoppers {
			if reason := stopper.Check(s); reason != Continue && s.Err() == nil {
				return reason
			}
		}
		switch {
		case s.Err() != nil:
			return Interrupted
		case s.Stalled:
			return Stalled
		case m.Step(s):
			s.count()
		default:
			s.Stalled = true
		}
	}
}

// StepTo takes a step of the caller's own, to the weights w.
func (s *State) StepTo(w []float64) {
	s.MoveTo(w)
	s.count()
}

// MoveTo is how a [Method] of another package moves s.
func (s *State) MoveTo(w []float64) {
	copy(s.W, w)
	s.evaluate(&s.Point)
}

func (s *State) count() {
	s.Step++
	s.Lowest = min(s.Lowest, s.Loss)
	s.Fall, s.lastLoss = s.lastLoss-s.Loss, s.Loss
	s.curvature = nil
}

// slowed reports whether the last step, if any, gained less than the share tol.
func (s *State) slowed(tol float64) bool {
	return s.Stalled || s.Fall <= tol*max(math.Abs(s.Loss), s.nearZero(math.Inf(1)))+s.rounding(s.Loss)
}

// Twin returns s in other coordinates, in which the function is f and the
// weights are w.
func (s *State) Twin(f Function, w []float64) *State {
	twin := NewState(s.ctx, f, w)
	twin.Step, twin.Start, twin.Stalled, twin.bulk = s.Step, s.Start, s.Stalled, s.bulk
	return twin
}

// Err returns the first error of the function, or else the context's. Once there
// is one, every search in this package ends early.
func (s *State) Err() error {
	if s.err != nil {
		return s.err
	}
	return s.ctx.Err()
}

// fail keeps err if it is the first.
func (s *State) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}
