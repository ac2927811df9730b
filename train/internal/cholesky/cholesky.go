// Package cholesky factors symmetric matrices that may be singular or
// indefinite, on the vector kernels. gonum's own is ten times slower at the
// sizes of a Hessian.
package cholesky

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// negligible is the share of a diagonal element below which what the other
// columns leave of it is mostly rounding.
const negligible = 1e-12

// A Factor is L·Lᵀ for as much of a matrix A as is positive definite.
//
// It works on A scaled to a unit diagonal, so units do not matter, and takes the
// largest pivot first. The columns that it never takes are called free.
type Factor struct {
	// Rank is the number of columns taken.
	Rank int
	// LeastPivot is the smallest share of its diagonal element that a column had
	// left when it was taken: roughly one over the condition number.
	LeastPivot float64

	order []int     // A's column at each position
	scale []float64 // of each of A's columns
	// The first Rank columns hold L, and the corner beyond them what is left of A.
	l kernel.Matrix
}

// New factors a + shift·D, where D is the size of a's diagonal. Where that is
// zero, units gives a column's scale: a change in it that is comparable to the
// others'. It may be nil.
func New(a *mat.SymDense, shift float64, units []float64) *Factor {
	n, raw := a.SymmetricDim(), a.RawSymmetric()
	f := &Factor{LeastPivot: 1, order: make([]int, n), scale: scales(a, units), l: kernel.New(n, n)}
	for j := range n {
		f.order[j] = j
		for i := j; i < n; i++ {
			v := raw.Data[j*raw.Stride+i] * f.scale[i] * f.scale[j]
			f.l.Data[i+j*n], f.l.Data[j+i*n] = v, v
		}
		f.l.Data[j+j*n] += shift
	}
	for f.Rank < n && f.factorPanel() {
		continue
	}
	return f
}

func scales(a *mat.SymDense, units []float64) []float64 {
	scale := slices.Clone(units)
	if scale == nil {
		scale = slices.Repeat([]float64{1}, a.SymmetricDim())
	}
	stiffest := 0.0
	for j, unit := range scale {
		stiffest = max(stiffest, math.Sqrt(math.Abs(a.At(j, j)))*unit)
	}
	for j := range scale {
		if diagonal := math.Abs(a.At(j, j)); diagonal > 0 {
			scale[j] = 1 / math.Sqrt(diagonal)
		} else if stiffest > 0 {
			scale[j] /= stiffest
		}
	}
	return scale
}

// panelWidth is how many columns are taken between updates of the rest, so that
// most of the work is one matrix product.
const panelWidth = 32

// factorPanel takes some more columns, and reports whether any others may follow.
func (f *Factor) factorPanel() (more bool) {
	n, first := f.l.Rows, f.Rank
	left := make([]float64, n) // of each diagonal element
	for j := first; j < n; j++ {
		left[j] = f.l.Col(j)[j]
	}
	defer f.updateRest(first)
	for k := first; k < min(n, first+panelWidth); k++ {
		pivot := k + floats.MaxIdx(left[k:])
		if !(left[pivot] > negligible) {
			return false
		}
		f.swap(k, pivot)
		left[k], left[pivot] = left[pivot], left[k]
		f.subtract(first, k, k, k+1)
		column := f.l.Col(k)
		column[k] = left[k]
		floats.Scale(1/math.Sqrt(left[k]), column[k:])
		for i := k + 1; i < n; i++ {
			left[i] -= column[i] * column[i]
		}
		f.LeastPivot = min(f.LeastPivot, left[k])
		f.Rank++
	}
	return true
}

func (f *Factor) swap(i, j int) {
	f.order[i], f.order[j] = f.order[j], f.order[i]
	n, data := f.l.Rows, f.l.Data
	blas64.Swap(blas64.Vector{N: n, Data: data[i:], Inc: n}, blas64.Vector{N: n, Data: data[j:], Inc: n})
	blas64.Swap(vector(f.l.Col(i)), vector(f.l.Col(j)))
}

// updateRest takes the columns of L from first on out of what is left of A.
func (f *Factor) updateRest(first int) {
	const columns = 256 // enough to repay waking a core
	basic.InChunks(f.l.Cols-f.Rank, columns, func(lo, hi int) {
		f.subtract(first, f.Rank, f.Rank+lo, f.Rank+hi)
	})
}

// subtract takes L's columns from first up to end out of A's from lo up to hi.
func (f *Factor) subtract(first, end, lo, hi int) {
	if first == end {
		return
	}
	rows := f.l.Rows - end
	panel, part := f.l.Block(end, first, rows, end-first), f.l.Block(lo, first, hi-lo, end-first)
	minus := kernel.New(end-first, hi-lo)
	kernel.Transpose(&minus, &part)
	floats.Scale(-1, minus.Data)
	target := f.l.Block(end, lo, rows, hi-lo)
	kernel.MulAdd(&target, &panel, &minus)
}

func vector(v []float64) blas64.Vector { return blas64.Vector{N: len(v), Data: v, Inc: 1} }

// triangle views Lᵀ for the columns taken, in gonum's row-major layout.
func (f *Factor) triangle() blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: f.Rank, Data: f.l.Data, Stride: f.l.Stride}
}
