package op

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph/basic"
)

// The determinant's derivatives are usually written with the inverse, but they are
// polynomials, and exist at singular matrices too. With A = U·Σ·Vᵀ they are those
// at the diagonal matrix Σ, turned back by U and V.

// cofactors returns the gradient of the determinant: det(A)·A⁻ᵀ, if A has an inverse.
func cofactors(n int, x ...[]float64) []float64 {
	// The usual form keeps its digits better when the columns differ in scale.
	var usual mat.Dense
	f := factor(n, x[0])
	usual.Scale(math.Ldexp(f.det()), mat.NewDense(n, n, f.inverse()).T())
	if values := usual.RawMatrix().Data; basic.AllFinite(values) {
		return values
	}
	return atDiagonal(n, x[0], func(result, _, _ *mat.Dense, sigma []float64) {
		for i, p := range productsOfOthers(sigma) {
			result.Set(i, i, p)
		}
	})
}

// cofactorSlope, of A and a direction, returns the determinant's Hessian times that.
func cofactorSlope(n int, x ...[]float64) []float64 {
	return atDiagonal(n, x[0], func(result, u, v *mat.Dense, sigma []float64) {
		var direction mat.Dense
		direction.Product(u.T(), mat.NewDense(n, n, x[1]), v)
		for i, own := range sigma {
			sigma[i] = 1
			for j, p := range productsOfOthers(sigma) {
				if j != i {
					result.Set(i, j, -p*direction.At(j, i))
					result.Set(i, i, result.At(i, i)+p*direction.At(j, j))
				}
			}
			sigma[i] = own
		}
	})
}

// atDiagonal returns ±U·result·Vᵀ, where fill sets the result for Σ.
func atDiagonal(n int, a []float64, fill func(result, u, v *mat.Dense, sigma []float64)) []float64 {
	var svd mat.SVD
	if !basic.AllFinite(a) || !svd.Factorize(mat.NewDense(n, n, a), mat.SVDFull) {
		return undefined(n * n)
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	diagonal, turned := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	fill(diagonal, &u, &v, svd.Values(nil))
	turned.Product(&u, diagonal, v.T())
	turned.Scale(math.Copysign(1, mat.Det(&u)*mat.Det(&v)), turned)
	return turned.RawMatrix().Data
}

// productsOfOthers returns, for each element, the product of all the rest.
func productsOfOthers(x []float64) []float64 {
	products := make([]float64, len(x))
	before, after := 1.0, 1.0
	for i := range x {
		products[i] = before
		before *= x[i]
	}
	for i := len(x) - 1; i >= 0; i-- {
		products[i] *= after
		after *= x[i]
	}
	return products
}
