package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
)

// A fold fits most of the training rows under one strength of a penalty after
// another, and finds each fit's loss on the rest. It has its own scaler.
type fold struct {
	whole *problem
	kind  penalty
	split func() (train, held *datasets.Set)

	refitter  *refitter                  // nil while it is closed
	ridgePath func(l2 float64) []float64 // nil unless the model is least squares
	weights   []float64                  // of the last fit
	covered   []float64                  // 1 for each that is penalised
}

// mostToKeepOpen is the size of data, in numbers, past which only one fold at a time has
// its copy of it.
const mostToKeepOpen = 1 << 23

// foldTol is far finer than the difference between two strengths.
const foldTol = 1e-6

func (p *problem) newFolds(kind penalty) (folds []*fold, err error) {
	dealt, err := p.train.Folds(min(tuningFolds, p.train.Rows()), p.Seed)
	if err != nil {
		return nil, err
	}
	for k := range dealt.Len {
		folds = append(folds, &fold{whole: p, kind: kind, split: func() (_, _ *datasets.Set) { return dealt.Split(k) }})
	}
	return folds, nil
}

func (f *fold) open(ctx context.Context) (err error) {
	if f.refitter != nil {
		return nil
	}
	model := f.whole.fixedModel()
	*f.kind.in(&model) = Validated
	var options []fused.Option
	if f.whole.workers() > 1 {
		options = append(options, fused.Threads(1))
	}
	train, held := f.split()
	r, err := f.whole.newRefitter(ctx, model, train, held, options...)
	if err != nil {
		return err
	}
	f.refitter, f.covered = r, corners(r.plain.Penalised(), 1)
	if f.weights != nil {
		r.startAt(f.weights)
	}
	if r.factor != nil && !model.HasL1() {
		f.ridgePath, err = r.factor.RidgePath(ctx)
	}
	return err
}

func (f *fold) close() {
	if f.refitter != nil {
		f.refitter.close()
	}
	f.refitter = nil
}

// strongest returns a strength that all but flattens the model.
func (f *fold) strongest(ctx context.Context) (float64, error) {
	if f.whole.blank.structure.Network {
		const flattening = 0.1 // of a loss that starts at about 1
		units := cmp.Or(f.whole.blank.units.Scale, 1)
		return *f.kind.of(&graph.Tuning{L1: flattening * units * units, L2: flattening}), nil
	}
	if err := f.open(ctx); err != nil {
		return 0, err
	}
	top, err := f.refitter.overwhelming(ctx)
	return *f.kind.of(&top), err
}

// losses returns the held-out loss for each strength.
func (f *fold) losses(ctx context.Context, strengths []float64) (losses []float64, err error) {
	lossAt := f.refitted
	if f.whole.blank.structure.Network {
		lossAt = f.trainedAfresh
	}
	for _, strength := range strengths {
		loss, err := lossAt(ctx, strength)
		if err != nil {
			return nil, err
		}
		losses = append(losses, loss)
	}
	if r := f.refitter; r != nil && f.whole.train.X.Size() > mostToKeepOpen && !r.compresses(r.train) {
		f.close()
	}
	return losses, nil
}

func (f *fold) refitted(ctx context.Context, strength float64) (loss float64, err error) {
	if err := f.open(ctx); err != nil {
		return 0, err
	}
	tuning := graph.Tuning{Deviation: f.whole.blank.deviation}
	*f.kind.of(&tuning) = strength
	if f.ridgePath != nil {
		f.weights = f.ridgePath(strength)
	} else if f.weights, err = f.refitter.refit(ctx, tuning, foldTol); err != nil {
		return 0, err
	}
	copy(f.refitter.testGraph.Weights, f.weights)
	return f.refitter.testGraph.Forward()
}

// trainedAfresh suits a network, which cannot recover from a strong penalty.
func (f *fold) trainedAfresh(ctx context.Context, strength float64) (float64, error) {
	model := f.whole.fixedModel()
	*f.kind.in(&model) = strength
	train, held := f.split()
	run, err := Fit(ctx, model, train, held, f.whole.quiet())
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return 0, err
	}
	return run.Test.Loss, nil
}

// movedFrom returns how far the penalised weights are from earlier ones, as a share
// of their length.
func (f *fold) movedFrom(before []float64) float64 {
	now := floats.MulTo(slices.Clone(f.weights), f.weights, f.covered)
	before = floats.MulTo(slices.Clone(before), before, f.covered)
	if length := floats.Norm(now, 2); length > 0 {
		return floats.Distance(now, before, 2) / length
	}
	return math.Inf(1)
}
