package datasets

import (
	"fmt"
	"slices"

	"github.com/descent/descent/graph/basic"
)

// Select returns the set with just the given inputs, in their order. It matches
// features by name, and returns s itself if there is nothing to change.
func (s *Set) Select(inputs []Column) (*Set, error) {
	schema := s.Schema
	schema.Inputs = inputs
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
	return &Set{matrix(x, len(want)), s.Y, s.Weights, schema}, nil
}

// subset copies the rows to keep.
func (s *Set) subset(keep func(row int) bool) *Set {
	var rows []int
	for i := range s.Rows() {
		if keep(i) {
			rows = append(rows, i)
		}
	}
	return s.Take(rows)
}

// Take copies the given rows, of which there must be some.
func (s *Set) Take(rows []int) *Set {
	gather := func(all []float64, width int) []float64 {
		taken := make([]float64, len(rows)*width)
		basic.InChunks(len(rows), chunkRows, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				copy(taken[i*width:], all[rows[i]*width:][:width])
			}
		})
		return taken
	}
	d, k := s.Cols(), s.Targets()
	taken := &Set{X: matrix(gather(s.X.Float64s(), d), d), Y: matrix(gather(s.targets(), k), k), Schema: s.Schema}
	if s.Weights != nil {
		taken.Weights = gather(s.Weights, 1)
	}
	return taken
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
	return &Set{s.X, matrix(bins, 1), s.Weights, s.Schema}
}
