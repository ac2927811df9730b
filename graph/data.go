package graph

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
)

// Data is what a model is built on. A graph copies its numbers, and sees later changes to them
// only through [Graph.Bind].
type Data struct {
	X, Y     *tensor.Dense // N×d and N×k, float64; Y is nil if there are no targets
	Weights  []float64     // multiply the loss of each row; optional
	Features []string      // the names of X's columns; optional
	// Column j of X, times Scale[j] plus Center[j], is in its own units. Both are optional.
	Center, Scale []float64
	// Columns has the numbers, in their own units, of any features that are not in X. See [Model.Apart].
	Columns   map[string][]float64
	Classes   []string // for a classifier, the labels that Y indexes
	Intercept bool     // X's first column is the intercept's
	Seed      uint64   // for parameters that start at random
	Units     Units    // for [Scope.InTargetUnits]; optional
	Deviation float64  // for [Scope.Deviation]; 1 by default

	// Float32 makes the graph compute in that type, on a copy of the numbers.
	Float32 bool
	// Shared spares the graph that copy, by promising that the numbers will change only just before a Bind.
	Shared bool
	// Training builds the model as it is trained, and not as it predicts. See [Scope.Training].
	Training bool
}

// Units are the mean and the deviation of the training targets.
type Units struct {
	Center float64 `json:"center"`
	Scale  float64 `json:"scale"`
}

func (d Data) check() error {
	if !isMatrix(d.X, tensor.Float64) || d.Y != nil && !isMatrix(d.Y, tensor.Float64) {
		return errors.New("the data's X and Y must be row-major float64 matrices, neither empty nor views: use Materialize on a view")
	}
	if x := d.X.Shape(); d.Y != nil && d.Y.Shape()[0] != x[0] {
		y := d.Y.Shape()
		return fmt.Errorf("the data's X is %d×%d, so Y must be %d×%d, not %d×%[4]d", x[0], x[1], x[0], y[1], y[0])
	}
	if rows := d.X.Shape()[0]; d.Weights != nil && len(d.Weights) != rows {
		return fmt.Errorf("the data has %d rows and %d weights: give one for each, or none", rows, len(d.Weights))
	}
	for name, column := range d.Columns {
		if rows := d.X.Shape()[0]; len(column) != rows {
			return fmt.Errorf("the data has %d rows, and its column %q has %d: give it a number for each", rows, name, len(column))
		}
	}
	return nil
}

// owned returns d with numbers that nobody will change. The machine keeps a copy of some inputs
// and reads others in place, as suits their sizes, so a change would show in only some results.
func (d Data) owned() Data {
	if d.Shared || d.Float32 {
		return d
	}
	d.X, d.Weights, d.Shared = d.X.Clone().(*tensor.Dense), slices.Clone(d.Weights), true
	d.Columns = maps.Clone(d.Columns)
	for name, column := range d.Columns {
		d.Columns[name] = slices.Clone(column)
	}
	if d.Y != nil {
		d.Y = d.Y.Clone().(*tensor.Dense)
	}
	return d
}

// isMatrix reports whether t's numbers are of the given type, and lie row by row.
func isMatrix(t *tensor.Dense, dtype tensor.Dtype) bool {
	return t != nil && t.Dtype() == dtype && t.Dims() == 2 && t.Size() > 0 && !t.RequiresIterator() && !t.DataOrder().IsColMajor()
}

// magnitudes returns the root mean square of a sample of each column, or 1 for zeros.
func (d Data) magnitudes() []float64 {
	const sample = 500
	x, rows, cols := d.X.Float64s(), d.X.Shape()[0], d.X.Shape()[1]
	step := 1 + rows/max(sample, 2*cols) // a triangle of least squares may have a column in just one row
	count := basic.CeilDiv(rows, step)
	norms := make([]float64, cols)
	for i := 0; i < rows; i += step {
		for j, v := range x[i*cols:][:cols] {
			norms[j] += v * v
		}
	}
	for j, squares := range norms {
		norm := math.Sqrt(squares)
		if !basic.SafeSquares(squares) {
			norm = blas64.Nrm2(blas64.Vector{N: count, Data: x[j:], Inc: step * cols})
		}
		norms[j] = 1
		if norm > 0 {
			norms[j] = norm / math.Sqrt(float64(count))
		}
	}
	return norms
}
