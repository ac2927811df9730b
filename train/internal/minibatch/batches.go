package minibatch

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/pipeline"
)

// batches is the model as it is trained, on a few rows at a time. The rows are
// shuffled anew for each epoch, and a batch runs on from one epoch into the next.
type batches struct {
	*graph.Graph
	stepper interface{ Step(rate float64) error }

	all, some graph.Data // in the graph's own type; none if one batch has all the rows
	random    *rand.Rand
	order     []int
	taken     int   // of order
	rows      []int // of this batch
}

// newBatches returns batches of the given size from some of the training rows.
func (t task) newBatches(rows []int, size int, solver minimize.NewSolver) (b *batches, err error) {
	b = &batches{random: rand.New(rand.NewPCG(t.design.Seed, 5)), order: rows, taken: len(rows), rows: make([]int, size)}
	data := t.design.Data
	if size < t.design.Train.Rows() {
		data.Weights = t.batchFactors(float64(len(rows)) / float64(size))
		b.all = t.inOwnType(data)
		data = pipeline.Take(data, rows[:size])
		b.some = t.inOwnType(data)
	}
	data.Float32, data.Training = t.Float32, true
	if b.Graph, err = graph.New(t.design.Model, data, t.design.Machine...); err == nil {
		err = b.restore(slices.Concat(t.start, t.design.Direct.State()))
	}
	switch {
	case err != nil:
		return nil, t.clarify(err, t.design.Model, data)
	case t.Float32:
		b.stepper = sharedStepper(b.Graph, b.Weights32, b.Gradient32, solver)
	default:
		b.stepper = sharedStepper(b.Graph, b.Weights, b.Gradient, solver)
	}
	return b, b.advance()
}

// inOwnType returns the data with a copy of its tensors in float32, if the run is in that type.
func (t task) inOwnType(data graph.Data) graph.Data {
	if t.Float32 {
		data.X, data.Y = narrowed(data.X), narrowed(data.Y)
	}
	return data
}

func narrowed(t *tensor.Dense) *tensor.Dense {
	if t == nil {
		return nil
	}
	numbers := make([]float32, t.Size())
	for i, v := range t.Float64s() {
		numbers[i] = float32(v)
	}
	return tensor.New(tensor.WithShape(t.Shape()...), tensor.WithBacking(numbers))
}

func sharedStepper[T kernel.Float](g *graph.Graph, w, gradient []T, solver minimize.NewSolver) *minimize.Stepper[T] {
	stepper := minimize.NewStepper(w, gradient, solver)
	stepper.Share = g.ShareWeights
	return stepper
}

// batchFactors returns what multiplies each training row's loss in a batch, so that
// the batch stands for all of so many.
func (t task) batchFactors(batches float64) []float64 {
	if !t.design.Structure.RowWise || !t.design.SumsRows(t.design.Data) {
		return t.design.Data.Weights
	}
	factors := make([]float64, t.design.Train.Rows())
	for i := range factors {
		factors[i] = batches * t.design.Train.Weight(i)
	}
	return factors
}

// advance moves the graph to the next batch.
func (b *batches) advance() error {
	if b.all.X == nil {
		return nil
	}
	for filled := 0; filled < len(b.rows); {
		if b.taken == len(b.order) {
			b.random.Shuffle(len(b.order), func(i, j int) { b.order[i], b.order[j] = b.order[j], b.order[i] })
			b.taken = 0
		}
		n := copy(b.rows[filled:], b.order[b.taken:])
		filled, b.taken = filled+n, b.taken+n
	}
	pipeline.Gather(&b.some, &b.all, b.rows)
	return b.Bind(b.some.X, b.some.Y)
}

// step returns the loss of one batch, steps on it, and moves to the next.
func (b *batches) step(rate float64) (loss float64, err error) {
	if loss, err = b.Backward(); err != nil {
		return 0, err
	}
	b.Advance()
	return loss, cmp.Or(b.stepper.Step(rate), b.advance())
}

// snapshot returns the weights, and after them any state.
func (b *batches) snapshot() []float64 { return append(b.CopyWeights(), b.State()...) }

// addSnapshot adds a share of the snapshot to sum, without making one.
func (b *batches) addSnapshot(sum []float64, share float64) {
	floats.AddScaled(sum[:len(b.Weights)], share, b.Weights)
	for j, w := range b.Weights32 {
		sum[j] += share * float64(w)
	}
	floats.AddScaled(sum[b.Size():], share, b.State())
}

func (b *batches) restore(snapshot []float64) error { return restore(b.Graph, snapshot) }

// restore gives any graph of the model the numbers of a snapshot.
func restore(g *graph.Graph, snapshot []float64) error {
	weights := len(snapshot) - len(g.State())
	return cmp.Or(g.SetWeights(snapshot[:weights]), g.SetState(snapshot[weights:]))
}

// newState returns that of the present batch at the weights w.
func (b *batches) newState(ctx context.Context, w []float64) *minimize.State {
	return minimize.NewState(ctx, minimize.Function{Eval: func(gradient, w []float64) (float64, error) {
		if err := b.SetWeights(w); err != nil {
			return 0, err
		}
		loss, err := b.Backward()
		copy(gradient, b.Gradient)
		for j, slope := range b.Gradient32 {
			gradient[j] = float64(slope)
		}
		return loss, err
	}}, w)
}

// firstRate returns one that suits a solver on these batches: half of the best for a
// first step, on the batch that allows the least.
func (b *batches) firstRate(ctx context.Context, solver minimize.NewSolver) (rate float64, err error) {
	const tries = 3
	start := b.CopyWeights()
	var rates []float64
	for range tries {
		s := b.newState(ctx, start)
		rates = append(rates, s.BestFirstRate(solver)/2)
		if err := cmp.Or(s.Err(), b.advance()); err != nil {
			return 0, err
		}
	}
	return slices.Min(rates), b.SetWeights(start)
}
