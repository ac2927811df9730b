package design

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/cholesky"
	"github.com/descent/descent/train/lstsq"
)

// columns is what is known of how the design matrix's columns depend on each other.
type columns struct {
	products *mat.SymDense // XᵀX/N
	// factor is that of the products plus the L2 penalty's part of the curvature, if that is
	// well conditioned.
	factor *cholesky.Factor
	// solution names the dependent columns, if there may be any.
	solution *lstsq.Solution
	// data has other columns that give the same optimum, if the design's own are too nearly
	// dependent for a Hessian, or needlessly many. basis relates the two.
	data  graph.Data
	basis Basis
}

// examineColumns looks at those of a model that is linear in them, and whose graph is g. The
// usual case takes only their products; the QR factorisation is for the rest.
func (d *Design) examineColumns(ctx context.Context, g *graph.Graph, use Use) (c columns, err error) {
	c.solution = d.Squares.Solution
	rows, cols := d.Data.X.Shape()[0], d.Data.X.Shape()[1]
	whitens := d.Structure.Invariant && !d.Model.HasPenalty() && !use.NoConvergence
	switch {
	case !d.Structure.Linear, d.Structure.LeastSquares && (use.Descent || use.Refits):
		return c, nil
	case cols < rows && cols <= lstsq.MaxColumns:
		if c.products, err = g.Gram(ctx); err != nil {
			return c, err
		}
		c.factorProducts(0)
		sound := c.factor != nil
		if d.Model.L2 > 0 {
			c.factorProducts(d.Model.L2)
		}
		if sound || use.Refits && d.Model.HasPenalty() {
			return c, nil
		}
	case d.narrows() && !use.Descent:
		space := newRowSpace(d.Data)
		c.data, c.basis = space.data(d.Data), space
		return c, nil
	case !whitens: // with so many columns, relations say nothing
		return c, nil
	}

	if c.solution == nil {
		if c.solution, err = d.factorColumns(ctx); errors.Is(err, lstsq.ErrTooLarge) {
			return c, nil
		} else if err != nil {
			return c, err
		}
	}
	if err := refuseSwampedColumns(d.Train); err != nil || !whitens {
		return c, err
	}
	c.data = whiten(d.Data, c.solution, !use.Descent && d.Data.X != d.Train.X)
	c.basis = whitening{d.Structure, c.solution}
	return c, ctx.Err()
}

// wellConditioned is the least share of a column's variance that the others may
// leave unexplained. A Hessian squares the columns' condition number, and this
// leaves it ten digits.
const wellConditioned = 1e-6

// factorProducts makes the factor that suits an L2 penalty.
func (c *columns) factorProducts(l2 float64) {
	const penaltyShift = 10 // a loss curves about a tenth as much as the square does
	if c.products == nil {
		return
	}
	n, shifted := c.products.SymmetricDim(), c.products
	if l2 > 0 {
		shifted = mat.NewSymDense(n, slices.Clone(c.products.RawSymmetric().Data))
		for j := range n {
			shifted.SetSym(j, j, shifted.At(j, j)+penaltyShift*l2)
		}
	}
	c.factor = cholesky.New(shifted, 0, nil)
	if c.factor.Rank < n || c.factor.LeastPivot < wellConditioned {
		c.factor = nil
	}
}

// Preconditioner returns the function that multiplies a gradient of Direct by (XᵀX/N)⁻¹, in
// place, or nil if that is not known.
func (d *Design) Preconditioner() func(gradient []float64) {
	factor := d.columns.factor
	if factor == nil {
		return nil
	}
	solve := func(v []float64) []float64 {
		v = slices.Clone(v)
		factor.Solve(v)
		return v
	}
	return func(gradient []float64) { copy(gradient, d.Structure.MapFeatures(gradient, solve)) }
}

// Dependences returns the solution that names the dependent columns, or nil if none is known to be.
func (d *Design) Dependences() *lstsq.Solution { return d.columns.solution }

// AreDependent reports whether a solution shows that some column which varies is a combination of others.
func AreDependent(s *lstsq.Solution) bool {
	return s != nil && s.Rank+len(s.Constants()) < len(s.Weights)
}
