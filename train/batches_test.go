package train_test

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train"
)

func TestBatchesComeNearTheOptimumOfAnyModel(t *testing.T) {
	weighted, _ := weightedAndRepeated(noisy(1, 500, 4, identity))
	for name, c := range map[string]struct {
		model graph.Model
		set   *datasets.Set
	}{
		"weighted ridge": {penalised(graph.Linear(), 0.3), weighted},
		"dollars":        {graph.Huber(0), noisy(2, 500, 4, func(z float64) float64 { return 1e5 * (z + 3) })},
		"softmax":        {graph.Softmax(), noisy(3, 500, 4, threeClasses)},
		"a total":        {typed("sum((X @ w - y)**2) + 200 * sum(w**2)"), noisy(4, 500, 4, identity)},
		"a root":         {typed("sqrt(mean((X @ w - y)**2))"), noisy(5, 500, 4, identity)},
	} {
		least := fit(t, c.model, c.set, train.Settings{}, train.Converged).Train.Loss
		for _, s := range []train.Settings{{Batch: 32}, {Batch: 32, Solver: train.Adam}} {
			run := fit(t, c.model, c.set, s, train.StepLimit)
			if !run.OK || !(run.Train.Loss >= least && run.Train.Loss < 1.002*least) {
				t.Errorf("%s: loss %v, want just above %v: %s", name, run.Train.Loss, least, said(run))
			}
		}
	}
}

func TestEachPassTakesEveryRowOnce(t *testing.T) {
	// This gradient is the same at any weights, so they add up the rows that were used.
	set := noisy(1, 30, 3, identity)
	s := train.Settings{Batch: 4, Steps: 15, Rate: 1, NoStandardize: true, NoIntercept: true}
	want := make([]float64, 3)
	for i, x := range set.X.Float64s() {
		want[i%3] -= 2 * x / 4
	}
	near(t, "weights after two passes", 1e-12, values(fit(t, typed("mean(X @ w)"), set, s, train.StepLimit)), want...)

	s.Steps = 3
	first := values(fit(t, typed("mean(X @ w)"), set, s, train.StepLimit))
	near(t, "weights again", 0, values(fit(t, typed("mean(X @ w)"), set, s, train.StepLimit)), first...)
	s.Seed++
	if slices.Equal(first, values(fit(t, typed("mean(X @ w)"), set, s, train.StepLimit))) {
		t.Error("another seed gave the same batches")
	}
}

func TestBatchesEndAsOtherRunsDo(t *testing.T) {
	set := noisy(1, 300, 3, identity)
	least := fit(t, graph.Linear(), set, train.Settings{}, train.Converged).Train.Loss
	near(t, "loss", 1e-3, []float64{fit(t, graph.Linear(), set, train.Settings{Batch: 20, Tol: 1e-3}, train.Converged).Train.Loss}, least)
	fit(t, graph.Linear(), set, train.Settings{Batch: 20, Rate: 5}, train.Diverged)
	fit(t, graph.Linear(), set, train.Settings{Batch: 300}, train.Converged)

	ctx, cancel := context.WithCancel(t.Context())
	run := ok(train.Fit(ctx, graph.MLP(graph.Tanh, 4), set, set, train.Settings{Progress: func(p train.Progress) {
		if p.Done > 0 {
			cancel()
		}
	}}))
	if cancel(); run.Status != train.Interrupted || run.OK {
		t.Errorf("%s after %d steps, want it interrupted", run.Status, run.Steps)
	}
}

func TestANetworkKeepsItsBestWeightsAndNeverLooksAtTheTestSet(t *testing.T) {
	set, test, network := noisy(1, 200, 10, identity), noisy(2, 500, 10, identity), graph.MLP(graph.Tanh, 64)
	run := ok(train.Fit(t.Context(), network, set, test, train.Settings{}))
	best := slices.MinFunc(run.History, func(a, b train.Point) int { return cmp.Compare(a.HeldOut, b.HeldOut) })
	if run.Status != train.EarlyStop || !run.OK || run.Kept != best.Step || run.Kept == run.Steps {
		t.Fatalf("%s at step %d, and kept step %d, want %d", run.Status, run.Steps, run.Kept, best.Step)
	}
	near(t, "test loss", 1e-12, []float64{run.Test.Loss, ok(reloaded(t, run.Predictor).Score(test)).Loss}, best.Test, best.Test)
	near(t, "weights", 0, values(fit(t, network, set, train.Settings{NoHistory: true}, train.EarlyStop)), values(run)...)

	memorised := ok(train.Fit(t.Context(), network, set, test, train.Settings{Method: train.Descent}))
	if memorised.HeldOut != 0 || run.Test.Loss > 0.8*memorised.Test.Loss {
		t.Errorf("test loss %v, and %v without stopping early", run.Test.Loss, memorised.Test.Loss)
	}
}

func TestTheNetworkClassifiesWhatLooksLikeClasses(t *testing.T) {
	set := noisy(1, 600, 2, identity)
	x, y := set.X.Float64s(), set.Y.Float64s()
	for i := range y {
		y[i] = 5 + math.Copysign(2, (x[2*i]-1)*(x[2*i+1]-1))
	}
	run := fit(t, graph.MLP(graph.ReLU, 16), set, train.Settings{}, train.EarlyStop)
	model := reloaded(t, run.Predictor)
	if levels := model.Schema().Target.Levels; !slices.Equal(levels, []string{"3", "7"}) || ok(model.Score(set)).Accuracy < 0.95 {
		t.Errorf("classes %q, with accuracy %v", levels, ok(model.Score(set)).Accuracy)
	}
}

// classic returns the training and the test rows of a textbook table.
func classic(t *testing.T, name string, o table.Options) (set, test *datasets.Set) {
	t.Helper()
	folder := os.Getenv("DESCENT_TESTDATA")
	if folder == "" || testing.Short() {
		t.Skip("set DESCENT_TESTDATA to the folder of public data to run this long test")
	}
	open := func(part string) io.Reader {
		return bytes.NewReader(ok(os.ReadFile(filepath.Join(folder, "classic", name+"-"+part+".csv"))))
	}
	o.Intercept, o.Labels = true, true
	set, _, err := table.Read(t.Context(), open("train"), o)
	test, _, err = table.ReadAs(t.Context(), open("test"), ok(set, err).Schema, table.Format{})
	return set, ok(test, err)
}

func TestDefaultsDoWellOnTheTextbookTables(t *testing.T) {
	for name, c := range map[string]struct {
		model graph.Model
		loss  float64
	}{"cancer": {graph.Logistic(), 0.10}, "iris": {graph.Softmax(), 0.10}, "digits": {graph.Softmax(), 0.13}} {
		set, test := classic(t, name, table.Options{})
		if run := ok(train.Fit(t.Context(), c.model, set, test, train.Settings{Seed: 1})); !run.OK || run.Test.Accuracy < 0.95 || run.Test.Loss > c.loss {
			t.Errorf("%s: %+v: %s", name, *run.Test, run.Advice)
		}
	}
	for name, c := range map[string]struct {
		categorical []string
		least       float64
	}{"digits": {[]string{"target"}, 0.965}, "diabetes": {nil, 0.30}} {
		set, test := classic(t, name, table.Options{Categorical: c.categorical})
		var scores []float64
		for seed := range uint64(5) {
			score := ok(train.Fit(t.Context(), graph.MLP(graph.Tanh, 64), set, test, train.Settings{Seed: seed + 1, NoHistory: true})).Test
			scores = append(scores, score.R2, score.Accuracy)
		}
		if scores = slices.Sorted(slices.Values(slices.DeleteFunc(scores, math.IsNaN))); scores[2] < c.least {
			t.Errorf("the mlp on %s scores %v", name, scores)
		}
	}
}

func TestANetworkThatLearnsNothingIsTheBestConstant(t *testing.T) {
	set := noisy(1, 40, 200, identity)
	copy(set.Y.Float64s(), noisy(2, 40, 1, identity).Y.Float64s())
	for seed := range uint64(4) {
		run := fit(t, graph.MLP(graph.Tanh, 16), set, train.Settings{Seed: seed}, train.EarlyStop)
		if run.Train.R2 < -1e-9 || run.Kept == 0 != strings.Contains(said(run), "Nothing was learnt") {
			t.Errorf("R² %v at step %d: %s", run.Train.R2, run.Kept, said(run))
		}
	}
}

func TestStepZeroOfTheMLPIsTheBestConstant(t *testing.T) {
	set, test := noisy(1, 100, 3, identity), noisy(2, 50, 3, identity)
	run := ok(train.Fit(t.Context(), graph.MLP(graph.Tanh, 8), set, test, train.Settings{}))
	mean, variance := stat.PopMeanVariance(test.Y.Float64s(), nil)
	miss := mean - stat.Mean(set.Y.Float64s(), nil)
	near(t, "first test loss", 1e-12, []float64{run.History[0].Test}, variance+miss*miss)
}

func TestLargeLayersAreUpdatedAlikeOnAnyCores(t *testing.T) {
	set := noisy(1, 24, 300, identity)
	s := train.Settings{Solver: train.Adam, Rate: 1e-4, Batch: 8, Steps: 4}
	weightsOn := func(cores int) []float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return values(fit(t, graph.MLP(graph.Tanh, 250, 3, 270, 250), set, s, train.StepLimit))
	}
	if !slices.Equal(weightsOn(3), weightsOn(1)) {
		t.Error("the weights depend on the cores")
	}
}

func TestEachSettingOfANetworkChangesOnlyItself(t *testing.T) {
	m, set := graph.MLP(graph.Tanh, 4), noisy(2, 300, 2, math.Sin)
	usual := fit(t, m, set, train.Settings{}, train.EarlyStop)
	for name, s := range map[string]train.Settings{"batch": {Batch: usual.Batch}, "steps": {Steps: usual.Steps}, "solver": {Solver: train.Adam}} {
		near(t, "the usual "+name, 0, values(fit(t, m, set, s, train.EarlyStop)), values(usual)...)
	}
	for name, s := range map[string]train.Settings{"batch": {Batch: 16}, "steps": {Steps: 40}, "solver": {Solver: train.Momentum}} {
		run := ok(train.Fit(t.Context(), m, set, nil, s))
		if run.HeldOut != usual.HeldOut || run.Batch != cmp.Or(s.Batch, usual.Batch) || slices.Equal(values(run), values(usual)) {
			t.Errorf("another %s: %d rows held out and batches of %d, or no change", name, run.HeldOut, run.Batch)
		}
	}
}

func TestAChainOfShortRunsSeesOtherRowsEachTime(t *testing.T) {
	// Each row has a feature of its own, so a weight moves only when its row is used.
	const rows = 200
	x := make([]float64, rows*rows)
	for i := range rows {
		x[i*rows+i] = 1
	}
	set := ok(datasets.New(x, slices.Repeat([]float64{1}, rows)))
	s := train.Settings{Steps: 2, Batch: 10, Rate: 0.1, NoStandardize: true, NoIntercept: true}
	seen := 0
	for link := range 10 {
		run := fit(t, graph.Linear(), set, s, train.StepLimit)
		before := seen
		s.From, seen = run.Predictor, floats.Count(func(w float64) bool { return w != 0 }, values(run))
		if seen <= before || seen > before+20 {
			t.Errorf("run %d takes the rows that have been seen from %d to %d", link, before, seen)
		}
	}
	if seen < 110 { // Independent draws would see about 130.
		t.Errorf("ten runs of 20 rows see only %d", seen)
	}
}

func TestAnEasyFirstBatchIsNoSignOfDivergence(t *testing.T) {
	set := noisy(1, 60, 3, identity)
	for seed := range uint64(20) {
		fit(t, normalised, set, train.Settings{Steps: 20, Batch: 4, Rate: 1e-5, Seed: seed}, train.StepLimit)
	}
	fit(t, graph.MLP(graph.Tanh, 8), set, train.Settings{Steps: 10, Batch: 16, Rate: 3}, train.Diverged)
}

func TestADivergedRunIsNotAdvisedTheRateThatItHad(t *testing.T) {
	// One row is far out, and the few batches from which the rate is chosen lack it.
	set := noisy(1, 320, 3, identity)
	set.X.Float64s()[0] = 1e4
	s := train.Settings{Steps: 20, Batch: 16, NoStandardize: true}
	automatic := fit(t, typed("mean((X @ w - y)**4)"), set, s, train.Diverged)
	mentions(t, automatic.Advice, "It was chosen automatically: give a smaller")
	s.Rate = 100
	mentions(t, fit(t, typed("mean((X @ w - y)**4)"), set, s, train.Diverged).Advice, "the automatic one")
}

// ratings returns some users' ratings of items, which are products of two hidden traits.
func ratings(seed uint64, rows, ids int) *datasets.Set {
	random := rand.New(rand.NewPCG(seed, 0))
	var x, y []float64
	for range rows {
		user, item := float64(random.IntN(ids)), float64(random.IntN(ids))
		x, y = append(x, user, item), append(y, math.Sin(user)*math.Cos(3*item)+math.Cos(2*user)*math.Sin(5*item)+0.1*random.NormFloat64())
	}
	return ok(datasets.New(x, y))
}

func TestAMatrixFactorisationLearnsByDefault(t *testing.T) {
	const used, rank = 30, 4
	set, test := ratings(1, 2000, used), ratings(2, 300, used)
	for _, ids := range []int{used, 20_000} { // Of the larger tables, a step moves only its own rows.
		run := ok(train.Fit(t.Context(), graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			users, items := nn.Embedding(s, "users", array.Select(s.X, 1, 0), ids, rank), nn.Embedding(s, "items", array.Select(s.X, 1, 1), ids, rank)
			return nn.MSE(s, array.Sum(array.Mul(users, items), 1))
		}}, set, test, train.Settings{}))
		if !run.Network || run.Status != train.EarlyStop || run.Test.R2 < 0.95 {
			t.Errorf("%d ids: network %v, %s after %d steps, R² %v: %s", ids, run.Network, run.Status, run.Steps, run.Test.R2, said(run))
		}
	}
}

func TestOnlyASmallNetworksWeightsAreListed(t *testing.T) {
	for size, listed := range map[int]int{100_000: 100_000, 100_001: 0} {
		run := ok(train.Fit(t.Context(), graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			return nn.MSE(s, nn.Dropout(s, nn.Embedding(s, "table", array.Select(s.X, 1, 0), size, 1), 0.1))
		}}, ratings(1, 50, 5), nil, train.Settings{Steps: 1}))
		if run.Size != size || len(run.Weights) != listed || (run.Weights == nil) != (listed == 0) || ok(run.Predictor.Tensors())[0].Size() != size {
			t.Errorf("of %d weights, the run counts %d and lists %d", size, run.Size, len(run.Weights))
		}
	}
}
