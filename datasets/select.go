package datasets

import (
	"fmt"
	"math"
	"slices"
)

// Select returns the set with just the given inputs, in their order. It matches
// features by name, and returns s itself if there is nothing to change.
func (s *Set) Select(inputs []Column) (*Set, error) {
	schema := Schema{Inputs: inputs, Target: s.Target, NA: s.NA}
	have, want := s.Features(), schema.Features()
	if slices.Equal(have, want) {
		return s, nil
	}
	from := make([]int, len(want))
	for j, name := range want {
		if from[j] = slices.Index(have, name); from[j] < 0 {
			return nil, fmt.Errorf("the data has no feature %q, which the model needs", name)
		}
	}
	x := make([]float64, 0, s.Rows()*len(want))
	for row := range slices.Chunk(s.X.Float64s(), len(have)) {
		for _, j := range from {
			x = append(x, row[j])
		}
	}
	return &Set{matrix(x, len(want)), s.Y, schema}, nil
}

// Labelled returns the rows whose target is known, which is to say not NaN, or
// nil if there are none.
func (s *Set) Labelled() *Set {
	y, known := s.Y.Float64s(), 0
	for _, v := range y {
		if !math.IsNaN(v) {
			known++
		}
	}
	switch known {
	case 0:
		return nil
	case len(y):
		return s
	}
	return s.subset(known, func(i int) bool { return !math.IsNaN(y[i]) })
}

// subset copies the rows to keep, of which there are count.
func (s *Set) subset(count int, keep func(row int) bool) *Set {
	d, allX, allY := s.Cols(), s.X.Float64s(), s.Y.Float64s()
	x, y := make([]float64, 0, count*d), make([]float64, 0, count)
	for i := range allY {
		if keep(i) {
			x, y = append(x, allX[i*d:(i+1)*d]...), append(y, allY[i])
		}
	}
	return &Set{matrix(x, d), matrix(y, 1), s.Schema}
}

// Binned returns the set with each target replaced by the number of cuts below
// it, which makes classes of a numeric target. X is shared.
func (s *Set) Binned(cuts ...float64) *Set {
	bins := make([]float64, s.Rows())
	for i, y := range s.Y.Float64s() {
		for _, cut := range cuts {
			if cut < y {
				bins[i]++
			}
		}
	}
	return &Set{s.X, matrix(bins, 1), s.Schema}
}
