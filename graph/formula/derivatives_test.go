package formula_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
)

// checkCurvature compares the gradient, and the Hessian times a direction, with
// central differences at g's weights.
func checkCurvature(t *testing.T, g *graph.Graph) {
	t.Helper()
	const step = 1e-6
	w := slices.Clone(g.Weights)
	v := normals(rand.New(rand.NewPCG(5, 6)), len(w))
	along := func(distance float64) (float64, []float64) {
		floats.AddScaledTo(g.Weights, w, distance, v)
		loss, err := g.Backward()
		if err != nil {
			t.Fatal(err)
		}
		return loss, slices.Clone(g.Gradient)
	}
	lossAhead, ahead := along(step)
	lossBehind, behind := along(-step)
	_, gradient := along(0)
	tolerance := 1e-6 * (1 + floats.Norm(gradient, 2))
	if got, want := floats.Dot(gradient, v), (lossAhead-lossBehind)/(2*step); !(max(got-want, want-got) <= tolerance) {
		t.Errorf("the slope is %v, and differences give %v", got, want)
	}
	got, want := make([]float64, len(w)), floats.SubTo(ahead, ahead, behind)
	floats.Scale(1/(2*step), want)
	if err := g.HessianTimes(got, v); err != nil {
		t.Fatal(err)
	}
	if !(floats.Distance(got, want, 2) <= tolerance+1e-6*floats.Norm(want, 2)) {
		t.Errorf("the Hessian's product is %v, and differences give %v", got, want)
	}
}

// withWeights builds a loss at the given weights.
func withWeights(t *testing.T, loss, param string, w ...float64) *graph.Graph {
	t.Helper()
	g := declare(t, loss, []string{param})
	copy(g.Weights, w)
	return g
}

// These are polynomials, or smooth, at points where the usual rules divide by zero.
func TestDerivativesAtZerosAndSingularMatrices(t *testing.T) {
	for _, c := range []struct {
		loss, param string
		w           []float64
	}{
		{"prod(x)", "x:5", []float64{2, 0, 3, -1, 4}},
		{"prod(x)", "x:5", []float64{2, 0, 3, 0, 4}},
		{"sum(prod(x, axis=1)**2 + prod(x, axis=0)[:2])", "x:2,3", []float64{0, 1, 2, 3, 0, 5}},
		{"det(x)", "x:1,1", []float64{0}},
		{"det(x)", "x:2,2", []float64{0, 0, 0, 0}},
		{"det(x)", "x:3,3", []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}},
		{"det(x)", "x:3,3", []float64{1, 2, 3, 2, 4, 6, -1, -2, -3}},
		{"det(x)", "x:3,3", []float64{0, 1, 0, 1, 0, 0, 0, 0, 0}},
		{"sum((x[0] * arange(3)) ** x[1])", "x:2", []float64{1.5, 2.5}},
		{"sum(logaddexp(x, x[::-1])) + logsumexp(x) + softmax(x)[0]", "x:2", []float64{1, 1}},
		{"where(x[0, 0] > 5, log(det(x)) + sum(inv(x)), sum(x**2))", "x:2,2", []float64{1, 1, 1, 1}},
	} {
		t.Run(c.loss, func(t *testing.T) { checkCurvature(t, withWeights(t, c.loss, c.param, c.w...)) })
	}
}

func TestExactGradients(t *testing.T) {
	const third = 1.0 / 3
	for _, c := range []struct {
		loss, param string
		w           []float64
		want        float64
		gradient    []float64
	}{
		// Ties share the gradient.
		{"max(x)", "x:4", []float64{0.1, 0.1, 0, 0.1}, 0.1, []float64{third, third, 0, third}},
		{"sum(x.min(axis=1))", "x:2,2", []float64{1, 1, 3, 2}, 3, []float64{0.5, 0.5, 0, 1}},
		{"std(x)", "x:2", []float64{1, 1}, 0, []float64{0, 0}},
		// The textbook's forms overflow.
		{"-log(softmax(x))[0]", "x:2", []float64{-1000, 1000}, 2000, []float64{-1, 1}},
		{"-log(softmax(x)[0])", "x:2", []float64{-1000, 1000}, 2000, []float64{-1, 1}},
		{"e = exp(x); -sum(log(e / e.sum(axis=1, keepdims=True))[:, 0])", "x:1,2", []float64{-1000, 1000}, 2000, []float64{-1, 1}},
		{"log(sum(exp(x)))", "x:2", []float64{1000, 1000}, 1000 + math.Ln2, []float64{0.5, 0.5}},
		{"log(exp(x[0]) + exp(x[1]))", "x:2", []float64{-2000, -1000}, -1000, []float64{0, 1}},
		{"sum(log(cosh(x)))", "x:2", []float64{-1000, 0}, 1000 - math.Ln2, []float64{-1, 0}},
		{"log(det(1e200 * x))", "x:2,2", []float64{1, 0, 0, 1}, 400 * math.Ln10, []float64{1, 0, 0, 1}},
		{"exp(50) * logaddexp(x[0] - 50, x[1])", "x:2", []float64{0, 0}, 1, []float64{1, math.Exp(50)}},
		{"sum(where(abs(x) < 10, x, (x * 1e200)**2))", "x:2", []float64{1, -2}, -1, []float64{1, 1}},
		{"softmax(where(x > 0, x, -inf))[0]", "x:3", []float64{1, -1, 1}, 0.5, []float64{0.25, 0, -0.25}},
	} {
		t.Run(c.loss, func(t *testing.T) { checkAt(t, withWeights(t, c.loss, c.param), c.w, c.want, c.gradient) })
	}
}

func TestSlicesThatGorgoniaWouldMerge(t *testing.T) {
	w, want := make([]float64, 300), make([]float64, 300)
	w[0], w[256] = 1, 10
	want[0], want[1], want[256], want[257] = 1, 1, -1, -1
	checkAt(t, withWeights(t, "sum(x[0:2] - x[256:258])", "x:300"), w, -9, want)
}

func TestConfidentClassifiersStayFinite(t *testing.T) {
	const softmax = "P = softmax(1e4 * X @ W, axis=1); "
	want := declare(t, "S = 1e4 * X @ W; mean(logsumexp(S, axis=1) - sum(Y * S, axis=1))", []string{"W:d,K"})
	loss, err := want.Backward()
	if err != nil || loss < 1000 {
		t.Fatalf("got %v, %v, want a loss whose probabilities underflow", loss, err)
	}
	for _, text := range []string{"-mean(log(P[arange(N), y]))", "-mean(log(sum(P * Y, axis=1)))", "-sum(Y * log(P)) / N"} {
		checkAt(t, declare(t, softmax+text, []string{"W:d,K"}), want.Weights, loss, want.Gradient)
	}
}

// The machine cuts rows into tiles, which the table's few rows never fill.
func TestIndicesAcrossTiles(t *testing.T) {
	const loss = "S = X[:, 1:] @ W[1:] + W[0]; z = S[:, 0] * S[:, [2, 2]].sum(axis=1); mean(tanh(z[1:] - z[:-1])) + mean(erf(S[arange(N), y])) + mean(S[::-7]**2)"
	g := build(t, declare(t, loss, []string{"W:d,K"}).Model(), withClasses(3001, 5, 3))
	copy(g.Weights, normals(rand.New(rand.NewPCG(7, 8)), len(g.Weights)))
	want := at(t, evaluator(t, g).Loss().Last(), g.Weights)[0]
	if got, err := g.Forward(); err != nil || !near(got, want) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
	checkCurvature(t, g)
}
