package lstsq

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/kernel"
)

// A rowSpace finds the shortest weights that make the same predictions as given
// ones. Descent from zero never leaves the space that they lie in.
type rowSpace struct {
	order []int         // the independent columns, then the dependent ones
	c     kernel.Matrix // a row for each dependent column, in terms of the others
	r     kernel.Matrix // RᵀR = I + cᵀ·c
}

// newRowSpace needs a basis of long columns, to keep I + cᵀ·c well conditioned.
func newRowSpace(ctx context.Context, b *basis) (rowSpace, error) {
	s := rowSpace{order: b.order, c: b.dependence()}
	if len(s.c.Data) == 0 {
		return s, nil
	}
	t := newTriangle(b.rank)
	for k := range b.rank {
		t.r.Col(k)[k] = 1
	}
	s.r = t.r
	return s, t.absorbInParts(ctx, s.c.Rows, rowsOf(&s.c))
}

// shortest returns the projection of w on the space.
func (s *rowSpace) shortest(w []float64) []float64 {
	if len(s.c.Data) == 0 {
		return w
	}
	w = gather(w, s.order)
	independent, dependent := w[:s.c.Cols], w[s.c.Cols:]
	// The predictions depend only on independent + cᵀ·dependent.
	kernel.DotsAdd(kernel.Column(independent), &s.c, kernel.Column(dependent))
	u := slices.Clone(independent)
	solveTransposed(&s.r, u)
	solve(&s.r, u)
	kernel.Mul(kernel.Column(dependent), &s.c, kernel.Column(u))
	// What remains is u again, but subtracting keeps u's error out of the predictions.
	kernel.Product(kernel.Column(u), &s.c, kernel.Column(dependent), kernel.TransposeA)
	floats.Sub(independent, u)
	return scatter(w, s.order)
}
