package datasets

// Variation returns the mean squared error that R² measures a model against.
// That is the variance of the target if the model can shift its predictions, by
// an intercept or a constant feature. Otherwise it is the mean square, as in
// NIST's certified results.
func (s *Set) Variation(intercept bool) float64 {
	y := s.Y.Float64s()
	// Measuring from the first target makes a constant's variance exactly zero.
	var first, shift, sum float64
	if intercept || s.hasConstant() {
		first = y[0]
		for _, v := range y {
			shift += v - first
		}
		shift /= float64(len(y))
	}
	share := 1 / float64(len(y)) // taken first, so that the sum overflows no sooner than the mean
	for _, v := range y {
		v = v - first - shift
		sum += v * share * v
	}
	return sum
}

// hasConstant reports whether some feature is constant and not zero.
func (s *Set) hasConstant() bool {
	x, d := s.X.Float64s(), s.Cols()
	for j, v := range x[:d] {
		i := j
		for i < len(x) && x[i] == v {
			i += d
		}
		if v != 0 && i >= len(x) {
			return true
		}
	}
	return false
}
