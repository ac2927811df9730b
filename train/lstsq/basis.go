package lstsq

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/descent/descent/graph/basic"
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
	b := &basis{order: basic.Range(0, d), length: make([]float64, d), noise: make([]float64, d)}
	for j := range d {
		length := norm(a.Col(j))
		b.length[j] = math.Hypot(length, f.offset(j))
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
	if b.rank == d || b.rank == 0 || b.evenNoise() {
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

// evenNoise reports whether the columns other than zeros have much the same noise, as
// standardised ones do. The most independent are then the longest too.
func (b *basis) evenNoise() bool {
	const spread = 2
	least, most := math.Inf(1), 0.0
	for j, noise := range b.noise {
		if b.length[j] > 0 {
			least, most = min(least, noise), max(most, noise)
		}
	}
	return most <= spread*least
}

// factor fills in b from a, whose columns are those of b.order and then the target.
//
// A column is independent if what the chosen ones leave of it exceeds its noise.
// Its merit is that ratio times its worth. Columns are taken in order unless a
// later one has ten times the merit. So later columns tend to depend on earlier
// ones, as a reader expects, and a sound triangle costs almost nothing.
func (b *basis) factor(ctx context.Context, a kernel.Matrix, worth []float64) error {
	d, m := len(b.order), newMerits(b, &a, worth)
	pending, col := newPanel(0, a.Rows), make([]float64, a.Rows)
	for b.rank < min(a.Rows, d) && ctx.Err() == nil {
		first := b.rank
		p, enough := m.choose(first)
		if p < 0 {
			break
		}
		copy(col, a.Col(p))
		// Merits only fall. So for as long as each next column has what is enough
		// now, it is the choice, and the others need not be kept up to date.
		for pending.restart(first); ; {
			pending.eliminate(col, b.rank)
			b.take(&a, p, col)
			if p = m.next(b.rank); p < 0 || b.rank == min(a.Rows, first+panelColumns) {
				break
			}
			copy(col, a.Col(p))
			pending.apply(kernel.Column(col), forward)
			if m.of(b.order[p], m.measure(b.order[p], col[b.rank:])) < enough {
				break
			}
		}
		pending.applyFrom(&a, b.rank)
		m.update(&a, first, b.rank)
	}
	b.t, b.target = a, a.Col(d)[:b.rank]
	b.t.Rows, b.t.Cols = b.rank, d
	return ctx.Err()
}

// take replaces the column at position p of a by col, and makes it the next
// independent one, keeping the others in order.
func (b *basis) take(a *kernel.Matrix, p int, col []float64) {
	k, j := b.rank, b.order[p]
	copy(a.Data[(k+1)*a.Stride:], a.Data[k*a.Stride:p*a.Stride])
	copy(b.order[k+1:], b.order[k:p])
	copy(a.Col(k), col)
	b.order[k] = j
	b.rank++
}

// independence returns the share of the column at position k that the columns
// before it cannot account for.
func (b *basis) independence(k int) float64 {
	return math.Abs(b.t.Col(k)[k]) / b.length[b.order[k]]
}

// express overwrites each row of c, a leading part of a column of b.t or of the
// identity, with its coefficients in as many of the first columns. Terms that
// change row i by no more than noise[i] are exactly zero.
func (b *basis) express(c *kernel.Matrix, noise []float64) {
	const block = 8 // columns solved one by one; the rest of the work is a product
	minus := newTile(c.Rows, block)
	defer tiles.Put(minus)
	// subtract takes the terms for n columns, from k on, out of the columns from lo up to k.
	subtract := func(lo, k, n int) {
		left, solved, t := c.Block(0, lo, c.Rows, k-lo), minus.Block(0, k%block, c.Rows, n), b.t.Block(lo, k, k-lo, n)
		kernel.Product(&left, &solved, &t, kernel.Add|kernel.TransposeB)
	}
	for k := c.Cols - 1; k >= 0; k-- {
		x, negated, pivot := c.Col(k), minus.Col(k%block), b.t.Col(k)[k]
		for i, v := range x {
			coefficient := 0.0
			if math.Abs(v) > noise[i] {
				coefficient = v / pivot
			}
			x[i], negated[i] = coefficient, -coefficient
		}
		if k%block == 0 {
			subtract(0, k, min(block, c.Cols-k))
		} else {
			subtract(k-k%block, k, 1)
		}
	}
}

// expressRows is how many rows are expressed at a time: whole vectors, which stay in cache.
const expressRows = 64

// dependence has a row for each dependent column, in terms of the independent ones.
func (b *basis) dependence() kernel.Matrix {
	c := kernel.New(len(b.order)-b.rank, b.rank)
	basic.InChunks(c.Rows, expressRows, func(lo, hi int) {
		strip := c.Block(lo, 0, hi-lo, b.rank)
		b.expressFrom(&strip, b.rank+lo)
	})
	return c
}

// expressFrom fills the rows of c with the dependent columns from position p on, in
// terms of the independent ones.
func (b *basis) expressFrom(c *kernel.Matrix, p int) {
	columns := b.t.Block(0, p, b.rank, c.Rows)
	kernel.Transpose(c, &columns)
	b.express(c, gather(b.noise, b.order[p:][:c.Rows]))
}

// inverse returns the transposed inverse of the independent columns' triangle.
func (b *basis) inverse() kernel.Matrix {
	inverse, noise := kernel.New(b.rank, b.rank), make([]float64, expressRows)
	for k := range b.rank {
		inverse.Col(k)[k] = 1
	}
	basic.InChunks(b.rank, expressRows, func(lo, hi int) {
		strip := inverse.Block(lo, 0, hi-lo, hi)
		b.express(&strip, noise)
	})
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
