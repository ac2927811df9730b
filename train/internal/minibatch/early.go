package minibatch

import (
	"cmp"
	"context"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/pipeline"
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
func (t task) earlySchedule(ctx context.Context) (s schedule, err error) {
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
	s = schedule{heldOut: len(held), round: max(leastRound, min(epoch, longestRound))}
	if t.design.Structure.Spec.Kind == "mlp" && !t.Fitted {
		s.baseline = t.bestConstant()
	}
	s.floor = t.design.LossFloor(len(held))
	s.steps = max(0, cmp.Or(t.Steps, t.affordable(max(epochs*epoch, leastSteps), batch)))
	s.plateau = &minimize.Plateau{Rate: cmp.Or(t.Rate, adamRate(t.design.Direct.Layout)), Patience: max(idleRounds, idleSteps/s.round), Cuts: cuts, Gain: worthwhileGain}
	validation := pipeline.Take(t.design.Data, held)
	validation.Float32 = t.Float32
	if s.watched, err = graph.New(t.design.Unpenalised(), validation, t.design.Machine...); err != nil {
		return s, t.clarify(err, t.design.Unpenalised(), validation)
	}
	loss, err := lossAt(s.watched, slices.Concat(t.start, t.design.Direct.State()))
	if err != nil {
		return s, err
	}
	solver := unitlessAdam(loss)
	if t.Solver != nil {
		solver = t.Solver
	}
	if s.batches, err = t.newBatches(rows, batch, solver); err == nil && t.Solver != nil && t.Rate == 0 {
		s.plateau.Rate, err = s.batches.firstRate(ctx, solver)
	}
	return s, err
}

// bestConstant returns weights with which the mlp predicts the mean target, or the
// classes' shares.
func (t task) bestConstant() []float64 {
	w := slices.Clone(t.start)
	layout := t.design.Direct.Layout
	weights, biases := layout[len(layout)-2], layout[len(layout)-1]
	clear(w[weights.Offset:])
	if t.design.Model.Classifier {
		meanWeight := t.design.Train.Count() / float64(t.design.Train.Rows())
		for k, count := range t.design.Train.ClassCounts() {
			w[biases.Offset+k] = math.Log(count/meanWeight + 0.5) // none may be zero
		}
	}
	return w
}

// unitlessAdam returns Adam for a loss of about the given size. Its steps are then the
// same in any units, since only the floor under the gradient has any.
func unitlessAdam(loss float64) minimize.NewSolver {
	const floor = 1e-8
	return func(rate float64) G.Solver {
		return G.NewAdamSolver(G.WithLearnRate(rate), G.WithEps(floor*cmp.Or(math.Abs(loss), 1)))
	}
}

// adamRate returns a first rate for Adam, which moves every weight by about that. The
// more inputs a unit has, the more such moves add up.
func adamRate(layout []graph.Param) float64 {
	const share, fewest = 0.12, 16 // give 0.015 for 64 inputs, and 0.004 for 784
	inputs := fewest
	for _, p := range layout {
		if len(p.Shape) > 0 {
			inputs = max(inputs, p.Shape[0], p.Size/p.Shape[len(p.Shape)-1])
		}
	}
	return share / math.Sqrt(float64(inputs))
}
