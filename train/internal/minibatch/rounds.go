package minibatch

import (
	"cmp"
	"context"
	"math"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/interrupt"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
)

// rounds is a schedule under way.
type rounds struct {
	schedule
	task
	journal *journal.Journal
	state   *minimize.State // its loss is that of the training rows, or of the last batches
	// now is the snapshot that the state stands for, and best the one with the least watched loss.
	now   []float64
	best  journal.Waypoint
	spare []float64 // room for the next
}

// follow makes the run that a schedule describes.
func (t task) follow(ctx context.Context, s schedule, record journal.Options) (o journal.Outcome, err error) {
	defer s.batches.Close()
	if s.heldOut > 0 {
		defer s.watched.Close()
	}
	start := s.batches.snapshot()
	r := rounds{schedule: s, task: t, now: start, spare: make([]float64, len(start)), state: s.batches.newState(ctx, t.start)}
	if err := design.VerifyStart(ctx, s.batches.Graph, r.state); err != nil {
		return o, err
	}
	if s.baseline != nil { // it is on record as step 0, and the steps go on from the start
		r.now, r.state = s.baseline, s.batches.newState(ctx, s.baseline)
	}
	if err := cmp.Or(r.state.Err(), s.batches.restore(start)); err != nil {
		return o, err
	}
	record.Outlook.Total = s.steps
	r.journal = journal.New(t.design, t.design.Direct, record)
	if t.design.Test != nil && t.design.Structure.Network {
		r.journal.TestEvery = t.design.Test.Rows() / len(s.batches.rows)
	}
	o = journal.Outcome{Method: journal.Descent, State: r.state, FirstRate: r.currentRate(), Batch: len(s.batches.rows), HeldOut: s.heldOut}
	if o.Reason, err = r.run(ctx); interrupt.Ignore(ctx, err) != nil {
		return o, err
	}
	o.LastRate = r.currentRate()
	if o, err = r.journal.Close(ctx, o); err != nil {
		return o, err
	}
	if s.heldOut > 0 {
		o.Kept, r.now = r.best.Step, r.best.Weights
	}
	copy(o.State.W, r.now)
	o.Weights = o.State.W
	return o, restore(t.design.Direct.Graph, r.now)
}

// lossAt is NaN if it fails.
func lossAt(g *graph.Graph, snapshot []float64) (float64, error) {
	if err := restore(g, snapshot); err != nil {
		return math.NaN(), err
	}
	loss, err := g.Forward()
	if err != nil {
		return math.NaN(), err
	}
	return loss, nil
}

func (r *rounds) currentRate() float64 {
	if r.plateau != nil {
		return r.plateau.Rate
	}
	return r.rate
}

func (r *rounds) run(ctx context.Context) (minimize.Reason, error) {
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
func (r *rounds) takeRound(ctx context.Context) error {
	const snapshots = 8
	s := r.state
	first, length, parts := s.Step, min(r.round, r.steps-s.Step), 1
	if r.plateau != nil {
		parts = min(length, snapshots)
	}
	total, mean := 0.0, r.spare
	clear(mean)
	for part := 1; part <= parts; part++ {
		for ; s.Step < first+length*part/parts && ctx.Err() == nil; s.Step++ {
			loss, err := r.batches.step(r.currentRate())
			if err != nil {
				return err
			}
			total += loss
		}
		r.batches.addSnapshot(mean, 1/float64(parts))
	}
	r.now, r.spare = mean, r.now
	s.Loss = total / float64(s.Step-first)
	copy(s.W, mean)
	return nil
}

// watch returns the loss that steers the run, and gives the journal what it records.
func (r *rounds) watch() (loss float64, err error) {
	if r.design.TestGraph != nil {
		err = restore(r.design.TestGraph, r.now)
	}
	if r.watched == nil || err != nil {
		return r.state.Loss, err
	}
	loss, err = lossAt(r.watched, r.now)
	if r.heldOut == 0 {
		r.state.Loss = loss
		return loss, err
	}
	r.journal.ValidationLoss = loss
	return max(loss, r.floor), err
}

// review looks at the state between two rounds.
func (r *rounds) review(ctx context.Context) (minimize.Reason, error) {
	s := r.state
	loss, err := r.watch()
	if s.Step == 0 {
		s.Start = s.Loss
	}
	if s.Step == 0 || loss < r.best.Loss {
		r.best = journal.Waypoint{Step: s.Step, Loss: loss, Weights: append(r.best.Weights[:0], r.now...)}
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
	case reason == minimize.Settled && (r.heldOut > 0 || !r.AllSteps):
		return reason, nil
	case r.heldOut == 0 && !basic.Finite(loss) && (last || !back), r.heldOut == 0 && last && r.exceedsStart(loss):
		return minimize.Diverged, nil
	case last:
		return minimize.OutOfSteps, nil
	case back:
		return minimize.Continue, r.batches.restore(r.best.Weights)
	}
	return minimize.Continue, nil
}

// exceedsStart reports whether a loss is above the first by more than the batches' noise.
func (r *rounds) exceedsStart(loss float64) bool { return loss-r.state.Start > math.Abs(r.state.Start) }
