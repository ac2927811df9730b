package train_test

import (
	"path/filepath"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

func TestABiasBeforeTheWeightsLeavesTheInterceptUnpenalised(t *testing.T) {
	m := graph.Model{L2: 0.1, Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		unused := G.Must(G.Square(s.Bias("b")))
		prediction = G.Must(G.Mul(s.X, s.Param("w", s.Features())))
		return prediction, G.Must(G.Add(G.Must(graph.MSE(s.Y, prediction)), unused))
	}}
	set := noisy(1, 60, 3, func(z float64) float64 { return 300 + z })
	want := values(fit(t, penalised(graph.Linear(), 0.1), set, train.Settings{Method: train.Exact}, train.Solved))
	near(t, "weights", 1e-9, values(fit(t, m, set, train.Settings{}, train.Converged))[1:], want...)
}

func TestAChangedBuiltInIsFittedAndSavedAsWhatItBuilds(t *testing.T) {
	set, path := noisy(1, 60, 3, threeClasses), filepath.Join(t.TempDir(), "model.json")
	linear := graph.Linear().Build
	for name, build := range map[string]func(*graph.Scope) (prediction, loss *G.Node){
		"another Build": poisson,
		"another loss": func(s *graph.Scope) (prediction, loss *G.Node) {
			prediction, _ = linear(s)
			return prediction, s.MeanSquare(G.Must(G.Square(G.Must(G.Sub(prediction, s.Y)))))
		},
		"another prediction": func(s *graph.Scope) (prediction, loss *G.Node) {
			prediction, loss = linear(s)
			return G.Must(G.Exp(prediction)), loss
		},
		"other targets": func(s *graph.Scope) (prediction, loss *G.Node) {
			s.Y = G.Must(G.Log1p(s.Y))
			return linear(s)
		},
		"other features": func(s *graph.Scope) (prediction, loss *G.Node) {
			s.X = G.Must(G.Tanh(s.X))
			return linear(s)
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := graph.Linear()
			m.Build = build
			run := fit(t, m, set, train.Settings{}, train.Converged)
			g := ok(graph.New(m, ok(train.Data(m, set, train.Settings{}))))
			defer g.Close()
			near(t, "the first loss", 1e-12, []float64{run.History[0].Train}, ok(g.Forward()))
			near(t, "the last", 1e-12, []float64{run.Train.Loss}, ok(run.Predictor.Score(set)).Loss)

			if err := run.Predictor.Save(path); err != nil {
				t.Fatal(err)
			}
			if _, err := train.Load(path); err == nil {
				t.Error("it was loaded as a built-in model")
			}
			near(t, "predictions", 0, ok(ok(train.Load(path, m)).Predict(set)).Values, ok(run.Predictor.Predict(set)).Values...)
		})
	}
}

func TestARenamedBuiltInIsStillBuiltIn(t *testing.T) {
	set, path := noisy(1, 60, 3, twoClasses), filepath.Join(t.TempDir(), "model.json")
	for _, m := range []graph.Model{graph.Linear(), graph.Huber(0.3), graph.Softmax(), graph.MLP(graph.ReLU, 3), quantile} {
		m.Name = "mine"
		run := ok(train.Fit(t.Context(), m, set, nil, train.Settings{Steps: 20}))
		if err := run.Predictor.Save(path); err != nil {
			t.Fatal(err)
		}
		near(t, "loss", 1e-12, []float64{ok(ok(train.Load(path)).Score(set)).Loss}, run.Train.Loss)
	}
}

func TestOnlyAModelThatIsLinearInXReportsInTheDatasUnits(t *testing.T) {
	set := noisy(1, 60, 2, threeClasses)
	want := values(fit(t, poissonLoss, set, train.Settings{}, train.Converged))
	near(t, "linear", 1e-9, values(fit(t, graph.Model{Build: poisson}, set, train.Settings{}, train.Converged)), want...)

	curved := graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		s.X = G.Must(G.Tanh(s.X))
		return poisson(s)
	}}
	mentions(t, said(fit(t, curved, set, train.Settings{}, train.Converged)), "as trained")
}

func TestLayersWithATrainingModeAreRefused(t *testing.T) {
	for name, layer := range map[string]func(s *graph.Scope, h *G.Node) *G.Node{
		"dropout": func(_ *graph.Scope, h *G.Node) *G.Node { return G.Must(G.Dropout(h, 0.5)) },
		"batch norm": func(s *graph.Scope, h *G.Node) *G.Node {
			normal, _, _, _, err := G.BatchNorm(h, s.Param("scale", s.Rows(), 2), s.Bias("shift", s.Rows(), 2), 0.9, 1e-5)
			return G.Must(normal, err)
		},
	} {
		m := graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			prediction = G.Must(G.Sum(layer(s, G.Must(G.Mul(s.X, s.RandomParam("W", s.Features(), 2)))), 1))
			return prediction, G.Must(graph.MSE(s.Y, prediction))
		}}
		_, err := train.Fit(t.Context(), m, noisy(1, 20, 3, identity), nil, train.Settings{})
		if err == nil {
			t.Fatalf("%s was trained", name)
		}
		mentions(t, err.Error(), "training mode")
	}
}

func TestGorgoniasOtherSolversTrainAtTheAutomaticRate(t *testing.T) {
	for name, solver := range map[string]func(float64) G.Solver{
		"AdamW":   func(rate float64) G.Solver { return G.NewAdamW(G.WithLearnRate(rate)) },
		"AdaGrad": func(rate float64) G.Solver { return G.NewAdaGradSolver(G.WithLearnRate(rate)) },
		"RMSProp": func(rate float64) G.Solver { return G.NewRMSPropSolver(G.WithLearnRate(rate)) },
	} {
		for _, m := range []graph.Model{graph.Linear(), graph.Logistic()} {
			set := noisy(1, 100, 3, twoClasses)
			run := ok(train.Fit(t.Context(), m, set, nil, train.Settings{Solver: solver, Steps: 1000}))
			near(t, name, 1e-3, []float64{run.Train.Loss}, fit(t, m, set, train.Settings{}, train.Converged).Train.Loss)
		}
	}
}

func TestALossWhoseNodesCollideTrains(t *testing.T) {
	// gorgonia gives the two products the same hash when there are three weights.
	set := noisy(1, 30, 2, identity)
	want := fit(t, typed("mean((X @ w - y)**2) + 19.377**2 * sum(w**2)"), set, train.Settings{}, train.Converged)
	eachMethod(t, "ridge", func(t *testing.T, s train.Settings) {
		run := fit(t, typed("mean((X @ w - y)**2) + sum((84.008*w - 64.631*w)**2)"), set, s, train.Converged)
		near(t, "weights", 1e-4, values(run), values(want)...)
	})
}
