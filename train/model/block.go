package model

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/pipeline"
)

const (
	// batchNumbers is how many inputs or outputs stay in a core's cache.
	batchNumbers = 1 << 16
	// A block has enough rows to fill a vector, and not so many that much is wasted
	// on the end of a batch, which it computes in full.
	leastBlockRows, mostBlockRows = 16, 128
)

// blockRows returns the size of block that suits many rows.
func (p *Predictor) blockRows() int {
	widest := max(len(p.pipe.Scaler.Scale), len(p.pipe.Schema.Target.Levels), p.pipe.Outputs())
	return max(leastBlockRows, min(mostBlockRows, batchNumbers/widest))
}

// A function gives the predictions, and may give the loss of each row.
const withLosses, withoutLosses = true, false

// function returns the fitted model for blocks of rows. Each of its machines runs on its caller's thread alone.
func (p *Predictor) function(losses bool, options ...fused.Option) *graph.Func {
	return graph.FuncOf(p.params, p.pipe.Unpenalised(), p.pipe.ZeroData, func(g *graph.Graph) (G.Nodes, error) {
		outputs := G.Nodes{g.Prediction}
		if losses {
			if loss, err := g.SplitLoss(); err == nil {
				outputs = append(outputs, loss.Rows)
			}
		}
		return outputs, p.pipe.CheckShape(g, g.Data().X.Shape()[0])
	}, append(slices.Clip(options), fused.Threads(1))...).Final()
}

// runOn returns the predictions for rows of features, which may be fewer than the machine is for.
func (p *Predictor) runOn(m *graph.Machine, features []float64, rows int) ([]float64, error) {
	data := m.Graph().Data()
	p.pipe.Scaler.DesignTo(data.X.Float64s(), features)
	p.pipe.FillColumns(data.Columns, features)
	if err := m.RunOnData(context.Background()); err != nil { // the options say when to give up
		return nil, err
	}
	predicted := m.Output(0)
	return predicted[:rows*len(predicted)/data.X.Shape()[0]], nil
}

// tryRows finds out, on made-up rows, whether the model can be applied a block at a time.
func (p *Predictor) tryRows() (pipeline.Trial, error) {
	data, random := p.pipe.ZeroData(pipeline.TrialRows), rand.New(rand.NewPCG(0, 0))
	x := data.X.Float64s()
	for i := range x {
		if x[i] = random.NormFloat64(); p.pipe.Structure.Form == graph.Raw {
			x[i] = float64(random.IntN(2)) // an id of any embedding
		}
	}
	for _, name := range slices.Sorted(maps.Keys(data.Columns)) {
		for i := range data.Columns[name] {
			data.Columns[name][i] = random.Float64()
		}
	}
	for i := range pipeline.TrialRows * p.pipe.Targets {
		data.Y.Float64s()[i] = float64(i % 2) // a class of any classifier
	}
	return pipeline.Try(data, func(part graph.Data) (*graph.Graph, error) {
		g, err := p.build(part, fused.Threads(1))
		if err != nil {
			return nil, err
		}
		return g, p.pipe.CheckShape(g, part.X.Shape()[0])
	})
}
