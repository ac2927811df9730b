package lstsq

import "math"

// Classical returns the standard errors for noise as large as the residuals show.
func (s *Solution) Classical() []float64 {
	return s.StdErrors(math.Sqrt(s.MSE) / math.Sqrt(s.factor.set.Count()-float64(s.Rank)))
}
