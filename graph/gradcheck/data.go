package gradcheck

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
)

const (
	// usualSize bounds the columns that need no rescaling, from its inverse up. It
	// spares what a formula may rely on: ones, classes, standardised features.
	usualSize = 16
	// sizingRows is enough to tell a column's size to a power of two.
	sizingRows = 500
)

// targetsOf returns d's targets row by row, or nil if it has none.
func targetsOf(d graph.Data) []float64 {
	if d.Y == nil {
		return nil
	}
	return d.Y.Float64s()
}

// fewRows returns at most the given number of d's rows, evenly spaced.
func fewRows(d graph.Data, count int) graph.Data {
	rows := d.X.Shape()[0]
	if rows <= count {
		return d
	}
	pick := func(t *tensor.Dense) *tensor.Dense {
		if t == nil {
			return nil
		}
		cols := t.Shape()[1]
		var numbers []float64
		for i := range count {
			numbers = append(numbers, t.Float64s()[i*rows/count*cols:][:cols]...)
		}
		return tensor.New(tensor.WithShape(count, cols), tensor.WithBacking(numbers))
	}
	d.X, d.Y = pick(d.X), pick(d.Y)
	if d.Weights != nil {
		d.Weights = pick(tensor.New(tensor.WithShape(rows, 1), tensor.WithBacking(d.Weights))).Float64s()
	}
	return d
}

// rescaled returns d with its very large and very small columns brought near 1.
// In dollars, one term of a gradient can be smaller than the rounding of another
// at any weights, but a right formula is right in any units.
func rescaled(d graph.Data, classes bool) graph.Data {
	few := fewRows(d, sizingRows)
	d.X = scaleColumns(d.X, toUsualSize(few.X))
	if !classes && d.Y != nil {
		d.Y = scaleColumns(d.Y, toUsualSize(few.Y))
	}
	return d
}

// shrunk returns d with every feature but the intercept multiplied by a factor.
// That leaves little of a gradient but the terms without data, however faint.
func shrunk(d graph.Data, factor float64) graph.Data {
	factors := slices.Repeat([]float64{factor}, d.X.Shape()[1])
	if d.Intercept {
		factors[0] = 1
	}
	d.X = scaleColumns(d.X, factors)
	return d
}

// toUsualSize returns a factor for each column. A power of two changes no digit.
func toUsualSize(t *tensor.Dense) []float64 {
	rows, cols := t.Shape()[0], t.Shape()[1]
	factors := slices.Repeat([]float64{1}, cols)
	for j := range factors {
		column := blas64.Vector{N: rows, Data: t.Float64s()[j:], Inc: cols}
		largest := math.Abs(column.Data[blas64.Iamax(column)*cols])
		if largest > usualSize || largest < 1.0/usualSize {
			_, exponent := math.Frexp(largest / 2)
			factors[j] = math.Ldexp(1, -exponent)
		}
	}
	return factors
}

// scaleColumns returns t itself if every factor is 1.
func scaleColumns(t *tensor.Dense, factors []float64) *tensor.Dense {
	if slices.Min(factors) == 1 && slices.Max(factors) == 1 {
		return t
	}
	numbers := slices.Clone(t.Float64s())
	for row := range slices.Chunk(numbers, len(factors)) {
		for j, factor := range factors {
			row[j] *= factor
		}
	}
	return tensor.New(tensor.WithShape(t.Shape()...), tensor.WithBacking(numbers))
}
