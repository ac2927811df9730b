package design

import (
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/lstsq"
)

// A Basis turns weights on some other columns into weights on the design, and back.
type Basis interface {
	OnDesign(w []float64) []float64
	FromDesign(w []float64) []float64
}

// designBasis is the design's own.
type designBasis struct{}

func (designBasis) OnDesign(w []float64) []float64   { return w }
func (designBasis) FromDesign(w []float64) []float64 { return w }

// whitening is the basis of uncorrelated columns.
type whitening struct {
	graph.Structure
	solution *lstsq.Solution
}

func (b whitening) OnDesign(w []float64) []float64   { return b.MapFeatures(w, b.solution.Unwhiten) }
func (b whitening) FromDesign(w []float64) []float64 { return b.MapFeatures(w, b.solution.Whiten) }

// whiten returns the data with uncorrelated columns, and then a column of zeros for each
// dependent one. To save memory, it may be told to overwrite the data's own.
func whiten(data graph.Data, solution *lstsq.Solution, overwrite bool) graph.Data {
	const chunk = 256 // rows
	x, cols := data.X.Float64s(), data.X.Shape()[1]
	if !overwrite {
		x = slices.Clone(x)
	}
	// A row-major matrix is its own transpose to the kernels.
	change := solution.Whitening()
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
