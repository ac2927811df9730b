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
	all, x := s.X.Float64s(), make([]float64, 0, s.Rows()*len(want))
	for i := range s.Rows() {
		for _, j := range from {
			x = append(x, all[i*len(have)+j])
		}
	}
	return &Set{matrix(x, s.Rows()), s.Y, s.Weights, schema}, nil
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
	x, y := gather(s.X.Float64s(), s.Cols()), gather(s.targets(), s.Targets())
	taken := &Set{X: matrix(x, len(rows)), Y: targetMatrix(y, len(rows)), Schema: s.Schema}
	if s.Weights != nil {
		taken.Weights = gather(s.Weights, 1)
	}
	return taken
}

// Head returns the first n rows, sharing their memory. It returns at least one
// row and at most all of them.
func (s *Set) Head(n int) *Set { return s.Slice(0, min(max(n, 1), s.Rows())) }

// Slice returns the rows from lo up to hi, of which there must be some, sharing their memory.
func (s *Set) Slice(lo, hi int) *Set {
	d, k := s.Cols(), s.Targets()
	part := &Set{X: matrix(s.X.Float64s()[lo*d:hi*d], hi-lo), Y: targetMatrix(s.targets()[lo*k:hi*k], hi-lo), Schema: s.Schema}
	if s.Weights != nil {
		part.Weights = s.Weights[lo:hi]
	}
	return part
}
