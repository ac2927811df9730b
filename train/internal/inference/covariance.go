package inference

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
	"github.com/descent/descent/train/internal/design"
)

// A spread is the uncertainty of a value: a standard error, and the degrees of freedom of Student's t
// that its error over that follows. Infinitely many stand for the normal distribution.
type spread struct{ stdError, freedom float64 }

var unknown = spread{math.NaN(), math.Inf(1)}

func (s spread) distribution() interface {
	Quantile(p float64) float64
	CDF(x float64) float64
} {
	if math.IsInf(s.freedom, 1) {
		return distuv.UnitNormal
	}
	return distuv.StudentsT{Sigma: 1, Nu: s.freedom}
}

// width returns half that of a 95% interval, in standard errors.
func (s spread) width() float64 { return s.distribution().Quantile(0.975) }

// p returns the two-sided p-value of zero, given an estimate.
func (s spread) p(value float64) float64 {
	ratio := math.Abs(value / s.stdError)
	if math.IsNaN(ratio) {
		return ratio
	}
	return 2 * s.distribution().CDF(-ratio)
}

// A covariance C of the weights is known by what it gives: for each row a of a matrix, the spread
// of a value whose slopes in the weights are a, with the variance aᵀCa. A reported weight is such a
// value, and so is a prediction.
type covariance func(ctx context.Context, slopes *kernel.Matrix) ([]spread, error)

// rootCovariance returns R·Rᵀ, times the variance of some noise.
func rootCovariance(noise spread, root func() kernel.Matrix) covariance {
	return func(_ context.Context, slopes *kernel.Matrix) ([]spread, error) {
		r, product := root(), make([]float64, slopes.Rows)
		spreads := slices.Repeat([]spread{{0, noise.freedom}}, slopes.Rows)
		for k := range r.Cols {
			kernel.Mul(kernel.Column(product), slopes, kernel.Column(r.Col(k)))
			for i, v := range product {
				spreads[i].stdError = math.Hypot(spreads[i].stdError, noise.stdError*v)
			}
		}
		return spreads, nil
	}
}

// inverseHessian returns H⁻¹/n, the covariance if n times the loss is a negative log-likelihood.
func inverseHessian(hessian *cholesky.Factor, n float64) covariance {
	return func(_ context.Context, slopes *kernel.Matrix) (spreads []spread, _ error) {
		solved, variances := solveRows(hessian, slopes), make([]float64, slopes.Rows)
		for j := range slopes.Cols {
			for i, v := range slopes.Col(j) {
				variances[i] += v / n * solved.Col(j)[i]
			}
		}
		for _, variance := range variances {
			spreads = append(spreads, spread{math.Sqrt(variance), math.Inf(1)})
		}
		return spreads, nil
	}
}

// onDesign returns the covariance of the weights on the design, if c is that of the weights in a basis.
func (c covariance) onDesign(b design.Basis) covariance {
	return func(ctx context.Context, slopes *kernel.Matrix) ([]spread, error) {
		change, changed := matrixOf(b.OnDesign, slopes.Cols), kernel.New(slopes.Rows, slopes.Cols)
		kernel.Mul(&changed, slopes, &change)
		return c(ctx, &changed)
	}
}

// solveRows returns A·H⁻¹.
func solveRows(hessian *cholesky.Factor, a *kernel.Matrix) *kernel.Matrix {
	solved := *a
	solved.Data = slices.Clone(a.Data)
	hessian.SolveRows(&solved)
	return &solved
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
