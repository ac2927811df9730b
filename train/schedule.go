package train

import (
	"cmp"
	"context"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/minimize"
)

// A schedule is a run of descent on batches. It goes in rounds, and looks at a loss
// after each.
type schedule struct {
	batches *batches
	round   int // steps
	bounds

	watched *graph.Graph // nil to go by the mean loss of the round's batches
	heldOut int          // the rows of watched, if the batches lack them
	floor   float64      // below which their loss counts as no better

	toBeat []float64 // weights that stand for step 0 there, if not those of the start

	rate    float64           // unless there is a plateau
	plateau *minimize.Plateau // nil if the rate is fixed
}

// leastRound is the fewest steps in a round, so that its noise is not that of one batch.
const leastRound = 20

// inBatches reports whether the caller has asked for batches smaller than the data.
func (p *problem) inBatches() bool { return p.Batch > 0 && p.Batch < p.train.Rows() }

// inRounds reports whether the run follows a schedule.
func (p *problem) inRounds() bool {
	return !p.derived && (p.inBatches() || p.stopsEarly() || p.Float32 || p.blank.structure.HasTrainingMode)
}

// askedSchedule returns the schedule of a run that does not stop early.
func (t *trainer) askedSchedule(ctx context.Context, b bounds) (s schedule, err error) {
	const (
		passes, leastSteps = 200, 2000
		points             = 100 // of history, where they cost nothing
		idleRounds         = 6
	)
	rows := basic.Range(0, t.train.Rows())
	s = schedule{bounds: b, rate: t.Rate}
	if !t.blank.structure.Network { // a pass over all the rows costs it little, and has no noise
		s.watched = t.plain.Graph
	}
	batch := min(cmp.Or(t.Batch, len(rows)), len(rows))
	pass := basic.CeilDiv(len(rows), batch)
	if t.Steps == 0 {
		s.steps = t.affordable(max(leastSteps, passes*pass), batch)
	}
	s.round = pass * basic.CeilDiv(leastRound, pass)
	patience := idleRounds
	if short := max(leastRound, s.steps/points); s.watched == nil && short < s.round {
		s.round, patience = short, idleRounds*s.round/short
	}
	if s.batches, err = t.newBatches(rows, batch, t.solver()); err != nil || s.rate != 0 {
		return s, err
	}
	s.plateau = &minimize.Plateau{Patience: patience, Cuts: 8, Gain: 1e-4}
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
