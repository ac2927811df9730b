package formula_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/formula"
)

func TestWhatALossNeeds(t *testing.T) {
	for _, c := range []struct {
		loss, param, given string
		classifier, noData bool
	}{
		{"sum(x * A)", "x:2", "A", false, true},
		{"sum((X @ beta - y)**2)", "beta:2", "X:40,2", false, false},
		{"sum((X - y)**2)", "X:2,2", "y:2", false, true},
		{"N, K = A.shape; N * K * x", "x", "A:2,3", false, true},
		{"K * x", "x", "K", false, true},
		{"sum(x * A)", "x:d", "A", false, false},
		{"sum(x * d)", "x:d", "d", false, false},
		{"x * A * n", "x", "A", false, false},
		{"sum(x * A)", "x", "A:K", true, false},
		{"sum(Y) * x * A", "x", "A", true, false},
	} {
		g := declare(t, c.loss, []string{c.param}, c.given)
		if m := g.Model(); m.Classifier != c.classifier || m.NoData != c.noData {
			t.Errorf("%s: Classifier is %v and NoData %v", c.loss, m.Classifier, m.NoData)
		}
		if got, err := g.Forward(); err != nil || !near(got, at(t, evaluator(t, g).Loss().Last(), g.Weights)[0]) {
			t.Errorf("%s: the graph's %v, %v differs from the evaluator's", c.loss, got, err)
		}
	}
}

func TestGivensAreSeededNormals(t *testing.T) {
	given := func(name string, seed uint64, declared ...string) []float64 {
		g := build(t, declare(t, "x", []string{"x"}, declared...).Model(), graph.Data{Seed: seed})
		a, _ := evaluator(t, g).Lookup(name)
		return at(t, a, g.Weights)
	}
	a := given("A", 1, "A:100,100")
	if mean, deviation := stat.MeanStdDev(a, nil); max(mean, -mean, deviation-1, 1-deviation) > 0.04 {
		t.Errorf("the mean is %v and the deviation %v", mean, deviation)
	}
	if !slices.Equal(a, given("A", 1, "B:3", "A:100,100")) {
		t.Error("another given changed the numbers")
	}
	if a[0] == given("A", 2, "A")[0] || a[0] == given("B", 1, "B")[0] {
		t.Error("another seed or name gave the same numbers")
	}
}

func TestAGivenMayHaveAValue(t *testing.T) {
	given := func(name string, declared ...string) []float64 {
		g := build(t, declare(t, "x", []string{"x"}, declared...).Model(), graph.Data{Seed: 1})
		a, _ := evaluator(t, g).Lookup(name)
		return at(t, a, g.Weights)
	}
	if got := given("b", "a = 0.5", "b = a * arange(3)"); !slices.Equal(got, []float64{0, 0.5, 1}) {
		t.Errorf("got %v", got)
	}
	for draw, want := range map[string][2]float64{
		"randn(100, 100)":                  {0, 1},
		"randn(10000) - randn(10000)":      {0, math.Sqrt2},
		"np.random.rand(10000)":            {0.5, math.Sqrt(1.0 / 12)},
		"normal(3, 0.5, size=(100, 100))":  {3, 0.5},
		"uniform(-1, 3, 10000)":            {1, math.Sqrt(16.0 / 12)},
		"np.random.randint(3, size=10000)": {1, math.Sqrt(2.0 / 3)},
		"randint(2, 4, 10000)":             {2.5, 0.5},
	} {
		mean, deviation := stat.MeanStdDev(given("a", "a = "+draw), nil)
		if max(math.Abs(mean-want[0]), math.Abs(deviation-want[1])) > 0.04*want[1] {
			t.Errorf("%s has mean %v and standard deviation %v, want %v", draw, mean, deviation, want)
		}
	}
}

func TestPenalisedFollowsTheFeatures(t *testing.T) {
	g := declare(t, "b + sum(penalised * W)", []string{"b", "W:d,2"})
	checkAt(t, g, make([]float64, 9), 0, []float64{1, 0, 0, 1, 1, 1, 1, 1, 1})
}

func TestRefusalsComeBeforeAllocation(t *testing.T) {
	tall := withClasses(6000, 2, 3)
	for _, c := range []struct{ loss, params, want string }{
		{"x", "x: ", "a size is"},
		{"x", "x:0", "a size is"},
		{"x", "x:" + strings.Repeat("1,", 32) + "1", "at most 32 axes"},
		{"x", "2x", "begins with a name"},
		{"x", "x x", "taken"},
		{"x", "x z", "no slope in z"},
		{"x * w", "x", "declare it"},
		{"x * penalised", "x", "first parameter with d rows"},
		{"sum(x)", "x:99999999999999999999", "limit"},
		{"sum(x)", "x:20000000,20000000", "limit"},
		{"sum(x)", "x:N,N", "limit"},
		{"sum(x) + sum(z)", "x:15000000 z:15000000", "limit"},
		{"sum(x[:, None] * x)", "x:10000000", "limit"},
		{"sum(eye(N) * x)", "x", "limit"},
		{"sum(diag(y * x))", "x", "limit"},
		{"sum(ones(1e18) * x)", "x", "limit"},
		{"sum(ones((N, 1000000)) * x)", "x", "limit"},
		{"sum((ones((N, 10000)) * x)[::2])", "x", "limit"},
		{"sum(arange(0, 1, 1e-300) * x)", "x", "limit"},
		{"x[sum(eye(20000))]", "x:2", "limit"},
		{"v = ones(20000000) * x; sum(concatenate([v, v]))", "x", "limit"},
		{"det(x)", "x:2000,2000", "limit"},
	} {
		var declarations []formula.Declaration
		for param := range strings.FieldsSeq(c.params) {
			declarations = append(declarations, formula.Param(param))
		}
		var err error
		bytes := memtest.Bytes(t, func() {
			var m graph.Model
			if m, err = formula.Model(c.loss, declarations...); err == nil {
				_, err = graph.New(m, tall)
			}
		})
		if e, ok := errors.AsType[*formula.Error](err); !ok || !strings.Contains(e.Message, c.want) || bytes > 1<<20 {
			t.Errorf("%s with %s: got %v after %d bytes, want %q at once", c.loss, c.params, err, bytes, c.want)
		}
	}
}

var rowWiseLosses = []string{
	"P = softmax(X @ W, axis=1); -mean(sum(Y * log(P), axis=1)) + 0.1 * sum(W**2)",
	"S = X @ W; mean(logsumexp(S, axis=1) - S[arange(N), y])",
	"-mean(log(softmax(X @ W, axis=1)[range(N), y]))",
	"S = X @ W; M = maximum(0, S - S[arange(N), y][:, None] + 1); M[arange(N), y] = 0; sum(M) / N",
	"S = X @ W; mean((S + 1 - eye(K)[y]).max(axis=1) - sum(S * Y, axis=1))",
	"S = X[:, 1:] @ W[1:] + W[0]; mean(S.var(axis=1) + erf(S[:, 0]) + prod(S[:, :5], axis=1))",
	"S = X @ W; mean(where(Y, log(S**2 + 1), S / norm(W + 1)))",
}

func TestRowWiseLossesAreNeverStored(t *testing.T) {
	const rows, classes = 20_000, 100
	d := withClasses(rows, 3, classes)
	for _, loss := range rowWiseLosses {
		m := declare(t, loss, []string{"W:d,K"}).Model()
		var g *graph.Graph
		bytes := memtest.Bytes(t, func() {
			g = build(t, m, d)
			if _, err := g.Backward(); err != nil {
				t.Fatal(err)
			}
		})
		if !g.RowWise || bytes > 8*rows*classes/2 {
			t.Errorf("%s: RowWise is %v, and a gradient allocated %d bytes", loss, g.RowWise, bytes)
		}
	}
}

func TestMixedRowsAreNotRowWise(t *testing.T) {
	for _, loss := range []string{
		"mean(((X @ w)[::-1] - y)**2)",
		"mean((X @ w - y[::-1])**2)",
		"mean((softmax(X @ w) - y)**2)",
		"mean(((X * w).reshape(d, N).sum(axis=0) - y)**2)",
		"mean((solve(X @ X.T + eye(N), X @ w) - y)**2)",
	} {
		if declare(t, loss, nil).RowWise {
			t.Errorf("%s is taken for a sum over rows", loss)
		}
	}
}

func TestCallsAreNoted(t *testing.T) {
	texts := []string{
		"softmax(W, axis=1)", "var(W, axis=0, keepdims=True, ddof=1)", "W[1:, ::-1]", "W[0, [1, 2]]", "clip(W, None, 1)",
		"array([b, b])", "norm(b, ord=inf)", "reshape(W, (-1,))", "Y[arange(N), y]", "eye(K)", "concatenate([W, W], axis=1)",
	}
	for _, text := range texts {
		g := declare(t, "r = "+text+"; sum(r) + sum(W) + sum(b)", []string{"W:d,K", "b:2"})
		r := g.Notes().Definitions[0]
		call, _ := g.Notes().Calls[r.Node]
		var names []any
		for _, n := range call.Operands {
			names = append(names, nameOf(n))
		}
		array, _ := evaluator(t, g).Lookup(r.Name)
		if got := fmt.Sprintf(call.Format(), names...); got != text || !slices.Equal(call.Sizes, array.Sizes()) {
			t.Errorf("%s is noted as %s of sizes %v", text, got, call.Sizes)
		}
	}
}

func nameOf(n *G.Node) string {
	if n.IsScalar() {
		return fmt.Sprint(n.Value())
	}
	return n.Name()
}

func TestFirstVersionKeepsItsMeaning(t *testing.T) {
	const loss = "unused = X @ y; sum(np.max(w, 0)) + sum(min(0, w)) + sum((w > 0) + (w > 1) - (w > 5)) + sum(-(w < 0))"
	m, err := formula.FromSpec(graph.Spec{Kind: "formula", Loss: loss})
	if err != nil {
		t.Fatal(err)
	}
	checkAt(t, build(t, m, tiny), tinyW, 2, []float64{1, 1})
}

func BenchmarkTypedClassifier(b *testing.B) {
	d := withClasses(100_000, 20, 10)
	models := []graph.Model{graph.Softmax()}
	for _, loss := range rowWiseLosses[:4] {
		models = append(models, declare(b, loss, []string{"W:d,K"}).Model())
	}
	for _, m := range models {
		b.Run(m.Name, func(b *testing.B) {
			g := build(b, m, d)
			for b.Loop() {
				if _, err := g.Backward(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
