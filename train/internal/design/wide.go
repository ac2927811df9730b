package design

import (
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/cholesky"
)

// A rowSpace stands in for a design with far more columns than rows. Under an L2
// penalty the best weights are a combination of the rows, and a rotation changes
// neither the predictions nor the penalty. So with X·Xᵀ = Z·Zᵀ, the narrow Z has the
// same optimum as X. The intercept, which is not penalised, stays as it is.
type rowSpace struct {
	first  int           // 1 if there is an intercept
	wide   kernel.Matrix // Xᵀ
	narrow kernel.Matrix // Zᵀ
	factor *cholesky.Factor
}

// narrows reports whether a rowSpace is both right and worth its cost.
func (d *Design) narrows() bool {
	const wider = 2 // times the rows
	s, rows := d.Structure, d.Train.Rows()
	onlyWeights := len(s.Layout) == 1 && s.Layout[0].FeatureAxis == 0
	// Products of rows in mixed units would round the small columns away.
	return s.Invariant && onlyWeights && d.Model.HasL2() && !d.Model.HasL1() && d.Standardized &&
		d.Train.Cols() > wider*rows && rows <= MaxHessian
}

func newRowSpace(d graph.Data) *rowSpace {
	const strip = 32 // rows
	rows, cols := d.X.Shape()[0], d.X.Shape()[1]
	r := new(rowSpace)
	if d.Intercept {
		r.first = 1
	}
	// A row-major matrix is its own transpose to the kernels.
	r.wide = kernel.Matrix{Data: d.X.Float64s()[r.first:], Rows: cols - r.first, Cols: rows, Stride: cols}
	products := kernel.New(rows, rows)
	basic.InChunks(rows, strip, func(lo, hi int) {
		part := products.Block(lo, lo, rows-lo, hi-lo)
		later, these := r.wide.Block(0, lo, r.wide.Rows, rows-lo), r.wide.Block(0, lo, r.wide.Rows, hi-lo)
		kernel.DotsAdd(&part, &later, &these)
	})
	r.factor = cholesky.New(mat.NewSymDense(rows, products.Data), 0, nil)
	r.narrow = r.factor.Root()
	return r
}

// data returns d with Z in place of X.
func (r *rowSpace) data(d graph.Data) graph.Data {
	rows, cols := r.narrow.Cols, r.first+r.narrow.Rows
	z := make([]float64, rows*cols)
	for i := range rows {
		z[i*cols] = 1
		copy(z[i*cols+r.first:], r.narrow.Col(i))
	}
	d.X = tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(z))
	d.Features, d.Center, d.Scale = nil, nil, nil
	return d
}

func (r *rowSpace) OnDesign(u []float64) []float64   { return r.convert(u, &r.narrow, &r.wide) }
func (r *rowSpace) FromDesign(w []float64) []float64 { return r.convert(w, &r.wide, &r.narrow) }

// convert returns the shortest weights on one matrix that predict as the given ones
// do on the other.
func (r *rowSpace) convert(weights []float64, from, to *kernel.Matrix) []float64 {
	outputs := len(weights) / (r.first + from.Rows)
	converted := make([]float64, (r.first+to.Rows)*outputs)
	intercepts := copy(converted, weights[:r.first*outputs])
	given, found := make([]float64, from.Rows), make([]float64, to.Rows)
	for k := range outputs {
		for j := range given {
			given[j] = weights[intercepts+j*outputs+k]
		}
		shares := make([]float64, from.Cols) // of each row
		kernel.DotsAdd(kernel.Column(shares), from, kernel.Column(given))
		r.factor.Solve(shares)
		kernel.Mul(kernel.Column(found), to, kernel.Column(shares))
		for j, w := range found {
			converted[intercepts+j*outputs+k] = w
		}
	}
	return converted
}
