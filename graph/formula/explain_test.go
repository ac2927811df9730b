package formula_test

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
)

func explain(t *testing.T, g *graph.Graph) formula.Explanation {
	t.Helper()
	e, err := formula.Explain(g)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func withL2(m graph.Model) graph.Model {
	m.L2 = 0.1
	return m
}

// labelled returns a sample with two classes.
func labelled(rows, cols int) graph.Data {
	d := sample(rows, cols)
	for i, y := range d.Y.Float64s() {
		d.Y.Float64s()[i] = truth(y > 0)
	}
	d.Classes = []string{"no", "yes"}
	return d
}

func TestExplain(t *testing.T) {
	for _, c := range []struct {
		model          graph.Model
		loss, gradient string
	}{
		{graph.Linear(), "mean((X @ w - y)**2)", "2/N * X.T @ (X @ w - y)"},
		{withL2(graph.Linear()), "mean((X @ w - y)**2) + 0.1 * sum(penalised * w**2)", "2/N * X.T @ (X @ w - y) + 0.2 * penalised * w"},
		{graph.Logistic(), "mean(softplus(X @ w) - y * (X @ w))", "X.T @ (sigmoid(X @ w) - y) / N"},
		{graph.Huber(1), "mean(where(abs(X @ w - y) > 1, abs(X @ w - y) - 0.5, 0.5 * (X @ w - y)**2))", "X.T @ clip(X @ w - y, -1, 1) / N"},
		{graph.Softmax(), "-mean(sum(Y * log_softmax(X @ W, axis=1), axis=1))", "X.T @ (softmax(X @ W, axis=1) - Y) / N"},
		{model(t, "norm(y - X@w)**2 / (3*N) + norm(w)"), "mean((y - X @ w)**2) / 3 + norm(w)", "w / norm(w) - 2/(3 * N) * X.T @ (y - X @ w)"},
		{model(t, "z = X@w; mean(where(z > 0, log(z), 0))"), "mean(where(X @ w > 0, log(X @ w), 0))", "X.T @ where(X @ w > 0, 1 / (X @ w), 0) / N"},
		{model(t, "mean(maximum(X@w - y, 0)**2)"), "mean(relu(X @ w - y)**2)", "2/N * X.T @ relu(X @ w - y)"},
		{model(t, "mean(X @ w)"), "mean(X @ w)", "mean(X, axis=0)"},
		{
			model(t, "p = 1/(1 + exp(-X@w)); -mean(y*log(p) + (1 - y)*log(1 - p))"),
			"mean(y * softplus(-X @ w) + (1 - y) * softplus(X @ w))", "X.T @ (sigmoid(X @ w) - y) / N",
		},
	} {
		// Sizes that coincide must not change the symbols.
		for _, d := range []graph.Data{labelled(20, 3), labelled(2, 2), labelled(1, 3), labelled(5, 1)} {
			e := explain(t, build(t, c.model, d))
			if diff := cmp.Diff([]string{c.loss, c.gradient}, slices.Concat(e.Shared, []string{e.Loss}, e.Gradients)); diff != "" {
				t.Errorf("with X %v (-want +got):\n%s", d.X.Shape(), diff)
			}
		}
		if c.model.Name == "softmax" {
			continue
		}
		r, err := gradcheck.Check(t.Context(), c.model, labelled(20, 3), gradcheck.Settings{Hand: c.gradient})
		if err != nil || !r.OK {
			t.Errorf("%s does not pass: %v\n%v", c.gradient, err, r)
		}
	}
}

func TestExplainPerceptron(t *testing.T) {
	const want = `h1 = tanh(X @ W1)
h2 = tanh(h1 @ W2 + b2)
t1 = h2 @ v + c - y
delta1 = 2/N * outer(t1, v) * (1 - h2**2)
loss = mean(t1**2)
dW1 = X.T @ ((delta1 @ W2.T) * (1 - h1**2))
dW2 = h1.T @ delta1
db2 = sum(delta1, axis=0, keepdims=True)
dv = 2/N * h2.T @ t1
dc = 2 * mean(t1)
`
	if diff := cmp.Diff(want, explain(t, build(t, graph.MLP(graph.Tanh, 20, 3), sample(20, 3))).Text); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestExplainClassifyingPerceptron(t *testing.T) {
	m := graph.MLP(graph.Tanh, 4)
	m.Classifier = true
	const want = "-mean(sum(Y * log_softmax(h @ V + c, axis=1), axis=1))"
	if got := explain(t, build(t, m, withClasses(20, 5, 3))).Loss; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExplanationsStayShort(t *testing.T) {
	const depth = 40
	repeated := model(t, "a = X @ w"+strings.Repeat("; a = sin(a) * cos(a)", depth)+"; mean(a)")
	gated := model(t, "a = w"+strings.Repeat("; a = sigmoid(a) * w + sigmoid(-a)", depth)+"; sum(a)")
	for _, m := range []graph.Model{repeated, gated, withL2(graph.MLP(graph.ReLU, slices.Repeat([]int{2}, depth)...))} {
		e := explain(t, build(t, m, tiny))
		if size := len(e.Loss + strings.Join(slices.Concat(e.Shared, e.Gradients), "")); size > 250*depth {
			t.Errorf("%s: %d layers take %d bytes", m.Name, depth, size)
		}
	}
	g := build(t, repeated, tiny)
	w := []float64{0.1, 0.2}
	pasted, err := formula.Gradient(explain(t, g).Gradients[0], tiny, w)
	if err != nil {
		t.Fatal(err)
	}
	checkAt(t, g, w, evaluate(t, explain(t, g).Loss, tiny, w), pasted)
}

func TestExplainReadsTheGraph(t *testing.T) {
	custom := func(loss func(w *G.Node) *G.Node) formula.Explanation {
		return explain(t, build(t, graph.Model{Build: func(s *graph.Scope) (_, _ *G.Node) {
			w := s.Param("w", s.Features())
			return w, G.Must(G.Sum(loss(w)))
		}}, sample(5, 3)))
	}
	wrong := array.Custom("square", func(x ...*G.Node) *G.Node { return array.Square(x[0]) },
		func(x G.Nodes, _, dy *G.Node) G.Nodes { return G.Nodes{array.Mul(array.Mul(3, x[0]), dy)} })
	if got := custom(func(w *G.Node) *G.Node { return wrong(w) }); got.Loss != "sum(w**2)" || got.Gradients[0] != "3 * w" {
		t.Errorf("got %s, want the custom op's wrong gradient", got.Text)
	}
	// BinaryXent removes a node, which upsets gorgonia's index of the others.
	entropy := func(w *G.Node) *G.Node { return G.Must(G.BinaryXent(G.Must(G.Sigmoid(w)), w)) }
	if got := custom(entropy).Loss; got != "sum(w * softplus(-w) + (1 - w) * softplus(w))" {
		t.Errorf("got %s for BinaryXent", got)
	}
	if got := custom(func(w *G.Node) *G.Node { return G.Must(G.Slice(w, G.S(0, 2))) }).Loss; !strings.Contains(got, "0:2") {
		t.Errorf("got %s, want the slice as gorgonia names it", got)
	}
}

func TestDOT(t *testing.T) {
	m := graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		prediction = G.Must(graph.Predict(s.X, s.Param(`w"\N&lt;`, s.Features())))
		return prediction, G.Must(graph.MSE(s.Y, prediction))
	}}
	draw := func() string {
		text, err := formula.DOT(build(t, m, sample(7, 3)))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	text := draw()
	if text != draw() {
		t.Error("two drawings of one model differ")
	}
	if strings.Count(text, `\n7×3`) != 1 || !strings.Contains(text, `"einsum('ji,j->i')\n3"`) || !strings.Contains(text, `"∂loss/∂w\"\\N&amp;lt;\n3"`) {
		t.Errorf("want the gradient for w, by its name, and none for X:\n%s", text)
	}
	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed")
	}
	dot := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	dot.Stdin = strings.NewReader(text)
	if svg, err := dot.Output(); err != nil || !bytes.Contains(svg, []byte(`>w&quot;\N&amp;lt;<`)) {
		t.Errorf("Graphviz did not keep the name as text: %v\n%s", err, svg)
	}
}
