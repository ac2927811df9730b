package train_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/train"
)

// byBFGS minimises a mean of row losses in plain Go, with numerical gradients.
// The weights are a row of outputs for the intercept and then for each feature.
func byBFGS(set *datasets.Set, outputs int, l2 float64, rowLoss func(z []float64, y float64) float64) *optimize.Result {
	loss := func(w []float64) (sum float64) {
		for i, y := range set.Y.Float64s() {
			z := slices.Clone(w[:outputs])
			for j, x := range set.X.Float64s()[i*set.Cols():][:set.Cols()] {
				floats.AddScaled(z, x, w[(j+1)*outputs:][:outputs])
			}
			sum += rowLoss(z, y)
		}
		return sum/float64(set.Rows()) + l2*floats.Dot(w[outputs:], w[outputs:])
	}
	gradient := func(to, w []float64) { fd.Gradient(to, loss, w, &fd.Settings{Formula: fd.Central}) }
	result, _ := optimize.Minimize(optimize.Problem{Func: loss, Grad: gradient}, make([]float64, (set.Cols()+1)*outputs),
		&optimize.Settings{GradientThreshold: 1e-8}, &optimize.BFGS{})
	return result
}

func TestModelsAgreeWithAnIndependentSolver(t *testing.T) {
	for _, c := range []struct {
		model   graph.Model
		link    func(float64) float64
		outputs int
		rowLoss func(z []float64, y float64) float64
	}{
		{graph.Logistic(), twoClasses, 1, func(z []float64, y float64) float64 { return math.Log(1 + math.Exp((1-2*y)*z[0])) }},
		{graph.Softmax(), threeClasses, 3, func(z []float64, y float64) float64 { return floats.LogSumExp(z) - z[int(y)] }},
		{graph.Huber(1), identity, 1, func(z []float64, y float64) float64 {
			if r := math.Abs(z[0] - y); r > 1 {
				return r - 0.5
			}
			return (z[0] - y) * (z[0] - y) / 2
		}},
		{graph.Model{Name: "poisson", Build: poisson}, threeClasses, 1, func(z []float64, y float64) float64 { return math.Exp(z[0]) - y*z[0] }},
	} {
		set := noisy(3, 150, 3, c.link)
		for name, s := range map[string]train.Settings{
			"auto": {}, "fixed": {Rate: 0.1}, "momentum": {Solver: train.Momentum}, "adam": {Solver: train.Adam}, "raw with L2": {NoStandardize: true},
		} {
			t.Run(c.model.Name+"/"+name, func(t *testing.T) {
				l2 := map[bool]float64{true: 0.05}[s.NoStandardize]
				run, want := fit(t, penalised(c.model, l2), set, s, train.Converged), byBFGS(set, c.outputs, l2, c.rowLoss)
				near(t, "loss", 1e-10, []float64{run.Train.Loss}, want.F)
				if c.outputs == 1 { // softmax's weights are only determined up to a shift
					near(t, "weights", 1e-4, values(run), want.X...)
				}
				predicted, right := ok(run.Predictor.Predict(set)), 0.0
				for i, y := range set.Y.Float64s() {
					if predicted.Values[i] == y {
						right++
					}
				}
				if c.model.Classifier && (run.Train.Accuracy != right/150 || right < 90) {
					t.Errorf("accuracy %v, with %v of 150 right", run.Train.Accuracy, right)
				}
			})
		}
	}
}

func TestAutomaticRateNeverRaisesASmoothLoss(t *testing.T) {
	run := fit(t, graph.MLP(graph.Tanh, 8), noisy(4, 100, 3, math.Sin), train.Settings{Method: train.Descent, Steps: 500}, train.StepLimit)
	for i, p := range run.History[1:] {
		if p.Train > run.History[i].Train*(1+1e-13) {
			t.Fatalf("the loss rose at step %d", p.Step)
		}
	}
	if !run.OK || run.Train.R2 < 0.5 {
		t.Errorf("OK %v, R² %v", run.OK, run.Train.R2)
	}
}

func TestStoppingIgnoresUnitsAndPlateaus(t *testing.T) {
	for _, units := range []struct{ x, shift, y float64 }{{1, 0, 1e-9}, {1, 0, 1e9}, {1e-3, 0, 1}, {1e3, 0, 1}, {1, 50, 1}} {
		set := noisy(5, 100, 3, func(z float64) float64 { return z * units.y })
		for i := 0; i < 300; i += 3 {
			set.X.Float64s()[i] = set.X.Float64s()[i]*units.x + units.shift
		}
		exact := fit(t, graph.Linear(), set, train.Settings{Method: train.Exact}, train.Solved)
		run := fit(t, typed("mean((X @ w - y)**2) / 2"), set, train.Settings{Method: train.Descent, NoStandardize: true}, train.Converged)
		near(t, "loss", 1e-9, []float64{2 * run.Train.Loss}, exact.Train.Loss)
	}
	// A rate this small makes every step look like the last.
	fit(t, graph.Huber(1), noisy(5, 100, 3, identity), train.Settings{Rate: 1e-15, Steps: 100}, train.StepLimit)
}

func TestKinkedLossesReachTheirOptimum(t *testing.T) {
	// With orthonormal columns the lasso just shrinks each weight, and the least
	// absolute error of a constant is at the median.
	lasso := fit(t, typed("sum((X @ w - y)**2) + 2*sum(abs(w))"), parse(t, "a,b,c,y\n1,0,0,3\n0,1,0,0.5\n0,0,1,-4\n"),
		train.Settings{NoStandardize: true, NoIntercept: true}, train.Converged)
	near(t, "lasso", 1e-5, values(lasso), 2, 0, -3)
	median := fit(t, typed("mean(abs(X @ w - y))"), parse(t, "a,y\n1,1\n1,2\n1,3.3\n1,50\n1,900\n"), train.Settings{NoIntercept: true}, train.Converged)
	near(t, "median", 1e-8, values(median), 3.3)
	set := noisy(1, 200, 4, func(z float64) float64 { return 1000 * z })
	least := fit(t, absolute, set, train.Settings{}, train.Converged).Train.Loss
	reaches(t, typed("mean(sqrt((X @ w - y)**2))"), set, train.Settings{}, least, 1e-9)
}

func TestASaddleIsNotAnOptimum(t *testing.T) {
	product := func(s *graph.Scope) (prediction, loss *G.Node) {
		prediction = G.Must(G.Mul(G.Must(G.Mul(s.X, s.Param("w", s.Features()))), s.Param("gain")))
		return prediction, G.Must(graph.MSE(s.Y, prediction))
	}
	run := fit(t, graph.Model{Build: product}, parse(t, line), train.Settings{Method: train.Descent}, train.StepLimit)
	mentions(t, run.Advice, "saddle")
	run = fit(t, graph.Model{Build: product}, parse(t, line), train.Settings{}, train.Converged)
	near(t, "R²", 1e-12, []float64{run.Train.R2}, 1)
	// This starts on a peak, where abs is said to have no slope.
	peak := typed("mean((abs(X @ w) - y)**2)")
	peak.Start = map[string][]float64{"w": {0}}
	run = fit(t, peak, parse(t, line), train.Settings{}, train.Converged)
	near(t, "1 + loss", 1e-12, []float64{1 + run.Train.Loss}, 1)
}

func TestLossesWithoutAnOptimumAreNotConverged(t *testing.T) {
	set := noisy(6, 50, 2, func(z float64) float64 { return 100 + z })
	mentions(t, fit(t, typed("mean(y * (X @ w))"), set, train.Settings{}, train.Diverged).Advice, "without end")
	mentions(t, fit(t, typed("-mean((X @ w - y)**2)"), set, train.Settings{}, train.Diverged).Advice, "without end")
	mentions(t, fit(t, typed("mean(1 - exp(-(X @ w - y)**2))"), set, train.Settings{}, train.StepLimit).Advice, "flat")
}

func TestAStartAtTheOptimumIsConverged(t *testing.T) {
	fit(t, graph.Huber(1), noisy(6, 50, 2, func(float64) float64 { return 0 }), train.Settings{}, train.Converged)
	fit(t, graph.Logistic(), parse(t, "x,y\n1,a\n1,b\n2,a\n2,b\n"), train.Settings{}, train.Converged)
	fit(t, typed("mean((X @ w - y)**2) + 100*sum(abs(w))"), noisy(6, 50, 2, identity), train.Settings{}, train.Converged)
}

func TestHuberIsUnmovedByOffsetsAndHugeOutliers(t *testing.T) {
	for seed := range uint64(12) {
		set := noisy(seed, 200, 2, identity)
		set.Y.Float64s()[0] = 1000
		want := values(fit(t, graph.Huber(1), set, train.Settings{}, train.Converged))
		set.Y.Float64s()[0] = 1e20
		near(t, "with an outlier", 1e-3, values(fit(t, graph.Huber(1), set, train.Settings{}, train.Converged)), want...)
		set.Y.Float64s()[0] = 1000
		floats.AddConst(1e7, set.Y.Float64s())
		near(t, "with an offset", 1e-3, values(fit(t, graph.Huber(1), set, train.Settings{}, train.Converged))[1:], want[1:]...)
	}
}

func TestSeparableClassesGetAPenaltyUnlessItIsForbidden(t *testing.T) {
	set := parse(t, "x,y\n1,no\n2,no\n3,yes\n4,yes\n")
	for _, m := range []graph.Model{graph.Logistic(), graph.Softmax()} {
		mentions(t, fit(t, penalised(m, train.None), set, train.Settings{}, train.StepLimit).Advice, "Model.L2")
		chosen := fit(t, m, set, train.Settings{}, train.Converged)
		mentions(t, said(chosen), "perfectly separable")
		given := fit(t, penalised(m, chosen.L2), set, train.Settings{}, train.Converged)
		near(t, "weights", 0, values(chosen), values(given)...)
	}
	if run := fit(t, graph.Logistic(), noisy(1, 200, 3, twoClasses), train.Settings{}, train.Converged); run.L2 != 0 {
		t.Errorf("a classifier that has a minimum got a penalty of %v", run.L2)
	}
}

func TestBatchesGetThePenaltyThatAllTheRowsWould(t *testing.T) {
	set := parse(t, "x,y\n1,no\n2,no\n3,no\n3,yes\n4,yes\n5,yes\n") // no line gets every row right
	want := fit(t, graph.Logistic(), set, train.Settings{}, train.Converged).L2
	for _, s := range []train.Settings{{Batch: 2}, {Float32: true}} {
		if got := fit(t, graph.Logistic(), set, s, train.StepLimit).L2; got != want || want == 0 {
			t.Errorf("%+v: the penalty is %v, want %v", s, got, want)
		}
	}
}

func TestCountsThatAreAllZeroAreBlamed(t *testing.T) {
	mentions(t, fit(t, graph.Poisson(), parse(t, "x,y\n1,0\n2,0\n4,0\n"), train.Settings{}, train.StepLimit).Advice, "the same in every row")
}

func TestHubersHistoryBeginsAtZero(t *testing.T) {
	set := noisy(1, 100, 3, identity)
	run := fit(t, graph.Huber(0), set, train.Settings{}, train.Converged)
	atZero := fit(t, graph.Huber(graph.HuberDeviations*run.Deviation), set, train.Settings{Steps: train.None}, train.StepLimit)
	near(t, "first loss", 1e-12, []float64{run.History[0].Train}, atZero.Train.Loss)
}

func TestAWrongGradientIsRefused(t *testing.T) {
	wrong := array.Custom("cube", func(x ...*G.Node) *G.Node { return array.Pow(x[0], 3) },
		func(x G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{array.Mul(dy, array.Square(x[0]))} })
	cubes := func(s *graph.Scope) (prediction, loss *G.Node) {
		prediction = wrong(array.MatMul(s.X, s.Param("w", s.Features())))
		return prediction, G.Must(graph.MSE(s.Y, prediction))
	}
	_, err := train.Fit(t.Context(), graph.Model{Build: cubes}, parse(t, line), nil, train.Settings{})
	if err == nil {
		t.Fatal("it trained on a wrong gradient")
	}
	mentions(t, err.Error(), `"cube"`)
	mentions(t, err.Error(), "0.333333 times")
}

// With its weights detached, reweighted least squares has the gradient of the Cauchy loss.
func TestDetachedWeightsReachTheRobustFit(t *testing.T) {
	fitted := func(rowLoss func(squares *G.Node) *G.Node) *train.Run {
		return ok(train.Fit(t.Context(), graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			prediction = array.MatMul(s.X, s.Param("w", s.Features()))
			return prediction, array.Mean(rowLoss(array.Square(array.Sub(prediction, s.Y))))
		}}, noisy(4, 50, 2, identity), nil, train.Settings{}))
	}
	cauchy := fitted(array.Log1p)
	reweighted := fitted(func(squares *G.Node) *G.Node { return array.Div(squares, array.Detach(array.Add(1, squares))) })
	for i, w := range reweighted.Weights {
		near(t, w.Name, 1e-4, []float64{w.Value}, cauchy.Weights[i].Value)
	}
	mentions(t, strings.Join(reweighted.Notes, " "), "no standard errors")
}

func TestMLPLearnsACurveInAnyUnits(t *testing.T) {
	for _, scale := range []float64{1e-6, 1, 1e6} {
		var x, y []float64
		for i := range 60 {
			x, y = append(x, float64(i)), append(y, scale*(5+math.Sin(float64(i)/8)))
		}
		for _, activation := range []graph.Activation{graph.Tanh, graph.ReLU} {
			run := ok(train.Fit(t.Context(), graph.MLP(activation, 16, 8), ok(datasets.New(x, y)), nil, train.Settings{}))
			if !(run.Train.R2 > 0.95) {
				t.Errorf("%s at scale %v: R² is %v", activation, scale, run.Train.R2)
			}
		}
	}
}
