package train_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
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
