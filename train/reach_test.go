package train_test

import (
	"slices"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// One wild value among many, with little weight, is as far out as a training row can be.
func TestOnlyRowsBeyondAllTrainingAreExtrapolations(t *testing.T) {
	const rows, wild = 400, 1e9
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range x {
		x[i], y[i] = float64(i%7), float64(i%5)
	}
	x[1] = wild
	light := slices.Repeat([]float64{1}, rows)
	light[1] = 1e-4
	for _, model := range []graph.Model{graph.Linear(), graph.Huber(1)} {
		for _, weights := range [][]float64{nil, light} {
			set := ok(datasets.New(x, y, "x"))
			set.Weights = weights
			p := reloaded(t, ok(train.Fit(t.Context(), model, set, nil, train.Settings{})).Predictor)
			if found := ok(p.Extrapolations(set)); found != nil {
				t.Errorf("%s: the training rows have %v", model.Name, found)
			}
			found := ok(p.Extrapolations(ok(datasets.New([]float64{3, -2 * wild}, []float64{0, 0}, "x"))))
			if len(found) != 1 || found[0].Row != 1 || found[0].Column != "x" {
				t.Errorf("%s: found %v, want x in row 1", model.Name, found)
			}
		}
	}
}
