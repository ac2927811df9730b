package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/minimize"
)

// A schedule is a run of descent on batches. It goes in rounds, and watches the loss
// of a whole graph after each.
type schedule struct {
	batches *batches
	round   int // steps
	bounds

	watched *graph.Graph
	heldOut int     // the rows of watched, if the batches lack them
	floor   float64 // below which their loss counts as no better

	rate    float64           // unless there is a plateau
	plateau *minimize.Plateau // nil if the rate is fixed
}

// leastRound is the fewest steps in a round, so that its noise is not that of one batch.
const leastRound = 20

// inBatches reports whether the caller has asked for batches smaller than the data.
func (p *problem) inBatches() bool { return p.Batch > 0 && p.Batch < p.train.Rows() }

// askedSchedule returns the schedule for [Settings.Batch].
func (t *trainer) askedSchedule(ctx context.Context, b bounds) (s schedule, err error) {
	const passes, leastSteps = 200, 2000
	rows := make([]int, t.train.Rows())
	for i := range rows {
		rows[i] = i
	}
	s = schedule{bounds: b, watched: t.plain.Graph, rate: t.Rate}
	pass := basic.CountChunks(len(rows), t.Batch)
	s.round = pass * basic.CountChunks(leastRound, pass)
	if t.Steps == 0 {
		s.steps = t.affordable(max(leastSteps, passes*pass), t.Batch)
	}
	if s.batches, err = t.newBatches(rows, t.Batch, t.solver()); err != nil || s.rate != 0 {
		return s, err
	}
	s.plateau = &minimize.Plateau{Patience: 6, Cuts: 8, Gain: 1e-4}
	s.plateau.Rate, err = s.batches.firstRate(ctx, t.solver())
	return s, err
}

// affordable cuts a number of steps on batches down to a fixed amount of arithmetic.
func (t *trainer) affordable(steps, batch int) int {
	const (
		work     = 5e11 // multiply-adds
		overhead = 5e4  // of a step, however small
		least    = 1000
	)
	cost := float64(batch)*t.stepCost(t.size())/float64(t.train.Rows()) + overhead
	return min(steps, max(least, int(work/cost)))
}

// follow makes the run that a schedule describes.
func (t *trainer) follow(ctx context.Context, s schedule, progress func(Progress)) (o outcome, err error) {
	defer s.batches.Close()
	if s.heldOut > 0 {
		defer s.watched.Close()
	}
	r := rounds{schedule: s, journal: t.newJournal(t.plain, Progress{Total: s.steps}, progress)}
	r.state = minimize.NewState(ctx, minimize.Function{Eval: newObjective(s.batches.Graph).eval}, t.plain.start)
	o = outcome{bounds: s.bounds, method: Descent, state: r.state, firstRate: r.currentRate(), batch: len(s.batches.rows), heldOut: s.heldOut}
	if o.reason, err = r.run(ctx); unlessInterrupted(ctx, err) != nil {
		return o, err
	}
	o.lastRate = r.currentRate()
	if o, err = r.journal.close(ctx, o); err != nil || s.heldOut == 0 {
		return o, err
	}
	o.kept = r.best.Step
	o.state.W = r.best.Weights
	o.end, err = t.lossesAt(r.best.Weights)
	return o, unlessInterrupted(ctx, err)
}

// lossesAt returns the losses of some weights on all the training and the test rows.
func (t *trainer) lossesAt(w []float64) (end Point, err error) {
	end = Point{Test: math.NaN()}
	if end.Train, err = lossAt(t.plain.Graph, w); err != nil || t.testGraph == nil {
		return end, err
	}
	end.Test, err = lossAt(t.testGraph, w)
	return end, err
}

// lossAt is NaN if it fails.
func lossAt(g *graph.Graph, w []float64) (float64, error) {
	copy(g.Weights, w)
	loss, err := g.Forward()
	if err != nil {
		return math.NaN(), err
	}
	return loss, nil
}

// rounds is a schedule under way.
type rounds struct {
	schedule
	journal *journal
	state   *minimize.State // its loss is that of the training rows
	best    Waypoint        // by the watched loss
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
	var total float64
	clear(s.W)
	for part := 1; part <= parts; part++ {
		for ; s.Step < first+length*part/parts && ctx.Err() == nil; s.Step++ {
			loss, err := r.batches.step(r.currentRate())
			if err != nil {
				copy(s.W, r.batches.Weights)
				return err
			}
			total += loss
		}
		floats.AddScaled(s.W, 1/float64(parts), r.batches.Weights)
	}
	s.Loss = total / float64(s.Step-first)
	return nil
}

// review looks at the state between two rounds.
func (r *rounds) review(ctx context.Context) (minimize.Reason, error) {
	s := r.state
	loss, err := lossAt(r.watched, s.W)
	if err != nil {
		return minimize.Interrupted, err
	}
	if r.heldOut == 0 {
		s.Loss = loss
	} else {
		r.journal.heldOut, loss = loss, max(loss, r.floor)
	}
	if s.Step == 0 {
		s.Start = s.Loss
	}
	if s.Step == 0 || loss < r.best.Loss {
		r.best = Waypoint{s.Step, loss, slices.Clone(s.W)}
	}
	if r.journal.Check(s) != minimize.Continue || ctx.Err() != nil {
		return minimize.Interrupted, ctx.Err()
	}
	if r.converged(ctx) {
		return minimize.Converged, nil
	}
	back, reason := false, minimize.Continue
	if r.plateau != nil {
		back, reason = r.plateau.Observe(loss)
	}
	settles := reason == minimize.Settled && r.journal.Steps == 0 && r.tol != None
	last := s.Step >= r.steps
	switch {
	case settles:
		return reason, nil
	case !back && !basic.Finite(loss), last && r.heldOut == 0 && loss > s.Start:
		return minimize.Diverged, nil
	case last:
		return minimize.OutOfSteps, nil
	case back:
		copy(r.batches.Weights, r.best.Weights)
	}
	return minimize.Continue, nil
}

// converged puts the usual test to all the rows, if the caller has set a tolerance.
// Noisy steps seldom meet the default one.
func (r *rounds) converged(ctx context.Context) bool {
	t := r.journal.trainer
	if t.Tol <= 0 {
		return false
	}
	whole := minimize.NewState(ctx, t.function(ctx, t.plain), r.state.W)
	whole.Step, whole.Start = r.state.Step, r.state.Start
	return t.newOptimum(ctx, t.plain, t.Tol, true).Check(whole) == minimize.Converged
}
