package lstsq

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/kernel"
)

// A basis is a QR factorisation with the independent columns moved to the
// front and the rows that hold only rounding error dropped.
type basis struct {
	rank  int
	order []int         // the column of the design at each position
	t     kernel.Matrix // rank rows, upper trapezoidal
	// The loss of w is ‖t·w − target‖² plus a constant, with w in that order.
	target []float64
	// For each column of the design, its root mean square before centring and
	// the error to expect in it, both in the design's units.
	length, noise []float64
}

// newBasis finds a basis for the loss ‖r·(w, −1)‖². It judges each column
// against its own noise, so the choice does not depend on units.
func (f *Factor) newBasis(ctx context.Context, r *kernel.Matrix) (*basis, error) {
	a, d := *r, f.cols
	a.Data = slices.Clone(r.Data)
	b := &basis{order: make([]int, d), length: make([]float64, d), noise: make([]float64, d)}
	for j := range d {
		length := norm(a.Col(j))
		b.order[j], b.length[j] = j, math.Hypot(length, f.offset(j))
		// The factorisation errs in proportion to the centred column, but the
		// data was rounded before it was centred.
		b.noise[j] = max(float64(max(f.set.Rows(), d)+64)*eps*length+2*eps*b.length[j], 0x1p-1022)
	}
	return b, b.factor(ctx, a, slices.Repeat([]float64{1}, d))
}

// longest returns a basis for the same loss that prefers long columns, so that
// the dependent ones are never large multiples of them.
func (b *basis) longest(ctx context.Context) (*basis, error) {
	d := len(b.order)
	if b.rank == d || b.rank == 0 {
		return b, nil
	}
	a := kernel.New(b.rank, d+1)
	for k := range d {
		copy(a.Col(k), b.t.Col(k))
	}
	copy(a.Col(d), b.target)
	long := &basis{order: slices.Clone(b.order), length: b.length, noise: b.noise}
	return long, long.factor(ctx, a, b.noise)
}

// factor fills in b from a, whose columns are those of b.order and then the target.
//
// A column is independent if what the chosen ones leave of it exceeds its noise.
// Its merit is that ratio times its worth. Columns are taken in order unless a
// later one has ten times the merit. So later columns tend to depend on earlier
// ones, as a reader expects, and a sound triangle costs almost nothing.
func (b *basis) factor(ctx context.Context, a kernel.Matrix, worth []float64) error {
	// The ratio for each column, squared, and the same when it was last measured
	// rather than estimated.
	d := len(b.order)
	left := make([]float64, d)
	for p, j := range b.order {
		left[j] = square(norm(a.Col(p)) / b.noise[j])
	}
	measured := slices.Clone(left)

	work := make([]float64, a.Rows+a.Cols)
	for k := range min(a.Rows, d) {
		if err := ctx.Err(); err != nil {
			return err
		}
		merits := work[:d-k]
		for p, j := range b.order[k:] {
			if merits[p] = 0; left[j] > 1 {
				merits[p] = math.Sqrt(left[j]) * worth[j]
			}
		}
		best := floats.Max(merits)
		if !(best > 0) {
			break
		}
		p := k + slices.IndexFunc(merits, func(merit float64) bool { return merit >= best/10 })
		b.promote(&a, k, p, work)
		b.rank++

		col := a.Col(k)
		end := len(col)
		for end > k+1 && col[end-1] == 0 {
			end--
		}
		rest := a.Block(k, k, end-k, a.Cols-k)
		col[k], _ = eliminate(&rest, work)
		clear(col[k+1 : end])

		for p := k + 1; p < d; p++ {
			j := b.order[p]
			if left[j] <= 1 {
				continue
			}
			left[j] -= square(a.Col(p)[k] / b.noise[j])
			if left[j] < 1e-8*measured[j] { // the subtractions have used up half the digits
				left[j] = square(norm(a.Col(p)[k+1:]) / b.noise[j])
				measured[j] = left[j]
			}
		}
	}
	b.t, b.target = a, a.Col(d)[:b.rank]
	b.t.Rows, b.t.Cols = b.rank, d
	return nil
}

// promote moves column p of a back to position k, keeping the others in order.
func (b *basis) promote(a *kernel.Matrix, k, p int, work []float64) {
	if p == k {
		return
	}
	j := b.order[p]
	copy(work, a.Col(p))
	copy(a.Data[(k+1)*a.Stride:], a.Data[k*a.Stride:p*a.Stride])
	copy(b.order[k+1:], b.order[k:p])
	copy(a.Col(k), work)
	b.order[k] = j
}

// independence returns the share of the column at position k that the columns
// before it cannot account for.
func (b *basis) independence(k int) float64 {
	return math.Abs(b.t.Col(k)[k]) / b.length[b.order[k]]
}

// express overwrites each column of c, a leading part of a column of b.t or of
// the identity, with its coefficients in as many of the first columns. Terms
// that change column j by no more than noise[j] are exactly zero.
func (b *basis) express(c *kernel.Matrix, noise []float64) {
	const block = 8 // rows solved one by one; the rest of the work is a product
	minus := kernel.New(block, c.Cols)
	for end := c.Rows; end > 0; end -= block {
		start := max(0, end-block)
		for k := end - 1; k >= start; k-- {
			col := b.t.Col(k)[start : k+1]
			for j := range c.Cols {
				x, coefficient := c.Data[start+j*c.Stride:][:len(col)], 0.0
				if v := x[k-start]; math.Abs(v) > noise[j] {
					coefficient = v / col[k-start]
				}
				for i, v := range col {
					x[i] -= coefficient * v
				}
				x[k-start], minus.Data[k-start+j*block] = coefficient, -coefficient
			}
		}
		above, t, solved := c.Block(0, 0, start, c.Cols), b.t.Block(0, start, start, end-start), minus.Block(0, 0, end-start, c.Cols)
		kernel.MulAdd(&above, &t, &solved)
	}
}

// dependence expresses each dependent column in the independent ones.
func (b *basis) dependence() kernel.Matrix {
	c, noise := kernel.New(b.rank, len(b.order)-b.rank), gather(b.noise, b.order[b.rank:])
	for j := range c.Cols {
		copy(c.Col(j), b.t.Col(b.rank+j))
	}
	for j := 0; j < c.Cols; j += stripColumns {
		strip := c.Block(0, j, c.Rows, min(stripColumns, c.Cols-j))
		b.express(&strip, noise[j:])
	}
	return c
}

// inverse returns the inverse of the independent columns' triangle.
func (b *basis) inverse() kernel.Matrix {
	inverse := kernel.New(b.rank, b.rank)
	for k := range b.rank {
		inverse.Col(k)[k] = 1
	}
	for j := 0; j < b.rank; j += stripColumns {
		end := min(j+stripColumns, b.rank)
		strip := inverse.Block(0, j, end, end-j)
		b.express(&strip, make([]float64, strip.Cols))
	}
	return inverse
}

// transposed views the leading triangle of a in gonum's row-major layout.
func transposed(a *kernel.Matrix) blas64.Triangular {
	return blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: a.Rows, Data: a.Data, Stride: max(1, a.Stride)}
}

// solve overwrites x with R⁻¹·x, where R is the leading triangle of a.
func solve(a *kernel.Matrix, x []float64) {
	blas64.Trsv(blas.Trans, transposed(a), blas64.Vector{N: len(x), Data: x, Inc: 1})
}

// solveTransposed overwrites x with R⁻ᵀ·x, where R is the leading triangle of a.
func solveTransposed(a *kernel.Matrix, x []float64) {
	blas64.Trsv(blas.NoTrans, transposed(a), blas64.Vector{N: len(x), Data: x, Inc: 1})
}
