package minibatch

import (
	"cmp"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/minimize"
)

// A schedule is a run of descent on batches. It goes in rounds, and looks at a loss
// after each.
type schedule struct {
	rows, held []int // of the training set: for the batches, and for validation
	batch      int   // rows
	round      int   // steps
	steps      int   // in all

	floor   float64 // below which the validation loss counts as no better
	epsilon float64 // Adam's, once the size of the loss is known

	rate    float64           // unless there is a plateau
	plateau *minimize.Plateau // nil if the rate is fixed; a Rate of zero is yet to be found
}

// leastRound is the fewest steps in a round, so that its noise is not that of one batch.
const leastRound = 20

// plainSchedule returns the schedule of a run that does not stop early.
func (t task) plainSchedule() (s schedule, err error) {
	const (
		epochs, leastSteps = 200, 2000
		points             = 100 // of history, where they cost nothing
		idleRounds         = 6   // the patience
	)
	rows := t.design.Train.Rows()
	s = schedule{rows: basic.Range(0, rows), batch: min(cmp.Or(t.Batch, rows), rows), steps: max(0, t.Steps), rate: t.Rate}
	epoch := basic.CeilDiv(rows, s.batch)
	if t.Steps == 0 {
		s.steps = t.affordable(max(leastSteps, epochs*epoch), s.batch)
	}
	s.round = epoch * basic.CeilDiv(leastRound, epoch)
	patience := idleRounds
	if short := max(leastRound, s.steps/points); t.design.Structure.Network && short < s.round {
		s.round, patience = short, idleRounds*s.round/short
	}
	if s.rate == 0 {
		s.plateau = &minimize.Plateau{Patience: patience, Cuts: 8, Gain: 1e-4}
	}
	return s, nil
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
