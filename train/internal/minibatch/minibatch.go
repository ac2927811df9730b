// Package minibatch trains on a few rows at a time. [Train] takes a design and a start, and gives
// the outcome. The run goes in rounds of steps, and after each it looks at a loss, to cut the
// learning rate or to stop: that of a validation set, if it is to stop early.
package minibatch

import (
	"context"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
)

// LeastToHoldOut is the fewest training rows of which some can be spared for validation.
const LeastToHoldOut = 20

// Options say how to train. A zero stands for the default.
type Options struct {
	Solver  minimize.NewSolver
	Rate    float64
	Batch   int
	Steps   int // [graph.None] stands for no steps
	Float32 bool

	// EarlyStop holds out a validation set, and ends with the weights that do best on it.
	// Its default solver is Adam.
	EarlyStop bool
	// Fitted says that the start is that of a fitted model.
	Fitted bool
	// AllSteps says that a run without EarlyStop goes on even if lower rates no longer help.
	AllSteps bool
	// HasConverged, if set, is asked after each round.
	HasConverged func(context.Context, *minimize.State) bool
}

// A task is what a run is given.
type task struct {
	Options
	design *design.Design
	start  []float64 // the weights
}

// Train makes a run that begins at the given weights, whose memory it may take over if the
// design is sampled. It leaves the weights and any running statistics in d.Direct.
func Train(ctx context.Context, d *design.Design, start []float64, o Options, record journal.Options) (journal.Outcome, error) {
	t := task{o, d, start}
	newSchedule := t.plainSchedule
	if o.EarlyStop {
		newSchedule = t.earlySchedule
	}
	s, err := newSchedule()
	switch {
	case err != nil:
		return journal.Outcome{}, err
	case o.Float32:
		return follow[float32](ctx, t, s, record)
	}
	return follow[float64](ctx, t, s, record)
}

// clarify returns the error that best says why a model could not be built on some of
// the rows. It may have the same fault on any number of them.
func clarify(d *design.Design, err error, m graph.Model, part graph.Data) error {
	if _, partErr := graph.New(m, part); partErr == nil { // it was built, and failed as it ran
		return err
	}
	all := d.Data
	all.Training, all.Float32 = part.Training, part.Float32
	if _, allErr := graph.New(m, all); allErr != nil {
		return allErr
	}
	return message.Errorf("the model cannot be built on %d of the rows (%w): use Settings.Method = Descent, without Settings.Batch", part.X.Shape()[0], err)
}
