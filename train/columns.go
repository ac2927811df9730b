package train

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
	"github.com/descent/descent/train/lstsq"
)

// columns is what is known of how the design's columns depend on each other.
type columns struct {
	// gram factors XᵀX/N, with the L2 penalty's part of the curvature, if that is
	// well conditioned.
	gram     *cholesky.Factor
	products *mat.SymDense // XᵀX/N
	// solution names the dependent columns, if there may be any.
	solution *lstsq.Solution
	// better has other columns that give the same optimum, if the design's own are
	// too nearly dependent for a Hessian, or needlessly many. basis relates the two.
	better graph.Data
	basis  basis
}

// A basis turns weights on some other columns into weights on the design, and back.
type basis interface {
	onDesign(w []float64) []float64
	fromDesign(w []float64) []float64
}

// designBasis is the design's own.
type designBasis struct{}

func (designBasis) onDesign(w []float64) []float64   { return w }
func (designBasis) fromDesign(w []float64) []float64 { return w }

// whitening is the basis of uncorrelated columns.
type whitening struct {
	graph.Structure
	solution *lstsq.Solution
}

func (b whitening) onDesign(w []float64) []float64   { return b.MapFeatures(w, b.solution.Unwhiten) }
func (b whitening) fromDesign(w []float64) []float64 { return b.MapFeatures(w, b.solution.Whiten) }

// wellConditioned is the least share of a column's variance that the others may
// leave unexplained. A Hessian squares the columns' condition number, and this
// leaves it ten digits.
const wellConditioned = 1e-6

// examineColumns fills in p.columns for a model that is linear in them. The usual
// case takes only their products; the QR factorisation is for the rest.
func (p *problem) examineColumns(ctx context.Context, g *graph.Graph) error {
	structure := p.blank.structure
	rows, cols := p.trainData.X.Shape()[0], p.trainData.X.Shape()[1]
	whiten := structure.Invariant && !p.blank.model.HasPenalty() && p.Tol != None
	switch {
	case !structure.Linear, structure.LeastSquares && (p.descends() || p.derived):
		return nil
	case cols < rows && cols <= lstsq.MaxColumns:
		if sound, err := p.factorGram(ctx, g); sound || err != nil {
			return err
		}
	case p.narrows():
		space := newRowSpace(p.trainData)
		p.columns.better, p.columns.basis = space.data(p.trainData), space
		return nil
	case !whiten: // with so many columns, relations say nothing
		return nil
	}

	if p.columns.solution == nil {
		var err error
		p.columns.solution, err = lstsq.Columns(ctx, p.train, p.blank.scaler)
		if errors.Is(err, lstsq.ErrTooLarge) {
			return nil
		} else if err != nil {
			return err
		}
	}
	if err := p.refuseSwampedColumns(); err != nil || !whiten {
		return err
	}
	p.columns.better, p.columns.basis = p.whiten(), whitening{structure, p.columns.solution}
	return ctx.Err()
}

// factorGram reports whether the columns are well conditioned.
func (p *problem) factorGram(ctx context.Context, g *graph.Graph) (sound bool, err error) {
	if p.columns.products, err = g.Gram(ctx); err != nil {
		return false, err
	}
	p.columns.shift(0)
	sound = p.columns.gram != nil
	if p.l2() > 0 {
		p.columns.shift(p.l2())
	}
	return sound || p.derived && p.blank.model.HasPenalty(), nil
}

// shift makes gram suit an L2 penalty.
func (c *columns) shift(l2 float64) {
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
	c.gram = cholesky.New(shifted, 0, nil)
	if c.gram.Rank < n || c.gram.LeastPivot < wellConditioned {
		c.gram = nil
	}
}

// decorrelate returns (XᵀX/N)⁻¹·v.
func (c *columns) decorrelate(v []float64) []float64 {
	v = slices.Clone(v)
	c.gram.Solve(v)
	return v
}

// whiten returns the training data with uncorrelated columns, and then a column of
// zeros for each dependent one. It overwrites the design if nothing else needs it.
func (p *problem) whiten() graph.Data {
	const chunk = 256 // rows
	data := p.trainData
	x, cols := data.X.Float64s(), data.X.Shape()[1]
	if p.descends() || data.X == p.train.X {
		x = slices.Clone(x)
	}
	// A row-major matrix is its own transpose to the kernels.
	change := p.columns.solution.Whitening()
	basic.InChunks(len(x)/cols, chunk, func(lo, hi int) {
		rows := kernel.Matrix{Data: x[lo*cols : hi*cols], Rows: cols, Cols: hi - lo, Stride: cols}
		before := rows
		before.Data = slices.Clone(rows.Data)
		clear(rows.Data)
		rows.Rows = change.Cols
		kernel.DotsAdd(&rows, &change, &before)
	})
	data.X = tensor.New(tensor.WithShape(data.X.Shape()...), tensor.WithBacking(x))
	return data
}
