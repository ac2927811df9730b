package train_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

// weightedAndRepeated gives the rows of set weights from 0 to 3, and also repeats them so.
func weightedAndRepeated(set *datasets.Set) (weighted, repeated *datasets.Set) {
	random := rand.New(rand.NewPCG(1, 1))
	weighted = new(*set)
	var rows []int
	for i := range set.Rows() {
		times := random.IntN(4)
		weighted.Weights = append(weighted.Weights, float64(times))
		rows = append(rows, slices.Repeat([]int{i}, times)...)
	}
	return weighted, set.Take(rows)
}

func counted(z float64) float64 { return math.Floor(math.Exp(z / 3)) }

// figures returns all that a run reports, but for what is undefined.
func figures(run *train.Run) []float64 {
	all := []float64{run.Train.Loss, run.Train.R2, run.Train.Accuracy, run.Test.Loss, run.Test.R2, run.Test.Accuracy, run.Deviation}
	for _, w := range run.Weights {
		all = append(all, w.Value, w.StdError, w.Low)
	}
	return slices.DeleteFunc(all, math.IsNaN)
}

func TestAWeightOfTwoIsTheRowTwice(t *testing.T) {
	numbers := noisy(1, 90, 3, identity)
	doses := sampled(60, 10, 0.1, func(dose float64) float64 { return 5 * dose / (2 + dose) })
	for name, c := range map[string]struct {
		model graph.Model
		set   *datasets.Set
		train.Settings
	}{
		"linear":       {model: graph.Linear(), set: numbers},
		"exact":        {graph.Linear(), numbers, train.Settings{Method: train.Exact}},
		"uncompressed": {graph.Linear(), numbers, train.Settings{NoCompress: true}},
		"ridge":        {model: penalised(graph.Linear(), 0.1), set: numbers},
		"lasso":        {model: sparse(graph.Linear(), 0.3), set: numbers},
		"huber":        {model: graph.Huber(0), set: numbers},
		"logistic":     {model: graph.Logistic(), set: noisy(1, 200, 3, twoClasses)},
		"softmax":      {model: graph.Softmax(), set: noisy(1, 200, 3, threeClasses)},
		"poisson":      {model: graph.Poisson(), set: noisy(1, 90, 3, counted)},
		"mlp":          {graph.MLP(graph.Tanh, 3), numbers, train.Settings{Rate: 0.01, Steps: 20}},
		"a mean":       {model: typed("mean(log(cosh(X @ w - y))) + 0.1 * sum(w**2)"), set: numbers},
		"a total":      {model: typed("sum(log(cosh(X @ w - y))) + 3 * sum(w**2)"), set: numbers},
		"a hidden N":   {model: typed("sum(log(cosh(X @ w - y)) / N) + mean(y**2)"), set: numbers},
		"a product":    {model: typed("r = X @ w - y; r @ r / 2"), set: numbers},
		"two params":   {model: ok(formula.Model("mean((X @ w - y)**2 * exp(-s)) + s", formula.Param("w:d"), formula.Param("s"))), set: numbers},
		"a curve":      {model: graph.Model{Build: saturation}, set: doses},
	} {
		t.Run(name, func(t *testing.T) {
			weighted, repeated := weightedAndRepeated(c.set)
			got, want := ok(train.Fit(t.Context(), c.model, weighted, weighted, c.Settings)), ok(train.Fit(t.Context(), c.model, repeated, repeated, c.Settings))
			if !got.OK || got.Errors != want.Errors {
				t.Fatalf("%s, with errors %q, want %q", said(got), got.Errors, want.Errors)
			}
			wanted := figures(want)
			for i, figure := range figures(got) {
				if !(math.Abs(figure-wanted[i]) <= 1e-5*(1+math.Abs(figure))) {
					t.Errorf("figure %d is %v, want %v", i, figure, wanted[i])
				}
			}
			near(t, "the loss again", 1e-12, []float64{ok(got.Predictor.Score(weighted)).Loss}, got.Test.Loss)
		})
	}
}

func TestAClassWithoutWeightIsAbsent(t *testing.T) {
	const rows = "1,case\n2,control\n3,case\n4,control\n"
	weighted, plain := parse(t, "x,y\n5,unknown\n"+rows), parse(t, "x,y\n"+rows)
	weighted.Weights = []float64{0, 1, 1, 1, 1}
	for _, m := range []graph.Model{graph.Logistic(), graph.Softmax()} {
		got, want := ok(train.Fit(t.Context(), m, weighted, weighted, train.Settings{})), ok(train.Fit(t.Context(), m, plain, plain, train.Settings{}))
		near(t, m.Name, 1e-9, figures(got), figures(want)...)
		near(t, "score", 1e-9, []float64{ok(got.Predictor.Score(weighted)).Loss}, want.Train.Loss)
	}
	numbered := parse(t, "x,y\n5,2\n1,0\n2,1\n3,0\n4,1\n")
	numbered.Weights = weighted.Weights
	if run := ok(train.Fit(t.Context(), graph.MLP(graph.Tanh, 2), numbered, nil, train.Settings{Steps: 1})); math.IsNaN(run.Train.Accuracy) {
		t.Error("the mlp took two classes for a quantity")
	}
}

func TestWeightsThatCannotCountAreRefused(t *testing.T) {
	set := noisy(1, 4, 1, identity)
	for want, weights := range map[string][]float64{
		"zero or more":   {1, -1, 1, 1},
		"must be finite": {1, math.NaN(), 1, 1},
		"one for each":   {1},
		"add up to zero": {0, 0, 0, 0},
		"pools them":     {1, 2, 3, 4},
	} {
		set.Weights = weights
		_, err := train.Fit(t.Context(), typed("max((X @ w - y)**2)"), set, nil, train.Settings{})
		mentions(t, fmt.Sprint(err), want)
	}
}

func TestConfusionCountsEveryPairOfRows(t *testing.T) {
	set := noisy(2, 300, 2, twoClasses)
	for i, v := range set.X.Float64s() {
		set.X.Float64s()[i] = math.Round(v) // for ties
	}
	set, _ = weightedAndRepeated(set)
	model := fit(t, graph.Logistic(), set, train.Settings{}, train.Converged).Predictor
	predicted, y := ok(model.Predict(set)), set.Y.Float64s()
	counts, ahead, pairs := make([]float64, 4), 0.0, 0.0
	for i := range y {
		counts[int(2*y[i]+predicted.Values[i])] += set.Weights[i]
		for j := range y {
			weight := set.Weights[i] * set.Weights[j] * y[i] * (1 - y[j])
			pairs += weight
			ahead += weight * float64(1+cmp.Compare(predicted.Probabilities.At(i, 1), predicted.Probabilities.At(j, 1))) / 2
		}
	}
	c := ok(model.Confusion(set))
	near(t, "counts", 0, slices.Concat(c.Counts...), counts...)
	near(t, "AUC and baseline", 1e-12, []float64{c.AUC, c.Share(c.Commonest())}, ahead/pairs, max(counts[0]+counts[1], counts[2]+counts[3])/set.Count())
}
