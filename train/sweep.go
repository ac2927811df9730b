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
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/fullbatch"
	"github.com/descent/descent/train/internal/minimize"
)

const (
	maxRates = 1000
	sweepTol = 1e-6 // the default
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
func Sweep(ctx context.Context, m graph.Model, train, test *datasets.Set, rates []float64, s Settings) (*Comparison, error) {
	began := time.Now()
	switch {
	case s.Rate != 0 || s.Method != Auto && s.Method != Descent:
		return nil, message.Errorf("a sweep descends at each of its rates: leave out Settings.Rate and Settings.Method")
	case len(rates) > maxRates:
		return nil, fmt.Errorf("%d rates are too many: the most is %d", len(rates), maxRates)
	case slices.ContainsFunc(rates, func(rate float64) bool { return !basic.Positive(rate) }):
		return nil, errors.New("every rate must be positive and finite")
	}
	s.Method = Descent
	problem, p, err := newProblem(m, train, test, s)
	if err != nil {
		return nil, err
	}
	if p.route != byDescent || s.Batch != 0 || s.Folds != 0 {
		return nil, message.Errorf("a sweep takes plain steps on all the rows, in float64: leave out Settings.Batch and Settings.Folds, and any dropout or batch norm")
	}
	p.tol = cmp.Or(s.Tol, sweepTol)
	j, err := prepare(ctx, problem, p, nil)
	if err != nil {
		return nil, err
	}
	c, err := sweep(ctx, j, rates)
	if err != nil {
		return nil, err
	}
	c.Time = time.Since(began)
	return c, nil
}

func sweep(ctx context.Context, j *job, rates []float64) (*Comparison, error) {
	workers, threads := runtime.GOMAXPROCS(0), 1
	if j.problem.IsLarge() && !j.squares.Compresses(j.problem.Train) || len(rates) == 1 {
		workers, threads = threads, workers
	}
	d, from, err := j.build(ctx, fused.Threads(threads))
	if err != nil {
		return nil, err
	}
	defer d.Close()
	options := j.plan.fullbatchOptions(d)
	trainer := fullbatch.New(d, from.Weights, options)
	if err := trainer.Verify(ctx); err != nil {
		return nil, err
	}

	c, first := &Comparison{MaxRate: j.squares.MaxRate(), Notes: j.allNotes(ctx)}, trainer.Begin(ctx)
	if j.squares.Forecast == nil {
		c.estimateLimit(first)
	}
	if len(rates) == 0 {
		rates = usualRates(j.plan, first, c.MaxRate)
	}
	if err := first.Err(); err != nil {
		return nil, err
	}
	options.Steps = c.stepsForEach(j, options.Steps)
	if c.Runs, err = runAll(ctx, j, d, from.Weights, options, rates, workers); err != nil {
		return nil, err
	}
	c.Best = best(c.Runs)
	if ctx.Err() != nil {
		c.Notes = append(c.Notes, "The sweep was interrupted, so a better rate may be among those unfinished.")
	}
	return c, nil
}

func (c *Comparison) estimateLimit(first *minimize.State) {
	if curvature := first.HighestCurvature(); basic.Positive(curvature) {
		c.MaxRate = 2 / curvature
		c.Notes = append(c.Notes, "The stable limit is an estimate at the starting weights; it changes as they move.")
	}
}

// stepsForEach returns the cap of each run, given that of a fit, and notes what the forecast says of it.
func (c *Comparison) stepsForEach(j *job, limit int) int {
	const (
		sharedBy, fewest = 5, 100 // the runs share one fit's steps
		glimpse          = 100    // shortens runs that could not converge anyway
	)
	p := j.plan
	if j.squares.Forecast == nil && p.Steps == 0 {
		return max(fewest, limit/sharedBy)
	}
	if p.forecast == nil || p.tol == None {
		return limit
	}
	fastest := p.forecast.FastestRate(p.tol)
	needed := p.stepsNeeded(fastest)
	c.Notes = append(c.Notes, fmt.Sprintf("Of all rates, %.6g is forecast to converge fastest, in %s.", fastest, countSteps(needed)))
	if p.Steps == 0 && needed > float64(limit) {
		c.Notes = append(c.Notes, fmt.Sprintf("That is beyond the cap of %d, so each run took %d steps at most.", limit, limit/glimpse))
		return limit / glimpse
	}
	return limit
}

// runAll shares the rates between workers, the first of which uses the graphs of d itself.
func runAll(ctx context.Context, j *job, d *design.Design, from []float64, options fullbatch.Options, rates []float64, workers int) ([]*Run, error) {
	runs, progress := make([]*Run, len(rates)), combineProgress(j.plan, rates, options.Steps)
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
				if own, err = d.Clone(); err != nil {
					return err
				}
				defer own.Close()
			}
			trainer, record := fullbatch.New(own, from, options), j.plan.journalOptions()
			for i := range queue {
				record.Runs, record.Progress = len(rates), func(p Progress) { progress(i, p.Done) }
				o, err := trainer.Descend(ctx, rates[i], j.plan.unstable(rates[i]), record)
				if err != nil {
					return err
				}
				if runs[i], err = report(ctx, j, own, o); err != nil {
					return err
				}
				progress(i, math.MaxInt)
			}
			return nil
		})
	}
	return runs, group.Wait()
}

// combineProgress returns a function that turns each run's steps into the sweep's progress.
func combineProgress(p plan, rates []float64, limit int) func(run, steps int) {
	if p.Progress == nil {
		return func(int, int) {}
	}
	var mutex sync.Mutex
	var all Progress
	each := make([]Progress, len(rates))
	for i, rate := range rates {
		each[i] = p.outlook(rate, limit)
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
func usualRates(p plan, first *minimize.State, limit float64) (rates []float64) {
	shares := []float64{0.1, 0.2, 0.35, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1.02, 1.2, 2}
	if p.forecast == nil {
		shares = []float64{0.03, 0.1, 0.3, 0.6, 0.9, 1.5, 3, 10}
	}
	if !basic.Positive(limit) || p.Solver != nil {
		limit = first.BestFirstRate(minimize.OrVanilla(p.Solver))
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
