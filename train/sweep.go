package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/minimize"
)

const (
	maxRates         = 1000
	maxFullHistories = 32 // each takes a quarter of a megabyte, and thrice that to plot
)

// A Comparison is the outcome of a sweep.
type Comparison struct {
	// Runs are in the order of the rates.
	Runs []*Run
	// Best converged in the fewest steps or, if none did, has the lowest
	// training loss. It is nil if all diverged.
	Best *Run
	// MaxRate is the stable limit of plain descent, or NaN if there is none. It is
	// exact for least squares, and otherwise holds at the starting weights only.
	MaxRate float64
	Notes   []string
	Time    time.Duration
}

// Sweep descends once at each rate, from the same start and in parallel. With
// no rates it spreads some across the stable limit; it takes up to 1000. If ctx
// is cancelled during descent, the unfinished runs are [Interrupted].
func Sweep(ctx context.Context, model graph.Model, train, test *datasets.Set, rates []float64, s Settings) (*Comparison, error) {
	start := time.Now()
	switch {
	case s.Rate != 0 || s.Method != Auto && s.Method != Descent:
		return nil, errors.New("a sweep descends at each of its rates: leave out Settings.Rate and Settings.Method")
	case len(rates) > maxRates:
		return nil, fmt.Errorf("%d rates are too many: the most is %d", len(rates), maxRates)
	case slices.ContainsFunc(rates, func(rate float64) bool { return !basic.Positive(rate) }):
		return nil, errors.New("every rate must be positive and finite")
	}
	s.Method = Descent
	p, err := newProblem(model, train, test, s)
	if err != nil {
		return nil, err
	}
	if p.inRounds() || s.EarlyStop || s.Batch != 0 || s.Folds != 0 {
		return nil, errors.New("a sweep takes plain steps on all the rows, in float64: leave out Settings.Batch and Settings.Folds, and any dropout or batch norm")
	}
	if err := p.prepare(ctx); err != nil {
		return nil, err
	}
	c, err := p.sweep(ctx, rates)
	if err != nil {
		return nil, err
	}
	c.Time = time.Since(start)
	return c, nil
}

func (p *problem) sweep(ctx context.Context, rates []float64) (c *Comparison, err error) {
	workers, threads := runtime.GOMAXPROCS(0), 1
	if p.isLarge() && !p.compresses(p.train) || len(rates) == 1 {
		workers, threads = threads, workers
	}
	first, err := p.firstTrainer(ctx, fused.Threads(threads))
	if err != nil {
		return nil, err
	}
	defer first.close()

	c = &Comparison{MaxRate: p.maxRate(), Notes: slices.Concat(p.notes, p.tuningNotes())}
	start := minimize.NewState(ctx, first.function(ctx, first.plain), first.plain.start)
	if p.forecast() == nil {
		c.estimateLimit(start)
	}
	if len(rates) == 0 {
		rates = p.usualRates(start, c.MaxRate)
	}
	if err := start.Err(); err != nil {
		return nil, err
	}
	p.runs = len(rates)
	if c.Runs, err = first.runAll(ctx, rates, first.sweepBounds(c), workers); err != nil {
		return nil, err
	}
	c.Best = best(c.Runs)
	if ctx.Err() != nil {
		c.Notes = append(c.Notes, "The sweep was interrupted, so a better rate may be among those unfinished.")
	}
	return c, nil
}

func (c *Comparison) estimateLimit(start *minimize.State) {
	if curvature := start.HighestCurvature(); basic.Positive(curvature) {
		c.MaxRate = 2 / curvature
		c.Notes = append(c.Notes, "The stable limit is an estimate at the starting weights; it changes as they move.")
	}
}

// sweepBounds returns those of each run, and notes what the forecast says of them.
func (t *trainer) sweepBounds(c *Comparison) bounds {
	const (
		sharedBy, fewest = 5, 100 // the runs share one fit's steps
		glimpse          = 100    // shortens runs that could not converge anyway
	)
	b := bounds{tol: cmp.Or(t.Tol, sweepTol), steps: t.stepCap(t.size())}
	forecast := t.forecast()
	if forecast == nil && t.Steps == 0 {
		b.steps = max(fewest, b.steps/sharedBy)
	}
	if forecast == nil || t.Solver != nil || b.tol == None {
		return b
	}
	fastest := forecast.FastestRate(b.tol)
	needed := forecast.Steps(fastest, b.tol)
	c.Notes = append(c.Notes, fmt.Sprintf("Of all rates, %.6g is forecast to converge fastest, in %s.", fastest, countSteps(needed)))
	if t.Steps == 0 && needed > float64(b.steps) {
		c.Notes = append(c.Notes, fmt.Sprintf("That is beyond the cap of %d, so each run took %d steps at most.", b.steps, b.steps/glimpse))
		b.steps /= glimpse
	}
	return b
}

// runAll shares the rates between workers, the first of which uses t itself.
func (t *trainer) runAll(ctx context.Context, rates []float64, b bounds, workers int) ([]*Run, error) {
	runs, report := make([]*Run, len(rates)), t.tally(rates, b)
	queue := make(chan int, len(rates))
	for i := range rates {
		queue <- i
	}
	close(queue)
	var group errgroup.Group
	for worker := range min(workers, len(rates)) {
		group.Go(func() (err error) {
			own := t
			if worker > 0 {
				if own, err = t.another(); err != nil {
					return err
				}
				defer own.close()
			}
			for i := range queue {
				o, err := own.descend(ctx, rates[i], b, func(p Progress) { report(i, p.Done) })
				if err != nil {
					return err
				}
				if runs[i], err = own.report(ctx, o); err != nil {
					return err
				}
				report(i, math.MaxInt)
			}
			return nil
		})
	}
	return runs, group.Wait()
}

// tally returns a function that turns each run's steps into the sweep's progress.
func (p *problem) tally(rates []float64, b bounds) func(run, steps int) {
	if p.Progress == nil {
		return func(int, int) {}
	}
	var mutex sync.Mutex
	var all Progress
	each := make([]Progress, len(rates))
	for i, rate := range rates {
		each[i] = p.outlook(rate, b)
		all.Total += each[i].Total
	}
	return func(run, steps int) {
		mutex.Lock()
		defer mutex.Unlock()
		steps = min(steps, each[run].Total)
		all.Done, each[run].Done = all.Done+steps-each[run].Done, steps
		p.Progress(all)
	}
}

// usualRates spreads rates across the stable limit: closely if it is exact, and
// widely if it is a guess or the solver is not the one that it describes.
func (p *problem) usualRates(start *minimize.State, limit float64) (rates []float64) {
	shares := []float64{0.1, 0.2, 0.35, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.02, 1.2, 2}
	if p.forecast() == nil || p.Solver != nil {
		shares = []float64{0.03, 0.1, 0.3, 0.6, 0.9, 1.5, 3, 10}
	}
	if !basic.Positive(limit) || p.Solver != nil {
		limit = start.BestFirstRate(p.solver())
	}
	for _, share := range shares {
		rate, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", share*limit), 64) // short enough to type again
		rates = append(rates, rate)
	}
	return rates
}

func best(runs []*Run) *Run {
	cost := func(r *Run) (steps, loss float64) {
		if r.Status == Converged {
			return float64(r.Steps), r.Train.Loss
		}
		return math.Inf(1), r.Train.Loss
	}
	sound := slices.DeleteFunc(slices.Clone(runs), func(r *Run) bool { return r.Status == Diverged })
	if len(sound) == 0 {
		return nil
	}
	return slices.MinFunc(sound, func(a, b *Run) int {
		aSteps, aLoss := cost(a)
		bSteps, bLoss := cost(b)
		return cmp.Or(cmp.Compare(aSteps, bSteps), cmp.Compare(aLoss, bLoss))
	})
}
