package minibatch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/interrupt"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
)

// rounds is a schedule under way.
type rounds[T kernel.Float] struct {
	schedule
	task
	trainer *trainer[T]
	journal *journal.Journal
	state   *minimize.State // its loss is that of the training rows, or of the last batches

	// now is the snapshot that the state stands for, and best the one with the least watched loss.
	now, best snapshot[T]
	bestStep  int
	bestLoss  float64
	validate  func() (float64, error) // at now; nil if no rows are held out
}

// follow makes the run that a schedule describes.
func follow[T kernel.Float](ctx context.Context, t task, s schedule, record journal.Options) (o journal.Outcome, err error) {
	d := t.design
	r := rounds[T]{schedule: s, task: t, state: minimize.Unevaluated(ctx)}
	if r.state.W = d.Direct.Weights; !d.Sampled { // or else nothing moves Direct meanwhile
		r.state.W = make([]float64, len(t.start))
	}
	copy(r.state.W, t.start)
	r.now = snapshotOf[T](r.state.W, d.Direct.State())
	record.Outlook.Total = s.steps
	r.journal = journal.New(d, d.Direct, record)
	if err := r.begin(ctx); err != nil {
		return o, err
	}
	o = journal.Outcome{Method: journal.Descent, State: r.state, FirstRate: r.currentRate(), Batch: s.batch, HeldOut: len(s.held)}
	if o.Reason, err = r.run(ctx); interrupt.Ignore(ctx, err) != nil {
		return o, err
	}
	o.LastRate = r.currentRate()
	if o, err = r.journal.Close(ctx, o); err != nil {
		return o, err
	}
	if s.held != nil {
		o.Kept = r.bestStep
		r.now.set(r.best)
	}
	kernel.Convert(o.State.W, r.now.weights)
	o.Weights = o.State.W
	return o, r.now.giveTo(d.Direct.Graph)
}

// begin makes the trainer and the meters, checks the start, and finds any rate that is open.
func (r *rounds[T]) begin(ctx context.Context) (err error) {
	d, params, solver := r.design, r.now.params(r.design.Seed), minimize.OrVanilla(r.Solver)
	if r.held != nil {
		var loss float64
		if r.validate, err = newSource(d, d.Train).meter(params, r.held); err == nil {
			loss, err = r.validate()
		}
		if r.epsilon = epsilonFor(loss); r.Solver == nil {
			solver = adam(r.epsilon)
		}
	}
	if d.Test != nil && d.Structure.Network && err == nil {
		r.journal.TestEvery = d.Test.Rows() / r.batch
		r.journal.TestLoss, err = newSource(d, d.Test).meter(params, basic.Range(0, d.Test.Rows()))
	}
	if err != nil {
		return err
	}
	r.trainer = newTrainer[T](r.task, r.schedule, solver)
	if r.state.Loss, err = r.trainer.verify(ctx); err == nil && r.plateau != nil && r.plateau.Rate == 0 {
		r.plateau.Rate, err = r.trainer.firstRate(ctx, solver)
	}
	// The run must beat the best constant, which is on record as step 0. The steps go on from the start.
	if r.held != nil && d.Structure.Spec.Kind == "mlp" && !r.Fitted && err == nil {
		last := d.Direct.Layout[len(d.Direct.Layout)-2].Offset
		layer := slices.Clone(r.now.weights[last:])
		makeConstant(r.now.weights, d)
		copy(r.trainer.live.weights[last:], r.now.weights[last:])
		r.state.Loss, err = r.trainer.peek(func(int, []T) {})
		copy(r.trainer.live.weights[last:], layer)
	}
	return err
}

func (r *rounds[T]) currentRate() float64 {
	if r.plateau != nil {
		return r.plateau.Rate
	}
	return r.rate
}

func (r *rounds[T]) run(ctx context.Context) (minimize.Reason, error) {
	for {
		if reason, err := r.review(ctx); reason != minimize.Continue || err != nil {
			return cmp.Or(reason, minimize.Interrupted), err
		}
		if err := r.takeRound(ctx); err != nil {
			return minimize.Interrupted, err
		}
	}
}

// takeRound leaves in the state the mean loss of a round's batches. With a fixed rate
// its weights are the last. Otherwise they are the mean of a few from across the
// round, which has far less of the batches' noise (after Polyak).
func (r *rounds[T]) takeRound(ctx context.Context) error {
	const snapshots = 8
	s := r.state
	first, length, parts := s.Step, min(r.round, r.steps-s.Step), 1
	if r.plateau != nil {
		parts = min(length, snapshots)
	}
	total := 0.0
	for part := 1; part <= parts && ctx.Err() == nil; part++ {
		for ; s.Step < first+length*part/parts && ctx.Err() == nil; s.Step++ {
			loss, err := r.trainer.step(r.currentRate())
			if err != nil {
				return err
			}
			total += loss
		}
		r.now.blend(r.trainer.live, part)
	}
	s.Loss = total / float64(s.Step-first)
	return nil
}

// watch returns the loss that steers the run, and gives the journal what it records.
func (r *rounds[T]) watch() (loss float64, err error) {
	d := r.design
	if !d.Sampled || r.journal.Path {
		kernel.Convert(r.state.W, r.now.weights)
	}
	switch {
	case r.held != nil:
		if loss, err = r.validate(); err != nil {
			loss = math.NaN()
		}
		r.journal.ValidationLoss = loss
		return max(loss, r.floor), err
	case d.Structure.Network:
		return r.state.Loss, nil
	}
	// A pass over all the rows costs it little, and has no noise.
	if r.state.Loss, err = math.NaN(), r.now.giveTo(d.Direct.Graph); err == nil && d.TestGraph != nil {
		err = r.now.giveTo(d.TestGraph)
	}
	if err == nil {
		if loss, err = d.Direct.Forward(); err == nil {
			r.state.Loss = loss
		}
	}
	return r.state.Loss, err
}

// review looks at the state between two rounds.
func (r *rounds[T]) review(ctx context.Context) (minimize.Reason, error) {
	s := r.state
	loss, err := r.watch()
	if s.Step == 0 {
		s.Start = s.Loss
	}
	if s.Step == 0 && r.plateau != nil {
		r.best, r.bestLoss = r.now.clone(), loss
	} else if loss < r.bestLoss {
		r.best.set(r.now)
		r.bestStep, r.bestLoss = s.Step, loss
	}
	if err != nil || r.journal.Check(s) != minimize.Continue || ctx.Err() != nil {
		return minimize.Interrupted, cmp.Or(err, ctx.Err())
	}
	if r.HasConverged != nil && r.HasConverged(ctx, s) {
		return minimize.Converged, nil
	}
	back, reason := false, minimize.Continue
	if r.plateau != nil {
		back, reason = r.plateau.Observe(loss)
	}
	last := s.Step >= r.steps
	switch {
	case reason == minimize.Settled && (r.held != nil || !r.AllSteps):
		return reason, nil
	case r.held == nil && !basic.Finite(loss) && (last || !back), r.held == nil && last && r.exceedsStart(loss):
		return minimize.Diverged, nil
	case last:
		return minimize.OutOfSteps, nil
	case back:
		r.trainer.live.set(r.best)
	}
	return minimize.Continue, nil
}

// exceedsStart reports whether the last loss is over twice the first. A network's first was that
// of one batch, which may have been an easy one, so that batch must have become worse too.
func (r *rounds[T]) exceedsStart(loss float64) bool {
	within := func(loss float64) bool { return loss-r.state.Start <= math.Abs(r.state.Start) }
	if within(loss) || !r.design.Structure.Network {
		return !within(loss)
	}
	loss, err := r.trainer.retryFirst()
	return err != nil || !within(loss)
}
