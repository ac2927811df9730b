package formula_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
)

// checkCurvature compares the gradient, and the Hessian times a direction, with
// central differences at g's weights.
func checkCurvature(t *testing.T, g *graph.Graph) {
	t.Helper()
	const step = 1e-6
	w := slices.Clone(g.Weights)
	v := normals(rand.New(rand.NewPCG(5, 6)), len(w))
	along := func(distance float64) (float64, []float64) {
		floats.AddScaledTo(g.Weights, w, distance, v)
		loss, err := g.Backward()
		if err != nil {
			t.Fatal(err)
		}
		return loss, slices.Clone(g.Gradient)
	}
	lossAhead, ahead := along(step)
	lossBehind, behind := along(-step)
	_, gradient := along(0)
	tolerance := 1e-6 * (1 + floats.Norm(gradient, 2))
	if got, want := floats.Dot(gradient, v), (lossAhead-lossBehind)/(2*step); !(max(got-want, want-got) <= tolerance) {
		t.Errorf("the slope is %v, and differences give %v", got, want)
	}
	got, want := make([]float64, len(w)), floats.SubTo(ahead, ahead, behind)
	floats.Scale(1/(2*step), want)
	if err := g.HessianTimes(got, v); err != nil {
		t.Fatal(err)
	}
	if !(floats.Distance(got, want, 2) <= tolerance+1e-6*floats.Norm(want, 2)) {
		t.Errorf("the Hessian's product is %v, and differences give %v", got, want)
	}
}
