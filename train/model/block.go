package model

import (
	"maps"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/pipeline"
)

// A block is the fitted model compiled for a fixed number of rows, which are
// overwritten between runs. It runs on its caller's thread alone.
type block struct {
	*graph.Graph
	rows            int
	design, targets []float64
	columns         map[string][]float64
	loss            graph.SplitLoss // its Rows is nil if the loss is not wanted, or cannot be split
	evaluator       *fused.Evaluator
}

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

// A block gives the predictions, and may give the loss of each row.
const withLosses, withoutLosses = true, false

func (p *Predictor) newBlock(rows int, losses bool, options ...fused.Option) (*block, error) {
	data := p.pipe.ZeroData(rows)
	options = append(slices.Clip(options), fused.Threads(1))
	g, err := p.build(data, options...)
	if err != nil {
		return nil, err
	}
	if err := p.pipe.CheckShape(g, rows); err != nil {
		return nil, err
	}
	b := &block{Graph: g, rows: rows, design: data.X.Float64s(), columns: data.Columns}
	if data.Y != nil {
		b.targets = data.Y.Float64s()
	}
	outputs := G.Nodes{g.Prediction}
	if losses {
		if loss, err := g.SplitLoss(); err == nil {
			b.loss, outputs = loss, append(outputs, loss.Rows)
		}
	}
	b.evaluator, err = fused.NewEvaluator(outputs, append(options, fused.Fixed(g.Params...))...)
	return b, err
}

// load overwrites the block's first rows with rows of features.
func (b *block) load(p *pipeline.Pipeline, features []float64) {
	p.Scaler.DesignTo(b.design, features)
	p.FillColumns(b.columns, features)
}

// run returns the predictions for the first so many rows and, if the loss can be
// split, their losses before its factor.
func (b *block) run(rows int) (predicted, losses []float64, err error) {
	outputs, err := b.evaluator.Run()
	if err != nil {
		return nil, nil, err
	}
	if b.loss.Rows != nil {
		losses = outputs[1][:rows]
	}
	return outputs[0][:rows*len(outputs[0])/b.rows], losses, nil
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
