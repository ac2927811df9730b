package inference

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/pipeline"
	"github.com/descent/descent/train/internal/start"
)

// noteOtherMinima says so if the search for a start found parameters that fit all the rows about as
// well as the best, and yet lie far outside the intervals.
func (e *Errors) noteOtherMinima(d *design.Design, p profiler, from start.Start) {
	const most = 20 // of the minima to look at, the lowest first
	names := d.Direct.Names()
	for _, other := range from.Minima[:min(most, len(from.Minima))] {
		var values []string
		outside := false
		for j, estimate := range e.Estimates {
			value, margin := other.W[j], max(estimate.High-estimate.Low, 0.01*math.Abs(estimate.Value))
			outside = outside || value < estimate.Low-margin || value > estimate.High+margin
			values = append(values, fmt.Sprintf("%s = %.4g", names[j], value))
		}
		if !outside {
			continue
		}
		residuals, err := p.squares.Residuals(other.W)
		if err == nil && p.excess(p.squares.Factor*floats.Dot(residuals, residuals)) <= p.noise.width() && !sameCurve(d, other.W, p.best.W) {
			e.Notes.Add("Quite different parameters fit as well, such as %s. Choose between them with Model.Start.", basic.List(values, "and"))
			return
		}
	}
}

// sameCurve reports whether two sets of parameters predict alike between the rows too, as
// they do if they differ by a sign under a square, or by a whole turn of a phase.
func sameCurve(d *design.Design, a, b []float64) bool {
	const alike = 1e-3 // of the curve's range: the search is not exact
	between := pipeline.Take(d.Data, basic.Sample(d.Train.Rows(), start.SearchRows))
	x, cols := between.X.Float64s(), between.X.Shape()[1]
	for i := range x[cols:] { // each row moves part of the way to the next
		x[i] += (x[i+cols] - x[i]) / math.Phi
	}
	g, err := graph.New(d.Unpenalised(), between)
	if err != nil {
		return false
	}
	var curves [2][]float64
	for i, w := range [][]float64{a, b} {
		copy(g.Weights, w)
		curve, err := g.Eval(g.Prediction)
		if err != nil {
			return false
		}
		curves[i] = slices.Clone(curve)
	}
	return floats.Distance(curves[0], curves[1], math.Inf(1)) <= alike*(slices.Max(curves[1])-slices.Min(curves[1]))
}
