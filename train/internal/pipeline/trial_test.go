package pipeline_test

import (
	"math"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train/internal/pipeline"
)

func TestATrialTellsHowALossTreatsItsRows(t *testing.T) {
	x, y := pipeline.Zeros(pipeline.TrialRows, 2), pipeline.Zeros(pipeline.TrialRows, 1)
	for i := range x.Float64s() {
		x.Float64s()[i], y.Float64s()[i/2] = math.Sin(float64(i)), float64(i)
	}
	for loss, want := range map[string]pipeline.Trial{
		"mean((X @ w - y)**2)":                      {ByRow: true, Splits: true},
		"sum((X @ w - y)**2) / (2 * N) + sum(w**2)": {ByRow: true, Splits: true},
		"sum((X @ w - y)**2) / 100":                 {ByRow: true, Splits: true, Sums: true},
		"sum(sqrt(X[:, 0]) * (X @ w - y)**2)":       {ByRow: true, Splits: true, Sums: true}, // some rows are NaN
		"sum((X @ w - y)**2) + sum(y)":              {ByRow: true, Sums: true},
		"sum((X @ w - y)**2) / (N - 1)":             {ByRow: true},
		"(sum((X @ w - y)**2) + sum(w**2)) / N":     {ByRow: true},
		"sqrt(mean((X @ w - y)**2))":                {ByRow: true},
	} {
		m, err := formula.Model(loss)
		if err != nil {
			t.Fatal(err)
		}
		m.Start = map[string][]float64{"w": {0.5}}
		got, err := pipeline.Try(graph.Data{X: x, Y: y}, func(d graph.Data) (*graph.Graph, error) { return graph.New(m, d) })
		if err != nil || got != want {
			t.Errorf("%s: got %+v and %v, want %+v", loss, got, err, want)
		}
	}
}
