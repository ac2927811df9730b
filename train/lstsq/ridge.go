package lstsq

import (
	"context"
	"math"
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// RidgePath returns the function that gives the weights on the design for any
// positive ridge penalty. They are not refined, as a [Solution]'s are.
//
// Rotations change neither the loss nor the penalty, and leave the features as a
// bidiagonal matrix B, for which each penalty takes one sweep (Eldén's method).
func (f *Factor) RidgePath(ctx context.Context) (func(l2 float64) []float64, error) {
	var rotation rotation
	r := f.r
	if f.wide() {
		var err error
		if rotation, r, err = f.narrow(ctx); err != nil {
			return nil, err
		}
	}
	r = padded(&r, max(r.Rows, 2)) // a row of zeros changes nothing
	y := r.Col(r.Cols - 1)
	// The intercept is not penalised. It can meet one equation exactly, once it has no other.
	var pivot float64
	if f.scaler.Intercept {
		pivot, _ = eliminate(&r, make([]float64, r.Cols))
	}
	rows, d := r.Rows-f.first, r.Cols-1-f.first
	features, a := r.Block(f.first, f.first, rows, d), kernel.New(max(rows, d), rows)
	transposed := a.Block(0, 0, d, rows)
	kernel.Transpose(&transposed, &features)
	b := spectrum{values: make([]float64, rows), target: slices.Clone(y[f.first:])}
	below, taus, err := b.bidiagonalise(ctx, &a)
	if err != nil {
		return nil, err
	}
	return func(l2 float64) []float64 {
		z := unreflect(kernel.Column(bidiagonalRidge(b.values, below, b.target, l2)), &a, taus)
		w := make([]float64, f.cols)
		copy(w[f.first:], z.Data[:d])
		if f.scaler.Intercept {
			rest := y[0]
			for j := 1; j <= d; j++ {
				rest -= r.Col(j)[0] * w[j]
			}
			w[0] = rest / pivot
		}
		rotation.undo(kernel.Column(w))
		return w
	}, nil
}

// bidiagonalRidge minimises ‖B·z − target‖² + l2·‖z‖², where B has the given diagonal
// and the one below it. It rotates each row of the penalty into B, from the top.
func bidiagonalRidge(diagonal, below, target []float64, l2 float64) []float64 {
	n := len(diagonal)
	z, pivots, above := make([]float64, n), make([]float64, n), make([]float64, n)
	head, wanted := diagonal[0], target[0] // of the row that is left in column k
	for k := range n {
		damped := math.Hypot(head, math.Sqrt(l2))
		wanted *= head / damped
		if k == n-1 {
			pivots[k], z[k] = damped, wanted
			break
		}
		pivots[k] = math.Hypot(damped, below[k])
		cos, sin := damped/pivots[k], below[k]/pivots[k]
		above[k], z[k] = sin*diagonal[k+1], cos*wanted+sin*target[k+1]
		head, wanted = cos*diagonal[k+1], cos*target[k+1]-sin*wanted
	}
	next := 0.0
	for k := n - 1; k >= 0; k-- {
		z[k] = (z[k] - above[k]*next) / pivots[k]
		next = z[k]
	}
	return z
}
