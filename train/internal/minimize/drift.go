package minimize

import (
	"math"
	"slices"
)

// Drift marks with a 1 each weight that has gone so far that its value no longer matters: the loss
// is the same at twice that value, and not at zero. It is nil if there is none. The slope there is
// as good as zero, so a verdict cannot tell such a point from a minimum.
func (s *State) Drift(goal float64) (drifted []float64) {
	for j, w := range s.W {
		if w != 0 && (s.driftsAlone(j, goal+s.rounding(s.Loss)) || s.driftsWithOthers(j)) {
			drifted = append(drifted, make([]float64, len(s.W)-len(drifted))...)
			drifted[j] = 1
		}
	}
	return drifted
}

func (s *State) driftsAlone(j int, goal float64) bool {
	same := func(value float64) bool { return math.Abs(s.lossAt(with(s.W, j, value))-s.Loss) <= goal }
	c, alone := s.curvatureHere(), with(make([]float64, len(s.W)), j, s.W[j])
	return c != nil && c.size(alone) <= goal && same(2*s.W[j]) && !same(0)
}

// driftsWithOthers is for a sum of squares whose other weights make up for one, as the top of a
// saturating curve does for its midpoint when the data shows only its foot.
func (s *State) driftsWithOthers(j int) bool {
	const flat, same, higher = 1e-8, 1e-6, 1e-4 // shares of the loss, which keeps few digits so far out
	rise := func(value float64) float64 { return s.FitOthers(j, with(s.W, j, value), s.W, TightFit).Loss/s.Loss - 1 }
	spectrum, w := s.Spectrum(), s.W[j]
	return spectrum != nil && s.function.Squares.Factor*w*w < flat*s.Loss*spectrum.variance(j) && rise(2*w) <= same && !(rise(0) <= higher)
}

// variance returns weight j's entry on the diagonal of (JᵀJ)⁻¹, within the rank.
func (sp *Spectrum) variance(j int) (sum float64) {
	for k, direction := range sp.Directions[:sp.Rank] {
		part := direction[j] / sp.Values[k]
		sum += part * part
	}
	return sum
}

// TightFit is the tolerance of [State.FitOthers] where its loss is wanted in full.
const TightFit = 1e-10

// FitOthers returns the least sum of squares, to the share tol, with weight j held where w has it. The others
// start as in w, or as in another point if that is better. The state itself does not move.
func (s *State) FitOthers(j int, w, another []float64, tol float64) Point {
	const steps = 200
	const slightDamping = 1e-9 // since the start is near the answer
	squares := s.function.Squares
	without := func(all []float64) []float64 { return slices.Delete(slices.Clone(all), j, j+1) }
	whole := func(others []float64) []float64 { return slices.Insert(slices.Clone(others), j, w[j]) }
	f := Function{Squares: &Squares{
		Factor:    squares.Factor,
		Residuals: func(others []float64) ([]float64, error) { return squares.Residuals(whole(others)) },
		Jacobian: func(others []float64) ([][]float64, error) {
			columns, err := squares.Jacobian(whole(others))
			if err != nil {
				return nil, err
			}
			return slices.Delete(slices.Clone(columns), j, j+1), nil
		},
	}}
	rest := NewState(s.ctx, f, without(w))
	if other := NewState(s.ctx, f, without(another)); !(rest.Loss <= other.Loss) && other.Finite() {
		rest = other
	}
	if rest.Finite() && len(w) > 1 {
		rest.Run(&Marquardt{initial: slightDamping}, &Slowing{Tol: tol}, &Limits{Steps: steps})
	}
	squares.last = nil // its columns have been written over
	s.fail(rest.err)
	return Point{W: whole(rest.W), Loss: rest.Loss}
}

// WithZeros returns the weights, with exact zeros for those that are zero as far as the loss can tell.
func (s *State) WithZeros() []float64 {
	w := slices.Clone(s.W)
	for j := range w {
		if s.lossAt(with(w, j, 0)) <= s.Loss {
			w[j] = 0
		}
	}
	return w
}

func (s *State) lossAt(w []float64) float64 {
	p := newPoint(len(w))
	copy(p.W, w)
	s.evaluate(&p)
	return p.Loss
}

// with returns a copy of w that has another value for one weight.
func with(w []float64, j int, value float64) []float64 {
	changed := slices.Clone(w)
	changed[j] = value
	return changed
}
