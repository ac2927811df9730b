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
)

const maxRates = 1000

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
	case s.Rate != 0 || s.Method == Exact:
		return nil, errors.New("a sweep descends at each of its rates: leave out the single rate and the exact method")
	case len(rates) > maxRates:
		return nil, fmt.Errorf("%d rates are too many: the most is %d", len(rates), maxRates)
	case slices.ContainsFunc(rates, func(rate float64) bool { return !basic.Positive(rate) }):
		return nil, errors.New("every rate must be positive and finite")
	}
	p, err := newProblem(model, train, test, s)
	if err == nil {
		err = p.solve(ctx)
	}
	if err == nil {
		err = p.prepareData(ctx)
	}
	if err != nil {
		return nil, err
	}
	c, err := p.sweep(ctx, rates)
	if err != nil {
		return nil, err
	}
	c.Time = time.Since(start)
	return c, nil
}

func (p *problem) sweep(ctx context.Context, rates []float64) (*Comparison, error) {
	// One run to a core is fastest, but gives each core a copy of the data.
	workers, threads := runtime.GOMAXPROCS(0), 1
	if p.trainData.X.Size() > 2_000_000 || len(rates) == 1 {
		workers, threads = threads, workers
	}
	first, err := newDescent(p, fused.Threads(threads))
	if err != nil {
		return nil, err
	}
	defer first.close()
	if err := first.verify(ctx); err != nil {
		return nil, err
	}
	c := &Comparison{MaxRate: p.maxRate(), Notes: p.notes}
	if p.forecast == nil {
		curvature, err := first.highestCurvature()
		if err != nil {
			return nil, err
		}
		if basic.Positive(curvature) {
			c.MaxRate = 2 / curvature
			c.Notes = append(c.Notes, "The stable limit is an estimate at the starting weights; it changes as they move.")
		}
	}
	if len(rates) == 0 {
		if rates, err = first.usualRates(ctx, c.MaxRate); err != nil {
			return nil, err
		}
	}
	tol, limit := cmp.Or(p.Tol, sweepTol), p.stepCap(len(first.Weights))
	if p.Steps == 0 && p.forecast == nil {
		limit = max(100, limit/5) // the runs share the budget
	} else if p.forecast != nil && p.Solver == nil && tol != None {
		fastest := p.forecast.FastestRate(tol)
		needed := p.forecast.Steps(fastest, tol)
		c.Notes = append(c.Notes, fmt.Sprintf("Of all rates, %.6g is forecast to converge fastest, in %s.", fastest, countSteps(needed)))
		if p.Steps == 0 && needed > float64(limit) {
			c.Notes = append(c.Notes, fmt.Sprintf("That is beyond the cap of %d, so each run took %d steps at most.", limit, limit/100))
			limit /= 100
		}
	}

	if c.Runs, err = first.runAll(ctx, rates, tol, limit, workers, threads); err != nil {
		return nil, err
	}
	if c.Best = best(c.Runs); ctx.Err() != nil {
		c.Notes = append(c.Notes, "The sweep was interrupted, so a better rate may be among those unfinished.")
	}
	return c, nil
}

// runAll shares the rates between workers, the first of which uses d itself.
func (d *descent) runAll(ctx context.Context, rates []float64, tol float64, limit, workers, threads int) ([]*Run, error) {
	runs, report := make([]*Run, len(rates)), d.problem.tally(rates, tol, limit)
	queue := make(chan int, len(rates))
	for i := range rates {
		queue <- i
	}
	close(queue)
	var group errgroup.Group
	for worker := range min(workers, len(rates)) {
		group.Go(func() (err error) {
			own := d
			if worker > 0 {
				if own, err = newDescent(d.problem, fused.Threads(threads)); err != nil {
					return err
				}
				defer own.close()
			}
			for i := range queue {
				if runs[i], err = own.run(ctx, rates[i], tol, limit, func(p Progress) { report(i, p.Done) }); err != nil {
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
func (p *problem) tally(rates []float64, tol float64, limit int) func(run, steps int) {
	if p.Progress == nil {
		return func(int, int) {}
	}
	var mutex sync.Mutex
	var all Progress
	each := make([]Progress, len(rates))
	for i, rate := range rates {
		each[i] = p.outlook(rate, tol, limit)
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
func (d *descent) usualRates(ctx context.Context, limit float64) (rates []float64, err error) {
	shares := []float64{0.1, 0.2, 0.35, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.02, 1.2, 2}
	if d.problem.forecast == nil || d.problem.Solver != nil {
		shares = []float64{0.03, 0.1, 0.3, 0.6, 0.9, 1.5, 3, 10}
	}
	if !basic.Positive(limit) || d.problem.Solver != nil {
		loss, err := d.Backward()
		if err == nil {
			limit, err = d.bestFirstRate(ctx, loss)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, share := range shares {
		rate, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", share*limit), 64) // short enough to type again
		rates = append(rates, rate)
	}
	return rates, nil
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
