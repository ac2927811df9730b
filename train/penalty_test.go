package train_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

func sparse(m graph.Model, l1 float64) graph.Model {
	m.L1 = l1
	return m
}

// checkLasso holds a run on unscaled features to the conditions for an optimum, by the
// gradient that was derived by hand.
func checkLasso(t *testing.T, m graph.Model, set *datasets.Set, run *train.Run) {
	t.Helper()
	design := datasets.NewScaler(set, false, true).Design(set.X)
	w := values(run)
	slopes := m.Hand.Gradient(mat.NewDense(set.Rows(), set.Cols()+1, design.Float64s()), set.Y.Float64s(), w)
	intercepts, zeros := len(w)/(set.Cols()+1), 0
	for j, slope := range slopes {
		miss := math.Abs(slope + 2*run.L2*w[j] + math.Copysign(run.L1, w[j]))
		switch {
		case j < intercepts:
			miss = math.Abs(slope)
		case w[j] == 0:
			miss, zeros = math.Abs(slope)-run.L1, zeros+1
		}
		if miss > 1e-5 {
			t.Errorf("%s is %v, and its slope is off by %.2g", run.Weights[j].Name, w[j], miss)
		}
	}
	if zeros == 0 || zeros == len(w)-intercepts {
		t.Errorf("%d of %d weights are zero", zeros, len(w))
	}
}

func TestLassoMeetsItsConditionsWithExactZeros(t *testing.T) {
	for name, c := range map[string]struct {
		model graph.Model
		set   *datasets.Set
	}{
		"linear":   {sparse(graph.Linear(), 0.5), noisy(1, 100, 12, identity)},
		"elastic":  {sparse(penalised(graph.Linear(), 0.1), 0.5), noisy(2, 100, 12, identity)},
		"wide":     {sparse(graph.Linear(), 0.5), noisy(3, 30, 90, identity)},
		"wider":    {sparse(graph.Linear(), 0.5), noisy(3, 40, 400, identity)},
		"many":     {sparse(graph.Linear(), 0.5), noisy(3, 600, 510, identity)},
		"twins":    {sparse(graph.Linear(), 0.5), withRows(noisy(1, 100, 6, identity), func(row []float64) []float64 { return append(row, row[0], 2*row[1]) })},
		"huber":    {sparse(graph.Huber(1), 0.15), noisy(4, 100, 12, identity)},
		"logistic": {sparse(graph.Logistic(), 0.03), noisy(5, 100, 12, twoClasses)},
		"softmax":  {sparse(graph.Softmax(), 0.02), noisy(6, 100, 12, threeClasses)},
		"poisson":  {sparse(graph.Poisson(), 0.2), noisy(7, 100, 12, counted)},
	} {
		eachMethod(t, name, func(t *testing.T, s train.Settings) {
			s.NoStandardize = true
			checkLasso(t, c.model, c.set, fit(t, c.model, c.set, s, train.Converged))
		})
	}
}

// heldOutLosses fits each fold from scratch.
func heldOutLosses(t *testing.T, m graph.Model, set *datasets.Set, folds int, seed uint64) (losses []float64) {
	t.Helper()
	if m.Classifier {
		set = ok(set.Classes(nil))
	}
	dealt := ok(set.Folds(folds, seed))
	for k := range folds {
		rest, held := dealt.Split(k)
		losses = append(losses, ok(train.Fit(t.Context(), m, rest, held, train.Settings{})).Test.Loss)
	}
	return losses
}

func TestTheValidationCurveIsThatOfSeparateFits(t *testing.T) {
	numbers, _ := weightedAndRepeated(noisy(1, 80, 15, identity))
	for name, c := range map[string]struct {
		with  func(graph.Model, float64) graph.Model
		model graph.Model
		set   *datasets.Set
	}{
		"ridge":           {penalised, graph.Linear(), numbers.Counted()},
		"wide ridge":      {penalised, graph.Linear(), noisy(2, 20, 60, identity)},
		"lasso":           {sparse, graph.Linear(), numbers.Counted()},
		"softmax":         {penalised, graph.Softmax(), noisy(3, 80, 6, threeClasses)},
		"wide logistic":   {penalised, graph.Logistic(), noisy(4, 30, 90, twoClasses)},
		"sparse logistic": {sparse, graph.Logistic(), noisy(5, 80, 8, twoClasses)},
		"typed":           {penalised, typed("mean(log(cosh(X @ w - y)))"), noisy(6, 40, 15, identity)},
	} {
		t.Run(name, func(t *testing.T) {
			run := ok(train.Fit(t.Context(), c.with(c.model, train.Validated), c.set, nil, train.Settings{Seed: 3}))
			v := run.Validations[0]
			chosen := slices.IndexFunc(v.Trials, func(trial train.Trial) bool { return trial.Strength == max(run.L1, run.L2) })
			if !run.OK || chosen < 1 {
				t.Fatalf("trial %d was chosen: %s", chosen, said(run))
			}
			for _, trial := range v.Trials {
				if best := v.Trials[chosen]; trial.Loss < best.Loss-0.02*best.StdError {
					t.Errorf("%v beats the chosen %v", trial, best)
				}
			}
			for _, trial := range []train.Trial{v.Trials[0], v.Trials[chosen/2], v.Trials[chosen]} {
				want := stat.Mean(heldOutLosses(t, c.with(c.model, trial.Strength), c.set, v.Folds, 3), nil)
				near(t, fmt.Sprint("loss at ", trial.Strength), 2e-3, []float64{trial.Loss}, want)
			}
		})
	}
}

func TestCrossValidationScoresSeparateFitsAndChangesNothing(t *testing.T) {
	set, m := noisy(1, 60, 10, twoClasses), penalised(graph.Logistic(), train.Validated)
	run := fit(t, m, set, train.Settings{Folds: 3}, train.Converged)
	mean, deviation := stat.MeanStdDev(heldOutLosses(t, m, set, 3, 0), nil)
	near(t, "score", 1e-12, []float64{run.CV.Mean.Loss, run.CV.Deviation.Loss}, mean, deviation)
	near(t, "weights", 0, values(run), values(fit(t, m, set, train.Settings{}, train.Converged))...)
	_, err := train.Fit(t.Context(), m, set, nil, train.Settings{Folds: 61})
	mentions(t, fmt.Sprint(err), "lower Settings.Folds")
}

func TestNothingDependsOnTheUnitsOfTheTarget(t *testing.T) {
	set, network := noisy(1, 120, 5, func(z float64) float64 { return z + z*z*z/20 }), graph.MLP(graph.Tanh, 8)
	for name, c := range map[string]struct {
		model graph.Model
		train.Settings
	}{
		"ridge":           {model: penalised(graph.Linear(), 0.1)},
		"validated":       {model: sparse(penalised(graph.Linear(), train.Validated), train.Validated)},
		"huber":           {model: graph.Huber(0)},
		"penalised huber": {model: penalised(graph.Huber(0), 0.1)},
		"validated huber": {model: penalised(graph.Huber(0), train.Validated)},
		"mlp":             {model: network},
		"penalised mlp":   {model: penalised(network, 0.01)},
		"sparse mlp":      {sparse(network, train.Validated), train.Settings{Steps: 10}},
		"raw mlp":         {network, train.Settings{NoStandardize: true}},
		"mlp, by descent": {penalised(network, 0.01), train.Settings{Steps: 30}},
		"mlp, in batches": {network, train.Settings{Batch: 16, Steps: 100}},
	} {
		t.Run(name, func(t *testing.T) {
			predict := func(unit float64) []float64 {
				scaled := ok(datasets.New(set.X.Float64s(), floats.ScaleTo(make([]float64, set.Rows()), unit, set.Y.Float64s())))
				predicted := ok(ok(train.Fit(t.Context(), c.model, scaled, nil, c.Settings)).Predictor.Predict(set)).Values
				return floats.ScaleTo(predicted, 1/unit, predicted)
			}
			want := predict(1)
			near(t, "in millions", 1e-4, predict(1e-6), want...)
			near(t, "in cents", 1e-4, predict(3e7), want...)
		})
	}
}

func TestHubersDeltaComesFromItsOwnResiduals(t *testing.T) {
	set := noisy(1, 200, 3, identity)
	y := set.Y.Float64s()
	for i := range 20 {
		y[i] += 1e4
	}
	run := fit(t, graph.Huber(0), set, train.Settings{}, train.Converged)
	sizes := ok(run.Predictor.Predict(set)).Values
	for i := range sizes {
		sizes[i] = math.Abs(sizes[i] - y[i])
	}
	slices.Sort(sizes)
	near(t, "deviation", 1e-5, []float64{run.Deviation}, 1.4826022*(sizes[99]+sizes[100])/2)
	near(t, "weights", 1e-9, values(run), values(fit(t, graph.Huber(1.345*run.Deviation), set, train.Settings{}, train.Converged))...)
	near(t, "loss, once saved", 1e-12, []float64{ok(reloaded(t, run.Predictor).Score(set)).Loss}, run.Train.Loss)
}

func TestHuberCopesWithResidualsThatAreMostlyZero(t *testing.T) {
	for name, target := range map[string]func(row int, x []float64) float64{
		"a constant":   func(int, []float64) float64 { return 7 },
		"a line":       func(_ int, x []float64) float64 { return 2 * x[0] },
		"a few slips":  func(row int, x []float64) float64 { return 2*x[0] + 50*float64(basic.OneIf(row%9 == 0)) },
		"mostly zeros": func(row int, x []float64) float64 { return x[1] * x[1] * float64(basic.OneIf(row%4 == 0)) },
	} {
		set := noisy(1, 200, 2, identity)
		x, y := set.X.Float64s(), set.Y.Float64s()
		for i := range y {
			y[i] = target(i, x[2*i:])
		}
		run := ok(train.Fit(t.Context(), graph.Huber(0), set, nil, train.Settings{}))
		if got := ok(run.Predictor.Predict(set)).Values[1]; !run.OK || math.Abs(got-y[1]) > 1e-4 {
			t.Errorf("%s: predicted %v, want %v: %s", name, got, y[1], said(run))
		}
	}
}

func TestTheSearchReachesWhatOnlyAWeakPenaltyLetsThrough(t *testing.T) {
	set := noisy(1, 300, 2, identity)
	x, y := set.X.Float64s(), set.Y.Float64s()
	for i := range y { // the columns differ by a thousandth, and that is all that matters
		y[i] = x[2*i+1] - x[2*i]
		x[2*i+1] = x[2*i] + y[i]/1000
	}
	for seed := range uint64(4) {
		s := train.Settings{Seed: seed}
		for _, m := range []graph.Model{penalised(graph.Linear(), train.Validated), sparse(graph.Linear(), train.Validated)} {
			if run := ok(train.Fit(t.Context(), m, set, nil, s)); run.Train.R2 < 0.99 {
				t.Errorf("R² %v: %s", run.Train.R2, said(run))
			}
		}
		if run := ok(train.Fit(t.Context(), graph.Logistic(), set.Binned(0), nil, s)); !run.OK || run.Train.Accuracy < 0.97 {
			t.Errorf("accuracy %v: %s", run.Train.Accuracy, said(run))
		}
	}
}

func TestAClassifierAnswersHoweverFewItsRows(t *testing.T) {
	for _, y := range [][]float64{{0, 1}, {0, 1, 2}, {0, 0, 0, 0, 1}, append(make([]float64, 199), 1)} {
		x := make([]float64, len(y))
		floats.Span(x, 0, 1)
		for _, s := range []train.Settings{{}, {Seed: 1}, {Batch: 1}} {
			run := ok(train.Fit(t.Context(), graph.Softmax(), ok(datasets.New(x, y)), nil, s))
			if !run.OK || run.L2 == 0 && run.Train.Accuracy == 1 {
				t.Errorf("%d rows, %+v: L2 %v: %s", len(y), s, run.L2, said(run))
			}
		}
	}
}

func TestACurveIsSearchedForUnderAPenaltyAndInBatches(t *testing.T) {
	set := sampled(200, 100, 0.05, func(dose float64) float64 { return 4 * math.Exp(-(dose-60)*(dose-60)/25) })
	peak := curve("y = a * exp(-((dose - m) / s)**2)", set)
	for _, c := range []struct {
		model graph.Model
		batch int
	}{{penalised(peak, train.Validated), 0}, {sparse(peak, 1e-9), 0}, {peak, 32}} {
		if run := ok(train.Fit(t.Context(), c.model, set, nil, train.Settings{Batch: c.batch})); !run.OK || run.Train.R2 < 0.99 {
			t.Errorf("R² %v: %s", run.Train.R2, said(run))
		}
	}
}

func TestAnInterruptedSearchIsAnError(t *testing.T) {
	set, m := noisy(1, 100, 5, identity), sparse(penalised(graph.Huber(0), train.Validated), train.Validated)
	for reports := range 6 {
		ctx, cancel := context.WithCancel(t.Context())
		left := 9 * reports
		run, err := train.Fit(ctx, m, set, nil, train.Settings{Progress: func(train.Progress) {
			if left--; left < 0 {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) && run.Status != train.Interrupted {
			t.Errorf("got %v", err)
		}
	}
}

func TestPoissonSaysWhenCountsVaryTooMuch(t *testing.T) {
	for factor, warned := range map[float64]bool{1: false, 20: true} {
		set, counts := noisy(1, 300, 1, identity), distuv.Poisson{Lambda: 5, Src: rand.NewPCG(1, 1)}
		for i := range set.Rows() {
			set.Y.Float64s()[i] = factor * counts.Rand()
		}
		if notes := said(fit(t, graph.Poisson(), set, train.Settings{}, train.Converged)); strings.Contains(notes, "times too small") != warned {
			t.Errorf("times %v: %s", factor, notes)
		}
	}
}

func TestAChosenPenaltyIsTheSameInAnyOrderAndGivesTheFitThatItNames(t *testing.T) {
	for name, c := range map[string]convexModel{
		"Huber": {Model: graph.Huber(0), link: identity}, "logistic": convexModels["logistic"], "quantile": convexModels["quantile"],
	} {
		for seed := range *seeds {
			set := withLevels(noisy(seed, 40, 6, c.link), 2)
			run := fit(t, penalised(c.Model, train.Validated), set, train.Settings{}, train.Converged)
			named := fit(t, penalised(c.Model, run.L2), set, train.Settings{}, train.Converged)
			near(t, name+": the weights", 1e-4, values(named), values(run)...)

			turned := withRows(set.Take(rand.New(rand.NewPCG(seed, 1)).Perm(set.Rows())), func(row []float64) []float64 {
				slices.Reverse(row)
				row[3] = 5 - 1000*row[3]
				return row
			})
			near(t, name+": the penalty", 0, []float64{fit(t, penalised(c.Model, train.Validated), turned, train.Settings{}, train.Converged).L2}, run.L2)
		}
	}
}
