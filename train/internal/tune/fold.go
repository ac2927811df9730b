package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/fullbatch"
)

// A fold fits most of the training rows under one strength of a penalty after
// another, and finds each fit's loss on the rest. It has its own scaler.
type fold struct {
	whole  *design.Problem
	kind   penalty
	fitter Fitter
	split  func() (train, validation *datasets.Set)

	refitter *fullbatch.Refitter // nil while it is closed
	path     [][]float64         // the weights of each fit
}

// opensOneFold reports whether the data is so large that only one fold at a time may have its copy.
func opensOneFold(p *design.Problem) bool { return p.Train.X.Size() > 1<<23 }

// ErrTooFewRows is wrapped by the error for a penalty that no rows can be held out for.
var ErrTooFewRows = errors.New("too few rows can be held out to choose")

func newFolds(p *design.Problem, kind penalty, fitter Fitter) (folds []*fold, err error) {
	const usual = 5
	dealt, err := p.Train.Folds(usual, p.Seed)
	for fewer := usual - 1; err != nil && fewer > 1; fewer-- {
		dealt, err = p.Train.Folds(fewer, p.Seed)
	}
	if err != nil {
		return nil, kind.failure(fmt.Errorf("%w the %s penalty", ErrTooFewRows, kind.name))
	}
	for k := range dealt.Len {
		folds = append(folds, &fold{whole: p, kind: kind, fitter: fitter, split: func() (_, _ *datasets.Set) { return dealt.Split(k) }})
	}
	return folds, nil
}

func (f *fold) open(ctx context.Context) (err error) {
	if f.refitter != nil {
		return nil
	}
	var machine []fused.Option
	if f.whole.Workers() > 1 {
		machine = append(machine, fused.Threads(1))
	}
	train, validation := f.split()
	f.refitter, err = f.fitter.Refitter(ctx, f.kind.with(f.whole.Model, graph.Validated), train, validation, machine...)
	return err
}

func (f *fold) close() {
	if f.refitter != nil {
		f.refitter.Design().Close()
	}
	f.refitter = nil
}

// strongest returns a strength that all but flattens the model.
func (f *fold) strongest(ctx context.Context) (float64, error) {
	if f.whole.Structure.Network {
		const flattening = 0.1 // of a loss that starts at about 1
		units := cmp.Or(f.whole.Units.Scale, 1)
		return *f.kind.of(&graph.Tuning{L1: flattening * units, L2: flattening}), nil
	}
	if err := f.open(ctx); err != nil {
		return 0, err
	}
	top, err := f.refitter.Strongest(ctx, f.whole.Deviation)
	return *f.kind.of(&top), err
}

// losses returns the validation loss for each strength.
func (f *fold) losses(ctx context.Context, strengths []float64) (losses []float64, err error) {
	for _, strength := range strengths {
		loss, err := f.loss(ctx, strength)
		if err != nil {
			return nil, err
		}
		losses = append(losses, loss)
	}
	if f.refitter != nil && opensOneFold(f.whole) {
		if d := f.refitter.Design(); !d.Squares.Compresses(d.Train) {
			f.close()
		}
	}
	return losses, nil
}

// loss refits a linear model from its last weights. Any other might never find its way back
// from where a strong penalty left it, so it starts again, and a network is trained in full.
func (f *fold) loss(ctx context.Context, strength float64) (float64, error) {
	const tol = 1e-6 // far finer than the difference between two strengths
	if f.whole.Structure.Network {
		train, validation := f.split()
		return f.fitter.ValidationLoss(ctx, f.kind.with(f.whole.Model, strength), train, validation)
	}
	if err := f.open(ctx); err != nil {
		return 0, err
	}
	d, tuning := f.refitter.Design(), graph.Tuning{Deviation: f.whole.Deviation}
	*f.kind.of(&tuning) = strength
	var from []float64
	if d.Structure.Linear && len(f.path) > 0 {
		from = f.path[len(f.path)-1]
	}
	weights, err := f.refitter.Refit(ctx, tuning, from, tol)
	if err != nil {
		return 0, err
	}
	f.path = append(f.path, weights)
	copy(d.TestGraph.Weights, weights)
	return d.TestGraph.Forward()
}

// rewind makes the next fit follow on from an earlier one.
func (f *fold) rewind(fit int) { f.path = f.path[:fit+1] }
