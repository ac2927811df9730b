package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/pipeline"
)

// A Stream applies a Predictor to rows that come in batches, and scores those that
// have a target. Its memory does not grow with the rows, and its results do not
// depend on how they are cut into batches.
type Stream struct {
	predictor *Predictor
	function  *graph.Func
	blockRows int
	tally     tally
}

var errMixesRows = errors.New("the model's prediction for a row may depend on other rows or their number, or on noise outside Scope.Training, so it must be given them all at once: use Predictor.Predict")

// Stream starts a pass over some rows. It refuses a model whose prediction for a row
// is not shown to depend on that row alone. Long computations end with ctx.
func (p *Predictor) Stream(ctx context.Context) (*Stream, error) {
	trial, err := p.trial()
	switch {
	case err != nil:
		return nil, fmt.Errorf("the model cannot be applied to a block of rows: %w", err)
	case !trial.ByRow:
		return nil, errMixesRows
	}
	return p.newStream(trial, fused.Until(ctx)), nil
}

func (p *Predictor) newStream(t pipeline.Trial, options ...fused.Option) *Stream {
	return &Stream{predictor: p, function: p.function(withLosses, options...), blockRows: p.blockRows(), tally: tally{predictor: p, trial: t}}
}

// scoreAll tallies the whole of a set, on all cores.
func (s *Stream) scoreAll(set *datasets.Set) (Score, error) {
	const blocksAtOnce = 4
	workers, errs := make([]*Worker, runtime.GOMAXPROCS(0)), make([]error, runtime.GOMAXPROCS(0))
	for i := range workers {
		workers[i] = s.Worker()
	}
	size := blocksAtOnce * s.blockRows
	for first := 0; first < set.Rows(); first += size * len(workers) {
		basic.InChunks(min(size*len(workers), set.Rows()-first), size, func(lo, hi int) {
			part := set.Slice(first+lo, first+hi)
			part.Schema = s.predictor.pipe.Schema
			_, errs[lo/size] = workers[lo/size].Predict(part)
		})
		if err := cmp.Or(errs...); err != nil {
			return unscored(set.Rows()), err
		}
		for _, w := range workers {
			w.Tally()
		}
	}
	return s.Score()
}

// BatchRows returns a number of rows for a batch whose predictions take little memory.
func (s *Stream) BatchRows() int {
	outputs := max(s.predictor.pipe.Outputs(), len(s.predictor.pipe.Schema.Target.Levels))
	return s.blockRows * max(1, batchNumbers/outputs/s.blockRows)
}

// Score returns the score on the rows that have been tallied and have a target.
func (s *Stream) Score() (Score, error) { return s.tally.score() }

// TooManyForLoss reports whether the score's loss is NaN because it is neither a
// sum nor a mean over rows, and they have been too many to keep.
func (s *Stream) TooManyForLoss() bool {
	return !s.tally.trial.Splits && s.tally.kept < s.tally.rows
}

// A Worker does a stream's work on one batch at a time. Each goroutine needs its own.
type Worker struct {
	stream *Stream
	block  *graph.Machine  // compiled when it is first needed
	loss   graph.SplitLoss // of a block, if it can be split

	// These are of the last batch.
	set             *datasets.Set
	outputs, losses []float64
}

// Worker returns a new worker for s.
func (s *Stream) Worker() *Worker { return &Worker{stream: s} }

// Predict is like [Predictor.Predict], for a set in the predictor's own schema, as
// the table package reads it. A target that is unknown is NaN. The next call reuses
// the memory of the result.
func (w *Worker) Predict(set *datasets.Set) (_ *Predictions, err error) {
	s, p := w.stream, w.stream.predictor
	w.set, w.outputs, w.losses = nil, w.outputs[:0], w.losses[:0]
	if err := p.checkSchema(set); err != nil {
		return nil, err
	}
	if w.block == nil {
		if w.block, err = s.function.Borrow([]int{s.blockRows}); err != nil {
			return nil, err
		}
		w.loss, _ = w.block.Graph().SplitLoss() // one that cannot be is scored whole
	}
	for lo := 0; lo < set.Rows(); lo += s.blockRows {
		if err := w.runBlock(set, lo, min(lo+s.blockRows, set.Rows())); err != nil {
			return nil, err
		}
	}
	predictions, err := p.predictions(w.outputs, set)
	if err == nil {
		w.set = set
	}
	return predictions, err
}

func (w *Worker) runBlock(set *datasets.Set, lo, hi int) error {
	p, d := w.stream.predictor, set.Cols()
	if y := w.block.Graph().Data().Y; y != nil {
		targets := y.Float64s()
		clear(targets) // any class will do for one that is unknown, since its loss is not counted
		for row, y := range p.knownTargets(set, lo, hi) {
			copy(targets[(row-lo)*len(y):], y)
		}
	}
	outputs, err := p.runOn(w.block, set.X.Float64s()[lo*d:hi*d], hi-lo)
	if w.outputs = append(w.outputs, outputs...); err == nil && w.loss.Rows != nil {
		w.losses = append(w.losses, w.block.Output(1)[:hi-lo]...)
	}
	return err
}

// Tally adds the last batch, which must not have changed, to the stream's score.
// Only one worker may tally at a time.
func (w *Worker) Tally() {
	if w.set != nil {
		w.stream.tally.add(w.set, w.outputs)
		w.stream.tally.addLosses(w.set, w.losses, w.loss, w.stream.blockRows)
	}
	w.set = nil
}

// checkSchema is cheap enough to repeat for each batch.
func (p *Predictor) checkSchema(set *datasets.Set) error {
	if set == nil || set.X == nil || set.X.Dims() != 2 || set.Y != nil && (set.Y.Dims() != 2 || set.Y.Shape()[0] != set.Rows()) {
		return errors.New("the set needs a matrix of features, and any targets must match its rows")
	}
	same := func(a, b datasets.Column) bool { return a.Name == b.Name && slices.Equal(a.Levels, b.Levels) }
	if set.Cols() != len(p.pipe.Scaler.Scale) || !slices.EqualFunc(set.Inputs, p.pipe.Schema.Inputs, same) || !same(set.Target, p.pipe.Schema.Target) {
		return errors.New("the set's columns are not the model's: read it with Predictor.Schema")
	}
	return nil
}
