package minimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// QuasiNewton is the [Method] that learns the curvature from the changes of the
// gradient along its steps, by the BFGS formula. It serves one state.
//
// It remembers only the last few steps (L-BFGS), unless it is told of kinks.
type QuasiNewton struct {
	// Kinks makes it keep the whole matrix, unless that is too large. A kink is a
	// curvature that it must never forget.
	Kinks bool

	line    lineSearch
	corners cornerTurner
	inverse inverseHessian
}

// An inverseHessian is an estimate of one.
type inverseHessian interface {
	// apply multiplies v by it, in place.
	apply(v []float64)
	// learn makes it turn y, a change of the gradient, into the step that caused it.
	learn(step, y []float64)
}

const (
	recentSteps = 20
	maxFullBFGS = 2000 // weights: 32 MB, and a millisecond a step
)

// Step implements [Method].
func (q *QuasiNewton) Step(s *State) bool { return q.corners.after(s, q.step(s)) }

// step returns the share of its direction that it went.
func (q *QuasiNewton) step(s *State) (length float64) {
	apply := func(v []float64) { firstDirection(s, v) }
	if q.inverse != nil {
		apply = q.inverse.apply
	}
	direction := negated(s.Gradient)
	apply(direction)
	if length = q.line.search(s, direction); length == 0 {
		q.inverse = nil // what it had learnt leads nowhere
		return 0
	}
	step := floats.SubTo(make([]float64, len(s.W)), s.W, q.line.from.W)
	y := floats.SubTo(make([]float64, len(s.W)), s.Gradient, q.line.from.Gradient)
	s.dropAtCorners(y, s.W)
	if !basic.Positive(floats.Dot(step, y)) {
		return length
	}
	switch {
	case q.inverse != nil:
	case q.Kinks && len(step) <= maxFullBFGS:
		q.inverse = newFullBFGS(s, step, y)
	default:
		q.inverse = &limitedBFGS{precondition: s.precondition}
	}
	q.inverse.learn(step, y)
	return length
}

// firstDirection preconditions v, and sizes it to move the weights by their scales.
func firstDirection(s *State, v []float64) {
	s.precondition(v)
	relative := floats.DivTo(make([]float64, len(v)), v, s.function.Scales)
	floats.Scale(math.Sqrt(float64(len(v)))/floats.Norm(relative, 2), v)
}

// limitedBFGS applies its recent steps by Nocedal's two loops.
type limitedBFGS struct {
	precondition func([]float64)
	factor       float64
	steps, ys    [][]float64
}

func (l *limitedBFGS) learn(step, y []float64) {
	forget := max(0, len(l.steps)+1-recentSteps)
	l.steps, l.ys = append(l.steps[forget:], step), append(l.ys[forget:], y)
	// Size the preconditioner to suit the last step.
	image := slices.Clone(y)
	l.precondition(image)
	l.factor = floats.Dot(step, y) / floats.Dot(y, image)
}

func (l *limitedBFGS) apply(v []float64) {
	var parts, bends [recentSteps]float64
	for i, step := range slices.Backward(l.steps) {
		bends[i] = floats.Dot(step, l.ys[i])
		parts[i] = floats.Dot(step, v) / bends[i]
		floats.AddScaled(v, -parts[i], l.ys[i])
	}
	l.precondition(v)
	floats.Scale(l.factor, v)
	for i, step := range l.steps {
		floats.AddScaled(v, parts[i]-floats.Dot(l.ys[i], v)/bends[i], step)
	}
}

// fullBFGS holds the estimate as J·Jᵀ. Kinks drive its condition number past 10¹⁶,
// where the matrix itself would turn indefinite.
type fullBFGS struct {
	j       kernel.Matrix
	preStep []float64 // J times this is the direction of the last step
}

// newFullBFGS starts from the scales, sized to suit the first step or, if that is
// more, all the way so far. Another method may have left s jammed at a kink, and
// BFGS is quick to shrink an estimate but slow to enlarge one.
func newFullBFGS(s *State, step, y []float64) *fullBFGS {
	n, scales := len(step), s.function.Scales
	f := &fullBFGS{kernel.New(n, n), floats.DivTo(make([]float64, n), step, scales)}
	way := floats.Norm(floats.DivTo(make([]float64, n), s.W, scales), 2)
	turn := floats.Norm(floats.MulTo(make([]float64, n), y, scales), 2)
	size := math.Sqrt(max(floats.Dot(step, y)/turn, way) / turn)
	for k, scale := range scales {
		f.j.Col(k)[k] = size * scale
	}
	return f
}

func (f *fullBFGS) apply(v []float64) {
	f.preStep = f.transposedTimes(v)
	kernel.Mul(kernel.Column(v), &f.j, kernel.Column(f.preStep))
}

func (f *fullBFGS) learn(step, y []float64) {
	bend := floats.Dot(step, y)
	change := f.transposedTimes(y)
	floats.Scale(-1/bend, change)
	floats.AddScaled(change, 1/math.Sqrt(bend)/floats.Norm(f.preStep, 2), f.preStep)
	kernel.MulAdd(&f.j, kernel.Column(step), kernel.Row(change))
}

func (f *fullBFGS) transposedTimes(v []float64) []float64 {
	product := make([]float64, len(v))
	kernel.DotsAdd(kernel.Column(product), &f.j, kernel.Column(v))
	return product
}
