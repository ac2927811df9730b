package train_test

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train"
)

func savedAndLoaded(t *testing.T, p *train.Predictor, m graph.Model) *train.Predictor {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.json")
	if err := p.Save(path); err != nil {
		t.Fatal(err)
	}
	return ok(train.Load(path, m))
}

var normalised = graph.Model{Name: "normalised", Build: func(s *graph.Scope) (prediction, loss *G.Node) {
	h := nn.Dropout(s, nn.ReLU(nn.BatchNorm(s, "norm", nn.Dense(s, "in", s.X, 16))), 0.1)
	return nn.MSE(s, nn.Dense(s, "out", h, s.Targets()))
}}

var softLabels = graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
	return nn.BinaryCrossEntropy(s, nn.Dense(s, "out", s.X, 1))
}}

// twoTargets returns a noisy set, with a second target that has no noise.
func twoTargets(seed uint64, rows int) *datasets.Set {
	set := noisy(seed, rows, 3, identity)
	var y []float64
	for i, first := range set.Y.Float64s() {
		y = append(y, first, 2*set.X.Float64s()[3*i])
	}
	return ok(datasets.FromRows(rows, set.X.Float64s(), y))
}

func TestSeveralTargetsAreFittedAsEachAloneIs(t *testing.T) {
	set := twoTargets(1, 100)
	run := fit(t, graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		return nn.MSE(s, G.Must(G.Mul(s.X, s.Param("W", s.Features(), s.Targets()))))
	}}, set, train.Settings{}, train.Converged)
	w := values(run)
	first := fit(t, graph.Linear(), noisy(1, 100, 3, identity), train.Settings{Method: train.Exact}, train.Solved)
	near(t, "weights", 1e-9, []float64{w[0], w[2], w[4], w[6], w[3]}, append(values(first), 2)...)

	stream := ok(run.Predictor.Stream(t.Context()))
	worker := stream.Worker()
	ok(worker.Predict(set))
	worker.Tally()
	want := (first.Train.R2 + 1) / 2
	near(t, "R²", 1e-9, []float64{run.Train.R2, ok(stream.Score()).R2}, want, want)
}

func TestRunningStatisticsAreKeptScoredAndSaved(t *testing.T) {
	set, test := twoTargets(1, 300), twoTargets(2, 200)
	for _, s := range []train.Settings{{}, {Float32: true, Batch: 32, Steps: 500, Solver: train.Adam}, {Rate: 0.05, Steps: 200}} {
		run := ok(train.Fit(t.Context(), normalised, set, test, s))
		if !run.OK || run.Test.R2 < 0.7 {
			t.Errorf("%+v: R² %v: %s", s, run.Test.R2, said(run))
		}
		model := savedAndLoaded(t, run.Predictor, normalised)
		near(t, "losses", 1e-12, []float64{ok(model.Score(set)).Loss, ok(model.Score(test)).Loss}, run.Train.Loss, run.Test.Loss)
		near(t, "one row", 1e-12, ok(model.PredictRow(nil, test.X.Float64s()[:3])), ok(run.Predictor.Predict(test)).Values[:2]...)
	}
}

func TestFloat32FollowsFloat64(t *testing.T) {
	set, _ := weightedAndRepeated(noisy(1, 200, 4, threeClasses))
	network := penalised(graph.MLP(graph.Tanh, 8), 0.01)
	network.Classifier = true
	for _, m := range []graph.Model{graph.Linear(), graph.Softmax(), graph.Huber(0), network} {
		for _, batch := range []int{0, 16} {
			s := train.Settings{Rate: 0.1, Steps: 40, Batch: batch, Tol: train.None}
			want := values(fit(t, m, set, s, train.StepLimit))
			s.Float32 = true
			got := values(fit(t, m, set, s, train.StepLimit))
			if near(t, m.Name, 1e-4, got, want...); slices.Equal(got, want) {
				t.Errorf("%s: float32 gave every digit of float64", m.Name)
			}
		}
	}
}

func TestARunGoesOnFromASavedModel(t *testing.T) {
	set, shifted := noisy(1, 100, 3, identity), noisy(2, 50, 3, func(z float64) float64 { return z + 5 })
	for _, m := range []graph.Model{graph.Linear(), graph.MLP(graph.Tanh, 4)} {
		s := train.Settings{Rate: 0.02, Steps: 30, Tol: train.None}
		whole := fit(t, m, set, s, train.StepLimit)
		s.Steps = 15
		s.From = reloaded(t, fit(t, m, set, s, train.StepLimit).Predictor)
		near(t, "weights", 1e-12, values(fit(t, m, set, s, train.StepLimit)), values(whole)...)
		near(t, "first loss on other rows", 1e-12, []float64{fit(t, m, shifted, s, train.StepLimit).History[0].Train}, ok(s.From.Score(shifted)).Loss)

		_, err := train.Fit(t.Context(), graph.MLP(graph.Tanh, 9), set, nil, s)
		mentions(t, fmt.Sprint(err), "is a different one")
	}
}

func TestTheStartDoesNotChangeTheErrorsOfLeastSquares(t *testing.T) {
	set, other := noisy(1, 100, 3, identity), noisy(2, 50, 3, identity)
	other = withRows(other, func(x []float64) []float64 { return []float64{x[0] + 9, 5 * x[1], x[2]} }, other.Features()...)
	errorsOf := func(run *train.Run) (errs []float64) {
		for _, w := range run.Weights {
			errs = append(errs, w.StdError)
		}
		return errs
	}
	for _, m := range []graph.Model{graph.Linear(), typed("mean((X @ w - y)**2)")} {
		from := fit(t, m, other, train.Settings{}, train.Converged).Predictor
		for _, kind := range []train.ErrorKind{"", train.Classical, train.Sandwich} {
			want := errorsOf(fit(t, m, set, train.Settings{Errors: kind}, train.Converged))
			for _, s := range []train.Settings{{Errors: kind, From: from}, {Errors: kind, RandomStart: true}} {
				near(t, "standard errors", 1e-8, errorsOf(fit(t, m, set, s, train.Converged)), want...)
			}
		}
	}
}

func TestWhatCannotBeScoredIsRefusedBeforeTheFirstStep(t *testing.T) {
	classes := noisy(1, 40, 2, twoClasses)
	unlabelled := ok(datasets.FromRows(40, classes.X.Float64s(), nil))
	predicting := func(classifier bool, change func(z *G.Node) *G.Node) graph.Model {
		return graph.Model{Classifier: classifier, Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			z := G.Must(G.Mul(s.X, s.Param("w", s.Features())))
			return change(z), s.MeanSquare(G.Must(G.Sub(z, s.Y)))
		}}
	}
	weighted, _ := weightedAndRepeated(noisy(1, 40, 2, identity))
	for want, c := range map[string]struct {
		model graph.Model
		set   *datasets.Set
		train.Settings
	}{
		"first axis":        {model: predicting(false, func(z *G.Node) *G.Node { return G.Must(G.Sum(z)) }), set: classes},
		"probabilities":     {model: predicting(true, func(z *G.Node) *G.Node { return z }), set: classes},
		"targets":           {model: graph.Linear(), set: unlabelled},
		"new rows lack":     {model: smallNetwork(func(s *graph.Scope) *G.Node { return nn.Reshape(s.Y, -1, 1) }), set: classes},
		"drawn anew":        {model: smallNetwork(withOwnWeights(G.GlorotN(1))), set: classes},
		"between 0 and 1":   {model: softLabels, set: noisy(1, 40, 2, threeClasses)},
		"batch norm does":   {model: normalised, set: weighted},
		"Scope.Constant":    {smallNetwork(func(s *graph.Scope) *G.Node { return G.Must(G.Mul(s.X, G.NewConstant(0.5))) }), classes, train.Settings{Float32: true}},
		"takes one":         {model: graph.Softmax(), set: twoTargets(1, 40)},
		"can only descend":  {normalised, twoTargets(1, 40), train.Settings{Method: train.LBFGS}},
		"digits of float64": {graph.Linear(), classes, train.Settings{Method: train.Newton, Float32: true}},
	} {
		c.Progress = func(train.Progress) { t.Errorf("%s: training began", want) }
		_, err := train.Fit(t.Context(), c.model, c.set, nil, c.Settings)
		if mentions(t, fmt.Sprint(err), want); strings.Contains(fmt.Sprint(err), "use Settings.Method") {
			t.Errorf("%v: that is no cure", err)
		}
	}
}

// smallNetwork returns one on some inputs.
func smallNetwork(inputs func(s *graph.Scope) *G.Node) graph.Model {
	return graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		return nn.MSE(s, nn.Dense(s, "out", nn.Tanh(nn.Dense(s, "in", inputs(s), 4)), 1))
	}}
}

func withOwnWeights(init G.InitWFn) func(s *graph.Scope) *G.Node {
	return func(s *graph.Scope) *G.Node {
		return G.Must(G.Mul(s.X, G.NewMatrix(s.X.Graph(), s.Type(), G.WithShape(s.Features(), 3), G.WithName("own"), G.WithInit(init))))
	}
}

func TestAnInputOfTheModelsOwnMayBeFixed(t *testing.T) {
	set := noisy(1, 40, 2, identity)
	run := fit(t, smallNetwork(withOwnWeights(G.RangedFrom(0))), set, train.Settings{Steps: 5}, train.StepLimit)
	near(t, "loss", 1e-12, []float64{ok(run.Predictor.Score(set)).Loss}, run.Train.Loss)
}

func TestOnlyTrainingTargetsMustBeProbabilities(t *testing.T) {
	gradcheck.Test(t, softLabels)
	ok(train.Fit(t.Context(), softLabels, noisy(1, 40, 2, twoClasses), noisy(2, 40, 2, threeClasses), train.Settings{}))
}

func TestAModelThatMixesRowsIsNotServedOneAtATime(t *testing.T) {
	set := noisy(1, 40, 2, identity)
	run := fit(t, smallNetwork(func(s *graph.Scope) *G.Node {
		return G.Must(G.BroadcastSub(s.X, nn.Reshape(G.Must(G.Mean(s.X, 0)), 1, -1), nil, []byte{0}))
	}), set, train.Settings{Steps: 5}, train.StepLimit)
	ok(run.Predictor.Predict(set))
	_, err := run.Predictor.PredictRow(nil, []float64{1, 2})
	mentions(t, fmt.Sprint(err), "use Predictor.Predict")
}

func TestANetworkThatLearnsNothingIsToldWhy(t *testing.T) {
	dollars := noisy(1, 200, 2, func(z float64) float64 { return 3e5 + 5e4*z })
	plain := smallNetwork(func(s *graph.Scope) *G.Node { return s.X })
	mentions(t, said(fit(t, plain, dollars, train.Settings{EarlyStop: true, Steps: 100}, train.StepLimit)), "InTargetUnits")
	mentions(t, said(fit(t, graph.MLP(graph.Tanh, 4), dollars, train.Settings{Rate: 0.01}, train.Diverged)), "by its variance")
}

func TestAConvnetReadsTheTextbookDigits(t *testing.T) {
	set, test := classic(t, "digits", table.Options{})
	convnet := graph.Model{Name: "digits", Classifier: true, Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		h := nn.ReLU(nn.Conv(s, "conv1", nn.Image(s.X, 1, 8, 8), 16, 3))
		h = nn.MaxPool(nn.ReLU(nn.Conv(s, "conv2", h, 32, 3)), 2)
		return nn.CrossEntropy(s, nn.Dense(s, "out", nn.Dropout(s, nn.Flatten(h), 0.2), s.Classes()))
	}}
	for _, s := range []train.Settings{{}, {Batch: 64}} {
		s.Float32, s.NoHistory = true, true
		run := ok(train.Fit(t.Context(), convnet, set, test, s))
		if again := ok(savedAndLoaded(t, run.Predictor, convnet).Score(test)); run.Test.Accuracy < 0.98 || math.Abs(again.Loss-run.Test.Loss) > 1e-12 {
			t.Errorf("batch %d: %+v, and once saved %+v", s.Batch, *run.Test, again)
		}
	}
}

func TestAChangedFunctionIsNoticedOnLoading(t *testing.T) {
	with := func(width int, activate func(*G.Node) *G.Node) graph.Model {
		return graph.Model{Name: "own", Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			return nn.MSE(s, nn.Dense(s, "out", activate(nn.Dense(s, "in", s.X, width)), 2))
		}}
	}
	path := filepath.Join(t.TempDir(), "own.json")
	if err := fit(t, with(4, nn.Tanh), twoTargets(1, 50), train.Settings{Steps: 5}, train.StepLimit).Predictor.Save(path); err != nil {
		t.Fatal(err)
	}
	ok(train.Load(path, with(4, nn.Tanh)))
	for _, changed := range []graph.Model{with(4, nn.ReLU), with(5, nn.Tanh)} {
		_, err := train.Load(path, changed)
		mentions(t, fmt.Sprint(err), "no longer predicts")
	}
	classifier := with(4, nn.Tanh)
	classifier.Classifier = true
	_, err := train.Load(path, classifier)
	mentions(t, fmt.Sprint(err), "Classifier was false")
}

func TestTheColumnOfOnesHidesNoOtherFault(t *testing.T) {
	set := noisy(1, 30, 4, identity)
	for want, body := range map[string]func(s *graph.Scope) *G.Node{
		"name \"twice.W\"": func(s *graph.Scope) *G.Node {
			return nn.Flatten(nn.Conv(s, "twice", nn.Conv(s, "twice", nn.Image(s.X, 1, 2, 2), 1, 1), 1, 1))
		},
		"Settings.NoIntercept": func(s *graph.Scope) *G.Node { return nn.Add(s.X, nn.Dense(s, "residual", s.X, 4)) },
	} {
		_, err := train.Fit(t.Context(), graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			return nn.MSE(s, nn.Dense(s, "out", body(s), 1))
		}}, set, nil, train.Settings{})
		mentions(t, fmt.Sprint(err), want)
	}
}

func TestEarlyStoppingTakesTheCallersOwnParts(t *testing.T) {
	set, network := noisy(1, 1500, 3, identity), penalised(graph.MLP(graph.Tanh, 8), 1e-4)
	for _, s := range []train.Settings{{Batch: 10}, {Rate: 0.002}, {Solver: train.Momentum}} {
		s.EarlyStop = true
		run := ok(train.Fit(t.Context(), network, set, set, s))
		if run.Status != train.EarlyStop || run.Batch != cmp.Or(s.Batch, 64) || run.Rate > cmp.Or(s.Rate, 1) || run.Train.R2 < 0.5 {
			t.Errorf("%+v: %s in batches of %d at rate %v, with R² %v", s, run.Status, run.Batch, run.Rate, run.Train.R2)
		}
		// Blocks give the scores, and a whole graph does for a set that has weights.
		weighted := new(*set)
		weighted.Weights = slices.Repeat([]float64{1}, set.Rows())
		whole := ok(run.Predictor.Score(weighted))
		near(t, "scores", 1e-12, []float64{run.Test.Loss, run.Test.R2}, whole.Loss, whole.R2)
		start := train.Settings{From: run.Predictor, Steps: train.None}
		near(t, "loss with the penalty", 1e-12, []float64{run.Train.Loss}, fit(t, network, set, start, train.StepLimit).Train.Loss)
	}
	mentions(t, said(fit(t, network, set, train.Settings{Batch: 8, Steps: 50, Rate: 1e-9}, train.StepLimit)), "no better than a constant")
}
