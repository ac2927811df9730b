package gradcheck_test

import (
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/gradcheck"
)

func build(t *testing.T, m graph.Model, d graph.Data) *graph.Graph {
	t.Helper()
	g, err := graph.New(m, d)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Close() })
	return g
}

// extended returns least squares plus a share of the sum of another term.
func extended(share float64, term func(w, z *G.Node) *G.Node) graph.Model {
	return graph.Model{Build: func(s *graph.Scope) (z, loss *G.Node) {
		w := s.Param("w", s.Features())
		z = G.Must(graph.Predict(s.X, w))
		extra := G.Must(G.Mul(G.NewConstant(share), G.Must(G.Sum(term(w, z)))))
		return z, G.Must(G.Add(G.Must(graph.MSE(s.Y, z)), extra))
	}}
}

func ofSquares(op func(*G.Node) (*G.Node, error)) func(w, z *G.Node) *G.Node {
	return func(_, z *G.Node) *G.Node { return G.Must(op(G.Must(G.Add(G.Must(G.Square(z)), G.NewConstant(1.0))))) }
}

// skewed is an op that no list knows: a sine whose gradient is 0.1% too large.
type skewed struct{ G.SDOp }

func (skewed) String() string { return "skewed" }

func (s skewed) SymDiff(inputs G.Nodes, output, gradient *G.Node) (G.Nodes, error) {
	return s.SDOp.SymDiff(inputs, output, G.Must(G.Mul(gradient, G.NewConstant(1.001))))
}

// sine returns a custom op for sin(x), whose gradient is the given function of x times that of the result.
func sine(slope func(x *G.Node) *G.Node) func(w, z *G.Node) *G.Node {
	custom := array.Custom("sine", func(x ...*G.Node) *G.Node { return array.Sin(x[0]) },
		func(x G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{array.Mul(slope(x[0]), dy)} })
	return func(_, z *G.Node) *G.Node { return custom(z) }
}

func twiceTheCosine(x *G.Node) *G.Node { return array.Mul(2, array.Cos(x)) }

func TestWrongOps(t *testing.T) {
	const doubled = `for operand 1 of the op "sine", the backward function differs from autodiff through the forward one: it is 2 times what it should be`
	for _, c := range []struct {
		model graph.Model
		want  string
	}{
		{extended(1, sine(twiceTheCosine)), doubled},
		{extended(1e-14, sine(twiceTheCosine)), doubled},
		{extended(1, sine(array.Sin)), "element 0 is"},
		{extended(1, func(w, z *G.Node) *G.Node {
			return G.Must(G.ApplyOp(skewed{G.Must(G.Sin(w)).Op().(G.SDOp)}, z))
		}), `the op "skewed" is wrong`},
	} {
		if err := gradcheck.Verify(t.Context(), build(t, c.model, plain), 1); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Verify: got %v, want %q", err, c.want)
		}
		r, err := gradcheck.Check(t.Context(), c.model, plain, gradcheck.Settings{})
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && (r.OK || !strings.Contains(r.Diagnosis, c.want)) {
			t.Errorf("Check: got %v and\n%v\nwant %q", err, r, c.want)
		}
	}
}

func TestHandAgainstWrongAutodiff(t *testing.T) {
	for hand, want := range map[string]string{
		right + " + X.T @ cos(X @ w)": "hand gradient agrees",
		right:                         "hand gradient disagrees",
	} {
		if r := check(t, extended(1, sine(twiceTheCosine)), plain, gradcheck.Settings{Hand: hand}); r.OK || !strings.Contains(r.Diagnosis, want) {
			t.Errorf("got %q, want %q", r.Diagnosis, want)
		}
	}
}

func TestVerifyAcceptsRightGradients(t *testing.T) {
	models := map[string]graph.Model{
		"logistic": graph.Logistic(), "softmax": graph.Softmax(), "huber": graph.Huber(1), "relu": graph.MLP(graph.ReLU, 5),
		"custom": extended(1, sine(array.Cos)),
	}
	for _, loss := range []string{
		"mean(abs(X @ w - y))", "mean(exp(50 * X @ w))", "mean(exp(exp(X @ w)))", "mean(log(X @ w))", "sum(sqrt(w))",
		"mean(1 / (X @ w))", "mean(sin(1e6 * X @ w))", "mean(tanh(1e4 * X @ w))", "mean(sqrt(abs(X @ w)))",
		"mean((X @ w > 0) * y) + 1e-3 * w @ w", "mean(sign(X @ w - y) + 0 * X @ w)", "mean(where(X @ w > y, 5 + X @ w, 0))",
		"(1e10 + " + mse + ") - 1e10 + w @ w", "(1e15 + " + mse + ") - 1e15", "1e300 * " + mse, "1e-300 * " + mse,
	} {
		models[loss] = typed(t, loss)
	}
	for name, m := range models {
		for _, d := range []graph.Data{sample(300, 0, 1, 1), sample(20, 0, 1e5, 1e-5)} {
			g := build(t, m, d)
			for seed, start := range []float64{0, 0, 1, -30, 1e3, 1e12} {
				for i := range g.Weights {
					g.Weights[i] = start
				}
				if err := gradcheck.Verify(t.Context(), g, uint64(seed)); err != nil {
					t.Errorf("%s from %v on %v: %v", name, start, d.X.Shape(), err)
				}
				if slices.Min(g.Weights) != start || slices.Max(g.Weights) != start {
					t.Errorf("%s: the weights went from %v to %v", name, start, g.Weights)
				}
			}
		}
	}
}

func TestManyKinksAndJumps(t *testing.T) {
	d := sample(200_000, 1, 1)
	for _, loss := range []string{"mean(abs(X @ w - y))", "mean((X @ w > y) + 0.01 * X @ w)"} {
		m := typed(t, loss)
		if err := gradcheck.Verify(t.Context(), build(t, m, d), 1); err != nil {
			t.Errorf("%s: %v", loss, err)
		}
		if r := check(t, m, d, gradcheck.Settings{}); !r.OK {
			t.Errorf("%s:\n%v", loss, r)
		}
	}
}

// counted is a sine that counts its runs.
type counted struct {
	G.SDOp
	runs *int
}

func (c counted) Do(args ...G.Value) (G.Value, error) {
	*c.runs++
	return c.SDOp.Do(args...)
}

func (counted) String() string { return "counted" }

func TestVerifyTakesThreePasses(t *testing.T) {
	runs := 0
	m := extended(1, func(w, z *G.Node) *G.Node {
		return G.Must(G.ApplyOp(counted{G.Must(G.Sin(w)).Op().(G.SDOp), &runs}, z))
	})
	if err := gradcheck.Verify(t.Context(), build(t, m, plain), 1); err != nil || runs != 3 {
		t.Errorf("got %d passes and %v, want 3", runs, err)
	}
}

// gorgonia's own gradients of the first five are wrong, and those of the rest are not the loss's slope.
func TestGradientsThatAreRepairedOrMeant(t *testing.T) {
	for name, term := range map[string]func(w, z *G.Node) *G.Node{
		"InverseSqrt":       ofSquares(G.InverseSqrt),
		"Log2":              ofSquares(G.Log2),
		"OuterProd":         func(w, _ *G.Node) *G.Node { return G.Must(G.OuterProd(w, G.Must(G.Exp(w)))) },
		"long OuterProd":    func(w, z *G.Node) *G.Node { return G.Must(G.OuterProd(w, z)) },
		"ties in Max":       func(w, _ *G.Node) *G.Node { return G.Must(G.Max(G.Must(G.Add(G.Must(G.Sub(w, w)), G.Must(G.Sum(w)))))) },
		"a detached factor": func(_, z *G.Node) *G.Node { return array.Mul(array.Detach(array.Exp(z)), array.Sin(z)) },
		"straight through": func(_, z *G.Node) *G.Node {
			return array.Square(array.Add(z, array.Detach(array.Sub(array.Floor(z), z))))
		},
	} {
		m := extended(1, term)
		if err := gradcheck.Verify(t.Context(), build(t, m, plain), 1); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if r := check(t, m, plain, gradcheck.Settings{}); !r.OK {
			t.Errorf("%s:\n%v", name, r)
		}
	}
}
