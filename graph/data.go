package graph

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/blas/blas64"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
)

// Data is what a model is built on. It must not change while a graph uses it.
type Data struct {
	X, Y     *tensor.Dense // N×d and N×1, float64
	Weights  []float64     // multiply the loss of each row; optional
	Features []string      // the names of X's columns; optional
	// Column j of X, times Scale[j] plus Center[j], is in its own units. Both are optional.
	Center, Scale []float64
	Classes       []string // for a classifier, the labels that Y indexes
	Intercept     bool     // X's first column is the intercept's
	Seed          uint64   // for parameters that start at random
	Units         Units    // for [Scope.InTargetUnits]; optional
	Deviation     float64  // for [Scope.Deviation]; 1 by default
}

// Units are the mean and the deviation of the training targets.
type Units struct {
	Center float64 `json:"center"`
	Scale  float64 `json:"scale"`
}

func (d Data) check() error {
	for _, t := range []*tensor.Dense{d.X, d.Y} {
		if t == nil || t.Dtype() != tensor.Float64 || t.Dims() != 2 || t.Size() == 0 || t.RequiresIterator() || t.DataOrder().IsColMajor() {
			return errors.New("the data's X and Y must be row-major float64 matrices, neither empty nor views: use Materialize on a view")
		}
	}
	if x, y := d.X.Shape(), d.Y.Shape(); y[0] != x[0] || y[1] != 1 {
		return fmt.Errorf("the data's X is %d×%d, so Y must be %d×1, not %d×%d", x[0], x[1], x[0], y[0], y[1])
	}
	if rows := d.X.Shape()[0]; d.Weights != nil && len(d.Weights) != rows {
		return fmt.Errorf("the data has %d rows and %d weights: give one for each, or none", rows, len(d.Weights))
	}
	return nil
}

// magnitudes returns the root mean square of a sample of each column, or 1 for zeros.
func (d Data) magnitudes() []float64 {
	const sample = 500
	x, rows, cols := d.X.Float64s(), d.X.Shape()[0], d.X.Shape()[1]
	step := 1 + rows/sample
	count := basic.CountChunks(rows, step)
	norms := make([]float64, cols)
	for i := 0; i < rows; i += step {
		for j, v := range x[i*cols:][:cols] {
			norms[j] += v * v
		}
	}
	for j, squares := range norms {
		norm := math.Sqrt(squares)
		if !(1e-250 < squares && squares < 1e250) { // they may have left the range of float64
			norm = blas64.Nrm2(blas64.Vector{N: count, Data: x[j:], Inc: step * cols})
		}
		norms[j] = 1
		if norm > 0 {
			norms[j] = norm / math.Sqrt(float64(count))
		}
	}
	return norms
}
