package lstsq

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/descent/descent/graph/kernel"
)

// A spectrum is what descent needs of the singular value decomposition
// t = U·diag(values)·Vᵀ of a basis.
type spectrum struct {
	values  []float64     // descending
	target  []float64     // Uᵀ·target
	vectors kernel.Matrix // V in the order of the basis, if asked for
}

// spectrum reduces tᵀ to a bidiagonal matrix (Golub and Kahan) and leaves that
// to LAPACK. U is never formed, since only one vector is ever multiplied by it.
// Without V, all but the reduction takes time in proportion to rank².
func (b *basis) spectrum(ctx context.Context, withVectors bool) (*spectrum, error) {
	n, d := b.rank, len(b.order)
	s := &spectrum{values: make([]float64, n), target: slices.Clone(b.target)}
	if n == 0 {
		return s, nil
	}
	a := kernel.New(d, n)
	kernel.Transpose(&a, &b.t)
	off, taus := make([]float64, n), make([]float64, n)
	work, v := make([]float64, d+4*n), make([]float64, n)
	for k := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		rest := a.Block(k, k, d-k, n-k)
		s.values[k], taus[k] = eliminate(&rest, work)
		if k == n-1 {
			break
		}

		v = v[:n-k-1]
		for j := range v {
			v[j] = rest.Col(j + 1)[0]
		}
		beta, tau := householder(v[0], v[1:])
		off[k], v[0] = beta, 1
		rest = a.Block(k+1, k+1, d-k-1, n-k-1)
		image := work[:rest.Rows]
		kernel.Mul(column(image), &rest, column(v))
		floats.Scale(-tau, image)
		kernel.MulAdd(&rest, column(image), row(v))
		reflectRows(column(s.target[k+1:]), v, tau, work)
	}

	// A column of V here is a row of Vᵀ to LAPACK, which works on its first n elements.
	width := 0
	if withVectors {
		width, s.vectors = n, kernel.New(d, n)
		for k := range n {
			s.vectors.Col(k)[k] = 1
		}
	}
	if !(gonum.Implementation{}).Dbdsqr(blas.Lower, n, width, 0, 1, s.values, off, s.vectors.Data, d, nil, 1, s.target, 1, work) {
		return nil, errors.New("the spectrum of the Hessian could not be found: standardise the features")
	}
	for k := width - 1; k >= 0; k-- {
		rest := s.vectors.Block(k, 0, d-k, n)
		reflectRows(&rest, a.Col(k)[k:], taus[k], work)
	}
	return s, nil
}
