package pipeline

import (
	"fmt"
	"math"
	"slices"
)

// A Relation is a weighted sum of features that was all but the same in every
// training row. The data says nothing of a row in which it is not.
type Relation struct {
	Equation string    `json:"equation"` // for people, as in "b = 2·a"
	Features []int     `json:"features"`
	Factors  []float64 `json:"factors"`
	Least    float64   `json:"least"`
	Most     float64   `json:"most"`
}

// Sum returns the weighted sum for a row, and the size of its terms.
func (r *Relation) Sum(row []float64) (sum, size float64) {
	for k, j := range r.Features {
		term := r.Factors[k] * row[j]
		sum += term
		size += math.Abs(term)
	}
	return sum, size
}

// Holds reports whether the relation holds for a row of features.
func (r *Relation) Holds(row []float64) bool {
	const rounding = 1e-14 // a file may have only 15 digits
	sum, size := r.Sum(row)
	return r.Least-rounding*size <= sum && sum <= r.Most+rounding*size
}

// Check reports a relation that cannot be one between so many features.
func (r *Relation) Check(features int) error {
	outside := func(j int) bool { return j < 0 || j >= features }
	if len(r.Features) == 0 || len(r.Features) != len(r.Factors) || slices.ContainsFunc(r.Features, outside) || r.Least > r.Most {
		return fmt.Errorf("the relation %q does not fit its features", r.Equation)
	}
	return nil
}

// Constant returns the relation which says that a feature has just one value.
func Constant(name string, feature int, value float64) Relation {
	return Relation{fmt.Sprintf("%s = %v", name, value), []int{feature}, []float64{1}, value, value}
}

// ScaledAway returns a relation for each feature that the scaler takes for a constant.
func (p *Pipeline) ScaledAway() (constants []Relation) {
	for j, name := range p.Schema.Features() {
		if p.Scaler.Scale[j] == 0 {
			constants = append(constants, Constant(name, j, p.Scaler.Center[j]))
		}
	}
	return constants
}
