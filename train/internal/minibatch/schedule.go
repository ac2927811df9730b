package minibatch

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
	steps   int // in all

	watched *graph.Graph // nil to go by the mean loss of the round's batches
	heldOut int          // the rows of watched, if the batches lack them
	floor   float64      // below which their loss counts as no better

	// baseline has weights that the run must beat on those rows, or is nil. They are recorded as step 0.
	baseline []float64

	rate    float64           // unless there is a plateau
	plateau *minimize.Plateau // nil if the rate is fixed
}

// leastRound is the fewest steps in a round, so that its noise is not that of one batch.
const leastRound = 20

// plainSchedule returns the schedule of a run that does not stop early.
func (t task) plainSchedule(ctx context.Context) (s schedule, err error) {
	const (
		epochs, leastSteps = 200, 2000
		points             = 100 // of history, where they cost nothing
		idleRounds         = 6   // the patience
	)
	rows := basic.Range(0, t.design.Train.Rows())
	s = schedule{steps: max(0, t.Steps), rate: t.Rate}
	if !t.design.Structure.Network { // a pass over all the rows costs it little, and has no noise
		s.watched = t.design.Direct.Graph
	}
	batch := min(cmp.Or(t.Batch, len(rows)), len(rows))
	epoch := basic.CeilDiv(len(rows), batch)
	if t.Steps == 0 {
		s.steps = t.affordable(max(leastSteps, epochs*epoch), batch)
	}
	s.round = epoch * basic.CeilDiv(leastRound, epoch)
	patience := idleRounds
	if short := max(leastRound, s.steps/points); s.watched == nil && short < s.round {
		s.round, patience = short, idleRounds*s.round/short
	}
	if s.batches, err = t.newBatches(rows, batch, minimize.OrVanilla(t.Solver)); err != nil || s.rate != 0 {
		return s, err
	}
	s.plateau = &minimize.Plateau{Patience: patience, Cuts: 8, Gain: 1e-4}
	s.plateau.Rate, err = s.batches.firstRate(ctx, minimize.OrVanilla(t.Solver))
	return s, err
}

// affordable cuts a number of steps on batches down to a fixed amount of arithmetic.
func (t task) affordable(steps, batch int) int {
	const (
		work     = 5e11 // multiply-adds
		overhead = 5e4  // of a step, however small
		least    = 1000
	)
	cost := float64(batch)*t.design.StepCost()/float64(t.design.Train.Rows()) + overhead
	return min(steps, max(least, int(work/cost)))
}
