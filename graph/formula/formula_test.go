package formula_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
)

func model(t *testing.T, loss string) graph.Model {
	t.Helper()
	m, err := formula.Model(loss)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func build(t testing.TB, m graph.Model, d graph.Data) *graph.Graph {
	t.Helper()
	g, err := graph.New(m, d)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Close() })
	return g
}

// evaluate returns the value of a formula that is one number.
func evaluate(t *testing.T, text string, d graph.Data, w []float64) float64 {
	t.Helper()
	last := strings.LastIndexAny(text, ";\n") + 1
	values, err := formula.Gradient(text[:last]+"result = "+text[last:]+"; result * ones(d)", d, w)
	if err != nil {
		t.Fatal(err)
	}
	return values[0]
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-9*max(1, math.Abs(want)) }

func checkAt(t *testing.T, g *graph.Graph, w []float64, loss float64, gradient []float64) {
	t.Helper()
	copy(g.Weights, w)
	got, err := g.Backward()
	if err != nil || !near(got, loss) || !slices.EqualFunc(g.Gradient, gradient, near) {
		t.Errorf("at %v got loss %v, gradient %v and error %v, want %v and %v", w, got, g.Gradient, err, loss, gradient)
	}
}

// At w = (2, −1) the predictions are 0, −1 and 3, and the residuals −1, −3 and 1.
var (
	tiny  = dataOf([]float64{1, 2, 1, 3, 1, -1}, []float64{1, 2, 2})
	tinyW = []float64{2, -1}
)

func TestValues(t *testing.T) {
	for text, want := range map[string]float64{
		// Python's precedence.
		"-2**2": -4, "2**3**2": 512, "2**-1": 0.5, "1 - 2 - 3": -4, "12 / 2 / 3": 2, "1 + 2 * 3": 7, "2 * -+-3": 6,
		"1 + 1 > 1": 1, "-d**2": -4, "d**d**N": 256, "N - d - 1": 0, "y * y @ y": 17, "2 / N * y @ y": 6,
		"1_000 + 1e-3 + .5 + 2.": 1002.501,

		"N + n + len(y) + X.shape[0] + y.size + X.size(0)": 18, "d + len(w) + X.shape[1] + X.shape[-1]": 8, "X.size": 6,
		"sum(beta + theta + β + θ)": 4, "sum(penalised * w)": -1, "np.pi": math.Pi,
		"1.00000000001 * N - 1.00000000002 * N > -1e-11": 0,

		"np.linalg.norm(X @ w - y)": math.Sqrt(11), "norm(X @ w - y, 1)": 5, "torch.norm(w, p=2)**2": 5, "norm(X)": math.Sqrt(17),
		"sum(norm(X, axis=0))": math.Sqrt(3) + math.Sqrt(14), "sum(X.mean(dim=-1))": 3.5, "mean(X)": 7.0 / 6,
		"sum(X.T.dot(X.dot(w) - y))": -15, "np.dot(2, 3)": 6, "sum(np.matmul(X.t(), y))": 11, "sum(y @ X)": 11,
		"sum(outer(y, w))": 5, "sum(X * y[:, np.newaxis])": 11, "sum(X * w[None, :])": 2, "sum(X * y.reshape(-1, 1))": 11,
		"(X @ w[:, None]).ravel() @ y": 4, "sum((X.T @ X + eye(d)) @ w)": -3, "ones(N) @ y": 5, "sum(X @ X.T)": 25,
		"sum((y > 1).astype(float) + (y >= 1).float())": 5, "sum(y == 2) + sum(y != 2) * 10": 12,
		"sum(where(y - 1, 10, y))": 21, "sum(torch.max(0 * w, w)) + min(sum(w) - 2, 0)": 1, "sum(w.clamp(min=0, max=1))": 1,
		"log10(100 * d / 2)": 2, "cosh(d)": math.Cosh(2), "logaddexp(d, 1000)": 1000, "sum(power(w, 0))": 2, "sum(y**y)": 9,
		"F.relu(-N)": 0, "scipy.special.expit(0)": 0.5, "mean(w)\u00a0+ 0": 0.5,

		"r = X @ w - y # residuals\n\nm = len(y); sum(r**2) / m": 11.0 / 3,
		"w = 2 * w; y = w; sum(y)":                               2,
	} {
		if got := evaluate(t, text, tiny, tinyW); !near(got, want) {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestPastedLosses(t *testing.T) {
	for _, loss := range []string{
		"mean((X @ w - y)**2)",
		"((X.dot(theta) - y) ** 2).mean()",
		"loss = np.sum(np.square(y - X @ beta)) / len(y)",
		"r = X @ w - y\nreturn r.T @ r / n\n",
		"np.linalg.norm(\n    X @ w - y\n)**2 \\\n / X.shape[0]",
		"(w @ X.T @ X @ w - 2 * y @ X @ w + y @ y) / N",
		"mean((X @ w.reshape(-1, 1) - y[:, None])**2)",
	} {
		g := build(t, model(t, loss), tiny)
		checkAt(t, g, tinyW, 11.0/3, []float64{-2, -8})
		if got, err := g.Eval(g.Prediction); err != nil || !slices.Equal(got, []float64{0, -1, 3}) {
			t.Errorf("%s predicts %v, %v", loss, got, err)
		}
	}
}

func TestAwkwardPoints(t *testing.T) {
	zero, entropy := []float64{0, 0}, []float64{0.5 - 5.0/3, 2.0/3 - 2}
	for _, c := range []struct {
		loss     string
		w        []float64
		want     float64
		gradient []float64
	}{
		{"norm(w)", zero, 0, zero},
		{"norm(w)**2 + sum(w**0)", zero, 2, zero},
		{"abs(sum(w))", zero, 0, zero},
		{"sum(abs(w)**1.5)", zero, 0, zero},
		{"sum(maximum(w, w))", tinyW, 1, []float64{1, 1}},
		// These are smooth at zero, though their parts are not.
		{"z = X @ w; mean(maximum(z, 0) - y * z + log1p(exp(-abs(z))))", zero, math.Ln2, entropy},
		{"sum(maximum(w, 0) - maximum(-w, 0))", zero, 0, []float64{1, 1}},
		{"sum(relu(w))", zero, 0, zero},
		{"sum(w[0]**arange(3)) + 0 * w[1]", zero, 1, []float64{1, 0}},
		// The branch not taken is NaN or infinite.
		{"sum(where(w > 0, log(w), 0))", tinyW, math.Ln2, []float64{0.5, 0}},
		{"sum(where(w == 0, 1, sin(w) / w))", zero, 2, zero},
		{"sum(where(w < 0, w, sqrt(w) + where(w > 5, log(w - 5), 0)))", []float64{4, -1}, 1, []float64{0.25, 1}},
		{"where(sum(w) > 5, sum(log(w)), sum(w))", tinyW, 1, []float64{1, 1}},
		{"sum(where(w > 5, sum(log(w)), w))", tinyW, 1, []float64{1, 1}},
		{"sum(minimum(exp(w), 10))", []float64{1000, 0}, 11, []float64{0, 1}},
		{"sum(maximum(log(w), -100))", []float64{0, 1}, -100, []float64{0, 1}},
		// The textbook's forms overflow.
		{"sum(log(1 + exp(w)))", []float64{1000, -1000}, 1000, []float64{1, 0}},
		{"p = 1 / (1 + exp(-w)); -sum(log(p) + 2 * log(1 - p))", []float64{1000, -1000}, 3000, []float64{2, -1}},
	} {
		t.Run(c.loss, func(t *testing.T) { checkAt(t, build(t, model(t, c.loss), tiny), c.w, c.want, c.gradient) })
	}
	if got := evaluate(t, "sum(maximum(log(w), 0))", tiny, tinyW); !math.IsNaN(got) {
		t.Errorf("a maximum with NaN is %v, want NaN as in NumPy", got)
	}
}

func TestPenaltySharesItsMask(t *testing.T) {
	m := model(t, "sum(penalised * w)")
	m.L2 = 0.5
	checkAt(t, build(t, m, tiny), tinyW, -0.5, []float64{0, 0})
}

// fault returns the error that a loss meets on 1000×101 data.
func fault(t *testing.T, loss string) *formula.Error {
	t.Helper()
	m, err := formula.Model(loss)
	if err == nil {
		_, err = graph.New(m, wide)
	}
	e, ok := errors.AsType[*formula.Error](err)
	if !ok {
		t.Fatalf("%s: got error %v, want a *formula.Error", loss, err)
	}
	return e
}

var wide = sample(1000, 101)

func TestErrors(t *testing.T) {
	// The caret belongs after the ¦.
	for marked, want := range map[string]string{
		"¦":                         "empty",
		"mean(w¦^2)":                "powers with **",
		"sum(X¦' @ y) + sum(w)":     "X.T",
		"sum(w ¦− 1)":               "minus sign",
		"sum(w¦²)":                  "**",
		"sum(2¦w)":                  "operator is missing before w",
		"sum(X¦(w))":                "operator is missing before (",
		"sum(w .¦* w)":              "element by element",
		"sum(w ¦% 2)":               "not in the language",
		"sum(w) ¦\xff":              "not in the language",
		"sum¦(w":                    "never closed",
		"sum(w)¦)":                  "closes nothing",
		"sum(w) +¦":                 "stops short",
		"sum(w * ¦/ 2)":             "must come before",
		"sum(w)\n¦+ 1":              "several lines",
		"sum(w ¦if N else 0)":       "where(",
		"sum(w ¦for i in w)":        "no loops",
		"sum(0 < w ¦< 1)":           "do not chain",
		"sum(¦x @ w)":               "did you mean X?",
		"sum(¦Xw)":                  "X @ w",
		"sum(w) / ¦m":               "rows is N",
		"¦lam * sum(w)":             "define it first",
		"np.¦maen(w)":               "did you mean mean?",
		"¦sum * w":                  "is a function",
		"sum(¦maximum(w))":          "write maximum(a, b)",
		"sum(abs(w, ¦2))":           "write abs(x)",
		"norm(w, ¦3)":               "1, 2 or inf",
		"sum(w) + 1¦/0":             "finite",
		"sum(w) * ¦1e999":           "finite",
		"¦mean(y)":                  "no slope",
		"¦mean(X @ w > y)":          "no slope",
		"mean(X ¦@ y) + sum(w)":     "X is 1000×101 and y is 1000: did you mean X.T @ y?",
		"mean(w ¦@ X)":              "did you mean w @ X.T?",
		"mean(X ¦* y) + sum(w)":     "X * y[:, None]",
		"mean(2 ¦@ w)":              "did you mean 2 * w?",
		"mean(w ¦- y)":              "w is 101 and y is 1000",
		"sum(¦where(y > 0, w, 0))":  "y > 0 is 1000 and w is 101",
		"sum(¦maximum(y, w))":       "y is 1000 and w is 101",
		"mean(X @ w ¦- y[:, None])": "square matrix",
		"(X @ w - y)¦**2":           "shape 1000, but must be one number",
		"¦sum(w, axis=1)":           "no axis 1",
		"¦norm(X * w, 1)":           "must be a vector",
		"sum(w) * ¦randn()":         "draw the numbers in a given",
		"w @ torch.¦range(1, d)":    "includes its end",

		"m = torch.max(X * w, dim=1); sum(m¦[0])":            "values and indices",
		"m = zeros_like(w > 0); m[0] ¦= 0.5; m @ w":          "holds conditions",
		"G = zeros(d); L = [G]; G ¦+= 1; L[0] @ w":           "would also change L",
		"G = zeros(d); L = (G, w); H = L[0]; H ¦+= 1; G @ w": "would also change G",
	} {
		before, after, _ := strings.Cut(marked, "¦")
		if e := fault(t, before+after); e.Offset != len(before) || !strings.Contains(e.Message, want) {
			t.Errorf("%s: got\n%v\nwant %q", marked, e, want)
		}
	}
}

func TestErrorShowsTheLine(t *testing.T) {
	long := strings.Repeat("1 + ", 30)
	for loss, want := range map[string]string{
		"β2 = 1\n\tsum(β^2)\nw": "\n     sum(β^2)\n          ^",
		long + "^" + long:       "\n    …" + long[:36] + "^" + long[:35] + "…\n    " + strings.Repeat(" ", 37) + "^",
	} {
		if got := fault(t, loss).Error(); !strings.HasSuffix(got, want) {
			t.Errorf("got\n%s\nwant it to end in%s", got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	choices := "a = w"
	for i := range 40 {
		choices += fmt.Sprintf("; a = where(a > %d, log(a), exp(a))", i)
	}
	for loss, want := range map[string]string{
		"sum(w)" + strings.Repeat(" ", 10_000):                    "limit is 10000",
		strings.Repeat("(", 101) + "w" + strings.Repeat(")", 101): "more than 100 deep",
		strings.Repeat("-", 5000) + "w":                           "more than 100 deep",
		choices + "; sum(a)":                                      "more than 5000 operations",
	} {
		if e := fault(t, loss); !strings.Contains(e.Message, want) {
			t.Errorf("%.40s: got %q, want %q", loss, e.Message, want)
		}
	}
	_, err := graph.New(model(t, "sum(X @ X.T) + sum(w)"), sample(6000, 2))
	if err == nil || !strings.Contains(err.Error(), "would be 6000×6000") {
		t.Errorf("got %v, want a refusal of the large matrix", err)
	}
}

func TestShapesAreSymbolic(t *testing.T) {
	for _, d := range []graph.Data{sample(3, 3), sample(1, 3), sample(3, 1), sample(1, 1)} {
		w := make([]float64, d.X.Shape()[1])
		for _, gradient := range []string{"X @ y", "X @ w - y", "w - y", "sum(w)", "w[:, None]"} {
			if _, err := formula.Gradient(gradient, d, w); !errors.Is(err, formula.ErrShape) {
				t.Errorf("%s with X %v: got %v, want ErrShape", gradient, d.X.Shape(), err)
			}
		}
	}
	if _, err := formula.Gradient("w", tiny, []float64{1}); err == nil {
		t.Error("one weight was accepted for two columns")
	}
}
