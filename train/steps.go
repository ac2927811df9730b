package train

import (
	"fmt"
	"math"

	"github.com/descent/descent/train/internal/fullbatch"
)

// A budget caps the steps of a run. It counts multiply-adds and never time, so that results are
// the same on any machine.
type budget struct{ work, least, most float64 }

var (
	usualBudget        = budget{5e10, 1000, 2e5}
	leastSquaresBudget = budget{2.1e11, 1000, 2e7} // a forecast says beforehand if it will be needed
	networkBudget      = budget{2e10, 100, 2000}   // such a run uses them all, and more would overfit small data
)

// stepCap returns the most steps that a run on all the rows may take, given the cost of one.
func (p plan) stepCap(cost float64) int {
	if p.Steps != 0 {
		return max(p.Steps, 0)
	}
	steps := int(max(p.budget.least, min(p.budget.most, p.budget.work/cost)))
	if p.Method == Newton {
		return min(steps, fullbatch.MaxNewtonSteps)
	}
	return steps
}

// firstRate returns the learning rate of a fit by descent, or zero for one that adapts.
func (p plan) firstRate() float64 {
	if p.Rate == 0 && p.forecast != nil {
		return p.forecast.AutoRate()
	}
	return p.Rate
}

// unstable reports whether a rate is known to make the run diverge.
func (p plan) unstable(rate float64) bool { return p.forecast != nil && rate > p.forecast.MaxRate() }

// stepsNeeded forecasts the run at a rate, or returns NaN if it cannot.
func (p plan) stepsNeeded(rate float64) float64 {
	if p.forecast == nil || p.tol == None {
		return math.NaN()
	}
	return p.forecast.Steps(rate, p.tol)
}

// outlook returns the progress of a run of descent that has yet to start, and may take so many steps.
func (p plan) outlook(rate float64, limit int) Progress {
	switch needed := p.stepsNeeded(rate); {
	case needed <= float64(limit):
		return Progress{Total: int(needed)}
	case p.unstable(rate):
		return Progress{} // it will soon diverge
	case needed > float64(limit) && p.Steps == 0:
		warning := fmt.Sprintf("This run is forecast to need %s, and will stop at %d.", countSteps(needed), limit)
		return Progress{Total: limit, Warning: warning}
	}
	return Progress{Total: limit}
}

func countSteps(steps float64) string {
	switch {
	case math.IsInf(steps, 0):
		return "endless steps"
	case steps < 1e7:
		return fmt.Sprintf("%.0f steps", steps)
	}
	return fmt.Sprintf("about %.2g steps", steps)
}
