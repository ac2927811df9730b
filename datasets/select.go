package datasets

import (
	"fmt"
	"slices"

	"gorgonia.org/tensor"
)

// Select returns the set with just the given inputs, in their order. It matches
// features by name, and returns s itself if there is nothing to change.
func (s *Set) Select(inputs []Column) (*Set, error) {
	schema := Schema{Inputs: inputs, Target: s.Target}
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
	return &Set{X: tensor.New(tensor.WithShape(s.Rows(), len(want)), tensor.WithBacking(x)), Y: s.Y, Schema: schema}, nil
}
