package minimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/cholesky"
)

// A curvature is the Hessian H at one point, in a form that answers what Newton's
// method and the test of convergence ask of it.
type curvature interface {
	// solve returns Newton's step for a gradient. It may give up once the fall is
	// known to exceed enough.
	solve(gradient []float64, enough float64) newtonStep
	// downhill is like solve, but gives a step downhill whatever H is like.
	downhill(gradient []float64) []float64
	// weak returns a direction in which H is negative or else the part of seed in
	// which it is zero. It may be nil if there is neither.
	weak(seed []float64) []float64
	// size returns about how much of the loss the weights w account for.
	size(w []float64) float64
}

// A newtonStep is −H⁻¹·g, within the directions in which the loss curves upward.
type newtonStep struct {
	step []float64
	// fall is what the step promises: half the square of the Newton decrement. No
	// linear change of the weights alters it.
	fall float64
	// unexplained is the square of the gradient in the other directions, in units
	// of the loss.
	unexplained float64
}

// curvatureHere returns the curvature at the current point, or nil if it has none.
func (s *State) curvatureHere() curvature {
	if s.curvature != nil {
		return s.curvature
	}
	if s.function.Squares != nil {
		if l := s.linearise(s.W); l != nil {
			s.curvature, s.bulk = l, l.size(s.W)
		}
		return s.curvature
	}
	if s.function.Hessian == nil {
		s.curvature = &hessianFree{state: s}
		return s.curvature
	}
	h, err := s.function.Hessian(s.W)
	if err != nil {
		s.fail(err)
	} else if basic.AllFinite(h.RawSymmetric().Data) {
		s.curvature = newDense(h, s.function.Scales, s.pinnedWeights())
	}
	return s.curvature
}

// dense is the curvature of a function that gives its whole Hessian.
type dense struct {
	h      *mat.SymDense
	factor *cholesky.Factor
	scales []float64
}

// newDense returns the curvature of the weights other than those held.
func newDense(h *mat.SymDense, scales []float64, held []int) *dense {
	h = withoutPinned(h, held)
	return &dense{h, cholesky.New(h, 0, scales), scales}
}

func (d *dense) solve(gradient []float64, _ float64) newtonStep {
	newton := solveWith(d.factor, gradient)
	for j, slope := range gradient {
		if slope != 0 && d.h.At(j, j) == 0 { // there is nothing to measure that slope against
			newton.unexplained = math.Inf(1)
		}
	}
	return newton
}

func solveWith(factor *cholesky.Factor, gradient []float64) newtonStep {
	step := negated(gradient)
	unexplained := factor.Solve(step)
	return newtonStep{step, -floats.Dot(step, gradient) / 2, unexplained}
}

// downhill adds to H's diagonal, as Levenberg and Marquardt do, if the directions in
// which H curves upward leave a noticeable part of the gradient unexplained.
func (d *dense) downhill(gradient []float64) []float64 {
	const noticeable, firstShift, growth = 1e-12, 1e-4, 8
	newton := d.solve(gradient, math.Inf(1))
	if newton.unexplained <= noticeable*newton.fall {
		return newton.step
	}
	for shift := firstShift; basic.Finite(shift); shift *= growth {
		if factor := cholesky.New(d.h, shift, d.scales); factor.LeastPivot > shift/2 && factor.Rank == len(gradient) {
			return solveWith(factor, gradient).step
		}
	}
	return negated(gradient)
}

func (d *dense) weak(seed []float64) []float64 { return d.factor.Weak(seed) }

func (d *dense) size(w []float64) (size float64) {
	for j, v := range w {
		size += math.Abs(d.h.At(j, j)) * v * v
	}
	return size
}

func negated(v []float64) []float64 {
	minus := slices.Clone(v)
	floats.Scale(-1, minus)
	return minus
}
