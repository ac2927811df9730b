package datasets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
)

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
	if s.Y == nil && levels == 0 && s.Cols() > 0 {
		return nil
	}
	if err := checkLayout("Y", s.Y); err != nil {
		return err
	}
	if s.Targets() == 0 {
		return fmt.Errorf("tensor Y has shape %v, which holds no data", s.Y.Shape())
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
	case t.Shape()[0] == 0:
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
	if d == 0 {
		return nil
	}
	size := chunkRows * d
	sums := make([]float64, basic.CeilDiv(len(data), size))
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
