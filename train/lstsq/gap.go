package lstsq

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/kernel"
)

type gapScratch struct{ offset, ordered, image []float64 }

func newGapScratch(s *system) *gapScratch {
	return &gapScratch{make([]float64, s.cols), make([]float64, len(s.order)), make([]float64, s.rank)}
}

// Gap returns how far the loss at the design weights w lies above s.Loss. It is
// taken as ‖R·(w − s.Weights)‖², so it stays accurate far below the rounding
// error of the losses themselves. Gap does not allocate once warm, and panics
// unless w is as long as s.Weights.
func (s *Solution) Gap(w []float64) float64 {
	b := s.system
	if len(w) != b.cols {
		panic("lstsq: wrong number of weights")
	}
	if b.rank == 0 {
		return 0
	}
	scratch := s.scratch.Get().(*gapScratch)
	offset, ordered, image := scratch.offset, scratch.ordered, scratch.image
	b.rotation.apply(kernel.Column(floats.SubTo(offset, w, s.Weights)))
	for k, j := range b.order {
		ordered[k] = offset[j]
	}
	clear(image)
	// Going by strips skips most of the zeros below the diagonal.
	const width = 32
	for j := 0; j < len(ordered); j += width {
		end := min(j+width, len(ordered))
		strip := b.t.Block(0, j, min(end, b.rank), end-j)
		kernel.MulAdd(kernel.Column(image[:strip.Rows]), &strip, kernel.Column(ordered[j:end]))
	}
	beyond := offset[len(ordered):]
	gap := dot(image, image) + b.l2*dot(beyond, beyond)
	s.scratch.Put(scratch)
	return gap
}

// Goal returns the gap at which descent has converged to the tolerance tol. That is
// tol·s.Loss or, for data that is fitted to within its rounding, tol·10⁻⁶·var y.
// It is never less than the gap at which rounding stalls descent, as it soon does
// for a constant target or one with a huge offset.
func (s *Solution) Goal(tol float64) float64 {
	size := s.Loss
	if noiseless := square(1e3 * eps * norm(s.system.target)); size <= noiseless {
		size = max(size, 1e-6*s.variance())
	}
	goal := max(tol*size, s.blur())
	// Badly scaled descent can stall anywhere. That is not convergence, so
	// rounding excuses only the last five digits of the predictions.
	excusable := square(1e5 * eps * norm(s.system.target))
	switch {
	case goal >= excusable:
		return goal
	case s.variance() == 0: // there is nothing finer to learn
		return excusable
	}
	return max(goal, min(excusable, s.stall()))
}

// blur returns the gap that is due to columns which are dependent only to within
// the rounding of their offsets. Descent sees the rounding that Solve set aside.
func (s *Solution) blur() float64 {
	b, rounding := s.system, 0.0
	for _, j := range b.order[b.rank:] {
		rounding = math.Hypot(rounding, eps*s.factor.offset(j))
	}
	return square(rounding * (norm(s.Weights[s.factor.first:]) + math.Sqrt(s.Loss)))
}

// stallGap estimates the gap at which descent stops moving, because each update
// is less than half a unit in the last place of its weight. With the Hessian
// 2·RᵀR and a rate that is a share f of the stable limit 1/‖R‖², that happens
// by ‖R·(w − w*)‖ ≈ ε·‖R‖²·‖R⁻ᵀw‖ / 4f, where the signs of w are arbitrary.
func (s *Solution) stallGap() float64 {
	const slowest = 1.0 / 64 // the least f allowed for
	b, rotated := s.system, slices.Clone(s.Weights)
	b.rotation.apply(kernel.Column(rotated))
	w, inverse, size := gather(rotated, b.order[:b.rank]), b.inverse(), spectralNorm(&b.t)
	sum := 0.0
	for k := range b.rank {
		for _, v := range inverse.Col(k)[k:] {
			sum += square(eps / (4 * slowest) * (size * v) * (size * w[k]))
		}
	}
	if math.IsNaN(sum) { // an overflow met a zero
		return math.Inf(1)
	}
	return sum
}

// spectralNorm roughly estimates the largest singular value of a by power iteration.
func spectralNorm(a *kernel.Matrix) float64 {
	if a.Rows == 0 {
		return 0
	}
	x, y := make([]float64, a.Cols), make([]float64, a.Rows)
	for j := range x {
		x[j] = norm(a.Col(j))
	}
	copy(y, a.Col(floats.MaxIdx(x)))
	for range 8 {
		floats.Scale(1/norm(y), y)
		clear(x)
		kernel.DotsAdd(kernel.Column(x), a, kernel.Column(y))
		floats.Scale(1/norm(x), x)
		kernel.Mul(kernel.Column(y), a, kernel.Column(x))
	}
	return norm(y)
}
