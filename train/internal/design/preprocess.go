package design

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// Preprocessed returns the problem with a scaler for its features and units for its targets.
// The targets get those if the features are standardised, or else if scaleTargets is set.
func (p Problem) Preprocessed(o Options, scaleTargets bool) Problem {
	s := p.Structure
	p.Standardized = o.Standardize && !s.ByColumns && !s.PicksColumns && s.Form != graph.Raw && !p.Model.Raw && !p.Model.NoData
	intercept := p.mayHaveIntercept(o) && !s.ByColumns && s.Form == graph.Table
	intercept = intercept || s.ByColumns && p.Train.Cols() == 0 // a graph needs some X, even if it looks at none
	if s.Robust && p.Targets == 1 {
		p.Deviation = targetDeviation(p.Train)
	}
	switch {
	case o.From != nil:
		p.Scaler, p.Units = o.From.Scaler, o.From.Units
		return p
	case s.Form == graph.Grid && p.Standardized:
		p.Scaler = datasets.NewSharedScaler(p.Train)
	default:
		p.Scaler = datasets.NewScaler(p.Train, p.Standardized, intercept)
		p.Scaler.Omit = p.omitted()
	}
	if p.Standardized && intercept {
		p.Reach = reach(p.Train)
	}
	if s.LeastSquares {
		return p
	}
	if p.Standardized && intercept {
		centreOnTheBulk(&p.Scaler, p.Train)
	}
	if !p.Model.Classifier && p.Train.Y != nil && (p.Standardized || scaleTargets || s.Form == graph.Raw) {
		p.Units = targetUnits(p.Train)
	}
	return p
}

// targetUnits returns the mean and the deviation of all the targets together.
func targetUnits(set *datasets.Set) graph.Units {
	sc := datasets.NewSharedScaler(&datasets.Set{X: set.Y, Weights: set.Weights})
	return graph.Units{Center: sc.Center[0], Scale: sc.Scale[0]}
}

// NormalQuartile is the median size of standard-normal noise.
const NormalQuartile = 0.6744897501960817

// targetDeviation returns about what the deviation of the residuals is before any fit.
func targetDeviation(set *datasets.Set) float64 {
	const sample = 501
	return cmp.Or(bulks(set.Y, sample)[0].spread/NormalQuartile, math.Abs(set.Y.Float64s()[0]), 1)
}

// reach returns a number of standard deviations from its centre that no value of a feature
// exceeds. It needs no pass over the rows: n values span at most √(2n) of them, and the centre
// lies among the values.
func reach(set *datasets.Set) float64 {
	const least = 10 // with few rows, a modest step would pass the bound
	n := set.Count()
	if set.Weights != nil {
		n /= slices.Min(set.Weights)
	}
	return min(max(least, math.Ceil(math.Sqrt(2*n))), math.MaxFloat64)
}

// centreOnTheBulk moves the centre of a column whose mean lies far from most of its
// values. Taking that mean from them would round their differences away.
func centreOnTheBulk(scaler *datasets.Scaler, set *datasets.Set) {
	const (
		far    = 1000 // spreads
		sample = 31   // few, since every fit pays for it
	)
	rows := basic.Sample(set.Rows(), sample)
	for j, center := range scaler.Center {
		values := column(set.X, j, rows)
		below := floats.Count(func(v float64) bool { return v < center }, values)
		if min(below, len(values)-below) > len(values)/4 { // the usual case needs no sorting
			continue
		}
		if b := bulkOf(values); b.spread > 0 && math.Abs(center-b.median) > far*b.spread {
			scaler.Center[j] = b.median
		}
	}
}
