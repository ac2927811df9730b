package lstsq

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// A system is the loss with its penalty. The basis is for the first of the weights,
// once they are rotated. Only the penalty bears on any others.
type system struct {
	*basis
	rotation rotation
	space    rowSpace
	cols     int
	l2       float64
	// condition estimates how much a step magnifies rounding errors.
	condition float64
}

// newSystem adds a penalty, which may be zero, to the basis of the design.
func (f *Factor) newSystem(ctx context.Context, design *basis, l2 float64) (s *system, err error) {
	// A rotation mixes the columns' rounding errors, so it needs a penalty that
	// swamps those of the longest. It saves the cube of the columns.
	const leastShare = 1e-6
	if l2 > 0 && f.wide() && math.Sqrt(l2) > leastShare*norm(design.length) {
		return f.narrowSystem(ctx, l2)
	}
	s = &system{basis: design, cols: f.cols, l2: l2, condition: 1}
	if l2 > 0 {
		r, err := f.penalise(ctx, &f.r, l2)
		if err != nil {
			return nil, err
		}
		if s.basis, err = f.newBasis(ctx, r); err != nil {
			return nil, err
		}
	}
	if s.basis, err = s.longest(ctx); err != nil {
		return nil, err
	}
	for k := range s.rank {
		s.condition = max(s.condition, 1/s.independence(k))
	}
	s.space, err = newRowSpace(ctx, s.basis)
	return s, err
}

// narrowSystem returns the system of a wide design with a positive penalty, in which
// the basis has only as many features as there are rows.
func (f *Factor) narrowSystem(ctx context.Context, l2 float64) (*system, error) {
	rotation, narrow, err := f.narrow(ctx)
	if err != nil {
		return nil, err
	}
	r, err := f.penalise(ctx, &narrow, l2)
	if err != nil {
		return nil, err
	}
	n := r.Cols - 1
	b := &basis{rank: n, order: basic.Range(0, n), t: r.Block(0, 0, n, n), target: r.Col(n)[:n], length: make([]float64, f.cols)}
	for j := range b.length {
		b.length[j] = math.Hypot(math.Hypot(norm(f.r.Col(j)), f.offset(j)), math.Sqrt(l2))
	}
	return &system{basis: b, rotation: rotation, cols: f.cols, l2: l2, condition: norm(b.length) / math.Sqrt(l2)}, nil
}

// penalise returns the triangle of r with a row added for each feature's penalty.
func (f *Factor) penalise(ctx context.Context, r *kernel.Matrix, l2 float64) (*kernel.Matrix, error) {
	t := newTriangle(r.Cols)
	for j := f.first; j < r.Cols-1; j++ {
		t.r.Col(j)[j] = math.Sqrt(l2)
	}
	return &t.r, t.absorb(ctx, 0, r.Rows, rowsOf(r))
}

// curved returns the number of directions in which the loss changes.
func (s *system) curved() int { return s.rank + s.cols - len(s.order) }

// weights returns the shortest w with t·w = z. The rotated weights beyond the basis
// are the given ones, or else zero.
func (s *system) weights(z, beyond []float64) []float64 {
	w := slices.Clone(z)
	solve(&s.t, w)
	w = s.space.shortest(scatter(w, s.order))
	w = append(w, make([]float64, s.cols-len(w))...)
	copy(w[len(s.order):], beyond)
	s.rotation.undo(kernel.Column(w))
	return w
}

// newton returns the step to the optimum from where −½ of the gradient is downhill,
// and how much it lowers the loss. It overwrites downhill.
func (s *system) newton(downhill []float64) (step []float64, fall float64) {
	s.rotation.apply(kernel.Column(downhill))
	z, beyond := gather(downhill, s.order[:s.rank]), downhill[len(s.order):]
	solveTransposed(&s.t, z)
	floats.Scale(1/s.l2, beyond)
	return s.weights(z, beyond), square(norm(z)) + square(math.Sqrt(s.l2)*norm(beyond))
}
