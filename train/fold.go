package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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
	path      [][]float64                // the weights of each fit
}

// tuningFolds is how many folds choose a penalty.
const tuningFolds = 5

// reopensFolds reports whether the data is so large that only one fold at a time may
// have its copy.
func (p *problem) reopensFolds() bool { return p.train.X.Size() > 1<<23 }

// foldTol is far finer than the difference between two strengths.
const foldTol = 1e-6

var errTooFewRows = errors.New("too few rows can be held out to choose")

func (p *problem) newFolds(kind penalty) (folds []*fold, err error) {
	dealt, err := p.train.Folds(tuningFolds, p.Seed)
	for fewer := tuningFolds - 1; err != nil && fewer > 1; fewer-- {
		dealt, err = p.train.Folds(fewer, p.Seed)
	}
	if err != nil {
		return nil, fmt.Errorf("%w the %s penalty: give Model.%[2]s a number", errTooFewRows, kind.name)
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
	f.refitter = r
	if r.hasClosedForm() {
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
		return *f.kind.of(&graph.Tuning{L1: flattening * units, L2: flattening}), nil
	}
	if err := f.open(ctx); err != nil {
		return 0, err
	}
	top, err := f.refitter.overwhelming(ctx)
	return *f.kind.of(&top), err
}

// losses returns the held-out loss for each strength.
func (f *fold) losses(ctx context.Context, strengths []float64) (losses []float64, err error) {
	heldOutLoss := f.refitted
	if f.whole.blank.structure.Network {
		heldOutLoss = f.trainedAfresh
	}
	for _, strength := range strengths {
		loss, err := heldOutLoss(ctx, strength)
		if err != nil {
			return nil, err
		}
		losses = append(losses, loss)
	}
	if r := f.refitter; r != nil && f.whole.reopensFolds() && !r.compresses(r.train) {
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
	weights, err := f.fit(ctx, strength, tuning)
	if err != nil {
		return 0, err
	}
	f.path = append(f.path, weights)
	return lossAt(f.refitter.testGraph, weights)
}

// fit starts from the last weights if the model is linear. Any other might never find its
// way back from where a strong penalty left it.
func (f *fold) fit(ctx context.Context, strength float64, tuning graph.Tuning) ([]float64, error) {
	r := f.refitter
	switch {
	case f.ridgePath != nil:
		return f.ridgePath(strength), nil
	case r.blank.structure.Linear && len(f.path) > 0:
		r.better.start = r.better.fromDesign(f.path[len(f.path)-1])
	default:
		r.better.start = r.better.fromDesign(r.start)
	}
	return r.refit(ctx, tuning, foldTol)
}

// rewind makes the next fit follow on from an earlier one.
func (f *fold) rewind(fit int) { f.path = f.path[:fit+1] }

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
