package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/minimize"
)

// leastToHoldOut is the fewest training rows of which some can be spared.
const leastToHoldOut = 20

// stopsEarly reports whether the run is a network's usual one: Adam on batches, until
// the loss of some rows that are held out from them stops falling.
func (p *problem) stopsEarly() bool {
	wanted := p.EarlyStop || p.leftToAuto()
	return p.blank.structure.Network && wanted && !p.derived && p.train.Rows() >= leastToHoldOut
}

// holdOut shares the training rows between the batches and the watch.
func (t *trainer) holdOut() (rows, held []int, err error) {
	const share, enough = 7, 20_000 // one row in seven, up to a number that measures a loss well
	folds, err := t.train.Folds(max(share, t.train.Rows()/enough), t.Seed)
	if err != nil {
		return nil, nil, fmt.Errorf("no rows can be held out to stop the network by (%w): use Settings.Method = Descent", err)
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

// earlySchedule returns the schedule of a network that [problem.stopsEarly].
func (t *trainer) earlySchedule(ctx context.Context) (s schedule, err error) {
	const (
		stepsInPass           = 100     // the batch grows with the data to keep to this,
		leastBatch, mostBatch = 64, 256 // between a size that fills the vectors and one past which little is gained
		longestRound          = 500     // steps
		passes, leastSteps    = 1000, 20_000
		idleRounds, idleSteps = 15, 1000 // a network can rest that long before it finds a feature
		cuts, worthwhileGain  = 2, 1e-3
	)
	rows, held, err := t.holdOut()
	if err != nil {
		return s, err
	}
	usual := max(leastBatch, min(len(rows)/stepsInPass&^(leastBatch-1), mostBatch))
	batch := min(len(rows), cmp.Or(t.Batch, usual))
	pass := basic.CeilDiv(len(rows), batch)
	s = schedule{heldOut: len(held), round: max(leastRound, min(pass, longestRound))}
	if t.blank.structure.Spec.Kind == "mlp" && t.From == nil {
		s.toBeat = t.bestConstant()
	}
	s.floor = t.leastTellable(len(held))
	s.steps = max(0, cmp.Or(t.Steps, t.affordable(max(passes*pass, leastSteps), batch)))
	s.plateau = &minimize.Plateau{Rate: cmp.Or(t.Rate, adamRate(t.plain.Layout)), Patience: max(idleRounds, idleSteps/s.round), Cuts: cuts, Gain: worthwhileGain}
	watch := take(t.trainData, held)
	watch.Float32 = t.Float32
	if s.watched, err = graph.New(t.blank.unpenalised(), watch, t.options...); err != nil {
		return s, t.clarifyPart(err, t.blank.unpenalised(), watch)
	}
	loss, err := lossAt(s.watched, slices.Concat(t.plain.start, t.plain.State()))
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
func (t *trainer) bestConstant() []float64 {
	w := slices.Clone(t.start)
	layout := t.plain.Layout
	weights, biases := layout[len(layout)-2], layout[len(layout)-1]
	clear(w[weights.Offset:])
	if t.blank.model.Classifier {
		meanWeight := t.train.Count() / float64(t.train.Rows())
		for k, count := range t.train.ClassCounts() {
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
