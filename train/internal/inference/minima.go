package inference

import (
	"cmp"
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

// noteOtherMinima says so if the search for a start found quite different parameters that the data cannot
// tell from the fitted ones.
func (e *Errors) noteOtherMinima(d *design.Design, fitted []float64, from start.Start, variance float64) {
	const (
		tie   = 3.84 // variances: the 95% point of χ² with one degree of freedom
		apart = 5    // standard errors
	)
	// The search may have seen only some rows, and so be less precise.
	slack := apart * math.Sqrt(max(1, float64(d.Train.Rows())/start.SearchRows))
	names := d.Direct.Names()
	var twin string
	for _, other := range from.Minima {
		if other.Loss > from.Minima[0].Loss+tie*variance/float64(d.Train.Rows())+1e-6*from.Minima[0].Loss {
			break
		}
		var values []string
		for j, w := range fitted {
			if distance := math.Abs(other.W[j] - w); distance > slack*e.StdErrors[j] && distance > 0.01*math.Abs(w) {
				values = append(values, fmt.Sprintf("%s = %.4g", names[j], other.W[j]))
			}
		}
		switch {
		case len(values) == 0:
		case sameCurve(d, other.W, from.Weights):
			twin = cmp.Or(twin, basic.List(values, "and"))
		default:
			e.Notes.Add("Quite different parameters fit as well, such as %s. Choose between them with Model.Start.", basic.List(values, "and"))
			return
		}
	}
	if twin != "" {
		e.Notes.Add("The very same curve can be written with other values, such as %s.", twin)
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
