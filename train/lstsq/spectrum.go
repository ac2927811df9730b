package lstsq

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/descent/descent/graph/basic"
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
func (s *Solution) spectrum(ctx context.Context, withVectors bool) (modes *spectrum, err error) {
	f, b := s.factor, s.system
	if b.l2 > 0 && f.wide() && b.rank == f.cols {
		// The penalty was too weak to solve for in a rotation, but eigenvalues need less.
		if b, err = f.narrowSystem(ctx, b.l2); err != nil {
			return nil, err
		}
	}
	if modes, err = decompose(ctx, &b.t, b.target, withVectors); err != nil {
		return nil, err
	}
	scatterRows(&modes.vectors, b.order)
	modes.vectors = padded(&modes.vectors, f.cols)
	b.rotation.undo(&modes.vectors)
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
	order, lengths := basic.Range(0, d), make([]float64, d)
	for j := range lengths {
		lengths[j] = norm(t.Col(j))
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
		s.vectors = unreflect(&s.vectors, &a, taus)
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
		beta, tau := householder(v[0], v[1:], work)
		off[k], v[0] = beta, 1
		rest = rest.Block(1, 1, rest.Rows-1, len(v))
		reflectColumns(&rest, v, tau, work)
		reflectRows(kernel.Column(s.target[k+1:]), v, tau, work)
	}
	return off, taus, nil
}

// unreflect pads v and undoes the reflections that eliminate left in the columns of a.
func unreflect(v, a *kernel.Matrix, taus []float64) kernel.Matrix {
	whole, work := padded(v, a.Rows), make([]float64, v.Cols)
	for k, tau := range slices.Backward(taus) {
		rest := whole.Block(k, 0, a.Rows-k, v.Cols)
		reflectRows(&rest, a.Col(k)[k:], tau, work)
	}
	return whole
}

// padded returns a copy of a with zeros below it, up to so many rows.
func padded(a *kernel.Matrix, rows int) kernel.Matrix {
	taller := kernel.New(rows, a.Cols)
	for j := range a.Cols {
		copy(taller.Col(j), a.Col(j))
	}
	return taller
}

// scatterRows moves each row k of a to order[k].
func scatterRows(a *kernel.Matrix, order []int) {
	for j := range a.Cols {
		copy(a.Col(j), scatter(a.Col(j), order))
	}
}
