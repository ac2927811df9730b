// Package datasets holds data for training: inputs and targets as tensors, the
// names that go with them, seeded splits and standardisation.
//
// [New] makes a [Set] of slices. The packages below are the other sources of data: table
// reads files, housing loads a public set, and synthetic generates one.
package datasets

import (
	"errors"
	"fmt"
	"strconv"

	"gorgonia.org/tensor"
)

// chunkRows is how many rows a core takes at a time: few enough to stay in cache.
const chunkRows = 512

// A Set is N examples of d features, where d may be 0. Sets share memory freely,
// so treat their tensors as read-only.
type Set struct {
	X, Y *tensor.Dense // float64 and row-major, N×d and N×k; Y is nil if there are no targets
	// Weights, if set, says how many times each row counts. They need not be whole.
	Weights []float64
	Schema
}

// New returns the set with targets y and row-major inputs x, copying neither.
// The target is named "y". The inputs are x0, x1, … unless names gives one
// name for each.
func New(x, y []float64, names ...string) (*Set, error) { return FromRows(len(y), x, y, names...) }

// FromRows is like [New], for rows that have any number of targets. Both x and y are
// row-major, and either may be empty, but not both.
func FromRows(rows int, x, y []float64, names ...string) (*Set, error) {
	if rows < 1 {
		return nil, errors.New("the data has no rows")
	}
	d := len(x) / rows
	if len(x)+len(y) == 0 || len(x) != d*rows {
		return nil, fmt.Errorf("%d input values do not make %d equal rows", len(x), rows)
	}
	if len(y)%rows != 0 {
		return nil, fmt.Errorf("%d targets do not make %d equal rows", len(y), rows)
	}
	if len(names) != 0 && len(names) != d {
		return nil, fmt.Errorf("%d names for %d input columns: give one for each, or none", len(names), d)
	}
	inputs := make([]Column, d)
	for j := range inputs {
		inputs[j].Name = "x" + strconv.Itoa(j)
	}
	for j, name := range names {
		inputs[j].Name = name
	}
	return &Set{X: matrix(x, rows), Y: targetMatrix(y, rows), Schema: Schema{Inputs: inputs, Target: Column{Name: "y"}}}, nil
}

func matrix(data []float64, rows int) *tensor.Dense {
	if len(data) == 0 { // a tensor cannot be backed by an empty slice
		return tensor.New(tensor.WithShape(rows, 0), tensor.Of(tensor.Float64))
	}
	return tensor.New(tensor.WithShape(rows, len(data)/rows), tensor.WithBacking(data))
}

// targetMatrix returns nil for no targets.
func targetMatrix(y []float64, rows int) *tensor.Dense {
	if len(y) == 0 {
		return nil
	}
	return matrix(y, rows)
}

// Rows returns N, the number of examples.
func (s *Set) Rows() int { return s.X.Shape()[0] }

// Cols returns d, the number of features.
func (s *Set) Cols() int { return s.X.Shape()[1] }

// Targets returns k, the number of targets in each row.
func (s *Set) Targets() int {
	if s.Y == nil {
		return 0
	}
	return s.Y.Shape()[1]
}

// targets returns the numbers of Y.
func (s *Set) targets() []float64 {
	if s.Y == nil {
		return nil
	}
	return s.Y.Float64s()
}
