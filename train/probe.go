package train

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/descent/descent/graph/basic"
)

// The probes in this file look around the current weights and put them back.

// bestFirstRate returns, to a factor of four, the rate at which the solver's
// first step lowers the loss most.
func (d *descent) bestFirstRate(ctx context.Context, loss float64) (rate float64, err error) {
	var here snapshot
	here.take(d, loss)
	try := func(rate float64) float64 {
		defer here.restore(d)
		after, failure := d.step(d.newSolver(rate))
		if failure != nil {
			err = failure
		}
		if !basic.Finite(after) {
			return math.Inf(1)
		}
		return after
	}
	slope := floats.Norm(d.Gradient, 2)
	if rate = math.Abs(loss) / slope / slope; !basic.Positive(rate) { // right for a parabola that touches zero
		rate = 1
	}
	best := try(rate)
	for _, factor := range []float64{0.25, 4} {
		for tries := 0; tries < 100 && ctx.Err() == nil; tries++ {
			next := try(rate * factor)
			if overshot := factor < 1 && best > loss; next >= best && !overshot {
				break
			}
			rate, best = rate*factor, next
		}
	}
	return rate, err
}

// highestCurvature estimates the Hessian's largest eigenvalue by power
// iteration on differences of the gradient.
func (d *descent) highestCurvature() (curvature float64, err error) {
	if _, err := d.Backward(); err != nil {
		return 0, err
	}
	var here snapshot
	here.take(d, 0)
	defer here.restore(d)
	scales, direction := d.Scales(), d.randomDirection()
	for range 20 {
		reach := 0.0
		for i, v := range direction {
			reach = math.Hypot(reach, v/(scales[i]+math.Abs(here.weights[i])))
		}
		if !basic.Positive(reach) {
			break
		}
		length := floats.Norm(direction, 2) * 1e-4 / reach
		floats.AddScaledTo(d.Weights, here.weights, 1e-4/reach, direction)
		if _, err := d.Backward(); err != nil {
			return 0, err
		}
		curvature = floats.Norm(floats.SubTo(direction, d.Gradient, here.gradient), 2) / length
	}
	return curvature, nil
}

// lowestNearby returns the lowest loss that L-BFGS finds from here and from a
// little way off. It sees across plateaus and off saddles, where descent cannot.
func (d *descent) lowestNearby(ctx context.Context, loss, goal float64) (lowest float64) {
	var here snapshot
	here.take(d, loss)
	defer here.restore(d)
	scales, size := d.Scales(), floats.Norm(here.weights, math.Inf(1))
	floats.Scale(max(1, size/floats.Max(scales)), scales)
	unit := max(math.Abs(loss), goal)
	lowest = loss

	// The search is in units of each weight's scale and of the loss.
	at, value := make([]float64, len(scales)), math.NaN()
	var mark float64 // the loss when the search last gained something
	var idle int     // evaluations since
	evaluate := func(x []float64) float64 {
		if math.IsNaN(value) || !floats.Equal(x, at) {
			copy(at, x)
			floats.Add(floats.MulTo(d.Weights, x, scales), here.weights)
			var err error
			if value, err = d.Backward(); err != nil || !basic.Finite(value) || floats.HasNaN(d.Gradient) {
				value = math.Inf(1)
			}
			if lowest, idle = min(lowest, value), idle+1; value < mark-goal/100 {
				mark, idle = value, 0
			}
		}
		return (value - loss) / unit
	}
	problem := optimize.Problem{
		Func: evaluate,
		Grad: func(gradient, x []float64) {
			evaluate(x)
			floats.Scale(1/unit, floats.MulTo(gradient, d.Gradient, scales))
		},
		Status: func() (optimize.Status, error) {
			if idle > 12 {
				return optimize.FunctionConvergence, nil
			}
			return optimize.NotTerminated, ctx.Err()
		},
	}
	for _, distance := range []float64{0, 1e-3} {
		if loss-lowest > goal {
			break
		}
		mark, idle = math.Inf(1), 0
		from := d.randomDirection()
		floats.Scale(distance, from)
		// A line search lost in rounding is an error to gonum, but only the lowest
		// loss on the way matters here.
		_, _ = optimize.Minimize(problem, from, &optimize.Settings{FuncEvaluations: 300, Converger: optimize.NeverTerminate{}},
			&optimize.LBFGS{Linesearcher: &optimize.MoreThuente{}, GradStopThreshold: math.NaN()})
	}
	return lowest
}

// lossNoise returns how far the loss moves when the weights move by rounding alone.
func (d *descent) lossNoise(loss float64) (noise float64) {
	var here snapshot
	here.take(d, loss)
	defer here.restore(d)
	// Small weights must move as far as large ones, or the roundings stay the same.
	direction, scales := d.randomDirection(), d.Scales()
	floats.Mul(direction, scales)
	reach := floats.Norm(floats.DivTo(scales, here.weights, scales), math.Inf(1))
	for _, size := range []float64{-4e-16, 4e-16, 8e-16} {
		floats.AddScaledTo(d.Weights, here.weights, size*reach, direction)
		if nudged, err := d.Backward(); err == nil && basic.Finite(nudged) {
			noise = max(noise, math.Abs(nudged-loss))
		}
	}
	return noise
}

// randomDirection returns the same one for the same seed.
func (d *descent) randomDirection() []float64 {
	random := rand.New(rand.NewPCG(d.problem.Seed, 1))
	direction := make([]float64, len(d.Weights))
	for i := range direction {
		direction[i] = random.NormFloat64()
	}
	return direction
}
