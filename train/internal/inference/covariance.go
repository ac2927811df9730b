package inference

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
	"github.com/descent/descent/train/internal/design"
)

// A covariance C of the weights is known by what it gives: for each row a of a matrix, the
// standard deviation √(aᵀCa) of a value whose slopes in the weights are a. A reported weight is such
// a value, and so is a prediction. It may overwrite the matrix.
type covariance func(slopes *kernel.Matrix) []float64

// rootCovariance returns σ²·R·Rᵀ.
func rootCovariance(sigma float64, root func() kernel.Matrix) covariance {
	return func(slopes *kernel.Matrix) []float64 {
		r, deviations, product := root(), make([]float64, slopes.Rows), make([]float64, slopes.Rows)
		for k := range r.Cols {
			kernel.Mul(kernel.Column(product), slopes, kernel.Column(r.Col(k)))
			for i, v := range product {
				deviations[i] = math.Hypot(deviations[i], sigma*v)
			}
		}
		return deviations
	}
}

// inverseHessian returns H⁻¹/N, the covariance for a mean negative log-likelihood.
func inverseHessian(hessian *cholesky.Factor, rows float64) covariance {
	return func(slopes *kernel.Matrix) []float64 {
		solved := solveRows(hessian, slopes)
		floats.Scale(1/rows, slopes.Data)
		return rootsOfRowProducts(slopes, solved)
	}
}

// sandwich returns H⁻¹·S·H⁻¹, where S is the scatter of the rows' gradients.
func sandwich(hessian *cholesky.Factor, scatter *mat.SymDense) covariance {
	return func(slopes *kernel.Matrix) []float64 {
		solved, n := solveRows(hessian, slopes), slopes.Cols
		kernel.Mul(slopes, solved, &kernel.Matrix{Data: mat.DenseCopyOf(scatter).RawMatrix().Data, Rows: n, Cols: n, Stride: n})
		return rootsOfRowProducts(slopes, solved)
	}
}

// onDesign returns the covariance of the weights on the design, if c is that of the weights in a basis.
func (c covariance) onDesign(b design.Basis) covariance {
	return func(slopes *kernel.Matrix) []float64 {
		change, changed := matrixOf(b.OnDesign, slopes.Cols), kernel.New(slopes.Rows, slopes.Cols)
		kernel.Mul(&changed, slopes, &change)
		return c(&changed)
	}
}

// solveRows returns A·H⁻¹.
func solveRows(hessian *cholesky.Factor, a *kernel.Matrix) *kernel.Matrix {
	solved := *a
	solved.Data = slices.Clone(a.Data)
	hessian.SolveRows(&solved)
	return &solved
}

// rootsOfRowProducts returns the root of each row of a times that of b.
func rootsOfRowProducts(a, b *kernel.Matrix) []float64 {
	roots := make([]float64, a.Rows)
	for j := range a.Cols {
		for i, v := range a.Col(j) {
			roots[i] += v * b.Col(j)[i]
		}
	}
	for i, v := range roots {
		roots[i] = math.Sqrt(v)
	}
	return roots
}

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
