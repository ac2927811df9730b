// Package datasets holds data for training: inputs and targets as tensors, the
// names that go with them, seeded splits and standardisation.
//
// The packages below it are the sources of data.
package datasets

import (
	"errors"
	"fmt"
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
	X, Y *tensor.Dense // float64 and row-major, N×d and N×1
	// Weights, if set, says how many times each row counts. They need not be whole.
	Weights []float64
	Schema
}

// New returns the set with targets y and row-major inputs x, copying neither.
// The target is named "y". The inputs are x0, x1, … unless names gives one
// name for each.
func New(x, y []float64, names ...string) (*Set, error) {
	if len(y) == 0 {
		return nil, errors.New("the data has no rows")
	}
	d := len(x) / len(y)
	if d == 0 || len(x) != d*len(y) {
		return nil, fmt.Errorf("%d input values do not make %d equal rows, one for each target", len(x), len(y))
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
	return &Set{X: matrix(x, d), Y: matrix(y, 1), Schema: Schema{Inputs: inputs, Target: Column{Name: "y"}}}, nil
}

func matrix(data []float64, cols int) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(data)/cols, cols), tensor.WithBacking(data))
}

// Rows returns N, the number of examples.
func (s *Set) Rows() int { return s.X.Shape()[0] }

// Cols returns d, the number of features.
func (s *Set) Cols() int { return s.X.Shape()[1] }

// Check reports what, if anything, makes s unfit for training.
// The other methods assume a set that passes.
func (s *Set) Check() error {
	if s == nil {
		return errors.New("the data set is nil")
	}
	if err := checkLayout("X", s.X); err != nil {
		return err
	}
	if err := checkLayout("Y", s.Y); err != nil {
		return err
	}
	if shape := s.Y.Shape(); shape[0] != s.Rows() || shape[1] != 1 {
		return fmt.Errorf("tensor Y is %d×%d, but must be %d×1 to match the rows of X", shape[0], shape[1], s.Rows())
	}
	features := s.Features()
	if len(features) != s.Cols() {
		return fmt.Errorf("the schema names %d features, but X has %d columns: build the set with datasets.New", len(features), s.Cols())
	}
	if err := checkFinite(s.X.Float64s(), features); err != nil {
		return err
	}
	if err := checkFinite(s.Y.Float64s(), []string{s.Target.Name}); err != nil {
		return err
	}
	if k := len(s.Target.Levels); k > 0 {
		for i, v := range s.Y.Float64s() {
			if !s.Target.isLevel(v) {
				return fmt.Errorf("row %d: the target is %v, but must be the index of one of its %d levels", i+1, v, k)
			}
		}
	}
	return s.checkWeights()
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
func (s *Set) Head(n int) *Set {
	n, d := min(max(n, 1), s.Rows()), s.Cols()
	return &Set{matrix(s.X.Float64s()[:n*d], d), matrix(s.Y.Float64s()[:n], 1), s.Weights[:min(n, len(s.Weights))], s.Schema}
}
