package formula_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
)

func readJSON[T any](t testing.TB, path string) (value T) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// withClasses returns a sample whose targets are so many classes.
func withClasses(rows, cols, classes int) graph.Data {
	d := sample(rows, cols)
	for i := range rows {
		d.Y.Float64s()[i] = float64((i*i + i/2) % classes)
	}
	for k := range classes {
		d.Classes = append(d.Classes, strconv.Itoa(k))
	}
	return d
}

func declaredModel(t testing.TB, loss string, params, givens []string) graph.Model {
	t.Helper()
	var declarations []formula.Declaration
	for _, p := range params {
		declarations = append(declarations, formula.Param(p))
	}
	for _, g := range givens {
		declarations = append(declarations, formula.Given(g))
	}
	m, err := formula.Model(loss, declarations...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// declare builds a loss, on the data that it needs, at seeded weights.
func declare(t testing.TB, loss string, params []string, givens ...string) *graph.Graph {
	t.Helper()
	m, d := declaredModel(t, loss, params, givens), sample(40, 4)
	switch {
	case m.NoData:
		d = graph.Data{Seed: 1}
	case m.Classifier:
		d = withClasses(40, 4, 3)
	}
	g := build(t, m, d)
	copy(g.Weights, normals(rand.New(rand.NewPCG(1, 2)), len(g.Weights)))
	return g
}

func evaluator(t testing.TB, g *graph.Graph) *formula.Evaluator {
	t.Helper()
	ev, err := formula.NewEvaluator(g)
	if err != nil {
		t.Fatal(err)
	}
	return ev
}

func compile(t testing.TB, ev *formula.Evaluator, text string) *formula.Program {
	t.Helper()
	p, err := ev.Compile(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func at(t testing.TB, a formula.Array, weights []float64) []float64 {
	t.Helper()
	values, err := a.At(weights)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

type exercise struct {
	Name, Loss, Hand, Hessian string
	Param, Given              []string
}

func TestExercisesAgreeWithAutodiff(t *testing.T) {
	for _, e := range readJSON[[]exercise](t, "testdata/exercises.json") {
		t.Run(e.Name, func(t *testing.T) {
			g := declare(t, e.Loss, e.Param, e.Given...)
			ev := evaluator(t, g)
			hand := compile(t, ev, e.Hand)
			var gradient []float64
			for _, p := range g.Layout {
				part, ok := hand.Defined("d" + p.Name)
				if !ok {
					part = hand.Last()
				}
				if param, _ := ev.Lookup(p.Name); !part.SameShape(param) {
					t.Errorf("the gradient for %s has sizes %v", p.Name, part.Sizes())
				}
				gradient = append(gradient, at(t, part, g.Weights)...)
			}
			checkAt(t, g, g.Weights, at(t, ev.Loss().Last(), g.Weights)[0], gradient)
			checkCurvature(t, g)
			if e.Hessian == "" {
				return
			}
			h, err := g.Hessian(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for i, want := range at(t, compile(t, ev, e.Hessian).Last(), g.Weights) {
				if got := h.At(i/len(g.Weights), i%len(g.Weights)); !near(got, want) {
					t.Errorf("entry %d of the Hessian is %v, want %v", i, got, want)
				}
			}
		})
	}
}

func TestEvaluatorSeesBuiltInModels(t *testing.T) {
	for _, c := range []struct {
		model graph.Model
		data  graph.Data
		hand  string // for the first parameter
	}{
		{withL2(graph.Softmax()), withClasses(9, 3, 3), "X.T @ (softmax(X @ W, axis=1) - Y) / N + 0.2 * penalised * W"},
		{graph.Logistic(), withClasses(9, 3, 2), "X.T @ (sigmoid(X @ theta) - y) / n"},
		{graph.MLP(graph.Tanh, 4, 2), sample(9, 3), "G = outer(h2 @ v + c - y, v) * (1 - h2**2); 2/N * X.T @ (G @ W2.T * (1 - h1**2))"},
	} {
		g := build(t, c.model, c.data)
		copy(g.Weights, normals(rand.New(rand.NewPCG(3, 4)), len(g.Weights)))
		if _, err := g.Backward(); err != nil {
			t.Fatal(err)
		}
		got := at(t, compile(t, evaluator(t, g), c.hand).Last(), g.Weights)
		if want := g.Gradient[:g.Layout[0].Size]; !slices.EqualFunc(got, want, near) {
			t.Errorf("%s: got %v, want %v", c.model.Name, got, want)
		}
	}
}

func TestEvaluatorFollowsTheWeights(t *testing.T) {
	g := declare(t, "r = x - 1; r @ r", []string{"x:2"})
	ev := evaluator(t, g)
	doubled, w := compile(t, ev, "2 * r").Last(), make([]float64, 2)
	for i := range 100 {
		w[0] = float64(i % 37) // more points than are remembered, and some twice
		if got, want := at(t, doubled, w), []float64{2*w[0] - 2, -2}; !slices.Equal(got, want) {
			t.Fatalf("at %v got %v, want %v", w, got, want)
		}
	}
	compile(t, ev, "r = 0; q = 1")
	if _, err := ev.Compile("q"); err == nil || at(t, compile(t, ev, "r[1]").Last(), w)[0] != -1 {
		t.Error("one formula's definitions reached the next")
	}
	if _, err := ev.Compile("r + ones(3)"); !errors.Is(err, formula.ErrShape) {
		t.Errorf("got %v, want ErrShape", err)
	}
	if _, err := ev.Compile("X"); err == nil || !strings.Contains(err.Error(), "no data") {
		t.Errorf("got %v, want to hear that there is no data", err)
	}
}

func TestPartOfALossIsAModel(t *testing.T) {
	g := declare(t, "penalty = sum(G * b**2); mean(X @ w) + penalty", []string{"w:d", "b:2"}, "G:2")
	ev := evaluator(t, g)
	penalty, _ := ev.Lookup("penalty")
	want := append(make([]float64, 4), at(t, compile(t, ev, "2 * G * b").Last(), g.Weights)...)
	checkAt(t, build(t, penalty.Model(), g.Data()), g.Weights, at(t, penalty, g.Weights)[0], want)
}

func BenchmarkEditedHand(b *testing.B) {
	e := readJSON[[]exercise](b, "testdata/exercises.json")[2]
	g := build(b, declare(b, e.Loss, e.Param).Model(), withClasses(1000, 101, 3))
	ev, edits := evaluator(b, g), 0
	for b.Loop() {
		edits++
		edited := strings.Replace(e.Hand, "1 - H", strconv.Itoa(edits)+" - H", 1)
		gradient, _ := compile(b, ev, edited).Defined("dW1")
		at(b, gradient, g.Weights)
	}
}
