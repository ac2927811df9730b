// Package datasets holds data for training: inputs and targets as tensors, the
// names that go with them, seeded splits and standardisation.
//
// The packages below it are the sources of data.
package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
)

// chunkRows is how many rows a core takes at a time: few enough to stay in cache.
const chunkRows = 512

// A Set is N examples of d features. Sets share memory freely, so treat their
// tensors as read-only.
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
// row-major, and y is nil if there are none.
func FromRows(rows int, x, y []float64, names ...string) (*Set, error) {
	if rows < 1 {
		return nil, errors.New("the data has no rows")
	}
	d := len(x) / rows
	if d == 0 || len(x) != d*rows {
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
	return &Set{X: matrix(x, d), Y: matrix(y, len(y)/rows), Schema: Schema{Inputs: inputs, Target: Column{Name: "y"}}}, nil
}

// matrix returns nil for no columns.
func matrix(data []float64, cols int) *tensor.Dense {
	if cols == 0 {
		return nil
	}
	return tensor.New(tensor.WithShape(len(data)/cols, cols), tensor.WithBacking(data))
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

// Check reports what, if anything, makes s unfit for training.
// The other methods assume a set that passes.
func (s *Set) Check() error {
	if s == nil {
		return errors.New("the data set is nil")
	}
	if err := checkLayout("X", s.X); err != nil {
		return err
	}
	features := s.Features()
	if len(features) != s.Cols() {
		return fmt.Errorf("the schema names %d features, but X has %d columns: build the set with datasets.New", len(features), s.Cols())
	}
	if err := checkFinite(s.X.Float64s(), features); err != nil {
		return err
	}
	return cmp.Or(s.checkTargets(), s.checkWeights())
}

func (s *Set) checkTargets() error {
	levels := len(s.Target.Levels)
	if s.Y == nil && levels == 0 {
		return nil
	}
	if err := checkLayout("Y", s.Y); err != nil {
		return err
	}
	if rows := s.Y.Shape()[0]; rows != s.Rows() {
		return fmt.Errorf("tensor Y is %d×%d, but must be %d×%[2]d to match the rows of X", rows, s.Targets(), s.Rows())
	}
	if err := checkFinite(s.targets(), slices.Repeat([]string{s.Target.Name}, s.Targets())); err != nil || levels == 0 {
		return err
	}
	if s.Targets() > 1 {
		return fmt.Errorf("tensor Y has %d columns, but a target with levels has one", s.Targets())
	}
	for i, v := range s.targets() {
		if !s.Target.isLevel(v) {
			return fmt.Errorf("row %d: the target is %v, but must be the index of one of its %d levels", i+1, v, levels)
		}
	}
	return nil
}

func checkLayout(name string, t *tensor.Dense) error {
	switch {
	case t == nil:
		return fmt.Errorf("tensor %s is nil", name)
	case t.Dtype() != tensor.Float64:
		return fmt.Errorf("tensor %s holds %v, but must hold float64", name, t.Dtype())
	case t.Dims() != 2:
		return fmt.Errorf("tensor %s has shape %v, but must be a matrix with one row for each example", name, t.Shape())
	case t.Size() == 0:
		return fmt.Errorf("tensor %s has shape %v, which holds no data", name, t.Shape())
	case t.IsMaterializable():
		return fmt.Errorf("tensor %s is a slice or transpose of another: call Materialize on it first", name)
	case t.DataOrder().IsColMajor():
		return fmt.Errorf("tensor %s is column-major, but must be row-major", name)
	}
	return nil
}

func checkFinite(data []float64, names []string) error {
	d := len(names)
	size := chunkRows * d
	sums := make([]float64, basic.CountChunks(len(data), size))
	basic.InChunks(len(data), size, func(lo, hi int) { sums[lo/size] = floats.Sum(data[lo:hi]) })
	for c, sum := range sums {
		// A finite sum clears a chunk. An infinite one may be only an overflow.
		if basic.Finite(sum) {
			continue
		}
		for i := c * size; i < min((c+1)*size, len(data)); i++ {
			if !basic.Finite(data[i]) {
				return fmt.Errorf("row %d, column %q is %v: correct it or leave the row out", i/d+1, names[i%d], data[i])
			}
		}
	}
	return nil
}

// Head returns the first n rows, sharing their memory. It returns at least one
// row and at most all of them.
func (s *Set) Head(n int) *Set { return s.Slice(0, min(max(n, 1), s.Rows())) }

// Slice returns the rows from lo up to hi, of which there must be some, sharing their memory.
func (s *Set) Slice(lo, hi int) *Set {
	d, k := s.Cols(), s.Targets()
	part := &Set{X: matrix(s.X.Float64s()[lo*d:hi*d], d), Y: matrix(s.targets()[lo*k:hi*k], k), Schema: s.Schema}
	if s.Weights != nil {
		part.Weights = s.Weights[lo:hi]
	}
	return part
}
