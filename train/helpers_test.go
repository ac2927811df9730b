package train_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/housing"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

// ok unwraps a result that a test cannot go on without.
func ok[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fit(t *testing.T, m graph.Model, set *datasets.Set, s train.Settings, want train.Status) *train.Run {
	t.Helper()
	run := ok(train.Fit(t.Context(), m, set, nil, s))
	if run.Status != want {
		t.Fatalf("%s after %d steps at loss %v, want %s: %s", run.Status, run.Steps, run.Train.Loss, want, run.Advice)
	}
	return run
}

func parse(t *testing.T, text string) *datasets.Set {
	t.Helper()
	set, _, err := table.Read(t.Context(), strings.NewReader(text), table.Options{Intercept: true, Labels: true})
	return ok(set, err)
}

func typed(loss string) graph.Model { return ok(formula.Model(loss)) }

func penalised(m graph.Model, l2 float64) graph.Model {
	m.L2 = l2
	return m
}

func values(run *train.Run) (v []float64) {
	for _, w := range run.Weights {
		v = append(v, w.Value)
	}
	return v
}

// near compares numbers relative to the largest that is wanted.
func near(t *testing.T, what string, tolerance float64, got []float64, want ...float64) {
	t.Helper()
	if len(got) != len(want) || floats.HasNaN(got) ||
		floats.Distance(got, want, math.Inf(1)) > tolerance*floats.Norm(want, math.Inf(1)) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func mentions(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q does not mention %q", text, part)
	}
}

// noisy returns correlated features, and a noisy linear target passed through link.
func noisy(seed uint64, rows, cols int, link func(float64) float64) *datasets.Set {
	r := rand.New(rand.NewPCG(seed, 0))
	var x, y []float64
	for range rows {
		z, shared := 0.5+r.NormFloat64(), r.NormFloat64()
		for j := range cols {
			x = append(x, 1+shared+r.NormFloat64())
			z += math.Cos(float64(2*j)) * x[len(x)-1]
		}
		y = append(y, link(z))
	}
	return ok(datasets.New(x, y))
}

func identity(z float64) float64     { return z }
func twoClasses(z float64) float64   { return max(0, min(1, math.Ceil(z))) }
func threeClasses(z float64) float64 { return max(0, min(2, math.Ceil(z))) }

func california(t *testing.T) *datasets.Set {
	t.Helper()
	dir := os.Getenv("DESCENT_TESTDATA")
	if dir == "" {
		t.Skip("set DESCENT_TESTDATA to the folder that holds housing/cal_housing.tgz")
	}
	return ok(housing.Load(t.Context(), housing.Source{Dir: filepath.Join(dir, "housing"), URL: "http://127.0.0.1:0"}))
}

// methods are those that suit any model.
var methods = []train.Method{train.Auto, train.Descent, train.Newton, train.LBFGS}

// eachMethod runs a subtest for each.
func eachMethod(t *testing.T, name string, test func(t *testing.T, s train.Settings)) {
	for _, method := range methods {
		t.Run(name+"/"+cmp.Or(string(method), "auto"), func(t *testing.T) { test(t, train.Settings{Method: method}) })
	}
}

// Losses that are not built in.
var (
	poissonLoss  = typed("z = X @ w; mean(exp(z) - y*z)")
	logisticLoss = typed("mean(log1p(exp((1 - 2*y) * (X @ w))))")
	absolute     = typed("mean(abs(X @ w - y))")
	quantile     = typed("r = y - X@w; mean(maximum(0.9*r, -0.1*r))")
	hinge        = typed("mean(maximum(0, 1 - (2*y - 1) * (X @ w)))")
	squaredHinge = typed("mean(maximum(0, 1 - (2*y - 1) * (X @ w))**2)")
)

// A convexModel is linear in X and has no penalty. Its link makes targets for it.
type convexModel struct {
	graph.Model
	link   func(float64) float64
	kinked bool
}

var convexModels = map[string]convexModel{
	"linear":   {graph.Linear(), identity, false},
	"huber":    {graph.Huber(1), identity, false},
	"logistic": {graph.Logistic(), twoClasses, false},
	"softmax":  {graph.Softmax(), threeClasses, false},
	"poisson":  {poissonLoss, threeClasses, false},
	"absolute": {absolute, identity, true},
	"quantile": {quantile, identity, true},
	"hinge":    {hinge, twoClasses, true},
}

// withRows returns a set with the same targets, whose rows change has remade.
func withRows(set *datasets.Set, change func(row []float64) []float64, names ...string) *datasets.Set {
	var x []float64
	for row := range slices.Chunk(set.X.Float64s(), set.Cols()) {
		x = append(x, change(slices.Clone(row))...)
	}
	return ok(datasets.New(x, slices.Clone(set.Y.Float64s()), names...))
}

// said returns all that a run has to say.
func said(run *train.Run) string { return strings.Join(run.Notes, " ") + " " + run.Advice }
