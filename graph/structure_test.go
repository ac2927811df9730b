package graph_test

import (
	"fmt"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
)

func typed(loss string) graph.Model {
	m, err := formula.Model(loss)
	if err != nil {
		panic(err)
	}
	return m
}

// onProduct returns the model that predicts X·w, with the given loss of that.
func onProduct(loss func(s *graph.Scope, z *G.Node) *G.Node) graph.Model {
	return graph.Model{Build: func(s *graph.Scope) (_, _ *G.Node) {
		z := G.Must(G.Mul(s.X, s.Param("w", s.Features())))
		return z, loss(s, z)
	}}
}

// squaredError returns the model with the given prediction and its mean squared error.
func squaredError(predict func(s *graph.Scope) *G.Node) graph.Model {
	return graph.Model{Build: func(s *graph.Scope) (_, _ *G.Node) {
		z := predict(s)
		return z, G.Must(graph.MSE(s.Y, z))
	}}
}

var biasFirst = squaredError(func(s *graph.Scope) *G.Node {
	return G.Must(G.Add(s.Bias("b"), G.Must(G.Mul(s.X, s.Param("w", s.Features())))))
})

// transposed has a row of weights for each of its three outputs.
var transposed = squaredError(func(s *graph.Scope) *G.Node {
	z := G.Must(G.Mul(s.X, G.Must(G.Transpose(s.Param("W", 3, s.Features())))))
	return G.Must(G.Sum(G.Must(G.Tanh(z)), 1))
})

// traits lists the fields of s that are true.
func traits(s graph.Structure) string {
	var words []string
	for i, is := range []bool{s.RowWise, s.Penalty, s.Piecewise, s.Network, s.Linear, s.Invariant, s.LeastSquares} {
		if is {
			words = append(words, []string{"rows", "penalty", "pieces", "network", "linear", "invariant", "squares"}[i])
		}
	}
	return strings.Join(words, " ")
}

func TestStructureIsReadFromTheGraph(t *testing.T) {
	const (
		squares = "rows linear invariant squares"
		smooth  = "rows linear invariant"
		kinked  = "rows pieces linear invariant"
		pooled  = "linear invariant"
	)
	custom := func(z *G.Node) *G.Node { return G.Must(G.ApplyOp(customOp{name: "custom"}, z)) }
	type testCase struct {
		model graph.Model
		want  string
	}
	cases := map[string]testCase{
		"linear":     {graph.Linear(), squares},
		"huber":      {graph.Huber(1), kinked},
		"logistic":   {graph.Logistic(), smooth},
		"softmax":    {graph.Softmax(), "rows linear invariant"},
		"tanh":       {graph.MLP(graph.Tanh, 3), "rows network"},
		"relu":       {graph.MLP(graph.ReLU, 3, 3), "rows pieces network"},
		"bias first": {biasFirst, smooth},
		"transposed": {transposed, smooth},
		"MeanSquare": {onProduct(func(s *graph.Scope, z *G.Node) *G.Node { return s.MeanSquare(G.Must(G.Sub(s.Y, z))) }), squares},
		"custom op":  {onProduct(func(_ *graph.Scope, z *G.Node) *G.Node { return G.Must(G.Mean(custom(z))) }), pooled},
		"vouched":    {onProduct(func(s *graph.Scope, z *G.Node) *G.Node { return s.Mean(custom(z)) }), smooth},
		"curved in X": {squaredError(func(s *graph.Scope) *G.Node {
			return G.Must(G.Mul(G.Must(G.Tanh(s.X)), s.Param("w", s.Features())))
		}), "rows"},
	}
	for loss, want := range map[string]string{
		"mean((X @ w - y)**2)":                         squares,
		"sum((y - X @ w)**2) / N":                      squares,
		"r = X @ w - y; r @ r / N":                     squares,
		"r = X @ w - y; 1/N * sum(r * r)":              squares,
		"mean((X @ w - y)**2) / 2":                     smooth,
		"-mean((X @ w - y)**2)":                        smooth,
		"mean((X @ w + y)**2)":                         smooth,
		"mean((X @ w - y)**4)":                         smooth,
		"mean((X @ w - y)**2) + 1":                     smooth,
		"z = X @ w; mean(exp(z)) - y @ z / N":          smooth,
		"mean((X @ w - y)**2) + 0.1 * sum(w**2)":       "rows penalty linear",
		"mean((X @ w - y)**2) + sum(abs(w))":           "rows penalty pieces linear",
		"mean(abs(X @ w - y))":                         kinked,
		"mean(abs(y) * (X @ w - y)**2)":                smooth,
		"sqrt(mean((X @ w - y)**2))":                   "pieces linear invariant",
		"r = X @ w - y; mean((r - mean(r))**2)":        pooled,
		"mean(X @ w) * mean(y * (X @ w))":              pooled,
		"mean((X @ w - y)**2) + sum((X.T @ y - w)**2)": "",
		"mean((X**2 @ w - y)**2)":                      "rows",
	} {
		cases[loss] = testCase{typed(loss), want}
	}
	// Rows, features and hidden units must not be confused when they are as many.
	for _, size := range [][2]int{{7, 4}, {4, 4}, {3, 5}, {5, 3}, {3, 3}, {1, 4}, {5, 1}} {
		for name, c := range cases {
			t.Run(fmt.Sprint(name, size), func(t *testing.T) {
				if got := traits(build(t, c.model, randomData(size[0], size[1], 2)).Structure); got != c.want {
					t.Errorf("got %q, want %q", got, c.want)
				}
			})
		}
	}
}

func TestTheLayoutFindsTheFeaturesWhereverTheyAre(t *testing.T) {
	d := randomData(3, 3, 2)
	d.Features, d.Intercept = []string{"one", "a", "b"}, true
	for _, c := range []struct {
		model  graph.Model
		spared string
	}{
		{graph.Linear(), "one"},
		{biasFirst, "b one"},
		{transposed, "W[0,one] W[1,one] W[2,one]"},
		{graph.MLP(graph.Tanh, 3, 3), "W1[one,0] W1[one,1] W1[one,2] b2[0,0] b2[0,1] b2[0,2] c"},
	} {
		g := build(t, c.model, d)
		var spared []string
		for i, name := range g.Names() {
			if !g.Penalised()[i] {
				spared = append(spared, name)
			}
		}
		if got := strings.Join(spared, " "); got != c.spared {
			t.Errorf("the penalty spares %q, want %q", got, c.spared)
		}
	}
	reversed := build(t, transposed, d).MapFeatures([]float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, func(v []float64) []float64 {
		return []float64{v[2], v[1], v[0]}
	})
	near(t, "mapped", reversed, []float64{3, 2, 1, 6, 5, 4, 9, 8, 7})
}
