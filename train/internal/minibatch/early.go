package minibatch

import (
	"cmp"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
)

// holdOut shares the training rows between the batches and the validation set.
func (t task) holdOut() (rows, held []int, err error) {
	const share, enough = 7, 20_000 // one row in seven, up to a number that measures a loss well
	folds, err := t.design.Train.Folds(max(share, t.design.Train.Rows()/enough), t.design.Seed)
	if err != nil {
		return nil, nil, message.Errorf("no rows can be held out to stop the network by (%w): use Settings.Method = Descent", err)
	}
	for row, fold := range folds.Of {
		if fold == 0 {
			held = append(held, row)
		} else {
			rows = append(rows, row)
		}
	}
	return rows, held, nil
}

// earlySchedule returns the schedule of a network that stops early.
func (t task) earlySchedule() (s schedule, err error) {
	const (
		stepsInEpoch          = 100     // the batch grows with the data to keep to this,
		leastBatch, mostBatch = 64, 256 // between a size that fills the vectors and one past which little is gained
		longestRound          = 500     // steps
		epochs, leastSteps    = 1000, 20_000
		idleRounds, idleSteps = 15, 1000 // a network can rest that long before it finds a feature
		cuts, worthwhileGain  = 2, 1e-3
	)
	rows, held, err := t.holdOut()
	if err != nil {
		return s, err
	}
	usual := max(leastBatch, min(len(rows)/stepsInEpoch&^(leastBatch-1), mostBatch))
	batch := min(len(rows), cmp.Or(t.Batch, usual))
	epoch := basic.CeilDiv(len(rows), batch)
	s = schedule{rows: rows, held: held, batch: batch, round: max(leastRound, min(epoch, longestRound)), floor: t.design.LossFloor(len(held))}
	s.steps = max(0, cmp.Or(t.Steps, t.affordable(max(epochs*epoch, leastSteps), batch)))
	s.plateau = &minimize.Plateau{Rate: t.Rate, Patience: max(idleRounds, idleSteps/s.round), Cuts: cuts, Gain: worthwhileGain}
	if t.Rate == 0 && t.Solver == nil {
		s.plateau.Rate = adamRate(t.design.Direct.Layout)
	}
	return s, nil
}

// makeConstant changes the last layer of an mlp so that it predicts the mean target, or the classes' shares.
func makeConstant[T kernel.Float](w []T, d *design.Design) {
	layout := d.Direct.Layout
	weights, biases := layout[len(layout)-2], layout[len(layout)-1]
	clear(w[weights.Offset:])
	if d.Model.Classifier {
		meanWeight := d.Train.Count() / float64(d.Train.Rows())
		for k, count := range d.Train.ClassCounts() {
			w[biases.Offset+k] = T(math.Log(count/meanWeight + 0.5)) // none may be zero
		}
	}
}

// epsilonFor returns Adam's floor under the gradient, for a loss of about the given size. Its
// steps are then the same in any units, since nothing else in it has any.
func epsilonFor(loss float64) float64 { return 1e-8 * cmp.Or(math.Abs(loss), 1) }

func adam(epsilon float64) minimize.NewSolver {
	return func(rate float64) G.Solver { return G.NewAdamSolver(G.WithLearnRate(rate), G.WithEps(epsilon)) }
}

// adamRate returns a first rate for Adam, which moves every weight by about that. The
// more inputs a unit has, the more such moves add up.
func adamRate(layout []graph.Param) float64 {
	const share, fewest = 0.12, 16 // give 0.015 for 64 inputs, and 0.004 for 784
	inputs := fewest
	for _, p := range layout {
		if len(p.Shape) > 0 && p.Picked == 0 {
			inputs = max(inputs, p.Shape[0], p.Size/p.Shape[len(p.Shape)-1])
		}
	}
	return share / math.Sqrt(float64(inputs))
}
