package study

import (
	"context"
	"math"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/train"
)

// A fit follows the run on all the rows.
type fit struct {
	Milestones       []train.Point
	WithinOnePercent float64 // the step at which the training loss is so near the least
	TestR2           float64
	TrueTestLoss     float64 // of the true weights
	// These are averages over all data sets of this size.
	ExpectedTrainLoss, ExpectedTestLoss float64
	// These say how many standard errors the run's losses lie above those averages.
	TrainLuck, TestLuck float64
}

func (s *syntheticStudy) fitToConvergence(ctx context.Context) (err error) {
	p := s.problem
	if s.Curves[0], err = newCurve(ctx, p.training, p.test, 0); err != nil {
		return err
	}
	run, rank := s.Curves[0].Run.run, float64(p.solution.Rank)
	s.Fit = fit{
		WithinOnePercent:  p.forecast.Steps(run.Rate, 0.01),
		TestR2:            run.Test.R2,
		TrueTestLoss:      p.loss(p.test, synthetic.TrueWeights()),
		ExpectedTrainLoss: synthetic.NoiseFloor * (1 - rank/trainRows),
		ExpectedTestLoss:  synthetic.NoiseFloor * (1 + rank/(trainRows-rank-1)),
	}
	s.Fit.TrainLuck = luck(run.Train.Loss, s.Fit.ExpectedTrainLoss, trainRows-rank)
	s.Fit.TestLuck = luck(run.Test.Loss, s.Fit.ExpectedTestLoss, testRows)
	for _, point := range run.History {
		switch point.Step {
		case 0, 10, 100, 1000, 10_000, run.Steps:
			s.Fit.Milestones = append(s.Fit.Milestones, point)
		}
	}
	s.Twins = twins(p, weights(run))
	s.Weights, err = compareWeights(ctx, p, weights(run))
	return err
}

// luck returns by how many standard errors a sum of so many squared normal draws
// exceeds its expected value.
func luck(sum, expected, squares float64) float64 {
	return (sum/expected - 1) / math.Sqrt(2/squares)
}
