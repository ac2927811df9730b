package train

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
)

// normalQuartile is the median size of standard-normal noise.
const normalQuartile = 0.6744897501960817

var errNoResiduals = errors.New("the model uses Scope.Deviation, so it needs residuals: make it predict a numeric target, on any number of rows")

// targetDeviation returns about what the deviation of the residuals is before any fit.
func targetDeviation(set *datasets.Set) float64 {
	const sample = 501
	return cmp.Or(bulks(set.Y, sample)[0].spread/normalQuartile, math.Abs(set.Y.Float64s()[0]), 1)
}

// settleDeviation finds the deviation that, used in a robust loss, is that of the
// residuals of its optimum.
func (p *problem) settleDeviation(ctx context.Context) error {
	const (
		rounds  = 30
		settled = 1e-7 // of itself
		// If most rows can be fitted exactly there is no such deviation, and one far
		// below this share of the target's would turn the loss's bend into a kink.
		least = 1e-6
	)
	if !p.blank.structure.Estimates || p.blank.model.Classifier {
		return errNoResiduals
	}
	r, err := p.newRefitter(ctx, p.fixedModel(), p.train, nil)
	if err != nil {
		return err
	}
	defer r.close()
	// The rounds go in logarithms, where each gains about the same share.
	now, floor := math.Log(p.blank.deviation), math.Log(least*p.blank.deviation)
	var last, lastGap float64
	for round := range rounds {
		if _, err := r.refit(ctx, graph.Tuning{Deviation: math.Exp(now)}, fitTol); err != nil {
			return err
		}
		found, err := r.residualDeviation()
		if err != nil {
			return err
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
	p.blank.deviation = math.Exp(now)
	return nil
}

// residualDeviation returns the median size of the residuals at the last refit, as a
// standard deviation.
func (r *refitter) residualDeviation() (float64, error) {
	copy(r.better.Weights, r.better.start)
	if err := r.blank.checkShape(r.better.Graph, r.train.Rows()); err != nil {
		return 0, err
	}
	sizes, err := r.better.Eval(r.better.Prediction)
	if err != nil {
		return 0, err
	}
	sizes = slices.Clone(sizes)
	for i, y := range r.train.Y.Float64s() {
		sizes[i] = math.Abs(sizes[i] - y)
	}
	return weightedMedian(sizes, r.train) / normalQuartile, nil
}

// weightedMedian returns that of a size for each row of set. Like the usual one, it
// lies midway between two sizes that split the rows evenly.
func weightedMedian(sizes []float64, set *datasets.Set) float64 {
	order, ends := inBuckets(sizes)
	var middle []float64
	half, below, start := set.Count()/2, 0.0, 0
	for _, end := range ends {
		bucket, weight := order[start:end], 0.0
		for _, row := range bucket {
			weight += set.Weight(row)
		}
		start = end
		if below+weight < half { // so it need not be sorted
			below += weight
			continue
		}
		sortByValue(bucket, sizes)
		for _, row := range bucket {
			if below += set.Weight(row); below >= half {
				middle = append(middle, sizes[row])
			}
			if below > half {
				return middle[0]/2 + sizes[row]/2
			}
		}
	}
	return math.NaN()
}
