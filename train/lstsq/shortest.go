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
	c     kernel.Matrix // the dependent columns in terms of the others
	r     kernel.Matrix // RᵀR = I + c·cᵀ
}

// newRowSpace needs a basis of long columns, to keep I + c·cᵀ well conditioned.
func newRowSpace(ctx context.Context, b *basis) (*rowSpace, error) {
	s := &rowSpace{order: b.order, c: b.dependence()}
	if len(s.c.Data) == 0 {
		return s, nil
	}
	t := newTriangle(b.rank)
	for k := range b.rank {
		t.r.Col(k)[k] = 1
	}
	s.r = t.r
	return s, t.absorb(ctx, 0, s.c.Cols, func(tile *kernel.Matrix, lo int) {
		part := s.c.Block(0, lo, b.rank, tile.Rows)
		kernel.Transpose(tile, &part)
	})
}

// shortest returns the projection of w on the space.
func (s *rowSpace) shortest(w []float64) []float64 {
	if len(s.c.Data) == 0 {
		return w
	}
	w = gather(w, s.order)
	independent, dependent := w[:s.c.Rows], w[s.c.Rows:]
	// The predictions depend only on independent + c·dependent.
	kernel.MulAdd(kernel.Column(independent), &s.c, kernel.Column(dependent))
	u := slices.Clone(independent)
	solveTransposed(&s.r, u)
	solve(&s.r, u)
	for k := range dependent {
		dependent[k] = floats.Dot(s.c.Col(k), u)
	}
	// What remains is u again, but subtracting keeps u's error out of the predictions.
	for k, v := range dependent {
		floats.AddScaled(independent, -v, s.c.Col(k))
	}
	return scatter(w, s.order)
}
