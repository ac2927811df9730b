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
// no rates it spreads some across the stable limit; it takes up to 1000.
// If ctx is cancelled during
// descent, the unfinished runs are [Interrupted].
func Sweep(ctx context.Context, model graph.Model, train, test *datasets.Set, rates []float64, s Settings) (*Comparison, error) {
	start := time.Now()
	switch {
	case s.Rate != 0 || s.Method == Exact:
		return nil, errors.New("a sweep descends at each of its rates: leave out the single rate and the exact method")
	case len(rates) > maxRates:
		return nil, fmt.Errorf("%d rates are too many: the most is %d", len(rates), maxRates)
	case slices.ContainsFunc(rates, func(rate float64) bool { return !positive(rate) }):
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
		if positive(curvature) {
			c.MaxRate = 2 / curvature
			c.Notes = append(c.Notes, "The stable limit is an estimate at the starting weights; it changes as they move.")
		}
	}
	if len(rates) == 0 {
		if rates, err = first.usualRates(c.MaxRate); err != nil {
			return nil, err
		}
	}
	tol, limit := cmp.Or(p.Tol, sweepTol), p.stepCap(len(first.Weights))
	if p.Steps == 0 && p.forecast == nil {
		limit = max(100, limit/5) // the runs share the budget
	} else if p.Steps == 0 && p.forecast != nil && p.Solver == nil && p.stepsNeeded(p.forecast.FastestRate(max(tol, 0)), tol) > float64(limit) {
		c.Notes = append(c.Notes, fmt.Sprintf("No rate is forecast to converge within %d steps, so each took %d at most.", limit, limit/100))
		limit /= 100
	}

	c.Runs = make([]*Run, len(rates))
	queue := make(chan int, len(rates))
	for i := range rates {
		queue <- i
	}
	close(queue)
	var group errgroup.Group
	var reporting sync.Mutex
	done := 0
	for worker := range min(workers, len(rates)) {
		group.Go(func() (err error) {
			d := first
			if worker > 0 {
				if d, err = newDescent(p, fused.Threads(threads)); err != nil {
					return err
				}
				defer d.close()
			}
			for i := range queue {
				if c.Runs[i], err = d.run(ctx, rates[i], tol, limit, nil); err != nil {
					return err
				}
				reporting.Lock()
				if done++; p.Progress != nil {
					p.Progress(Progress{Done: done, Total: len(rates)})
				}
				reporting.Unlock()
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	c.Best = best(c.Runs)
	return c, nil
}

// usualRates spreads rates across the stable limit: closely if it is exact, and
// widely if it is a guess or the solver is not the one that it describes.
func (d *descent) usualRates(limit float64) (rates []float64, err error) {
	shares := []float64{0.1, 0.2, 0.35, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.02, 1.2, 2}
	if d.problem.forecast == nil || d.problem.Solver != nil {
		shares = []float64{0.03, 0.1, 0.3, 0.6, 0.9, 1.5, 3, 10}
	}
	if !positive(limit) || d.problem.Solver != nil {
		loss, err := d.Backward()
		if err == nil {
			limit, err = d.bestFirstRate(loss)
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
