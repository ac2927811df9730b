package tune

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/journal"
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

// A search looks for the best strength of a penalty: first a power of ten at a time,
// and then more finely around the best of those.
type search struct {
	problem  design.Problem
	kind     penalty
	fitter   Fitter
	progress func(journal.Progress)

	Validation
	folds []*fold
	top   float64 // a strength that all but flattens the model
}

// run fills in the Validation.
func (s *search) run(ctx context.Context) (err error) {
	if s.folds, err = newFolds(&s.problem, s.kind, s.fitter); err != nil {
		return err
	}
	defer func() {
		for _, f := range s.folds {
			f.close()
		}
	}()
	s.Validation = Validation{Penalty: s.kind.name, Folds: len(s.folds)}
	if err := s.findTop(ctx); err != nil {
		return err
	}
	if err := s.scan(ctx); err != nil {
		return err
	}
	if math.IsInf(s.Trials[s.best()].Loss, 1) {
		return s.kind.failure(fmt.Errorf("no %s penalty gives a finite loss on rows that are held out", s.kind.name))
	}
	if !s.problem.Structure.Network { // or each trial is a whole run
		err = s.refine(ctx)
	}
	s.Chosen = s.Trials[s.best()].Strength
	return err
}

// findTop asks the first fold. Meanwhile other cores ready the rest, if all may be open.
func (s *search) findTop(ctx context.Context) error {
	return s.forEachFold(func(k int, f *fold) (err error) {
		switch {
		case k == 0:
			s.top, err = f.strongest(ctx)
		case !opensOneFold(&s.problem) && !s.problem.Structure.Network:
			err = f.open(ctx)
		}
		return err
	})
}

func (s *search) forEachFold(do func(k int, f *fold) error) error {
	var group errgroup.Group
	group.SetLimit(s.problem.Workers())
	for k, f := range s.folds {
		group.Go(func() error { return do(k, f) })
	}
	return group.Wait()
}

// scan tries each power of ten. A slight rise is no reason to stop, since what the
// target follows may lie in a faint direction, which only a weak penalty lets through.
func (s *search) scan(ctx context.Context) error {
	const overfitted = 0.25 // of the best loss
	decades, atOnce := s.kind.decades, 1
	switch {
	case s.problem.Structure.Network:
		decades = 5
	case !s.problem.Standardized: // the columns' units may span as many again
		decades *= 2
	}
	if opensOneFold(&s.problem) {
		atOnce = 6
	}
	for first := 0; first < decades; first += atOnce {
		var depths []float64
		for decade := first; decade < min(first+atOnce, decades); decade++ {
			depths = append(depths, float64(decade))
		}
		if err := s.try(ctx, depths); err != nil {
			return err
		}
		if s.progress != nil {
			s.progress(journal.Progress{Done: len(s.Trials), Total: decades})
		}
		best, last := s.Trials[s.best()], s.Trials[len(s.Trials)-1]
		if last.Loss <= s.lossFloor() || last.Loss > best.Loss+max(best.StdError, overfitted*math.Abs(best.Loss)) {
			break
		}
	}
	return nil
}

// refine tries the strengths between the best power of ten and its neighbours.
func (s *search) refine(ctx context.Context) error {
	best := s.best()
	from, to := max(best-1, 0), min(best+1, len(s.Trials)-1)
	steps := s.kind.perDecade
	if s.problem.IsLarge() { // so many rows make the curve flat around its best
		steps /= 2
	}
	var depths []float64
	for k := from * steps; k < to*steps; k++ {
		if k%steps != 0 {
			depths = append(depths, float64(k)/float64(steps))
		}
	}
	for _, f := range s.folds {
		f.rewind(from)
	}
	err := s.try(ctx, depths)
	slices.SortFunc(s.Trials, func(a, b Trial) int { return cmp.Compare(b.Strength, a.Strength) })
	return err
}

// strength returns the one that lies so many powers of ten below the top. L1's have the
// target's units, so they follow it exactly. L2's have none, and are short enough to type.
func (s *search) strength(depth float64) float64 {
	top := s.top
	if !basic.Positive(top) { // no weight has any slope, so all are alike
		top = 1
	}
	if s.kind.name == lasso.name {
		return top * math.Pow(10, -depth)
	}
	const rounding = 1e-6
	short, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", math.Pow(10, math.Ceil(math.Log10(top)-rounding)-depth)), 64)
	return short
}

// try adds a trial for each depth.
func (s *search) try(ctx context.Context, depths []float64) error {
	var strengths []float64
	for _, depth := range depths {
		strengths = append(strengths, s.strength(depth))
	}
	losses := make([][]float64, len(s.folds))
	err := s.forEachFold(func(k int, f *fold) (err error) {
		losses[k], err = f.losses(ctx, strengths)
		return err
	})
	if err != nil {
		return err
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
		s.Trials = append(s.Trials, Trial{strength, mean, stat.StdErr(deviation, float64(len(each)))})
	}
	return nil
}

// best returns the place of the trial with the least loss or, of those that all but tie
// with it, the strongest.
func (s *search) best() int {
	const tie = 0.01 // standard errors
	least := slices.MinFunc(s.Trials, func(a, b Trial) int { return cmp.Compare(a.Loss, b.Loss) })
	enough := max(least.Loss+tie*least.StdError, s.lossFloor())
	return slices.IndexFunc(s.Trials, func(t Trial) bool { return !(t.Loss > enough) })
}

func (s *search) lossFloor() float64 { return s.problem.LossFloor(s.problem.Train.Rows()) }
