package minimize

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// A linearisation is the curvature of a sum of squares.
type linearisation struct {
	r       kernel.Matrix
	factor  float64
	lengths []float64 // of J's columns
	own     *Spectrum // for those lengths, once something has asked for it
}

// A Spectrum is the singular value decomposition U·diag(Values)·Vᵀ of a Jacobian
// whose columns have been divided by their lengths.
type Spectrum struct {
	// Values descend. Only the first Rank of them are more than rounding.
	Values []float64
	Rank   int
	// Directions are the columns of V, in the weights' own units.
	Directions [][]float64
	// Lengths are what the columns were divided by.
	Lengths []float64

	residuals []float64 // Uᵀr
}

// lostInRounding is the singular value, as a share of the largest, below which the
// columns count as dependent.
const lostInRounding = 1e-12

// spectrum decomposes the given columns of J, or returns nil if it cannot.
func (l *linearisation) spectrum(lengths []float64, columns []int) *Spectrum {
	n := len(l.lengths)
	sp := &Spectrum{Lengths: make([]float64, n)}
	scaled := mat.NewDense(n, len(columns), nil)
	for k, j := range columns {
		sp.Lengths[j] = max(lengths[j], 0x1p-500)
		for i, v := range l.r.Col(j)[:n] {
			scaled.Set(i, k, v/sp.Lengths[j])
		}
	}
	var svd mat.SVD
	if !svd.Factorize(scaled, mat.SVDThin) {
		return nil
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	sp.Values, sp.Rank = svd.Values(nil), svd.Rank(lostInRounding)
	for k := range columns {
		direction := make([]float64, n)
		for i, j := range columns {
			direction[j] = v.At(i, k) / sp.Lengths[j]
		}
		sp.Directions = append(sp.Directions, direction)
		sp.residuals = append(sp.residuals, mat.Dot(u.ColView(k), mat.NewVecDense(n, l.r.Col(n)[:n])))
	}
	return sp
}

func (l *linearisation) ownSpectrum() *Spectrum {
	if l.own == nil {
		l.own = l.spectrum(l.lengths, basic.Range(0, len(l.lengths)))
	}
	return l.own
}

// Spectrum returns that of the Jacobian at the current point. It is nil unless the
// function is a sum of squares with a finite Jacobian.
func (s *State) Spectrum() *Spectrum {
	if l, ok := s.curvatureHere().(*linearisation); ok {
		return l.ownSpectrum()
	}
	return nil
}

// step returns the one that minimises ‖J·step + r‖² + damping·‖lengths·step‖², and
// the fall in the first of those terms.
func (sp *Spectrum) step(damping float64) (step []float64, fall float64) {
	step = make([]float64, len(sp.Lengths))
	for k, value := range sp.Values {
		if damping == 0 && k >= sp.Rank {
			break
		}
		share := value * value / (value*value + damping)
		floats.AddScaled(step, -sp.residuals[k]*value/(value*value+damping), sp.Directions[k])
		fall += sp.residuals[k] * sp.residuals[k] * share * (2 - share)
	}
	return step, fall
}

// length returns that of a step, measured by its effect on the residuals.
func (sp *Spectrum) length(step []float64) float64 {
	return floats.Norm(floats.MulTo(make([]float64, len(step)), step, sp.Lengths), 2)
}

func (l *linearisation) solve(gradient []float64, _ float64) newtonStep {
	sp := l.ownSpectrum()
	newton := newtonStep{step: make([]float64, len(gradient))}
	if sp == nil {
		return newtonStep{newton.step, math.Inf(1), 0}
	}
	for k, direction := range sp.Directions {
		slope := floats.Dot(direction, gradient)
		if k >= sp.Rank {
			newton.unexplained += slope * slope / (2 * l.factor)
			continue
		}
		distance := -slope / (2 * l.factor * sp.Values[k] * sp.Values[k])
		floats.AddScaled(newton.step, distance, direction)
		newton.fall -= distance * slope / 2
	}
	return newton
}

func (l *linearisation) downhill(gradient []float64) []float64 { return l.solve(gradient, 0).step }

func (l *linearisation) weak(seed []float64) []float64 {
	sp := l.ownSpectrum()
	if sp == nil || sp.Rank == len(seed) {
		return nil
	}
	weak, scaled := make([]float64, len(seed)), make([]float64, len(seed))
	floats.Mul(floats.MulTo(scaled, seed, sp.Lengths), sp.Lengths)
	for _, direction := range sp.Directions[sp.Rank:] {
		floats.AddScaled(weak, floats.Dot(direction, scaled), direction)
	}
	return weak
}

func (l *linearisation) size(w []float64) (size float64) {
	for j, v := range w {
		size += 2 * l.factor * (l.lengths[j] * v) * (l.lengths[j] * v)
	}
	return size
}
