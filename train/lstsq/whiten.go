package lstsq

import (
	"context"

	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// Columns returns the solution for a target of zeros. That tells how the columns
// of the design depend on each other, which bears on any model that is linear in them.
func Columns(ctx context.Context, set *datasets.Set, sc datasets.Scaler) (*Solution, error) {
	features := *set
	features.Y = tensor.New(tensor.WithShape(set.Rows(), 1), tensor.Of(tensor.Float64))
	f, err := New(ctx, &features, sc)
	if err != nil {
		return nil, err
	}
	return f.Solve(ctx, 0)
}

// Whitening returns the matrix T, with a column for each independent one of the
// design X, for which X·T has uncorrelated columns whose mean squares are 1.
// Neither it nor the two methods below is of use under a ridge penalty.
func (s *Solution) Whitening() kernel.Matrix {
	const chunk = 32 // columns
	t := kernel.New(len(s.Weights), s.system.rank)
	basic.InChunks(t.Cols, chunk, func(lo, hi int) {
		for k := lo; k < hi; k++ {
			unit := make([]float64, t.Rows)
			unit[k] = 1
			copy(t.Col(k), s.Unwhiten(unit))
		}
	})
	return t
}

// Unwhiten returns T·u: the shortest weights on the design that predict as u does
// on X·T. It ignores any elements of u beyond the rank.
func (s *Solution) Unwhiten(u []float64) []float64 {
	return s.system.weights(u[:s.system.rank], nil)
}

// Whiten returns the weights on X·T that predict as w does on the design, padded
// with zeros to w's length.
func (s *Solution) Whiten(w []float64) []float64 {
	u := make([]float64, len(w))
	kernel.Mul(kernel.Column(u[:s.system.rank]), &s.system.t, kernel.Column(gather(w, s.system.order)))
	return u
}
