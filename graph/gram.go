package graph

import (
	"cmp"
	"context"
	"sync"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/kernel"
)

// Gram returns XᵀX/N, the mean products of X's columns.
func (g *Graph) Gram(ctx context.Context) (*mat.SymDense, error) {
	if g.scope.data.Float32 {
		return nil, errFloat32
	}
	d := g.scope.Features()
	fold, err := fused.NewFold(g.scope.x, g.scope.y, d*d, d*d/2, func(sums []float64, x, _ *kernel.Matrix) {
		if ctx.Err() == nil {
			addProducts(sums, x, x)
		}
	}, g.options...)
	if err != nil {
		return nil, err
	}
	defer fold.Close()
	sums, err := fold.Run()
	if err != nil {
		return nil, err
	}
	gram := mat.NewSymDense(d, nil)
	setBlock(gram, sums, 0, 0, 1)
	gram.ScaleSym(1/float64(g.scope.Rows()), gram)
	return gram, ctx.Err()
}

// A weightedGram sums xᵢxᵢᵀ⊗Dᵢ over the rows xᵢ of X, where each Dᵢ is a symmetric
// matrix with a row for each column of Z = X·W. The result has one for each weight.
type weightedGram struct {
	fold              *fused.Fold
	features, outputs int

	k   int // one run of the fold takes row k of each Dᵢ, which the source node gives
	ctx context.Context
}

func (g *Graph) newWeightedGram(source *G.Node, options ...fused.Option) (w *weightedGram, err error) {
	d := g.scope.Features()
	w = &weightedGram{features: d, outputs: len(g.Weights) / d}
	size := d * d * w.outputs
	w.fold, err = fused.NewFold(g.scope.x, source, size, size/2, w.add, append(options, g.options...)...)
	return w, err
}

// sum calls before with each k in turn, so that it can set the source's inputs.
func (w *weightedGram) sum(ctx context.Context, before func(k int)) (*mat.SymDense, error) {
	d := w.features
	result := mat.NewSymDense(d*w.outputs, nil)
	w.ctx = ctx
	for w.k = range w.outputs {
		before(w.k)
		sums, err := w.fold.Run()
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for l := w.k; l < w.outputs; l++ {
			setBlock(result, sums[l*d*d:], w.k, l, w.outputs)
		}
	}
	return result, nil
}

var scratch sync.Pool // of tiles

func (w *weightedGram) add(sums []float64, x, source *kernel.Matrix) {
	if w.ctx.Err() != nil {
		return
	}
	tile, _ := scratch.Get().(*kernel.Matrix)
	if tile == nil || tile.Rows < x.Stride || tile.Cols < x.Cols {
		tile = new(kernel.New(x.Stride, x.Cols))
	}
	defer scratch.Put(tile)
	weighted := tile.Block(0, 0, x.Rows, x.Cols)
	for l := w.k; l < w.outputs; l++ {
		kernel.Times.Apply(&weighted, x, kernel.Column(source.Col(l)))
		addProducts(sums[l*x.Cols*x.Cols:], x, &weighted)
	}
}

// addProducts adds aᵀb to the square matrix sums, on and above its diagonal at least.
func addProducts(sums []float64, a, b *kernel.Matrix) {
	kernel.UpperDotsAdd(&kernel.Matrix{Data: sums, Rows: a.Cols, Cols: a.Cols, Stride: a.Cols}, a, b)
}

// setBlock copies what addProducts summed to the elements of m that pair output k
// with output l, where each feature has so many outputs.
func setBlock(m *mat.SymDense, sums []float64, k, l, outputs int) {
	d := m.SymmetricDim() / outputs
	for j := range d {
		for i, v := range sums[j*d:][:j+1] {
			m.SetSym(i*outputs+k, j*outputs+l, v)
			m.SetSym(i*outputs+l, j*outputs+k, v)
		}
	}
}
