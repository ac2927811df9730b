package datasets

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets/internal/label"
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

// ClassCounts returns that number for each of the target's levels.
func (s *Set) ClassCounts() []float64 {
	counts := make([]float64, len(s.Target.Levels))
	for i, class := range s.Y.Float64s() {
		counts[int(class)] += s.Weight(i)
	}
	return counts
}

// Counted returns the rows whose weight is not zero, without the classes that only the others have.
func (s *Set) Counted() *Set {
	if !slices.Contains(s.Weights, 0) {
		return s
	}
	counted := s.subset(func(i int) bool { return s.Weights[i] > 0 })
	if len(s.Target.Levels) == 0 {
		return counted
	}
	used := s.Target.learnLevels(counted.targets()).Levels
	if len(used) == 2 && len(s.Target.Levels) > 2 {
		slices.SortFunc(used, label.CompareOutcomes)
	}
	counted, _ = counted.Classes(used) // it has every label among those
	return counted
}
