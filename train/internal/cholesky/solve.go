package cholesky

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// Solve overwrites b with the x that is zero in the free columns and meets the
// other equations of A·x = b. It returns the sum of the squares of the errors in
// the free equations, once those are scaled as A is.
func (f *Factor) Solve(b []float64) (unmet float64) {
	y := make([]float64, len(b))
	for k, j := range f.order {
		y[k] = b[j] * f.scale[j]
	}
	taken, free := y[:f.Rank], y[f.Rank:]
	blas64.Trsv(blas.Trans, f.triangle(), vector(taken))
	for k, v := range taken {
		floats.AddScaled(free, -v, f.l.Col(k)[f.Rank:])
	}
	unmet = floats.Dot(free, free)
	clear(free)
	f.finish(b, y)
	return unmet
}

// finish applies L⁻ᵀ to the taken part of y, and sets x to y in A's order and units.
func (f *Factor) finish(x, y []float64) {
	blas64.Trsv(blas.NoTrans, f.triangle(), vector(y[:f.Rank]))
	for k, j := range f.order {
		x[j] = y[k] * f.scale[j]
	}
}

// Root returns the matrix R, with Rank rows, for which RᵀR is A.
func (f *Factor) Root() kernel.Matrix {
	root := kernel.New(f.Rank, len(f.order))
	for i, j := range f.order {
		for k := range min(i+1, f.Rank) {
			root.Col(j)[k] = f.l.Col(k)[i] / f.scale[j]
		}
	}
	return root
}

// Weak returns a direction in which A is not positive, or nil if there is none.
// That is one in which it is clearly negative, if any is. Otherwise it is the
// null vector that agrees with seed in the free columns.
func (f *Factor) Weak(seed []float64) []float64 {
	n := len(f.order)
	if f.Rank == n {
		return nil
	}
	y := make([]float64, n)
	if !f.negative(y) {
		for k := f.Rank; k < n; k++ {
			y[k] = seed[f.order[k]] / f.scale[f.order[k]]
		}
	}
	for k := range f.Rank {
		y[k] = -floats.Dot(f.l.Col(k)[f.Rank:], y[f.Rank:])
	}
	x := make([]float64, n)
	f.finish(x, y)
	return x
}

// negative looks at what is left of A. No diagonal element there is positive, so
// any large element gives a negative direction, which it puts in y.
func (f *Factor) negative(y []float64) bool {
	largest, row, col := math.Sqrt(negligible), -1, -1
	for j := f.Rank; j < len(y); j++ {
		for i := j; i < len(y); i++ {
			if size := math.Abs(f.l.Col(j)[i]); size > largest {
				largest, row, col = size, i, j
			}
		}
	}
	if row < 0 {
		return false
	}
	y[row] = -math.Copysign(1, f.l.Col(col)[row])
	y[col] = 1
	return true
}

// SolveRows is like [Factor.Solve] for each row of b, and much faster than a call
// for each.
func (f *Factor) SolveRows(b *kernel.Matrix) {
	const rows = 64 // stay in the second-level cache
	lower := f.l.Block(0, 0, f.Rank, f.Rank)
	upper := kernel.New(f.Rank, f.Rank)
	kernel.Transpose(&upper, &lower)
	basic.InChunks(b.Rows, rows, func(lo, hi int) {
		y, known := kernel.New(hi-lo, f.Rank), kernel.New(hi-lo, 1)
		// substitute finds column k of y from n others, starting at from.
		substitute := func(l *kernel.Matrix, k, from, n int) {
			if n > 0 {
				others, factors := y.Block(0, from, y.Rows, n), l.Block(from, k, n, 1)
				kernel.Mul(&known, &others, &factors)
				floats.Sub(y.Col(k), known.Data)
			}
			floats.Scale(1/l.Col(k)[k], y.Col(k))
		}
		for k, j := range f.order[:f.Rank] {
			floats.ScaleTo(y.Col(k), f.scale[j], b.Col(j)[lo:hi])
			substitute(&upper, k, 0, k)
		}
		for k := f.Rank - 1; k >= 0; k-- {
			substitute(&lower, k, k+1, f.Rank-k-1)
			floats.ScaleTo(b.Col(f.order[k])[lo:hi], f.scale[f.order[k]], y.Col(k))
		}
		for _, j := range f.order[f.Rank:] {
			clear(b.Col(j)[lo:hi])
		}
	})
}
