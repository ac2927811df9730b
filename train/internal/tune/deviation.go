package tune

import (
	"context"
	"math"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/fullbatch"
)

// settleDeviation finds the deviation that, used in a robust loss, is that of the
// residuals of its optimum.
func settleDeviation(ctx context.Context, p design.Problem, fitter Fitter) (float64, error) {
	const (
		rounds  = 30
		settled = 1e-7 // of itself
		// If most rows can be fitted exactly there is no such deviation, and one far
		// below this share of the target's would turn the loss's bend into a kink.
		least = 1e-6
	)
	if !p.Structure.Estimates || p.Model.Classifier {
		return 0, design.ErrNoResiduals
	}
	r, err := fitter.Refitter(ctx, p.Model, p.Train, nil)
	if err != nil {
		return 0, err
	}
	defer r.Design().Close()
	// The rounds go in logarithms, where each gains about the same share.
	now, floor := math.Log(p.Deviation), math.Log(least*p.Deviation)
	var last, lastGap float64
	var weights []float64
	for round := range rounds {
		if weights, err = r.Refit(ctx, graph.Tuning{Deviation: math.Exp(now)}, weights, fullbatch.FitTol); err != nil {
			return 0, err
		}
		found, err := residualDeviation(r.Design(), weights)
		if err != nil {
			return 0, err
		}
		gap := max(math.Log(found), floor) - now
		if !(math.Abs(gap) > settled) {
			break
		}
		step := gap
		if secant := (now - last) / (lastGap - gap); round > 0 && secant > 0.5 && secant < 10 {
			step *= secant
		}
		last, lastGap, now = now, gap, max(now+step, floor)
	}
	return math.Exp(now), nil
}

// residualDeviation returns the median size of the residuals at some weights, as a standard deviation.
func residualDeviation(d *design.Design, weights []float64) (float64, error) {
	g := d.Conditioned
	copy(g.Weights, g.FromDesign(weights))
	if err := d.CheckShape(g.Graph, d.Train.Rows()); err != nil {
		return 0, err
	}
	predicted, err := g.Eval(g.Prediction)
	if err != nil {
		return 0, err
	}
	sizes := make([]weighted, d.Train.Rows())
	for i, y := range d.Train.Y.Float64s() {
		sizes[i] = weighted{math.Abs(predicted[i] - y), d.Train.Weight(i)}
	}
	return weightedMedian(sizes, d.Train.Count()) / design.NormalQuartile, nil
}

type weighted struct{ value, weight float64 }

// weightedMedian reorders the values, whose weights add up to total. Like the usual median, it lies
// midway between two values that split the weight evenly. It partitions as quicksort does, but
// follows only the side that holds the middle.
func weightedMedian(values []weighted, total float64) float64 {
	below, above := 0.0, math.Inf(1) // the weight under the values that are left, and the least value over them
	for len(values) > 0 {
		pivot := values[len(values)/2].value
		less, lessWeight := moveToFront(values, func(v float64) bool { return v < pivot })
		if below+lessWeight >= total/2 {
			values, above = values[:less], pivot
			continue
		}
		equal, equalWeight := moveToFront(values[less:], func(v float64) bool { return !(v > pivot) })
		values, below = values[less+equal:], below+lessWeight+equalWeight
		if below > total/2 {
			return pivot
		}
		if below == total/2 {
			for _, v := range values {
				above = min(above, v.value)
			}
			return pivot/2 + above/2
		}
	}
	return above // rounding kept the weight just short of a half
}

// moveToFront puts the values that pass a test before the rest, and returns their count and weight.
func moveToFront(values []weighted, passes func(float64) bool) (count int, weight float64) {
	for i, v := range values {
		passed := basic.OneIf(passes(v.value)) // a branch would be mispredicted half the time
		values[i], values[count] = values[count], v
		count, weight = count+passed, weight+float64(passed)*v.weight
	}
	return count, weight
}
