package study

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets/synthetic"
)

// trialRows has the exercise's sizes, and more around the rank.
var trialRows = []int{25, 50, 65, 75, 85, 91, 100, 115, 150, 250, 500, trainRows}

// The budgets of steps within which rates are judged by their loss.
const shortBudget, longBudget = 100, 10_000

// measures are what is forecast for a size of training set: as numbers for one
// data set, and as spreads for many.
type measures[T any] struct {
	StableLimit, SmallestEigenvalue T
	FastestRate, FewestSteps        T
	BestTrainRate                   T // for the training loss after shortBudget
	BestTestRate                    T // for the test loss after longBudget
	TestAtBudget, TestLimit         T
}

func (m *measures[T]) all() []*T {
	return []*T{
		&m.StableLimit, &m.SmallestEigenvalue, &m.FastestRate, &m.FewestSteps,
		&m.BestTrainRate, &m.BestTestRate, &m.TestAtBudget, &m.TestLimit,
	}
}

type trial = measures[float64]

// drawTrials draws a data set and forecasts descent on each size of it. Real
// runs are out of the question: near the rank, one takes a billion steps.
func drawTrials(ctx context.Context, seed uint64) (trials []trial, err error) {
	training, test, err := synthetic.Pair(trainRows, testRows, seed)
	if err != nil {
		return nil, err
	}
	for _, rows := range trialRows {
		p, err := newProblem(ctx, training.Head(rows), test, asGenerated)
		if err != nil {
			return nil, err
		}
		s := p.spectrum()
		trainGap := func(rate float64) float64 { return p.forecast.Gap(rate, shortBudget) }
		testLoss := func(rate float64) float64 { return p.loss(test, p.forecast.Weights(rate, longBudget)) }
		trials = append(trials, trial{
			StableLimit: s.StableLimit, SmallestEigenvalue: s.Smallest, FastestRate: s.FastestRate, FewestSteps: s.FewestSteps,
			BestTrainRate: bestRate(s.StableLimit, trainGap), BestTestRate: bestRate(s.StableLimit, testLoss),
			TestAtBudget: testLoss(0.9 * s.StableLimit), TestLimit: p.loss(test, p.solution.Weights),
		})
	}
	return trials, nil
}

// bestRate searches a grid that is finest just below the limit. A grid is needed
// because the test loss can have several dips.
func bestRate(limit float64, cost func(rate float64) float64) float64 {
	shares := floats.LogSpan(make([]float64, 40), 0.01, 0.9)
	for _, short := range floats.LogSpan(make([]float64, 30), 0.1, 1e-4) {
		shares = append(shares, 1-short)
	}
	costs := make([]float64, len(shares))
	for i, share := range shares {
		costs[i] = cost(share * limit)
	}
	return shares[floats.MinIdx(costs)] * limit
}

type size struct {
	Rows int
	Over measures[spread]
}

// sizes sums up the trials.
type sizes struct {
	Draws, ShortBudget, LongBudget int
	All                            []size

	// A drift is by what share the greatest median exceeds the least.
	FastestRateDrift, BestTrainRateDrift float64
	// These have the most steps, the highest test loss in the limit, and the
	// lowest rate that is best for the test loss.
	Slowest, Peak, Gentlest size
}

func summarise(draws [][]trial) sizes {
	s := sizes{Draws: len(draws), ShortBudget: shortBudget, LongBudget: longBudget}
	for i, rows := range trialRows {
		summary := size{Rows: rows}
		for j, measure := range summary.Over.all() {
			var values []float64
			for _, trials := range draws {
				values = append(values, *trials[i].all()[j])
			}
			*measure = newSpread(values)
		}
		s.All = append(s.All, summary)
	}
	fastest, bestTrain := s.medians(size.fastestRate), s.medians(size.bestTrainRate)
	s.FastestRateDrift = floats.Max(fastest)/floats.Min(fastest) - 1
	s.BestTrainRateDrift = floats.Max(bestTrain)/floats.Min(bestTrain) - 1
	s.Slowest = s.All[floats.MaxIdx(s.medians(size.fewestSteps))]
	s.Peak = s.All[floats.MaxIdx(s.medians(size.testLimit))]
	s.Gentlest = s.All[floats.MinIdx(s.medians(size.bestTestRate))]
	return s
}

// At returns the spreads for one of the sizes tried.
func (s sizes) At(rows int) measures[spread] { return s.All[slices.Index(trialRows, rows)].Over }

func (s sizes) medians(of func(size) spread) (medians []float64) {
	for _, size := range s.All {
		medians = append(medians, of(size).Median)
	}
	return medians
}

func (s size) fastestRate() spread   { return s.Over.FastestRate }
func (s size) fewestSteps() spread   { return s.Over.FewestSteps }
func (s size) bestTrainRate() spread { return s.Over.BestTrainRate }
func (s size) bestTestRate() spread  { return s.Over.BestTestRate }
func (s size) testAtBudget() spread  { return s.Over.TestAtBudget }
func (s size) testLimit() spread     { return s.Over.TestLimit }
