package train

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// noteRival says so if the search found quite different parameters that the data cannot
// tell from the fitted ones.
func (t *trainer) noteRival(run *Run, errs []float64, variance float64) {
	const (
		tie   = 3.84 // variances: the 95% point of χ² with one degree of freedom
		apart = 5    // standard errors
	)
	// The search may have seen only some rows, and so be less precise.
	slack := apart * math.Sqrt(max(1, float64(t.train.Rows())/searchRows))
	var twin string
	for _, rival := range t.rivals {
		if rival.Loss > t.rivals[0].Loss+tie*variance/float64(t.train.Rows())+1e-6*t.rivals[0].Loss {
			break
		}
		var values []string
		for j, w := range run.Weights {
			if distance := math.Abs(rival.W[j] - w.Value); distance > slack*errs[j] && distance > 0.01*math.Abs(w.Value) {
				values = append(values, fmt.Sprintf("%s = %.4g", w.Name, rival.W[j]))
			}
		}
		switch {
		case len(values) == 0:
		case t.sameCurve(rival.W, t.start):
			twin = cmp.Or(twin, basic.List(values, "and"))
		default:
			run.note("Quite different parameters fit as well, such as %s. Choose between them with Model.Start.", basic.List(values, "and"))
			return
		}
	}
	if twin != "" {
		run.note("The very same curve can be written with other values, such as %s.", twin)
	}
}

// sameCurve reports whether two sets of parameters predict alike between the rows too, as
// they do if they differ by a sign under a square, or by a whole turn of a phase.
func (t *trainer) sameCurve(a, b []float64) bool {
	const alike = 1e-3 // of the curve's range: the search is not exact
	between := take(t.trainData, spreadRows(t.train.Rows(), searchRows))
	x, d := between.X.Float64s(), between.X.Shape()[1]
	for i := range x[d:] { // each row moves part of the way to the next
		x[i] += (x[i+d] - x[i]) / math.Phi
	}
	g, err := graph.New(t.blank.unpenalised(), between)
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
