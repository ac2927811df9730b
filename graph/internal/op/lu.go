package op

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// An lu is a factored square matrix.
type lu struct {
	blas64.General
	pivots     []int
	invertible bool
}

func factor(n int, a []float64) lu {
	f := lu{General: blas64.General{Rows: n, Cols: n, Stride: n, Data: slices.Clone(a)}, pivots: make([]int, n)}
	f.invertible = lapack64.Getrf(f.General, f.pivots)
	return f
}

// solve overwrites b.
func (f lu) solve(b []float64) []float64 {
	if !f.invertible {
		return undefined(len(b))
	}
	cols := len(b) / f.Rows
	lapack64.Getrs(blas.NoTrans, f.General, blas64.General{Rows: f.Rows, Cols: cols, Stride: cols, Data: b}, f.pivots)
	return b
}

// det returns the determinant as fraction·2^exponent, which cannot overflow.
func (f lu) det() (fraction float64, exponent int) {
	fraction = 1
	for i, pivot := range f.pivots {
		if pivot != i {
			fraction = -fraction
		}
		var shift int
		fraction, shift = math.Frexp(fraction * f.Data[i*f.Stride+i])
		exponent += shift
	}
	return fraction, exponent
}

func undefined(count int) []float64 { return slices.Repeat([]float64{math.NaN()}, count) }

func (f lu) inverse() []float64 {
	identity := make([]float64, f.Rows*f.Rows)
	for i := range f.Rows {
		identity[i*f.Rows+i] = 1
	}
	return f.solve(identity)
}
