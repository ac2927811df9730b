package train

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/graph/basic"
)

// A Validation is how a penalty was chosen.
type Validation struct {
	Penalty string // L1 or L2
	Folds   int
	Trials  []Trial // from the strongest down
	Chosen  float64
}

// A Trial is what one strength of a penalty gave on the rows that were held out.
type Trial struct {
	Strength float64
	// Loss is the mean over the folds, and StdError how far that may be out.
	Loss, StdError float64
}

// tuningFolds is how many folds choose a penalty.
const tuningFolds = 5

// validate tries ever weaker strengths of a penalty on each fold, a power of ten at
// a time, until weaker ones can do no better.
func (p *problem) validate(ctx context.Context, kind penalty) (Validation, error) {
	folds, err := p.newFolds(kind)
	if err != nil {
		return Validation{}, fmt.Errorf("cannot choose the %s penalty by cross-validation (%w): give Model.%[1]s a number", kind.name, err)
	}
	defer func() {
		for _, f := range folds {
			f.close()
		}
	}()
	v := Validation{Penalty: kind.name, Folds: len(folds)}
	top, err := folds[0].strongest(ctx)
	if err != nil {
		return v, err
	}
	switch {
	case p.blank.structure.Network: // each trial is a whole run
		kind.perDecade, kind.decades = 1, 5
	case p.isLarge(): // so many rows make the curve flat around its best
		kind.perDecade /= 2
	}
	for decade := range kind.decades {
		trials, moved, err := p.try(ctx, folds, kind.strengths(top, decade))
		if err != nil {
			return v, err
		}
		v.Trials = append(v.Trials, trials...)
		if p.Progress != nil {
			p.Progress(Progress{Done: decade + 1, Total: kind.decades})
		}
		if v.pastBest(kind.perDecade) || !moved && decade > 0 {
			break
		}
	}
	if v.Chosen = v.best().Strength; math.IsInf(v.best().Loss, 1) {
		return v, fmt.Errorf("no %s penalty gives a finite loss on rows that are held out: give Model.%[1]s a number", kind.name)
	}
	return v, nil
}

// strengths returns those of one decade below top. L1's have the target's units, so
// they follow top exactly. L2's have none, and are short enough to type again.
func (kind penalty) strengths(top float64, decade int) (strengths []float64) {
	if !basic.Positive(top) { // no weight has any slope, so all are alike
		top = 1
	}
	for k := range kind.perDecade {
		down := float64(decade) + float64(k)/float64(kind.perDecade)
		strength := top * math.Pow(10, -down)
		if kind.name == ridge.name {
			strength = math.Pow(10, math.Ceil(math.Log10(top)-1e-6)-down)
			strength, _ = strconv.ParseFloat(fmt.Sprintf("%.2g", strength), 64)
		}
		strengths = append(strengths, strength)
	}
	return strengths
}

// try returns a trial of each strength, and whether the weights still moved.
func (p *problem) try(ctx context.Context, folds []*fold, strengths []float64) (trials []Trial, moved bool, err error) {
	const still = 0.01 // of the weights' length, in a decade
	losses, moves := make([][]float64, len(folds)), make([]float64, len(folds))
	var group errgroup.Group
	group.SetLimit(p.workers())
	for k, f := range folds {
		group.Go(func() (err error) {
			before := f.weights
			losses[k], err = f.losses(ctx, strengths)
			moves[k] = math.Inf(1)
			if before != nil {
				moves[k] = f.movedFrom(before)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, false, err
	}
	for i, strength := range strengths {
		var each []float64
		for _, own := range losses {
			each = append(each, own[i])
		}
		mean, deviation := stat.MeanStdDev(each, nil)
		if !basic.Finite(mean) {
			mean = math.Inf(1)
		}
		trials = append(trials, Trial{strength, mean, stat.StdErr(deviation, float64(len(each)))})
	}
	return trials, floats.Max(moves) > still, nil
}

// workers returns how many runs may go at once. One to a core is fastest, but gives
// each core a copy of the data.
func (p *problem) workers() int {
	if p.isLarge() {
		return 1
	}
	return runtime.GOMAXPROCS(0)
}

// isLarge reports whether copies of the data are to be avoided.
func (p *problem) isLarge() bool { return p.train.X.Size() > 2_000_000 }

// best returns the trial with the least loss or, of those that all but tie with it,
// the strongest.
func (v *Validation) best() Trial {
	const tie = 0.01 // standard errors
	least := v.Trials[0]
	for _, t := range v.Trials {
		if t.Loss < least.Loss {
			least = t
		}
	}
	return v.Trials[slices.IndexFunc(v.Trials, func(t Trial) bool { return !(t.Loss > least.Loss+tie*least.StdError) })]
}

// pastBest reports whether the last trial is clearly worse than the best, which lies
// at least so many before it.
func (v *Validation) pastBest(since int) bool {
	best, last := v.best(), len(v.Trials)-1
	return slices.Index(v.Trials, best) <= last-since && v.Trials[last].Loss > best.Loss+best.StdError
}
