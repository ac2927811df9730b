package study

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

// A curve is a real run on some of the training rows, and where it is heading.
type curve struct {
	Rows, Rank int
	Run        outcome
	LowestTest train.Point
	// These belong to the exact solution, which is descent's limit.
	TrainLimit, TestLimit, WeightError float64
	Among                              standing // of TestLimit

	problem *problem
}

func newCurve(ctx context.Context, training, test *datasets.Set, steps int) (curve, error) {
	p, err := newProblem(ctx, training, test, asGenerated)
	if err != nil {
		return curve{}, err
	}
	run, err := p.descend(ctx, p.safeRate(), steps)
	if err != nil {
		return curve{}, err
	}
	c := curve{
		Rows: training.Rows(), Rank: p.solution.Rank, Run: p.outcome(run),
		LowestTest:  slices.MinFunc(run.History, func(a, b train.Point) int { return cmp.Compare(a.Test, b.Test) }),
		TrainLimit:  p.solution.Loss,
		TestLimit:   p.loss(test, p.solution.Weights),
		WeightError: floats.Distance(p.solution.Weights, synthetic.TrueWeights(), 2),
		problem:     p,
	}
	if c.Rank == c.Rows { // the fit is exact, and what is left is rounding
		c.TrainLimit = 0
	}
	return c, nil
}

func (c curve) stops() stops { return c.problem.stops(c.Run.Rate) }

// Curve returns the run on one of the exercise's numbers of rows.
func (s *syntheticStudy) Curve(rows int) curve { return s.Curves[slices.Index(curveRows, rows)] }

// An upset is a cut in the training rows that lowers the final test loss.
type upset struct {
	Fewer, More int // rows
	Repeats     int // the fresh data sets in which the same happens
	IsRare      bool
}

// An upset is rare if at most one fresh data set in so many repeats it.
const rareOneIn = 5

// compareCurves sets the final test losses against each other, and against fresh draws.
func (s *syntheticStudy) compareCurves(draws [][]trial) {
	fresh := func(rows int) (losses []float64) {
		for _, trials := range draws {
			losses = append(losses, trials[slices.Index(trialRows, rows)].TestLimit)
		}
		return losses
	}
	for i, c := range s.Curves {
		s.Curves[i].Among = newStanding(c.TestLimit, fresh(c.Rows))
	}
	s.Upsets, s.TrainLossFalls = nil, true
	for i, fewer := range s.Curves[1:] {
		more := s.Curves[i]
		s.TrainLossFalls = s.TrainLossFalls && fewer.TrainLimit < more.TrainLimit
		if fewer.TestLimit >= more.TestLimit {
			continue
		}
		u, withMore := upset{Fewer: fewer.Rows, More: more.Rows}, fresh(more.Rows)
		for j, loss := range fresh(fewer.Rows) {
			u.Repeats += basic.OneIf(loss < withMore[j])
		}
		u.IsRare = u.Repeats*rareOneIn <= len(draws)
		s.Upsets = append(s.Upsets, u)
	}
}
