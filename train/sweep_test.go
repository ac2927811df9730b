package train_test

import (
	"runtime"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

func TestSweepEqualsSeparateFitsOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	set, test := noisy(6, 120, 4, twoClasses), noisy(7, 30, 4, twoClasses)
	for _, m := range []graph.Model{graph.Linear(), graph.Logistic(), graph.MLP(graph.ReLU, 5)} {
		for _, cores := range []int{1, 3} {
			runtime.GOMAXPROCS(cores)
			s := train.Settings{Steps: 300, Tol: 1e-6, Seed: 9}
			for _, run := range ok(train.Sweep(t.Context(), m, set, test, nil, s)).Runs {
				s.Rate = run.Rate
				alone := ok(train.Fit(t.Context(), m, set, test, s))
				if alone.Status != run.Status || alone.Steps != run.Steps || run.Status != train.Diverged && alone.Test.Loss != run.Test.Loss {
					t.Errorf("%s at %v: %s after %d steps, but alone %s after %d", m.Name, run.Rate, run.Status, run.Steps, alone.Status, alone.Steps)
				}
			}
		}
	}
}

func TestSweepFindsTheLimitAndTheBestRate(t *testing.T) {
	set := noisy(8, 120, 4, identity)
	c := ok(train.Sweep(t.Context(), graph.Linear(), set, nil, nil, train.Settings{}))
	for _, run := range c.Runs {
		if want := map[bool]train.Status{true: train.Converged, false: train.Diverged}[run.Rate < c.MaxRate]; run.Status != want {
			t.Errorf("rate %v with a limit of %v: %s", run.Rate, c.MaxRate, run.Status)
		}
		if run.Status == train.Converged && run.Steps < c.Best.Steps {
			t.Errorf("rate %v beats the best", run.Rate)
		}
	}
	mentions(t, c.Notes[0], "forecast to converge fastest")
	estimated := ok(train.Sweep(t.Context(), typed("mean((X @ w - y)**2) + 1"), set, nil, []float64{1e-3, 1e-2, 50}, train.Settings{Steps: 5}))
	near(t, "estimated limit", 1e-3, []float64{estimated.MaxRate}, c.MaxRate)
	if estimated.Best != estimated.Runs[1] {
		t.Errorf("the best rate is %v, not that of the lowest loss", estimated.Best.Rate)
	}
	if all := ok(train.Sweep(t.Context(), graph.Linear(), set, nil, []float64{50}, train.Settings{})); all.Best != nil {
		t.Error("a diverged run is the best")
	}
}
