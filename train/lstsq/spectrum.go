package lstsq

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/descent/descent/graph/kernel"
)

// A spectrum is what descent needs to know of the loss ‖t·w − target‖², given
// the singular value decomposition t = U·diag(values)·Vᵀ.
type spectrum struct {
	values  []float64     // descending
	target  []float64     // Uᵀ·target
	vectors kernel.Matrix // V, if asked for
}

// spectrum covers at least the directions that descent from zero moves in.
func (s *Solution) spectrum(ctx context.Context, withVectors bool) (*spectrum, error) {
	f, b := s.factor, s.system
	if s.l2 > 0 && b.rank == f.cols && f.set.Cols() > f.set.Rows() {
		return f.wideRidgeSpectrum(ctx, s.l2, withVectors)
	}
	modes, err := decompose(ctx, &b.t, b.target, withVectors)
	if err != nil {
		return nil, err
	}
	scatterRows(&modes.vectors, b.order)
	return modes, nil
}

// wideRidgeSpectrum avoids the cube of the columns. The penalty is the same in
// any rotation of the features' weights, and one rotation leaves the data with
// only as many features as rows. Descent never moves the other weights.
func (f *Factor) wideRidgeSpectrum(ctx context.Context, l2 float64, withVectors bool) (*spectrum, error) {
	n, d := f.set.Rows(), f.set.Cols()
	features, a := f.r.Block(0, f.first, n, d), kernel.New(d, n)
	kernel.Transpose(&a, &features)
	narrow := kernel.New(n, f.first+n+1)
	copy(narrow.Data, f.r.Data[:f.first*n])
	copy(narrow.Col(f.first+n), f.r.Col(f.cols))
	taus, work := make([]float64, n), make([]float64, n)
	for k := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		rest, feature := a.Block(k, k, d-k, n-k), narrow.Col(f.first+k)
		feature[k], taus[k] = eliminate(&rest, work)
		for i := k + 1; i < n; i++ {
			feature[i] = a.Col(i)[k]
		}
	}

	r, err := f.penalise(ctx, &narrow, l2)
	if err != nil {
		return nil, err
	}
	m := r.Cols - 1
	t := r.Block(0, 0, m, m)
	modes, err := decompose(ctx, &t, r.Col(m)[:m], withVectors)
	if err != nil || !withVectors {
		return modes, err
	}
	modes.vectors = unreflect(&modes.vectors, f.first, &a, taus)
	return modes, nil
}

// decompose reduces tᵀ, which is square or tall, to a bidiagonal matrix and
// leaves that to LAPACK. U is never formed, since it multiplies only one vector.
func decompose(ctx context.Context, t *kernel.Matrix, target []float64, withVectors bool) (*spectrum, error) {
	n, d := t.Rows, t.Cols
	s := &spectrum{values: make([]float64, n), target: slices.Clone(target)}
	if n == 0 {
		return s, nil
	}
	// With the long columns first, mixed units cost the small values few digits.
	order, lengths := make([]int, d), make([]float64, d)
	for j := range order {
		order[j], lengths[j] = j, norm(t.Col(j))
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(lengths[j], lengths[i]) })
	a := kernel.New(d, n)
	kernel.Transpose(&a, t)
	for k := range n {
		copy(a.Col(k), gather(a.Col(k), order))
	}

	off, taus, err := s.bidiagonalise(ctx, &a)
	if err != nil {
		return nil, err
	}
	// LAPACK is row-major, so V here is its Vᵀ.
	if withVectors {
		s.vectors = kernel.New(n, n)
		for k := range n {
			s.vectors.Col(k)[k] = 1
		}
	}
	if !(gonum.Implementation{}).Dbdsqr(blas.Lower, n, s.vectors.Cols, 0, 1, s.values, off, s.vectors.Data, n, nil, 1, s.target, 1, make([]float64, 4*n)) {
		return nil, errors.New("the spectrum of the Hessian could not be found: standardise the features")
	}
	if withVectors {
		s.vectors = unreflect(&s.vectors, 0, &a, taus)
		scatterRows(&s.vectors, order)
	}
	return s, nil
}

// bidiagonalise reflects a from the left and the right in turn (Golub and
// Kahan), leaving the diagonal in s.values and returning the one above it. The
// left reflections stay in a and taus; the right ones are applied to s.target.
func (s *spectrum) bidiagonalise(ctx context.Context, a *kernel.Matrix) (off, taus []float64, err error) {
	off, taus = make([]float64, a.Cols), make([]float64, a.Cols)
	work, top := make([]float64, a.Rows), make([]float64, a.Cols)
	for k := range a.Cols {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		rest := a.Block(k, k, a.Rows-k, a.Cols-k)
		s.values[k], taus[k] = eliminate(&rest, work)
		if rest.Cols == 1 {
			break
		}

		v := top[:rest.Cols-1]
		for j := range v {
			v[j] = rest.Col(j + 1)[0]
		}
		beta, tau := householder(v[0], v[1:])
		off[k], v[0] = beta, 1
		rest = rest.Block(1, 1, rest.Rows-1, len(v))
		reflectColumns(&rest, v, tau, work)
		reflectRows(kernel.Column(s.target[k+1:]), v, tau, work)
	}
	return off, taus, nil
}

// unreflect pads v with rows of zeros and undoes, on its rows from first on, the
// reflections that eliminate left in the columns of a.
func unreflect(v *kernel.Matrix, first int, a *kernel.Matrix, taus []float64) kernel.Matrix {
	padded, work := kernel.New(first+a.Rows, v.Cols), make([]float64, v.Cols)
	for j := range v.Cols {
		copy(padded.Col(j), v.Col(j))
	}
	for k, tau := range slices.Backward(taus) {
		rest := padded.Block(first+k, 0, a.Rows-k, v.Cols)
		reflectRows(&rest, a.Col(k)[k:], tau, work)
	}
	return padded
}

// scatterRows moves each row k of a to order[k].
func scatterRows(a *kernel.Matrix, order []int) {
	for j := range a.Cols {
		copy(a.Col(j), scatter(a.Col(j), order))
	}
}
