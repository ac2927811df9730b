package train

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/minimize"
)

// batches is a graph of a few rows, which moves on through the training rows. They
// are shuffled anew for each pass, and a batch runs on from one pass into the next.
type batches struct {
	*graph.Graph
	stepper *minimize.Stepper[float64]
	from    graph.Data
	factor  float64 // makes a batch's total stand for all the rows'

	random *rand.Rand
	order  []int
	taken  int // of order
	rows   []int
}

// newBatches returns batches of the given size from some of the training rows.
func (t *trainer) newBatches(rows []int, size int, solver minimize.NewSolver) (b *batches, err error) {
	b = &batches{from: t.trainData, factor: 1, random: rand.New(rand.NewPCG(t.Seed, 5)), order: rows, taken: len(rows), rows: make([]int, size)}
	data := take(b.from, rows[:size])
	if t.blank.structure.RowWise && t.blank.takesTotal(b.from) {
		b.factor = float64(len(rows)) / float64(size)
		data.Weights = make([]float64, size)
	}
	if b.Graph, err = graph.New(t.blank.model, data, t.options...); err == nil && len(b.Weights) != t.size() {
		err = fmt.Errorf("it then has %d weights, not %d", len(b.Weights), t.size())
	}
	if err != nil {
		return nil, fmt.Errorf("the model cannot be built on a batch of %d rows (%w): use Settings.Method = Descent, without Settings.Batch", size, err)
	}
	copy(b.Weights, t.plain.start)
	b.stepper = minimize.NewStepper(b.Weights, b.Gradient, solver)
	return b, b.advance()
}

// advance moves the graph to the next batch.
func (b *batches) advance() error {
	for filled := 0; filled < len(b.rows); {
		if b.taken == len(b.order) {
			b.random.Shuffle(len(b.order), func(i, j int) { b.order[i], b.order[j] = b.order[j], b.order[i] })
			b.taken = 0
		}
		n := copy(b.rows[filled:], b.order[b.taken:])
		filled, b.taken = filled+n, b.taken+n
	}
	data := b.Data()
	if b.from.Weights == nil {
		for i := range data.Weights {
			data.Weights[i] = 1
		}
	}
	gather(data, b.from, b.rows)
	floats.Scale(b.factor, data.Weights)
	return b.Bind(data.X, data.Y)
}

// step returns the loss of one batch, steps on it, and moves to the next.
func (b *batches) step(rate float64) (loss float64, err error) {
	if loss, err = b.Backward(); err != nil {
		return 0, err
	}
	return loss, cmp.Or(b.stepper.Step(rate), b.advance())
}

// firstRate returns one that suits a solver on these batches: half of the best for a
// first step, on the batch that allows the least.
func (b *batches) firstRate(ctx context.Context, solver minimize.NewSolver) (rate float64, err error) {
	const tries = 3
	o := newObjective(b.Graph)
	defer copy(b.Weights, o.start)
	var rates []float64
	for range tries {
		s := minimize.NewState(ctx, minimize.Function{Eval: o.eval}, o.start)
		rates = append(rates, s.BestFirstRate(solver)/2)
		if err := cmp.Or(s.Err(), b.advance()); err != nil {
			return 0, err
		}
	}
	return slices.Min(rates), nil
}
