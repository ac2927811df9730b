package lstsq

import (
	"errors"
	"math"
)

// StdErrors returns the standard errors of s.Unscaled, assuming independent
// noise of one variance. A weight that the data does not determine, because its
// column is constant or takes part in a relation, has NaN. The error says why
// there are none at all.
func (s *Solution) StdErrors() ([]float64, error) {
	f, b := s.factor, s.design
	if s.system.l2 > 0 {
		return nil, errors.New("a ridge penalty biases the weights, which leaves their standard errors undefined")
	}
	spare := f.set.Count() - float64(b.rank)
	if spare <= 0 && f.set.Rows() > b.rank {
		return nil, errors.New("the weights count as rows, and add up to too few for standard errors: scale them to the number of observations")
	}
	if spare <= 0 {
		return nil, errors.New("the fit passes through every row, which leaves standard errors undefined: they need more rows than columns")
	}

	// A weight is aᵀw for some a, and its error is in proportion to ‖R⁻ᵀa‖.
	sigma := math.Sqrt(s.MSE) / math.Sqrt(spare)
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
	return errs, nil
}
