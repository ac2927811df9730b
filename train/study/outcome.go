package study

import (
	"github.com/descent/descent/train"
)

// An outcome sums up a real run.
type outcome struct {
	Rate, ShareOfLimit  float64
	Status              string
	Steps               int
	ForecastSteps       float64 // to converge
	FirstRise           int     // the step at which the training loss rose, or 0
	TrainLoss, TestLoss float64

	run *train.Run
}

func (p *problem) outcome(run *train.Run) outcome {
	return outcome{
		Rate: run.Rate, ShareOfLimit: run.Rate / run.MaxRate, Status: string(run.Status),
		Steps: run.Steps, ForecastSteps: p.forecast.Steps(run.Rate, tolerance), FirstRise: firstRise(run),
		TrainLoss: run.Train.Loss, TestLoss: run.Test.Loss, run: run,
	}
}

func (o outcome) Converged() bool { return o.run.Status == train.Converged }
func (o outcome) Diverged() bool  { return o.run.Status == train.Diverged }

// firstRise returns the first recorded step at which the training loss went up
// by more than rounding could explain, or 0 if it never did.
func firstRise(run *train.Run) int {
	for i, point := range run.History[1:] {
		if point.Train > run.History[i].Train*(1+1e-10) {
			return point.Step
		}
	}
	return 0
}

func weights(run *train.Run) []float64 {
	w := make([]float64, len(run.Weights))
	for i, weight := range run.Weights {
		w[i] = weight.Value
	}
	return w
}
