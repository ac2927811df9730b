package formula_test

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula"
)

// refused reports whether there is an error, which must point into its text.
func refused(t *testing.T, err error) bool {
	t.Helper()
	if err == nil {
		return false
	}
	if e, ok := errors.AsType[*formula.Error](err); !ok || strings.Count(e.Error(), "\n") != 2 {
		t.Fatalf("got %q, want a message, a line and a caret", err)
	}
	return true
}

// mayBeLarge matches the texts whose arrays could take seconds, within the limits.
var mayBeLarge = regexp.MustCompile(`(ones|zeros|eye|identity|range)\W(?s:.*)([\d_]{3}|\d\.?[eE]|\*\*|exp)`)

// differentiate builds m, and runs its first and second derivatives.
func differentiate(t *testing.T, m graph.Model, d graph.Data, weights []float64) *graph.Graph {
	g, err := graph.New(m, d)
	if refused(t, err) {
		return nil
	}
	t.Cleanup(func() { g.Close() })
	copy(g.Weights, weights)
	if _, err := g.Backward(); err != nil {
		t.Fatal(err)
	}
	if err := g.HessianTimes(make([]float64, len(g.Weights)), g.Weights); err != nil {
		t.Fatal(err)
	}
	return g
}

// fuzzLosses builds any text as a loss, with one declaration beside w, and checks
// the graph of each that is not refused.
func fuzzLosses(f *testing.F, check func(*testing.T, *graph.Graph)) {
	f.Add("mean((X @ w - y)**2) + 0.1*np.linalg.norm(w, ord=1)", "A")
	f.Add("r = X.dot(w) - y; where(abs(r) < 1, r**2/2, log(r)).sum()/len(y)", "X:N,d")
	f.Add("sum(maximum(X * w[None, :], y.reshape(-1, 1)).mean(axis=0) @ eye(d))", "y:N")
	f.Add("-sum(y*log(1/(1+exp(-X@w))) + outer(ones(N), penalised).T**-1.5)", "b:2")
	f.Add("N, d = X.shape # sizes\nS = X @ W * w[0]; S[arange(N), y] -= 1; return log(softmax(S, dim=1))[1:, ::-1].var()", "W:d,K")
	f.Add("slogdet(A + diag(w))[1] + det(inv(A)) * prod(solve(A, array([w[0], pi]))) + trace(erf(A))", "A:2,2")
	f.Add("w = w[::-1]; sum(concatenate([[1], w[:d - 1], A[[0, 1], [1, 0]]])**3) + max(A[0] * w, keepdims=True)", "A:2,2")
	d := withClasses(3, 2, 2)
	f.Fuzz(func(t *testing.T, text, declaration string) {
		m, err := formula.Model(text, formula.Param("w:d"), formula.Given(declaration))
		if refused(t, err) || mayBeLarge.MatchString(text) || len(declaration) > len("W:d,99") {
			return
		}
		if g := differentiate(t, m, d, nil); g != nil {
			check(t, g)
		}
	})
}

func FuzzFormula(f *testing.F) {
	fuzzLosses(f, func(t *testing.T, g *graph.Graph) { at(t, evaluator(t, g).Loss().Last(), g.Weights) })
}

func FuzzExplanation(f *testing.F) {
	// Only numbers that overflow, and the limits, may keep an explanation from parsing back.
	excused := regexp.MustCompile(`name (Inf|NaN|nan)|must be finite|limit|deep`)
	fuzzLosses(f, func(t *testing.T, g *graph.Graph) {
		e, err := formula.ExplainHessian(g)
		if err == nil {
			_, err = evaluator(t, g).Compile(e.Text)
		}
		if err != nil && !excused.MatchString(err.Error()) {
			t.Fatalf("%v\nin %s", err, e.Text)
		}
	})
}

// FuzzArrays takes any text for an array in parameters of every shape. A graph
// must compute what the evaluator does.
func FuzzArrays(f *testing.F) {
	table := readJSON[numpyAnswers](f, "testdata/numpy_answers.json")
	for i, c := range table.Cases {
		if i%20 == 0 || strings.Contains(c.Text, ";") {
			f.Add(c.Text)
		}
	}
	g := table.graph(f)
	f.Fuzz(func(t *testing.T, text string) {
		ev := evaluator(t, g)
		if _, err := ev.Compile(text); refused(t, err) || mayBeLarge.MatchString(text) {
			return
		}
		p, err := ev.Compile(withResult(text, "\nsum(arctan(result))"))
		if refused(t, err) {
			return
		}
		want, err := p.Last().At(g.Weights)
		if refused(t, err) {
			return
		}
		part := differentiate(t, p.Last().Model(), g.Data(), g.Weights)
		if part == nil || !basic.Finite(want[0]) || !isSteady(t, p.Last(), g.Weights) {
			return
		}
		if got, _ := part.Forward(); !(math.Abs(got-want[0]) < 1e-6) {
			t.Errorf("the graph gives %v, and the evaluator %v", got, want[0])
		}
	})
}

// isSteady reports whether a number hardly changes when the weights are rounded
// otherwise. If it does, two right ways of computing it may differ.
func isSteady(t *testing.T, a formula.Array, weights []float64) bool {
	want, nudged := at(t, a, weights)[0], slices.Clone(weights)
	for range 20 {
		for i := range nudged {
			nudged[i] *= 1 + 1e-14*float64(i%3-1)
		}
		if !(math.Abs(at(t, a, nudged)[0]-want) < 1e-8) {
			return false
		}
	}
	return true
}
