package train

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
)

// These turn a factored Hessian into the variances of the reported weights.

// matrixOf returns the matrix of a linear function of n numbers.
func matrixOf(f func([]float64) []float64, n int) kernel.Matrix {
	const chunk = 64 // columns
	m := kernel.New(n, n)
	basic.InChunks(n, chunk, func(lo, hi int) {
		unit := make([]float64, n)
		for j := lo; j < hi; j++ {
			unit[j] = 1
			copy(m.Col(j), f(unit))
			unit[j] = 0
		}
	})
	return m
}

// determined reports whether no row of a changes along the directions in which the
// factored Hessian has no curvature.
func determined(a *kernel.Matrix, factor *cholesky.Factor, scales []float64) bool {
	const rounding = 1e-6
	random, seed := rand.New(rand.NewPCG(1, 1)), make([]float64, a.Cols)
	for j := range seed {
		seed[j] = scales[j] * random.NormFloat64()
	}
	weak := factor.Weak(seed)
	if weak == nil {
		return true
	}
	reach := floats.Norm(floats.DivTo(seed, weak, scales), math.Inf(1))
	change, most := make([]float64, a.Rows), make([]float64, a.Rows)
	for j, v := range weak {
		for i, entry := range a.Col(j) {
			change[i] += entry * v
			most[i] += math.Abs(entry) * scales[j] * reach
		}
	}
	for i := range change {
		if math.Abs(change[i]) > rounding*most[i] {
			return false
		}
	}
	return true
}

// whole returns both triangles of a symmetric matrix.
func whole(s *mat.SymDense) *kernel.Matrix {
	n := s.SymmetricDim()
	return &kernel.Matrix{Data: mat.DenseCopyOf(s).RawMatrix().Data, Rows: n, Cols: n, Stride: n}
}

// rootsOfRowProducts returns the root of each row of a times that of b. It is NaN
// where that is zero, as it is for a weight that is fixed by definition.
func rootsOfRowProducts(a, b *kernel.Matrix) []float64 {
	roots := make([]float64, a.Rows)
	for j := range a.Cols {
		for i, v := range a.Col(j) {
			roots[i] += v * b.Col(j)[i]
		}
	}
	for i, v := range roots {
		roots[i] = math.NaN()
		if v > 0 {
			roots[i] = math.Sqrt(v)
		}
	}
	return roots
}
