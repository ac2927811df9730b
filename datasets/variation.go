package datasets

import "slices"

// Variation returns the mean squared error that R² measures a model against.
// That is the variance of the target if the model can shift its predictions, by
// an intercept or a constant feature. Otherwise it is the mean square, as in
// NIST's certified results.
func (s *Set) Variation(intercept bool) float64 { return s.Variations(intercept)[0] }

// Variations is like [Set.Variation], for each of several targets.
func (s *Set) Variations(intercept bool) (variations []float64) {
	shifts := intercept || s.hasConstant()
	for j := range s.Targets() {
		variations = append(variations, s.variationOf(j, shifts))
	}
	return variations
}

func (s *Set) variationOf(target int, shifts bool) float64 {
	y, k, count := s.targets()[target:], s.Targets(), s.Count()
	// Measuring from the first target makes a constant's variance exactly zero.
	var first, shift, sum float64
	if shifts {
		first = y[0]
		for i := range s.Rows() {
			shift += s.Weight(i) * (y[i*k] - first)
		}
		shift /= count
	}
	share := 1 / count // taken first, so that the sum overflows no sooner than the mean
	for i := range s.Rows() {
		v := y[i*k] - first - shift
		sum += v * (share * s.Weight(i)) * v
	}
	return sum
}

// hasConstant reports whether some feature is constant and not zero.
func (s *Set) hasConstant() bool {
	for j, v := range s.X.Float64s()[:s.Cols()] {
		if v != 0 && s.IsConstant(j) {
			return true
		}
	}
	return false
}

// IsConstant reports whether feature j is the same in every row.
func (s *Set) IsConstant(j int) bool {
	x, d := s.X.Float64s(), s.Cols()
	for i := j + d; i < len(x); i += d {
		if x[i] != x[j] {
			return false
		}
	}
	return true
}

// A RunningVariation is [Set.Variation] for rows that are seen one at a time.
type RunningVariation struct {
	rows float64
	// The mean is measured from the first target. Welford's rule updates it and
	// the sum of the squared deviations.
	first, mean, squares float64

	firstRow  []float64
	constants []int // the features that are constant so far, and not zero
}

// Add counts a row with the features x and the target y.
func (v *RunningVariation) Add(x []float64, y float64) {
	if v.rows == 0 {
		v.first, v.firstRow = y, slices.Clone(x)
		for j, value := range x {
			if value != 0 {
				v.constants = append(v.constants, j)
			}
		}
	}
	if len(v.constants) > 0 {
		v.constants = slices.DeleteFunc(v.constants, func(j int) bool { return x[j] != v.firstRow[j] })
	}
	v.rows++
	gap := y - v.first - v.mean
	v.mean += gap / v.rows
	v.squares += gap * (y - v.first - v.mean)
}

// Value returns the variation of the rows so far.
func (v *RunningVariation) Value(intercept bool) float64 {
	variance, mean := v.squares/v.rows, v.first+v.mean
	if intercept || len(v.constants) > 0 {
		return variance
	}
	return variance + mean*mean
}
