package gradcheck_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/housing"
	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
)

const (
	mse   = "mean((X @ w - y)**2)"
	right = "2/N * X.T @ (X @ w - y)"
)

// sample returns seeded data with an intercept, then a column for each of the
// units. The targets are as large as spread, or are two classes if that is 0.
func sample(rows int, spread float64, units ...float64) graph.Data {
	random := rand.New(rand.NewPCG(uint64(rows), 0))
	d := graph.Data{Features: []string{"intercept"}, Intercept: true, Classes: []string{"no", "yes"}}
	var x, y []float64
	for range rows {
		x = append(x, 1)
		for _, unit := range units {
			x = append(x, unit*(0.5+random.NormFloat64()))
		}
		if spread == 0 {
			y = append(y, float64(random.IntN(2)))
		} else {
			y = append(y, spread*random.NormFloat64())
		}
	}
	for j := range units {
		d.Features = append(d.Features, fmt.Sprint("x", j+1))
	}
	d.X = tensor.New(tensor.WithShape(rows, len(units)+1), tensor.WithBacking(x))
	d.Y = tensor.New(tensor.WithShape(rows, 1), tensor.WithBacking(y))
	return d
}

var plain = sample(50, 1, 1, 1, 1, 1, 1)

func typed(t testing.TB, loss string, declarations ...formula.Declaration) graph.Model {
	t.Helper()
	m, err := formula.Model(loss, declarations...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func check(t testing.TB, m graph.Model, d graph.Data, s gradcheck.Settings) *gradcheck.Report {
	t.Helper()
	r, err := gradcheck.Check(t.Context(), m, d, s)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.SplitSeq(r.String(), "\n") {
		if utf8.RuneCountInString(line) > 80 && !strings.HasPrefix(line, "    ") { // formulas are not folded
			t.Errorf("this line is wider than 80 columns:\n%s", line)
		}
	}
	return r
}

// spoiled returns m with its hand gradient 0.1% off for the i-th weight.
func spoiled(m graph.Model, i int) graph.Model {
	gradient := m.Hand.Gradient
	m.Hand.Gradient = func(x *mat.Dense, y, w []float64) []float64 {
		g := gradient(x, y, w)
		g[i] *= 1.001
		return g
	}
	return m
}

func TestBuiltInModels(t *testing.T) {
	d := sample(50, 0, 1, 30, 0.01)
	for _, m := range []graph.Model{graph.Linear(), graph.Huber(0.7), graph.Logistic(), graph.Softmax(), graph.MLP(graph.Tanh, 4, 3), graph.MLP(graph.ReLU, 4, 3)} {
		for _, m.L2 = range []float64{0, 0.3} {
			gradcheck.Test(t, m)
			for _, atZero := range []bool{false, true} {
				r := check(t, m, d, gradcheck.Settings{AtZero: atZero})
				if r.OK && r.Formula != "" {
					r = check(t, m, d, gradcheck.Settings{AtZero: atZero, Hand: r.Formula})
				}
				if !r.OK || math.IsNaN(r.Coordinates[0].Hand) != (m.Name == "mlp") {
					t.Errorf("%s with L2 %v:\n%v", m.Name, m.L2, r)
				}
			}
		}
	}
}

func TestPenaltiesInTheTargetsUnits(t *testing.T) {
	d := sample(50, 100, 1, 1)
	d.Units = graph.Units{Center: 5, Scale: 100}
	m := graph.Model{L1: 0.3, L2: 0.2}
	m.Build = func(s *graph.Scope) (prediction, loss *G.Node) {
		prediction = s.InTargetUnits(G.Must(G.Mul(s.X, s.Param("w", s.Features()))))
		return prediction, G.Must(graph.MSE(s.Y, prediction))
	}
	m.Hand.Formula = "200/N * X.T @ (100 * X @ w + 5 - y)"
	m.Hand.Gradient = func(x *mat.Dense, y, w []float64) []float64 {
		gradient := make([]float64, len(w))
		for i := range y {
			row := x.RawRowView(i)
			floats.AddScaled(gradient, 200*(100*floats.Dot(row, w)+5-y[i])/float64(len(y)), row)
		}
		return gradient
	}
	r := check(t, m, d, gradcheck.Settings{})
	if r.OK {
		r = check(t, m, d, gradcheck.Settings{Hand: r.Formula})
	}
	if !r.OK {
		t.Error(r)
	}
}

func TestNumbersAtZero(t *testing.T) {
	d := graph.Data{
		X: tensor.New(tensor.WithShape(2, 2), tensor.WithBacking([]float64{1, 2, 3, 4})),
		Y: tensor.New(tensor.WithShape(2, 1), tensor.WithBacking([]float64{5, 6})),
	}
	r := check(t, graph.Linear(), d, gradcheck.Settings{AtZero: true})
	for i, want := range []float64{-23, -34} {
		if c := r.Coordinates[i]; c.Autodiff != want || c.Hand != want || math.Abs(c.Numeric-want) > 1e-6 || r.Loss != 30.5 {
			t.Errorf("got %+v and loss %v, want slopes of %v and 30.5", c, r.Loss, want)
		}
	}
}

func TestUnusualRightGradients(t *testing.T) {
	for _, hand := range []string{
		"-2 * (y - X @ beta) @ X / len(y)",
		"(2 * X.T @ X @ w - 2 * X.T @ y) / n",
		"np.mean(2 * (X.dot(w) - y)[:, None] * X, axis=0)",
		"r = X @ w - y; 2 * (X.T * r).sum(axis=1) / X.shape[0]",
		"X.T @ (sign(X @ w - y) * sqrt(4 * (X @ w - y)**2)) / N",
	} {
		if r := check(t, graph.Linear(), plain, gradcheck.Settings{Hand: hand}); !r.OK {
			t.Errorf("\n%v", r)
		}
	}
}

// checkSharp fails unless m passes on d, and is caught when any one weight's
// slope is 0.1% off.
func checkSharp(t *testing.T, m graph.Model, d graph.Data, weights ...int) {
	t.Helper()
	r := check(t, m, d, gradcheck.Settings{})
	if !r.OK || slices.ContainsFunc(r.Coordinates, func(c gradcheck.Coordinate) bool { return c.AutodiffError > 1e-4 }) {
		t.Errorf("%s, which is right:\n%v", m.Name, r)
	}
	for _, i := range weights {
		r := check(t, spoiled(m, i), d, gradcheck.Settings{})
		if worst := gradcheck.Worst(r)[0]; r.OK || worst.Name != d.Features[i] || !strings.Contains(r.Diagnosis, "factor of 1.001") {
			t.Errorf("%s, which is wrong for %s:\n%v", m.Name, d.Features[i], r)
		}
	}
}

func TestBadlyScaledData(t *testing.T) {
	for _, spread := range []float64{1e-6, 1, 1e6, 1e10} {
		d := sample(200, spread, 1e7, 1e-7, 1000, 0)
		checkSharp(t, graph.Linear(), d, 0, 1, 2, 3)
		checkSharp(t, graph.Huber(1), d, 0, 1, 2, 3)
	}
	checkSharp(t, graph.Logistic(), sample(200, 0, 1e7, 1e-7), 0, 1, 2)
}

func TestSynthetic(t *testing.T) {
	set, err := synthetic.Generate(1000, 1)
	if err != nil {
		t.Fatal(err)
	}
	checkSharp(t, graph.Linear(), graph.Data{X: set.X, Y: set.Y, Features: set.Features()}, 85)
}

func TestRawHousing(t *testing.T) {
	root := os.Getenv("DESCENT_TESTDATA")
	dir := filepath.Join(root, "housing")
	if _, err := os.Stat(filepath.Join(dir, "cal_housing.tgz")); root == "" || err != nil {
		t.Skip("set DESCENT_TESTDATA to a folder that has housing/cal_housing.tgz")
	}
	set, err := housing.Load(t.Context(), housing.Source{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	scaler := datasets.NewScaler(set, false, true)
	d := graph.Data{X: scaler.Design(set.X), Y: set.Y, Features: scaler.Names(set.Features()), Intercept: true}
	checkSharp(t, graph.Linear(), d, 0, 4, 5)
	for _, m := range []graph.Model{graph.Huber(1), graph.MLP(graph.ReLU, 4), typed(t, "mean(exp(X @ w) - y * (X @ w))")} {
		if err := gradcheck.Verify(t.Context(), build(t, m, d), 1); err != nil {
			t.Errorf("%s: %v", m.Name, err)
		}
	}
}

func TestLargeModels(t *testing.T) {
	d := sample(10, 1, slices.Repeat([]float64{1}, 299)...)
	checkSharp(t, graph.Linear(), d, 123)
	r := check(t, graph.MLP(graph.ReLU, 200, 50), d, gradcheck.Settings{})
	if !r.OK || len(r.Coordinates) != 5 || r.Coordinates[2].Name != "direction in b2" {
		t.Errorf("want a direction in each of the five parameters:\n%v", r)
	}
}

func TestKinks(t *testing.T) {
	// At zero, every weight is this far from the kink.
	for _, gap := range []string{"0", "1e-13", "1e-9", "-3e-7", "2e-6", "-1e-4"} {
		u := "(w - " + gap + ")"
		for penalty, slope := range map[string]string{"abs": "where(" + u + " >= 0, 1, -1)", "relu": "(" + u + " > 0)"} {
			m := typed(t, mse+" + 0.01 * sum("+penalty+u+")")
			if r := check(t, m, plain, gradcheck.Settings{AtZero: true, Hand: right + " + 0.01 * " + slope}); !r.OK {
				t.Errorf("%s%s:\n%v", penalty, u, r)
			}
			if r := check(t, m, plain, gradcheck.Settings{AtZero: true, Hand: right + " + 0.02"}); r.OK {
				t.Errorf("%s%s passes a slope that is on neither side:\n%v", penalty, u, r)
			}
		}
	}
	m := typed(t, mse+" + sum(penalised * abs(w))")
	r := check(t, m, plain, gradcheck.Settings{AtZero: true, Hand: "1.001 * " + right})
	if worst := gradcheck.Worst(r); r.OK || worst[0].Name != "intercept" || !worst[1].HandOK || !worst[1].Kink {
		t.Errorf("want the smooth weight to fail, and the others to be kinks:\n%v", r)
	}
}

func TestKinksBesideAHugeLoss(t *testing.T) {
	m := typed(t, "sum(abs(relu(X @ W + b) @ v - y))", formula.Param("W:d,3"), formula.Param("b:3"), formula.Param("v:3"))
	for seed := range uint64(20) {
		if r := check(t, m, sample(150, math.Pow(10, float64(7+seed%5)), 1, 1e5), gradcheck.Settings{Seed: seed}); !r.OK {
			t.Errorf("seed %d:\n%v", seed, r)
		}
	}
}

func TestLossesThatCancel(t *testing.T) {
	for _, loss := range []string{"1 - tanh(w @ w + 15)", "z = 40 + X @ w; mean(softplus(z) - z)", "(1e10 + " + mse + ") - 1e10"} {
		for seed := range uint64(3) {
			if r := check(t, typed(t, loss), plain, gradcheck.Settings{Seed: seed}); !r.OK {
				t.Errorf("%s:\n%v", loss, r)
			}
		}
	}
}

func TestSteps(t *testing.T) {
	m := typed(t, "mean(exp(X @ w))")
	r := check(t, m, plain, gradcheck.Settings{Hand: "1.001 * X.T @ exp(X @ w) / N", Steps: true})
	least := slices.MinFunc(r.Steps, func(a, b gradcheck.Step) int { return int(math.Copysign(1, a.AutodiffError-b.AutodiffError)) })
	if first, last := r.Steps[0], r.Steps[len(r.Steps)-1]; least.AutodiffError > 1e-9 || first.AutodiffError < 1e-7 || last.AutodiffError < 1e-3 {
		t.Errorf("autodiff's errors make no V: %v", r.Steps)
	}
	if math.Abs(least.HandError-0.001) > 1e-5 {
		t.Errorf("the hand gradient's error levels off at %v, want 0.001", least.HandError)
	}
	if r := check(t, m, plain, gradcheck.Settings{}); r.Steps != nil {
		t.Error("got steps without asking")
	}
}

func TestSeeds(t *testing.T) {
	at := func(seed uint64) []float64 {
		return check(t, graph.Linear(), plain, gradcheck.Settings{Seed: seed}).Weights
	}
	if !slices.Equal(at(1), at(1)) || slices.Equal(at(1), at(2)) || slices.Contains(at(0), 0) {
		t.Error("the point must follow the seed, and have no zeros")
	}
}

func TestUndefinedPlaces(t *testing.T) {
	if r := check(t, typed(t, "sum(log(w))"), plain, gradcheck.Settings{Hand: "1 / w"}); !r.OK {
		t.Errorf("a loss that needs positive weights:\n%v", r)
	}
	if r := check(t, typed(t, "sum(w**1.5)"), plain, gradcheck.Settings{AtZero: true}); !r.OK || !strings.Contains(r.String(), "unsure of 6 of the 6") {
		t.Errorf("a loss that is defined on one side only:\n%v", r)
	}
	if r := check(t, typed(t, "sqrt(w @ w)"), plain, gradcheck.Settings{AtZero: true}); r.OK || !strings.Contains(r.Diagnosis, "Autodiff gives NaN") {
		t.Errorf("a root of zero:\n%v", r)
	}
}

func TestErrors(t *testing.T) {
	panicking := graph.Linear()
	panicking.Hand.Gradient = func(_ *mat.Dense, y, _ []float64) []float64 { return y[:1000] }
	for _, c := range []struct {
		model    graph.Model
		settings gradcheck.Settings
		want     string
	}{
		{graph.Model{}, gradcheck.Settings{}, "no Build"},
		{graph.Linear(), gradcheck.Settings{Hand: "w^2"}, "powers with **"},
		{graph.MLP(graph.Tanh, 2), gradcheck.Settings{Hand: "2 * v"}, "define any of dW1, dv and dc"},
		{graph.MLP(graph.Tanh, 2), gradcheck.Settings{Hessian: "eye(2)"}, "only for one parameter"},
		{graph.MLP(graph.Tanh, 2), gradcheck.Settings{Hand: "dv = v, c; dc = 1"}, "dv is not an array"},
		{graph.Softmax(), gradcheck.Settings{Hessian: "eye(2)"}, "W is a matrix"},
		{graph.Linear(), gradcheck.Settings{At: "v = 1"}, "values for w"},
		{graph.Linear(), gradcheck.Settings{At: "zeros(d)"}, "values for w"},
		{graph.Linear(), gradcheck.Settings{At: "w = [1, 2, 3]"}, "w is a vector of 2"},
		{typed(t, "sum(log(w))"), gradcheck.Settings{At: "w = -1"}, "NaN at the given point"},
		{panicking, gradcheck.Settings{}, "panicked"},
		{typed(t, "log(-1 - w @ w)"), gradcheck.Settings{}, "at every point"},
		{typed(t, "log(w @ w)"), gradcheck.Settings{AtZero: true}, "-Inf at zero"},
	} {
		if _, err := gradcheck.Check(t.Context(), c.model, sample(9, 0, 1), c.settings); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := gradcheck.Check(ctx, graph.Linear(), plain, gradcheck.Settings{})
	for _, err := range []error{err, gradcheck.Verify(ctx, build(t, graph.Linear(), plain), 0)} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v after cancelling", err)
		}
	}
}

type recorder struct{ strings.Builder }

func (*recorder) Helper() {}

func (r *recorder) Errorf(format string, args ...any) { fmt.Fprintf(r, format, args...) }

func TestHelperFails(t *testing.T) {
	for want, m := range map[string]graph.Model{"wrong for x2": spoiled(graph.Logistic(), 2), "no Build": {}} {
		var r recorder
		if gradcheck.Test(&r, m); !strings.Contains(r.String(), want) {
			t.Errorf("got %q, want %q", r.String(), want)
		}
	}
}
