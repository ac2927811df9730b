package train_test

import (
	"cmp"
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// The references in testdata come from PyTorch in float64.

type trace []struct {
	Step    int
	Train   float64 `json:"train_loss"`
	Test    float64 `json:"test_loss"`
	HeldOut float64 `json:"held_out_loss"`
}

func decode(t *testing.T, name string, into any) {
	t.Helper()
	if err := json.Unmarshal(ok(os.ReadFile("testdata/"+name)), into); err != nil {
		t.Fatal(err)
	}
}

// follow runs the steps of a trace, compressed and not, and returns the weights.
func follow(t *testing.T, want trace, trainSet, testSet *datasets.Set, s train.Settings) (weights [][]float64) {
	t.Helper()
	s.Steps, s.Tol = want[len(want)-1].Step, train.None
	for _, s.NoCompress = range []bool{false, true} {
		run := ok(train.Fit(t.Context(), graph.Linear(), trainSet, testSet, s))
		for _, p := range want {
			got := run.History[p.Step]
			near(t, "training loss", 1e-10, []float64{got.Train}, p.Train)
			near(t, "test loss", 1e-10, []float64{got.Test}, cmp.Or(p.Test, p.HeldOut))
		}
		weights = append(weights, values(run))
	}
	return weights
}

func TestSyntheticMatchesPyTorch(t *testing.T) {
	type point struct {
		Loss     float64
		Gradient []float64
	}
	var want struct {
		Zero    point `json:"at_zero"`
		Sin     point `json:"at_sin"`
		Rate    float64
		Trace   trace
		Weights []float64 `json:"final_weights"`
	}
	decode(t, "synthetic-reference.json", &want)
	trainSet := parse(t, string(ok(os.ReadFile("testdata/synthetic-train.csv"))))
	testSet := parse(t, string(ok(os.ReadFile("testdata/synthetic-test.csv"))))

	g := ok(graph.New(graph.Linear(), graph.Data{X: trainSet.X, Y: trainSet.Y}))
	for _, p := range []point{want.Zero, want.Sin} {
		near(t, "loss", 1e-10, []float64{ok(g.Backward())}, p.Loss)
		near(t, "gradient", 1e-10, g.Gradient, p.Gradient...)
		for i := range g.Weights {
			g.Weights[i] = math.Sin(float64(i))
		}
	}
	for _, weights := range follow(t, want.Trace, trainSet, testSet, train.Settings{Rate: want.Rate, NoStandardize: true, NoIntercept: true}) {
		near(t, "weights", 1e-10, weights, want.Weights...)
	}
}

func TestHousingMatchesPyTorch(t *testing.T) {
	all := california(t)
	var want struct {
		Split struct {
			Mean    []float64 `json:"train_mean"`
			Std     []float64 `json:"train_population_std"`
			Descent struct {
				Rate    float64
				Trace   trace
				Weights []float64 `json:"final_weights_standardised_intercept_first"`
			} `json:"gradient_descent"`
		}
	}
	decode(t, "housing-reference.json", &want)
	var x, y [2][]float64
	for i, target := range all.Y.Float64s() {
		held := i % 5 / 4
		x[held], y[held] = append(x[held], all.X.Float64s()[8*i:8*i+8]...), append(y[held], target)
	}
	descent := want.Split.Descent
	for _, w := range follow(t, descent.Trace, ok(datasets.New(x[0], y[0])), ok(datasets.New(x[1], y[1])), train.Settings{Rate: descent.Rate}) {
		for j, std := range want.Split.Std {
			w[0], w[j+1] = w[0]+w[j+1]*want.Split.Mean[j], w[j+1]*std
		}
		near(t, "weights", 1e-10, w, descent.Weights...)
	}
}

func TestMLPBeatsLinearOnHousing(t *testing.T) {
	trainSet, testSet, err := california(t).Split(0.2, 1)
	linear := ok(train.Fit(t.Context(), graph.Linear(), ok(trainSet, err), testSet, train.Settings{}))
	s := train.Settings{NoHistory: true}
	if testing.Short() {
		s.Steps = 150
	}
	mlp := ok(train.Fit(t.Context(), graph.MLP(graph.Tanh, 64), trainSet, testSet, s))
	if !(mlp.Test.Loss < 0.9*linear.Test.Loss) {
		t.Errorf("test loss %v, and the linear model's is %v", mlp.Test.Loss, linear.Test.Loss)
	}
}
