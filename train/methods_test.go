package train_test

import (
	"cmp"
	"context"
	"fmt"
	"hash"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

func TestEveryMethodKeepsAHistoryAndReportsProgress(t *testing.T) {
	set, test := noisy(1, 100, 3, twoClasses), noisy(2, 30, 3, twoClasses)
	for _, m := range []graph.Model{graph.Linear(), graph.Logistic(), graph.Softmax()} {
		eachMethod(t, m.Name, func(t *testing.T, s train.Settings) {
			var reports []train.Progress
			s.Progress = func(p train.Progress) { reports = append(reports, p) }
			run := ok(train.Fit(t.Context(), m, set, test, s))
			if len(run.History) != run.Steps+1 || run.Method != cmp.Or(s.Method, run.Method) || run.Method == train.Auto {
				t.Fatalf("%d points for %d steps of %q", len(run.History), run.Steps, run.Method)
			}
			last := run.History[run.Steps]
			near(t, "the last losses", 1e-6, []float64{last.Train, last.Test}, run.Train.Loss, run.Test.Loss)
			near(t, "the losses", 1e-12, []float64{run.Train.Loss, run.Test.Loss}, ok(run.Predictor.Score(set)).Loss, ok(run.Predictor.Score(test)).Loss)
			ordered := slices.IsSortedFunc(reports, func(a, b train.Progress) int { return a.Done - b.Done })
			if len(reports) == 0 || !ordered || reports[len(reports)-1].Done > run.Steps {
				t.Errorf("progress %v in %d steps", reports, run.Steps)
			}
			s.NoHistory = true
			near(t, "weights without a history", 0, values(fit(t, m, set, s, train.Converged)), values(run)...)
		})
	}
}

func TestEveryMethodCanBeCancelled(t *testing.T) {
	set := noisy(1, 20_000, 3, twoClasses)
	eachMethod(t, "logistic", func(t *testing.T, s train.Settings) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		s.Progress = func(p train.Progress) {
			if p.Done > 0 {
				cancel()
			}
		}
		run := ok(train.Fit(ctx, graph.Logistic(), set, nil, s))
		if run.Status != train.Interrupted || run.OK || !(run.Train.Loss < run.History[0].Train) {
			t.Errorf("%s, OK %v, loss %v", run.Status, run.OK, run.Train.Loss)
		}
		near(t, "the loss so far", 1e-12, []float64{ok(run.Predictor.Score(set)).Loss}, run.Train.Loss)
	})
}

func TestStepsAndTolBoundEveryMethod(t *testing.T) {
	for _, name := range []string{"linear", "logistic", "softmax"} {
		m := convexModels[name]
		set := noisy(3, 100, 3, m.link)
		least := fit(t, m.Model, set, train.Settings{}, train.Converged).Train.Loss
		eachMethod(t, name, func(t *testing.T, s train.Settings) {
			for _, c := range []struct {
				steps  int
				tol    float64
				status train.Status
				check  func(*train.Run) bool
			}{
				{train.None, 0, train.StepLimit, func(r *train.Run) bool { return r.Steps == 0 && floats.Norm(values(r), 1) == 0 }},
				{1, train.None, train.StepLimit, func(r *train.Run) bool { return r.Steps == 1 }},
				{500, train.None, train.StepLimit, func(r *train.Run) bool { return r.Steps <= 500 && r.Train.Loss < least*(1+1e-12) }},
				{0, 1e-3, train.Converged, func(r *train.Run) bool { return r.Train.Loss < least*(1+1.1e-3) }},
			} {
				s.Steps, s.Tol = c.steps, c.tol
				if run := fit(t, m.Model, set, s, c.status); !run.OK || !c.check(run) {
					t.Errorf("%+v: OK %v at step %d, %v above the least", c, run.OK, run.Steps, run.Train.Loss-least)
				}
			}
			if s.Method == train.Newton || s.Method == train.LBFGS { // they end by themselves
				s.Steps, s.Tol = 0, train.None
				if run := fit(t, m.Model, set, s, train.StepLimit); run.Steps > 1000 {
					t.Errorf("%d steps without a tolerance", run.Steps)
				}
			}
		})
	}
}

func TestOddShapesOfData(t *testing.T) {
	for name, c := range map[string]struct {
		model graph.Model
		set   *datasets.Set
	}{
		"wide":               {graph.Huber(1), noisy(1, 12, 40, identity)},
		"wide, linear":       {graph.Linear(), noisy(1, 12, 40, identity)},
		"very wide":          {graph.Huber(1), noisy(1, 20, 300, identity)},
		"one row":            {graph.Huber(1), noisy(1, 1, 3, identity)},
		"one row, linear":    {graph.Linear(), noisy(1, 1, 3, identity)},
		"one row, at a kink": {absolute, noisy(1, 1, 3, identity)},
	} {
		eachMethod(t, name, func(t *testing.T, s train.Settings) {
			run := fit(t, c.model, c.set, s, train.Converged)
			near(t, "predictions", 1e-8, ok(run.Predictor.Predict(c.set)).Values, c.set.Y.Float64s()...)
		})
	}
	eachMethod(t, "wide classes", func(t *testing.T, s train.Settings) {
		for _, cols := range []int{40, 300} {
			run := fit(t, penalised(graph.Logistic(), train.None), noisy(1, 20, cols, twoClasses), s, train.StepLimit)
			mentions(t, run.Advice, "perfectly separable")
		}
	})
}

// With a penalty and so many weights, no Hessian is formed.
func TestManyWeightsReachAZeroGradient(t *testing.T) {
	for _, name := range []string{"huber", "logistic", "softmax"} {
		m, set := penalised(convexModels[name].Model, 1e-3), noisy(1, 120, 250, convexModels[name].link)
		eachMethod(t, name, func(t *testing.T, s train.Settings) {
			s.NoStandardize = true
			run := fit(t, m, set, s, train.Converged)
			g := ok(graph.New(m, ok(train.Data(m, set, s))))
			defer g.Close()
			copy(g.Weights, values(run))
			// The penalty alone curves enough to bound the gap by the gradient.
			loss := ok(g.Backward())
			if gap := floats.Dot(g.Gradient, g.Gradient) / (4 * m.L2); gap > 1e-7*loss {
				t.Errorf("the loss %v may be %v above the least", loss, gap)
			}
		})
	}
}

// An opaque op is the function whose op it wraps, with no gradient but the given one.
type opaque struct {
	G.Op
	name  string
	slope G.Op // or nil
}

func (op opaque) String() string        { return op.name }
func (op opaque) WriteHash(h hash.Hash) { fmt.Fprint(h, op.name) }
func (op opaque) Hashcode() uint32      { return uint32(len(op.name)) }
func (op opaque) DiffWRT(int) []bool    { return []bool{op.slope != nil} }

func (op opaque) SymDiff(inputs G.Nodes, _, gradient *G.Node) (G.Nodes, error) {
	slope, err := G.HadamardProd(G.Must(G.ApplyOp(op.slope, inputs[0])), gradient)
	return G.Nodes{slope}, err
}

func TestAnOpWithoutSecondDerivativesTrains(t *testing.T) {
	m := graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		z := G.Must(G.Mul(s.X, s.Param("w", s.Features())))
		exp := G.Must(G.Exp(z)).Op()
		rate := G.Must(G.ApplyOp(opaque{exp, "rate", opaque{exp, "its slope", nil}}, z))
		return rate, s.Mean(G.Must(G.Sub(rate, G.Must(G.HadamardProd(s.Y, z)))))
	}}
	set := noisy(1, 80, 3, threeClasses)
	want := values(fit(t, poissonLoss, set, train.Settings{}, train.Converged))
	eachMethod(t, "poisson", func(t *testing.T, s train.Settings) {
		run := fit(t, m, set, s, train.Converged)
		near(t, "weights", 1e-5, values(run), want...)
		mentions(t, said(run), "no second derivative")
	})
}

func TestEveryMethodTrainsANetwork(t *testing.T) {
	set := noisy(4, 100, 2, math.Sin)
	for _, m := range []graph.Model{graph.MLP(graph.Tanh, 4), graph.MLP(graph.ReLU, 16)} {
		eachMethod(t, m.Name, func(t *testing.T, s train.Settings) {
			s.Steps = 100
			if run := ok(train.Fit(t.Context(), m, set, nil, s)); !run.OK || !(run.Train.R2 > 0.15) || run.Errors != "" {
				t.Errorf("%s with R² %v and %q errors: %s", run.Status, run.Train.R2, run.Errors, said(run))
			}
		})
	}
}
