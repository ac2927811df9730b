package train

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats/scalar"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
)

// A block is the fitted model compiled for a fixed number of rows, which are
// overwritten between runs. It runs on its caller's thread alone.
type block struct {
	*graph.Graph
	design, targets *tensor.Dense
	loss            graph.SplitLoss // its Rows is nil if the loss cannot be split
	evaluator       *fused.Evaluator
}

func (p *Predictor) newBlock(rows int, options ...fused.Option) (b *block, err error) {
	b = &block{design: zeros(rows, len(p.names())), targets: zeros(rows, 1)}
	if b.Graph, err = p.build(p.dataOf(b.design, b.targets), append(options, fused.Threads(1))...); err != nil {
		return nil, err
	}
	if err := p.checkShape(b.Graph, rows); err != nil {
		return nil, err
	}
	outputs := G.Nodes{b.Prediction}
	if loss, err := b.SplitLoss(); err == nil {
		b.loss, outputs = loss, append(outputs, loss.Rows)
	}
	b.evaluator, err = b.Evaluator(outputs...)
	return b, err
}

func zeros(rows, cols int) *tensor.Dense {
	return tensor.New(tensor.WithShape(rows, cols), tensor.Of(tensor.Float64))
}

// run returns the predictions for the first so many rows and, if the loss can be
// split, their losses before its factor.
func (b *block) run(rows int) (predicted, losses []float64, err error) {
	if err := b.Bind(b.design, b.targets); err != nil {
		return nil, nil, err
	}
	outputs, err := b.evaluator.Run()
	if err != nil {
		return nil, nil, err
	}
	if b.loss.Rows != nil {
		losses = outputs[1][:rows]
	}
	return outputs[0][:rows*len(outputs[0])/b.design.Shape()[0]], losses, nil
}

// A reduction says how the losses of the rows make up the loss.
type reduction int

const (
	pooled reduction = iota // in some way that needs them all at once
	meanOf                  // each counts for less the more rows there are
	totalOf
)

// tryBlocks reports whether the model can be applied a block at a time, and how
// its loss then adds up. The graph shows most ways in which rows can be pooled,
// but not that a number in it is the count of rows, or an input their places. So
// this also puts the same rows in blocks of two sizes, at different places.
func (p *Predictor) tryBlocks() (byRow bool, r reduction, err error) {
	const few, more = 5, 8
	small, smallErr := p.newBlock(few)
	large, largeErr := p.newBlock(more)
	if err := cmp.Or(smallErr, largeErr); err != nil {
		return false, pooled, err
	}
	random := rand.New(rand.NewPCG(0, 0))
	design, targets := large.design.Float64s(), large.targets.Float64s()
	for i := range design {
		design[i] = random.NormFloat64()
	}
	for i := range targets {
		targets[i] = float64(i % 2) // a class of any classifier
	}
	copy(small.design.Float64s(), design[len(design)/more*(more-few):])
	copy(small.targets.Float64s(), targets[more-few:])

	predicted, losses, smallErr := small.run(few)
	allPredicted, allLosses, largeErr := large.run(more)
	if err := cmp.Or(smallErr, largeErr); err != nil {
		return false, pooled, err
	}
	byRow = small.PredictsByRow() && agree(predicted, allPredicted[len(allPredicted)-len(predicted):], 1)
	ratio := large.loss.Factor / small.loss.Factor
	switch {
	case losses == nil || allLosses == nil || small.loss.Rest != large.loss.Rest:
	case !slices.ContainsFunc(losses, func(loss float64) bool { return basic.Positive(math.Abs(loss)) }): // the trial shows nothing
	case agree(losses, allLosses[more-few:], ratio*more/few):
		r = meanOf
	case agree(losses, allLosses[more-few:], ratio):
		r = totalOf
	}
	return byRow, r, nil
}

// agree reports whether a is factor times b, but for rounding.
func agree(a, b []float64, factor float64) bool {
	const rounding = 1e-9
	return slices.EqualFunc(a, b, func(a, b float64) bool {
		return scalar.Same(a, factor*b) || scalar.EqualWithinRel(a, factor*b, rounding)
	})
}
