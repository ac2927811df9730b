package lstsq

import "math"

// StdErrors returns the standard errors of s.Unscaled, given the one that the noise would cause in a
// plain mean of the rows. They assume independent noise of one variance, and no penalty. A weight that the
// data does not determine, because its column is constant or takes part in a relation, has NaN.
func (s *Solution) StdErrors(sigma float64) []float64 {
	// A weight is aᵀw for some a, and its error is in proportion to ‖R⁻ᵀa‖.
	f, b := s.factor, s.design
	errs := make([]float64, f.cols)
	inverse, a := b.inverse(), make([]float64, b.rank)
	for k, j := range b.order[:b.rank] {
		errs[j] = sigma * (norm(inverse.Col(k)[k:]) / math.Abs(f.scale(j)))
	}
	if f.scaler.Intercept {
		// Undoing the centring brings every weight into the intercept.
		for k, j := range b.order[:b.rank] {
			a[k] = -f.offset(j)
		}
		a[0] = 1
		solveTransposed(&b.t, a)
		errs[0] = sigma * norm(a)
	}

	for r := range s.relations() {
		errs[r.column] = math.NaN()
		for _, t := range r.terms {
			errs[t.column] = math.NaN()
		}
		if r.constant != 0 {
			errs[0] = math.NaN()
		}
	}
	return errs
}
