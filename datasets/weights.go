package datasets

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// Weight returns how many times a row counts.
func (s *Set) Weight(row int) float64 {
	if s.Weights == nil {
		return 1
	}
	return s.Weights[row]
}

// Count returns the number of rows, each counted as often as its weight says.
func (s *Set) Count() float64 {
	if s.Weights == nil {
		return float64(s.Rows())
	}
	return floats.Sum(s.Weights)
}

// Counted returns the rows whose weight is not zero.
func (s *Set) Counted() *Set {
	if !slices.Contains(s.Weights, 0) {
		return s
	}
	return s.subset(func(i int) bool { return s.Weights[i] > 0 })
}

func (s *Set) checkWeights() error {
	if s.Weights == nil {
		return nil
	}
	if len(s.Weights) != s.Rows() {
		return fmt.Errorf("there are %d weights for %d rows: give one for each, or none", len(s.Weights), s.Rows())
	}
	for i, w := range s.Weights {
		if w != 0 && !basic.Positive(w) {
			return fmt.Errorf("row %d has the weight %v: it must be finite, and zero or more", i+1, w)
		}
	}
	if !basic.Positive(s.Count()) {
		return errors.New("the weights add up to zero, or to too much: rescale them")
	}
	return nil
}
