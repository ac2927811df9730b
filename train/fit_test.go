package train_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
	"github.com/descent/descent/train/lstsq"
)

const line = "x,y\n10,21\n20,41\n30,61\n40,81\n"

func TestHardCasesByBothMethods(t *testing.T) {
	for _, c := range []struct {
		name, data, note string
		loss             float64
		weights          []float64
	}{
		{"a line", line, "", 0, []float64{1, 2}},
		{"a blank cell", "x,y\n1,3\n,5\n3,7\n4,9\n", "", 0, []float64{1, 2}},
		{"dummies", "a,b,y\n1,0,1\n1,0,3\n0,1,5\n0,1,7\n", "b = 1 − a", 1, []float64{4, -2, 2}},
		{"a shifted column", "x1,x2,y\n1,3,3\n2,4,5\n3,5,7\n4,6,10\n", "x2 = x1 + 2", 0.075, []float64{-1.8, 1.15, 1.15}},
		{"mixed units", "x1,x2,y\n1e7,0,1\n2e7,1,7\n3e7,1,8\n4e7,0,4\n", "", 0, []float64{0, 1e-7, 5}},
		{"a constant", "c,x,y\n0.1,1,3\n0.1,2,5\n0.1,3,7\n", "Constant, and so adding nothing: c", 0, []float64{1, 0, 2}},
		{"a constant target", "x,y\n1,4\n2,4\n3,4\n", "R² is undefined", 0, []float64{4, 0}},
		{"one row", "x,y\n1,4\n", "more rows than weights", 0, []float64{4, 0}},
	} {
		for method, status := range map[train.Method]train.Status{train.Descent: train.Converged, train.Exact: train.Solved} {
			t.Run(c.name+"/"+string(method), func(t *testing.T) {
				run := fit(t, graph.Linear(), parse(t, c.data), train.Settings{Method: method}, status)
				near(t, "weights", 1e-5, values(run), c.weights...)
				near(t, "1 + loss", 1e-11, []float64{1 + run.Train.Loss}, 1+c.loss)
				mentions(t, strings.Join(run.Notes, " "), c.note)
			})
		}
	}
}

func TestDivergenceIsCaughtEarly(t *testing.T) {
	run := fit(t, graph.Linear(), parse(t, line), train.Settings{Rate: 0.01, NoStandardize: true}, train.Diverged)
	if mentions(t, run.Advice, "limit 0.00133"); run.Steps > 3 || run.OK || run.Predictor != nil {
		t.Errorf("%d steps, OK %v, predictor %v", run.Steps, run.OK, run.Predictor)
	}
	fit(t, graph.Linear(), parse(t, line), train.Settings{Rate: 1.001 * run.MaxRate, NoStandardize: true, Steps: 50}, train.Diverged)
	fit(t, graph.Linear(), parse(t, line), train.Settings{Rate: 1e300}, train.Diverged)
	fit(t, typed("sum((X @ w - y)**2)"), parse(t, line), train.Settings{Rate: 5}, train.Diverged)
}

func TestDescentReachesTheExactSolutionWhenForecast(t *testing.T) {
	for seed := range uint64(24) {
		set := noisy(seed, []int{4, 9, 200}[seed%3], 6, identity)
		m := penalised(graph.Linear(), []float64{0, 0.3}[seed/3%2])
		s := train.Settings{NoStandardize: seed/6%2 == 1, NoIntercept: seed/12 == 1, NoCompress: seed%2 == 1}
		descent := fit(t, m, set, s, train.Converged)
		s.Method = train.Exact
		exact := fit(t, m, set, s, train.Solved)
		near(t, "weights", 1e-4, values(descent), values(exact)...)
		near(t, "R² and loss", 1e-5, []float64{descent.Train.R2, descent.Train.Loss}, exact.Train.R2, exact.Train.Loss)

		factor := ok(lstsq.New(t.Context(), set, datasets.NewScaler(set, !s.NoStandardize, !s.NoIntercept)))
		forecast := ok(ok(factor.Solve(t.Context(), m.L2)).Forecast(t.Context()))
		near(t, "steps", 1e-3, []float64{float64(descent.Steps)}, forecast.Steps(descent.Rate, 1e-12))
	}
}

func TestAutoSolvesWhatDescentCannotReach(t *testing.T) {
	set := parse(t, "x1,x2,y\n1e7,0,1\n2e7,1,7\n3e7,1,8\n4e7,0,5\n")
	run := fit(t, graph.Linear(), set, train.Settings{NoStandardize: true}, train.Solved)
	mentions(t, run.Notes[0], "forecast to need")
	if run = fit(t, graph.Linear(), set, train.Settings{NoStandardize: true, Steps: 1000}, train.StepLimit); !run.OK {
		t.Error("a run of the steps that were asked for is not OK")
	}
	mentions(t, run.Notes[0], "Not converged")
}

func TestHistoryThinsAndChangesNothing(t *testing.T) {
	set := noisy(1, 30, 2, identity)
	s := train.Settings{Rate: 1e-4, Steps: 54_321, Tol: train.None}
	run := fit(t, graph.Linear(), set, s, train.StepLimit)
	h := run.History
	if h[10_000].Step != 10_000 || h[len(h)-1].Step != 54_321 || len(h) > 11_000 || h[len(h)-1].Train != run.Train.Loss {
		t.Errorf("%d points, ending in %v", len(h), h[len(h)-1])
	}
	s.NoHistory = true
	near(t, "weights", 0, values(fit(t, graph.Linear(), set, s, train.StepLimit)), values(run)...)

	s.Steps = train.None
	near(t, "the start", 0, []float64{fit(t, graph.Linear(), set, s, train.StepLimit).Train.Loss}, h[0].Train)
}

func TestCancellingKeepsTheRunSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	set := ok(synthetic.Generate(100, 1))
	run := ok(train.Fit(ctx, graph.Linear(), set, nil, train.Settings{Method: train.Descent, Progress: func(p train.Progress) {
		if p.Done > 0 {
			cancel()
		}
	}}))
	if run.Status != train.Interrupted || run.OK || !(run.Train.Loss < run.History[0].Train) {
		t.Errorf("%s, OK %v, loss %v", run.Status, run.OK, run.Train.Loss)
	}
}

func TestInputsSurvive(t *testing.T) {
	set := noisy(2, 40, 3, threeClasses)
	x, y := slices.Clone(set.X.Float64s()), slices.Clone(set.Y.Float64s())
	for _, m := range []graph.Model{graph.Linear(), graph.Softmax(), graph.MLP(graph.ReLU, 3)} {
		ok(train.Fit(t.Context(), m, set, set, train.Settings{Steps: 5, NoStandardize: true, NoIntercept: true}))
	}
	near(t, "X", 0, set.X.Float64s(), x...)
	near(t, "Y", 0, set.Y.Float64s(), y...)
}

func TestRefusals(t *testing.T) {
	set := parse(t, line)
	for want, c := range map[string]struct {
		model       graph.Model
		train, test *datasets.Set
		settings    train.Settings
	}{
		"positive and finite":   {graph.Linear(), set, nil, train.Settings{Rate: math.NaN()}},
		"cannot be negative":    {graph.Linear(), set, nil, train.Settings{Steps: -5}},
		"takes no steps":        {graph.Linear(), set, nil, train.Settings{Method: train.Exact, Steps: 1}},
		"only the linear model": {graph.Huber(1), set, nil, train.Settings{Method: train.Exact}},
		"training set":          {graph.Linear(), nil, nil, train.Settings{}},
		"features differ":       {graph.Linear(), set, noisy(1, 5, 2, identity), train.Settings{}},
		"holds labels":          {graph.Linear(), parse(t, "x,y\n1,a\n2,b\n3,a\n"), nil, train.Settings{}},
		"use the softmax":       {graph.Logistic(), noisy(1, 50, 2, threeClasses), nil, train.Settings{}},
		"not finite":            {typed("mean(log(-1 - (X @ w)**2))"), set, nil, train.Settings{}},
		"penalty":               {penalised(graph.Linear(), -0.5), set, nil, train.Settings{}},
	} {
		if _, err := train.Fit(t.Context(), c.model, c.train, c.test, c.settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}
