package minibatch

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/optim"
)

// A trainer is a model's loop, with its batches.
type trainer[T kernel.Float] struct {
	*batches
	loop    *optim.Loop
	newLoop func() *optim.Loop // which begins with the first step's noise
	live    snapshot[T]        // which the steps move
	rate    float64
}

// newTrainer returns one for a schedule.
func newTrainer[T kernel.Float](t task, s schedule, solver minimize.NewSolver) *trainer[T] {
	start := t.start
	if !t.design.Sampled { // a network's may be large, and nothing else has a use for it
		start = slices.Clone(start)
	}
	source := newSource(t.design, t.design.Train)
	if s.batch < t.design.Train.Rows() && t.design.Structure.RowWise && t.design.Sums() {
		source.factors = make([]float64, source.set.Rows()) // so that a batch stands for all the rows
		for i := range source.factors {
			source.factors[i] = float64(len(s.rows)) / float64(s.batch) * source.set.Weight(i)
		}
	}
	seed := t.seed()
	tr := &trainer[T]{batches: newBatches(source, s.rows, s.batch, seed), live: snapshotOf[T](start, t.design.Direct.State())}
	rate := func(int) float64 { return tr.rate }
	optimizers := []optim.Optimizer{optim.Solver{New: solver, Rate: rate}}
	if tables := t.largeTables(s.batch); tables != nil {
		isTable := func(t *graph.Tensor) bool { return slices.Contains(tables, t.Name) }
		optimizers = slices.Insert(optimizers, 0, optim.Sparse(optim.Where(optim.Adam{Rate: rate, Epsilon: s.epsilon}, isTable)))
	}
	tr.newLoop = func() *optim.Loop {
		return optim.NewLoop(graph.FuncOf(tr.live.params(seed), t.design.Model, source.zeros, lossOf, t.design.Machine...), optimizers...)
	}
	tr.loop = tr.newLoop()
	return tr
}

// retryFirst returns the loss that the first batch now has, with the same noise. No step may follow it.
func (tr *trainer[T]) retryFirst() (float64, error) {
	tr.loop = tr.newLoop()
	tr.fill(&tr.data, tr.first)
	return tr.peek(func(int, []T) {})
}

// seed differs for each model that a run goes on from, so that a chain of short runs sees fresh batches.
func (t task) seed() uint64 {
	seed := t.design.Seed
	for i := 0; i < len(t.start) && t.Fitted; i++ {
		seed = seed*31 + math.Float64bits(t.start[i])
	}
	return seed
}

// largeTables names the embeddings of which a batch uses so little that the default solver moves only those rows.
func (t task) largeTables(batch int) (names []string) {
	const times = 8
	for _, p := range t.design.Direct.Layout {
		if p.Picked > 0 && p.Size > times*batch*p.Picked && t.EarlyStop && t.Solver == nil && !t.design.Model.HasPenalty() {
			names = append(names, p.Name)
		}
	}
	return names
}

// step returns the loss of one batch, steps on it, and moves to the next.
func (tr *trainer[T]) step(rate float64) (float64, error) {
	tr.rate = rate
	loss, err := tr.loop.Step(context.Background(), tr.tensors...) // the options say when to give up
	if errors.Is(err, optim.ErrNotFinite) {                        // which the review of the round sees
		err = nil
	}
	tr.advance()
	return loss, err
}

// peek returns the loss of the present batch, and shows its gradient, in pieces.
func (tr *trainer[T]) peek(show func(offset int, gradient []T)) (float64, error) {
	return tr.loop.Peek(context.Background(), tr.tensors, func(slope graph.Slope) {
		if gradient, ok := slope.Gradient.([]T); ok {
			i := slices.IndexFunc(tr.Direct.Layout, func(p graph.Param) bool { return p.Name == slope.Tensor.Name })
			show(tr.Direct.Layout[max(0, i)].Offset, gradient) // one that has no parameter's name is all of them
		}
	})
}

// verify returns the loss of the first batch, and refuses a model that the steps would be led astray by.
func (tr *trainer[T]) verify(ctx context.Context) (float64, error) {
	finite := true
	loss, err := tr.peek(func(_ int, gradient []T) {
		finite = finite && !slices.ContainsFunc(gradient, func(slope T) bool { return !basic.Finite(float64(slope)) })
	})
	data := tr.data
	data.Training = true
	switch {
	case err != nil:
		_, data.Float32 = any(tr.live.weights).([]float32)
		return 0, clarify(tr.Design, err, tr.Model, data)
	case finite && basic.Finite(loss) && tr.Structure.Sound:
		return loss, nil
	}
	g, err := graph.New(tr.Model, data, tr.Machine...)
	if err != nil {
		return 0, err
	}
	defer g.Close()
	if err := tr.live.giveTo(g); err != nil {
		return 0, err
	}
	s := minimize.NewState(ctx, minimize.Function{Eval: design.NewObjective(g).LossAt}, g.Weights)
	if !finite || !basic.Finite(loss) {
		s.Loss = math.NaN() // though it may be so only in float32
	}
	return loss, design.VerifyStart(ctx, g, s)
}

// firstRate returns one that suits a solver on these batches: half of the best for a
// first step, on the batch that allows the least.
func (tr *trainer[T]) firstRate(ctx context.Context, solver minimize.NewSolver) (rate float64, err error) {
	const tries = 3
	start := make([]float64, len(tr.live.weights))
	kernel.Convert(start, tr.live.weights)
	defer kernel.Convert(tr.live.weights, start)
	f := minimize.Function{Eval: func(gradient, w []float64) (float64, error) {
		kernel.Convert(tr.live.weights, w)
		return tr.peek(func(offset int, part []T) { kernel.Convert(gradient[offset:], part) })
	}}
	rate = math.Inf(1)
	for range tries {
		s := minimize.NewState(ctx, f, start)
		rate, err = min(rate, s.BestFirstRate(solver)/2), cmp.Or(err, s.Err())
		tr.advance()
	}
	return rate, err
}
