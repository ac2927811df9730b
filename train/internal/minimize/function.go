package minimize

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
)

// A Function is a loss to minimise. Only Eval, or else Squares, is required.
type Function struct {
	// Eval returns the loss at w and fills in its gradient.
	Eval func(gradient, w []float64) (float64, error)

	// HessianTimes sets product to the Hessian at w times v. The default takes
	// differences of the gradient.
	HessianTimes func(product, w, v []float64) error

	// Hessian returns the Hessian at w. Without it, Newton's equations are solved
	// by conjugate gradients.
	Hessian func(w []float64) (*mat.SymDense, error)

	// Squares says that the loss is a sum of them. It overrules the Hessian.
	Squares *Squares

	// Magnitude returns the size of the loss at w that a tolerance is a share of.
	// It can leave out a constant or an outlier. The default is the loss's own.
	Magnitude func(w []float64) (float64, error)

	// Precondition multiplies v, in place, by a rough inverse of the Hessian, up to
	// a factor. The default multiplies by the squares of Scales.
	Precondition func(v []float64)

	// Scales has, for each weight, a change that matters but does not swamp the
	// loss. The default is 1.
	Scales []float64

	// Exact says that the loss is no measurement, so that a least value of zero need
	// not be approached to the last digit.
	Exact bool

	// Corners says that the loss includes Corners[j]·|w[j]|, whose slope Eval takes
	// to be 0 at zero. Weights then come to rest at exactly zero.
	Corners []float64

	// Piecewise says that the loss is made of pieces, and so may have kinks.
	Piecewise bool
}

// A Point is some weights, with the loss and its gradient there.
type Point struct {
	W, Gradient []float64
	Loss        float64
}

func newPoint(size int) Point {
	return Point{W: make([]float64, size), Gradient: make([]float64, size)}
}

// set makes p a copy of q, in the memory that p has.
func (p *Point) set(q *Point) {
	p.W = append(p.W[:0], q.W...)
	p.Gradient = append(p.Gradient[:0], q.Gradient...)
	p.Loss = q.Loss
}

// Finite reports whether the loss and its gradient are.
func (p *Point) Finite() bool { return basic.Finite(p.Loss) && basic.AllFinite(p.Gradient) }

// evaluate fills in p from its weights.
func (s *State) evaluate(p *Point) {
	loss, err := s.function.Eval(p.Gradient, p.W)
	p.Loss = loss
	if err != nil {
		s.fail(err)
		p.Loss = math.NaN()
	}
	s.shortenAtCorners(p)
}

// probe makes p the point at w + t·direction, and returns its slope that way.
func (s *State) probe(p *Point, w []float64, t float64, direction []float64) (slope float64) {
	floats.AddScaledTo(p.W, w, t, direction)
	s.stopAtCorners(p.W, w, s.Gradient)
	s.evaluate(p)
	if s.function.Corners != nil && t != 0 {
		direction = slices.Clone(direction)
		s.dropAtCorners(direction, p.W)
	}
	return floats.Dot(p.Gradient, direction)
}

// hessianTimes sets product to the Hessian at the current point times v.
func (s *State) hessianTimes(product, v []float64) {
	if s.function.HessianTimes != nil {
		s.fail(s.function.HessianTimes(product, s.W, v))
		s.dropPinned(product)
		return
	}
	// A central difference is most accurate at about the cube root of the rounding.
	const share = 1e-5
	reach := 0.0
	for i, scale := range s.function.Scales {
		reach = math.Hypot(reach, v[i]/(scale+math.Abs(s.W[i])))
	}
	if reach == 0 {
		clear(product)
		return
	}
	t, p := share/reach, newPoint(len(v))
	s.probe(&p, s.W, t, v)
	copy(product, p.Gradient)
	s.probe(&p, s.W, -t, v)
	floats.Sub(product, p.Gradient)
	floats.Scale(0.5/t, product)
}

// HighestCurvature estimates the size of the Hessian's largest eigenvalue at the
// current point, by power iteration.
func (s *State) HighestCurvature() (curvature float64) {
	const iterations = 20 // a rate needs only a digit or two
	v, product := randomDirection(len(s.W)), make([]float64, len(s.W))
	for range iterations {
		length := floats.Norm(v, 2)
		if !basic.Positive(length) || s.Err() != nil {
			break
		}
		floats.Scale(1/length, v)
		s.hessianTimes(product, v)
		curvature = floats.Norm(product, 2)
		v, product = product, v
	}
	return curvature
}

// randomDirection returns the same one every time.
func randomDirection(size int) []float64 {
	random := rand.New(rand.NewPCG(1, 1))
	direction := make([]float64, size)
	for i := range direction {
		direction[i] = random.NormFloat64()
	}
	return direction
}

func (s *State) precondition(v []float64) {
	if s.function.Precondition != nil {
		s.function.Precondition(v)
		return
	}
	for i, scale := range s.function.Scales {
		v[i] *= scale * scale
	}
}

// rounding estimates the error in a loss. A sum of squares keeps the absolute error
// of its residuals, hence the roots. Those are taken to be as large as they were at
// the start, unless a Jacobian says better.
func (s *State) rounding(loss float64) float64 {
	size := math.Abs(loss)
	return 1e-15 * math.Sqrt(size) * math.Sqrt(max(size, s.bulk))
}

// noHigher reports whether loss is at most other, as far as rounding lets one tell.
func (s *State) noHigher(loss, other float64) bool {
	const cancelling = 1e5 // times its usual rounding: the error of a loss whose terms cancel
	return loss <= other+cancelling*s.rounding(other)
}

// Exceeds reports whether the loss is clearly above another.
func (s *State) Exceeds(loss float64) bool { return loss < s.Loss && !s.noHigher(s.Loss, loss) }

// improves reports whether a step from one point to another is worth keeping.
//
// It is if the loss fell by a share of what its slope promised (Armijo's rule).
// But near a minimum, or beside one huge term, rounding hides the fall. Then it
// is enough that the slope at the end is not yet clearly uphill (after Hager and
// Zhang's approximate Wolfe conditions).
func (s *State) improves(from, to *Point) bool {
	const (
		share     = 1e-4 // of the promised fall
		overshoot = 0.1  // the uphill slope allowed, as a share of the downhill one
	)
	var promised, final float64
	for i, w := range to.W {
		move := w - from.W[i]
		promised += move * from.Gradient[i]
		final += move * to.Gradient[i]
	}
	rise := to.Loss - from.Loss
	switch {
	case !basic.Finite(rise + final):
		return false
	case rise < share*promised:
		return true
	}
	return s.noHigher(to.Loss, from.Loss) && final <= -overshoot*promised
}
