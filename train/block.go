package train

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats/scalar"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
)

// A block is the fitted model compiled for a fixed number of rows, which are
// overwritten between runs. It runs on its caller's thread alone.
type block struct {
	*graph.Graph
	rows            int
	design, targets []float64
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
	widest := max(len(p.scaler.Scale), len(p.schema.Target.Levels), p.outputs())
	return max(leastBlockRows, min(mostBlockRows, batchNumbers/widest))
}

// A block gives the predictions, and may give the loss of each row.
const withLosses, withoutLosses = true, false

func (p *Predictor) newBlock(rows int, losses bool, options ...fused.Option) (*block, error) {
	design, targets := zeros(rows, len(p.names())), zeros(rows, p.targets)
	options = append(slices.Clip(options), fused.Threads(1))
	g, err := p.build(p.dataOf(design, targets), options...)
	if err != nil {
		return nil, err
	}
	if err := p.checkShape(g, rows); err != nil {
		return nil, err
	}
	b := &block{Graph: g, rows: rows, design: design.Float64s()}
	if targets != nil {
		b.targets = targets.Float64s()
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

// A reduction says how the losses of the rows make up the loss.
type reduction int

const (
	pooled reduction = iota // in some way that needs them all at once
	meanOf                  // each counts for less the more rows there are
	totalOf
)

// A trial says whether a model can be applied a block at a time, and how its loss then adds up.
type trial struct {
	byRow     bool // it is shown that no row's prediction depends on another
	pools     bool // one was seen to
	reduction reduction
}

// tryBlocks makes one. The graph shows most ways in which rows can be pooled,
// but not that a number in it is the count of rows, or an input their places. So
// this also puts the same rows in blocks of two sizes, at different places.
func (p *Predictor) tryBlocks() (t trial, err error) {
	const few, more = 5, 8
	small, smallErr := p.newBlock(few, withLosses)
	large, largeErr := p.newBlock(more, withLosses)
	if err := cmp.Or(smallErr, largeErr); err != nil {
		return t, err
	}
	random := rand.New(rand.NewPCG(0, 0))
	design, targets := large.design, large.targets
	for i := range design {
		if design[i] = random.NormFloat64(); large.Form == graph.Raw {
			design[i] = float64(random.IntN(2)) // an id of any embedding
		}
	}
	for i := range targets {
		targets[i] = float64(i % 2) // a class of any classifier
	}
	copy(small.design, design[len(design)/more*(more-few):])
	copy(small.targets, targets[len(targets)/more*(more-few):])

	predicted, losses, smallErr := small.run(few)
	allPredicted, allLosses, largeErr := large.run(more)
	if err := cmp.Or(smallErr, largeErr); err != nil {
		return t, err
	}
	t.pools = !agree(predicted, allPredicted[len(allPredicted)-len(predicted):], 1)
	t.byRow = small.PredictsByRow() && !t.pools
	ratio := large.loss.Factor / small.loss.Factor
	switch {
	case losses == nil || allLosses == nil || small.loss.Rest != large.loss.Rest:
	case !slices.ContainsFunc(losses, func(loss float64) bool { return basic.Positive(math.Abs(loss)) }): // the trial shows nothing
	case agree(losses, allLosses[more-few:], ratio*more/few):
		t.reduction = meanOf
	case agree(losses, allLosses[more-few:], ratio):
		t.reduction = totalOf
	}
	return t, nil
}

// agree reports whether a is factor times b, but for rounding.
func agree(a, b []float64, factor float64) bool {
	const rounding = 1e-9
	var cancelled float64 // what rounding may leave of a number that should be zero
	for _, v := range a {
		if basic.Finite(v) {
			cancelled = max(cancelled, 1e-12*math.Abs(v))
		}
	}
	return slices.EqualFunc(a, b, func(a, b float64) bool {
		return scalar.Same(a, factor*b) || scalar.EqualWithinAbsOrRel(a, factor*b, cancelled, rounding)
	})
}
