package gradcheck_test

import (
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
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

func TestWrongOps(t *testing.T) {
	const inverseSqrt = "InverseSqrt is wrong, so use Inverse(Sqrt(x))"
	for _, c := range []struct {
		model graph.Model
		want  string
	}{
		{extended(1, ofSquares(G.InverseSqrt)), inverseSqrt},
		{extended(1e-14, ofSquares(G.InverseSqrt)), inverseSqrt},
		{extended(1, ofSquares(G.Log2)), "Log2 is wrong, so use Log(x)"},
		{extended(1, func(w, _ *G.Node) *G.Node { return G.Must(G.OuterProd(w, G.Must(G.Exp(w)))) }), "OuterProd is wrong, so use Mul"},
		{extended(1, func(w, z *G.Node) *G.Node { return G.Must(G.OuterProd(w, z)) }), "OuterProd is wrong, so use Mul"},
		{extended(1, func(w, z *G.Node) *G.Node {
			return G.Must(G.ApplyOp(skewed{G.Must(G.Sin(w)).Op().(G.SDOp)}, z))
		}), `the op "skewed" is wrong`},
		{extended(1, func(w, _ *G.Node) *G.Node { // every element ties
			return G.Must(G.Max(G.Must(G.Add(G.Must(G.Sub(w, w)), G.Must(G.Sum(w))))))
		}), "ties in a Max"},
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
		"z = X @ w; " + right + " + X.T @ (2 * z / (1 + z**2)) / log(2)": "hand gradient agrees",
		right: "hand gradient disagrees",
	} {
		if r := check(t, extended(1, ofSquares(G.Log2)), plain, gradcheck.Settings{Hand: hand}); r.OK || !strings.Contains(r.Diagnosis, want) {
			t.Errorf("got %q, want %q", r.Diagnosis, want)
		}
	}
}

func TestVerifyAcceptsRightGradients(t *testing.T) {
	models := map[string]graph.Model{
		"logistic": graph.Logistic(), "softmax": graph.Softmax(), "huber": graph.Huber(1), "relu": graph.MLP(graph.ReLU, 5),
		// These have a suspect op, but no wrong gradient.
		"log2 of data": extended(1, func(_, z *G.Node) *G.Node {
			return G.Must(G.Mul(z, G.Must(G.Log2(G.Must(G.Exp(z.Graph().ByName("y")[0]))))))
		}),
		"symmetric outer": extended(1, func(w, _ *G.Node) *G.Node { return G.Must(G.OuterProd(w, w)) }),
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
