package gradcheck_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
)

// unmarked returns a formula without the ^ before each slip, and their offsets.
func unmarked(marked string) (text string, slips []int) {
	pieces := strings.Split(marked, "^")
	for _, piece := range pieces[:len(pieces)-1] {
		text += piece
		slips = append(slips, len(text))
	}
	return text + pieces[len(pieces)-1], slips
}

func TestDiagnoses(t *testing.T) {
	const (
		ridge  = mse + " + 0.1 * w @ w"
		spared = mse + " + 0.1 * sum(penalised * w**2)"
	)
	for _, c := range []struct{ loss, hand, says, fix string }{
		{mse, "2/N * X.T @ (y ^- X @ w)", "wrong sign", right},
		{mse, "^-" + right, "wrong sign", right},
		{mse, "^2 * " + right, "factor of 2:", right},
		{mse, "^1/N * X.T @ (X @ w - y)", "factor of ½:", right},
		{mse, "^2 * X.T @ (X @ w - y)", "factor of N:", "2 * X.T @ (X @ w - y) / N"},
		{"sum((X @ w - y)**2)", "^2/N * X.T @ (X @ w - y)", "factor of 1/N:", "2 * X.T @ (X @ w - y)"},
		{mse, "^X.T @ (X @ w - y)", "factor of N/2:", "2 * X.T @ (X @ w - y) / N"},
		{mse, "^X.T @ (y - X @ w) / N", "wrong sign, and is off by a factor of ½", "-2 * X.T @ (y - X @ w) / N"},
		{mse, "^2 * X.T @ (X @ w - y) / d", "factor of N/d:", "2 * X.T @ (X @ w - y) / N"},
		{mse, "^1.001 * " + right, "factor of 1.001:", right},
		{mse, "0 * w", "is zero", ""},
		{mse, right + " + ^0.5 * w", "0.5 * w does not belong", right},
		{mse, "2/N * X.T @ X @ w^", "A term is missing", "2/N * X.T @ X @ w - 2/N * X.T @ y"},
		{mse, "2/N * X.T @ ^X @ w - y", "Parentheses are missing", right},
		{mse, "^2/N * (X @ w - y)", "put X.T @ before", "X.T @ (2/N * (X @ w - y))"},
		{mse, "2/N * X.T ^* (X @ w - y)", "needs the matrix product", right},
		{mse, "2/N * ^X @ (X @ w - y)", "X needs a transpose", right},
		{mse, "^sum(y)", "wrong shape: the result is one number, but w is a vector of 6", ""},
		{mse, "log(-1 - w**2)", "is NaN for intercept", ""},
		{mse, "cos(w)", "wrong for every entry", ""},
		{ridge, right + "^", "the penalty 0.1 * w @ w is missing: add 0.2 * w", right + " + 0.2 * w"},
		{ridge, right + " + ^0.1 * w", "its coefficient should be 0.2, not 0.1", right + " + 0.2 * w"},
		{ridge, "^1/N*X.T@(X@w-y)+0.2*w", "The term 1/N*X.T@(X@w-y) needs a factor of 2", "2/N*X.T@(X@w-y)+0.2*w"},
		{ridge, "^1/N * X.T @ (X @ w - y) - ^0.2 * w", "0.2 * w has the wrong sign", right + " + 0.2 * w"},
		{ridge, "^1/N * X.T @ (X @ w - y)^", "needs a factor of 2", right + " + 0.2 * w"},
		{"fit = " + mse + "; fit + 0.1 * w @ w", "0.2 * w^", "from fit in the loss is missing", "0.2 * w + " + right},
		{spared, right + " + ^0.2 * w", "spares the intercept", right + " + 0.2 * w * penalised"},
		{"norm(w)", "^^2*w", "derivative of an outer function is missing", "w / norm(w)"},
		{"log(1+w@w)", "^2*w", "derivative of an outer function is missing", "2*w / (1 + w @ w)"},
		{"sum(y*(X@w)-exp(X@w))", "X.T@y^", "exp(X@w)) in the loss is missing", "X.T@y - X.T @ exp(X @ w)"},
		{"z = X @ w; sum(where(z < 40, z, z**2 * sin(z) + cos(z)))", "sum(X, axis=0)", "right at ordinary points, but not where", ""},
		{"sum(minimum(w, 1e6))", "^ones(d)", "The table is from a special point, with weights", "ones(d) * (w < 1e6)"},
		{"r = X @ w - y; sum(r**2)", "r = y ^- X @ w; 2 * X.T @ r", "wrong sign", "r = X @ w - y; 2 * X.T @ r"},
	} {
		hand, slips := unmarked(c.hand)
		r := check(t, typed(t, c.loss), plain, gradcheck.Settings{Hand: hand})
		if r.OK || !strings.Contains(r.Diagnosis, c.says) || r.Fix != c.fix || !slices.Equal(r.Slips, slips) {
			t.Errorf("%s for %s:\ngot  %q, %q at %v\nwant %q, %q at %v", hand, c.loss, r.Diagnosis, r.Fix, r.Slips, c.says, c.fix, slips)
		}
	}
}

func TestAFormulaThatCountsTheRows(t *testing.T) {
	r := check(t, graph.Linear(), sample(200, 1, 1), gradcheck.Settings{Hand: "X.T @ (y - X @ w) / 100"})
	if want := "X.T @ (X @ w - y) / 100"; r.Fix != want {
		t.Errorf("got %q, want %q", r.Fix, want)
	}
}

func TestOtherLabels(t *testing.T) {
	r := check(t, graph.Logistic(), sample(50, 0, 1, 1), gradcheck.Settings{Hand: "-X.T@(y*sigmoid(-y*(X@w)))/N"})
	if r.OK || r.Fix == "" || !strings.Contains(r.Diagnosis, "y is 0 or 1 here, and the formula is right for labels of ±1") {
		t.Errorf("\n%v", r)
	}
}

func TestDiagnosesOfFunctions(t *testing.T) {
	linear := graph.Linear().Hand.Gradient
	with := func(share float64) func(*mat.Dense, []float64, []float64) []float64 {
		return func(x *mat.Dense, y, w []float64) []float64 {
			return floats.AddScaledTo(make([]float64, len(w)), linear(x, y, w), share, w)
		}
	}
	for _, c := range []struct {
		loss     string
		gradient func(*mat.Dense, []float64, []float64) []float64
		says     string
	}{
		{"sum((X @ w - y)**2)", linear, "factor of 1/N"},
		{mse + " + 0.1 * w @ w", linear, "The term 0.2 * w, from the penalty 0.1 * w @ w, is missing."},
		{mse + " + 0.1 * w @ w", with(0.1), "is off by a factor of ½."},
		{"sqrt(" + mse + ")", linear, "a factor that changes with the weights"},
		{mse, func(*mat.Dense, []float64, []float64) []float64 { return []float64{1} }, "wrong shape: it has 1 numbers"},
	} {
		m := typed(t, c.loss)
		m.Hand.Gradient = c.gradient
		if r := check(t, m, plain, gradcheck.Settings{}); r.OK || r.Fix != "" || !strings.Contains(r.Diagnosis, c.says) {
			t.Errorf("%s: got %q, want %q", c.loss, r.Diagnosis, c.says)
		}
	}
}

func TestNothingHides(t *testing.T) {
	dollars := sample(200, 1e5, 1, 1)
	floats.AddConst(5e5, dollars.Y.Float64s())
	for _, c := range []struct {
		data               graph.Data
		loss, right, wrong string
	}{
		{dollars, mse + " + 0.01 * w @ w", right + " + 0.02 * w", right},
		{dollars, mse, right, right + " + 0.02 * w"},
		{dollars, "mean(abs(X @ w - y))", "X.T @ sign(X @ w - y) / N", "-mean(X, axis=0)"},
		{dollars, "r = X @ w - y; mean(where(abs(r) < 1, r**2, 2 * abs(r) - 1))", "2 * X.T @ clip(r, -1, 1) / N", "2 * X.T @ sign(r) / N"},
		{sample(200, 1, 1e9, 1e9), mse + " + sum(penalised * w**2)", right + " + 2 * penalised * w", right},
		{plain, mse + " + 1e-10 * w @ w", right + " + 2e-10 * w", right + " + 1e-10 * w"},
		{plain, "sqrt(" + mse + " + 1e-9 * w @ w)", "(" + right + " + 2e-9 * w) / (2 * sqrt(" + mse + " + 1e-9 * w @ w))", right + " / (2 * sqrt(" + mse + "))"},
		{plain, "sum(clip(w, -1, 1))", "1.0 * (abs(w) < 1)", "ones(d)"},
		{plain, "sum(minimum(w, 1e6))", "1.0 * (w < 1e6)", "ones(d)"},
		{plain, "sum(where(abs(w) > 50, where(w > 0, w, 3 * w), 0))", "(w > 50) + 3.0 * (w < -50)", "1.0 * (abs(w) > 50)"},
		{plain, mse, right, "2/N * X.T @ clip(X @ w - y, -100, 100)"},
		{plain, "sum(maximum(0, -w - 40)**1.5)", "-1.5 * sqrt(maximum(0, -w - 40))", "where(w < -40, -1.5 * sqrt(w + 40), 0)"},
		// The right formula overflows where the penalty begins.
		{plain, "sum(softplus(w) + relu(w - 1e4))", "exp(w) * sigmoid(-w) + (w > 1e4)", "sigmoid(w)"},
	} {
		for seed := range uint64(3) {
			if r := check(t, typed(t, c.loss), c.data, gradcheck.Settings{Hand: c.right, Seed: seed}); !r.OK {
				t.Errorf("a false alarm for %s:\n%v", c.loss, r)
			}
			if r := check(t, typed(t, c.loss), c.data, gradcheck.Settings{Hand: c.wrong, Seed: seed}); r.OK {
				t.Errorf("%s passes for %s", c.wrong, c.loss)
			}
		}
	}
}

func TestNotesSayWhatIsUnchecked(t *testing.T) {
	two := typed(t, "a @ a + b**2 + c**2", formula.Param("a:2"), formula.Param("b"), formula.Param("c"))
	for _, c := range []struct {
		model      graph.Model
		hand, want string
	}{
		{typed(t, "sum(where(tanh(w) > 2, 5 * w, w))"), "ones(d)", "No point reached the branch where tanh(w) > 2"},
		{typed(t, "sum(w + 1e-40 * sin(w))"), "ones(d)", "was too small to show"},
		{typed(t, "sum(softplus(w) + relu(w - 1e4))"), "exp(w) * sigmoid(-w) + (w > 1e4)", "NaN or infinite for some large weights"},
		{two, "db = 2 * b", "does not cover a and c"},
	} {
		if r := check(t, c.model, plain, gradcheck.Settings{Hand: c.hand}); !r.OK || !strings.Contains(strings.Join(r.Notes, " "), c.want) {
			t.Errorf("want %q:\n%v", c.want, r)
		}
	}
}

func TestAGradientInTheWrongLetterCaseIsNotPassedOver(t *testing.T) {
	two := typed(t, "A**2 + b**2", formula.Param("A"), formula.Param("b"))
	if _, err := gradcheck.Check(t.Context(), two, plain, gradcheck.Settings{Hand: "db = 2 * b; da = A"}); !strings.Contains(fmt.Sprint(err), "did you mean dA?") {
		t.Errorf("got %v", err)
	}
	if r := check(t, two, plain, gradcheck.Settings{Hand: "da = 2; db = da * b"}); !r.OK {
		t.Errorf("a name that is used was taken for a slip:\n%v", r)
	}
}

func TestAt(t *testing.T) {
	m := typed(t, "s * (1 - x[0])**2 + 100 * (x[1] - x[0]**2)**2", formula.Param("x:2"), formula.Param("s"))
	for _, at := range []string{"x = [-1.2, 1]; s = 1", "s = sum(ones(1), axis=0), x = [-1.2, 1]"} {
		r := check(t, m, graph.Data{}, gradcheck.Settings{At: at})
		got := []float64{r.Loss, r.Coordinates[0].Autodiff, r.Coordinates[1].Autodiff}
		if !r.OK || !floats.EqualApprox(got, []float64{24.2, -215.6, -88}, 1e-12) {
			t.Errorf("at %s the loss and its slopes are %v", at, got)
		}
	}
	if r := check(t, m, graph.Data{}, gradcheck.Settings{At: "x = 3"}); r.Weights[0] != 3 || r.Weights[1] != 3 || r.Weights[2] == 0 {
		t.Errorf("got %v, want two threes and a random number", r.Weights)
	}
}

func TestHessians(t *testing.T) {
	const logistic = "h = sigmoid(X @ w); "
	labels := sample(50, 0, 1, 1e5, 1e-5)
	ridge := graph.Linear()
	ridge.L2 = 0.01
	for _, c := range []struct {
		model              graph.Model
		data               graph.Data
		right, wrong, says string
	}{
		{graph.Linear(), plain, "2/N * X.T @ X", "1/N * X.T @ X", "The hand Hessian is off by a factor of ½"},
		{graph.Linear(), plain, "2/N * X.T @ X", "2/N * X @ X.T", "wrong shape"},
		{ridge, sample(50, 1e6, 1e6, 1e6), "2/N * X.T @ X + 0.02 * diag(penalised)", "2/N * X.T @ X", "A term is missing"},
		{graph.Logistic(), labels, logistic + "X.T @ diag(h * (1 - h)) @ X / N", logistic + "X.T @ diag(h * (1 + h)) @ X / N", "wrong sign"},
		{typed(t, "s**4", formula.Param("s")), graph.Data{}, "12 * s**2", "12 * s**3", "The power of s should be 2"},
	} {
		r := check(t, c.model, c.data, gradcheck.Settings{Hessian: c.right})
		unsure := func(c gradcheck.Coordinate) bool { return !(math.Abs(c.Numeric-c.Hand) <= 1e-5*math.Abs(c.Hand)) }
		if !r.OK || slices.ContainsFunc(r.Hessian.Coordinates, unsure) {
			t.Errorf("a right Hessian:\n%v", r)
		}
		r = check(t, c.model, c.data, gradcheck.Settings{Hessian: c.wrong})
		if r.OK || r.Fix == "" || !strings.Contains(r.Diagnosis, c.says) || !check(t, c.model, c.data, gradcheck.Settings{Hessian: r.Fix}).OK {
			t.Errorf("want %q and a fix:\n%v", c.says, r)
		}
	}
}

func TestExplanationsPass(t *testing.T) {
	d := sample(50, 0, 1, 1)
	for _, m := range []graph.Model{graph.Huber(1), graph.Softmax(), graph.MLP(graph.Tanh, 4, 3), graph.MLP(graph.ReLU, 4, 3)} {
		m.L2 = 0.1
		e, err := formula.Explain(build(t, m, d))
		if err != nil {
			t.Fatal(err)
		}
		if r := check(t, m, d, gradcheck.Settings{Hand: e.Text}); !r.OK || r.Notes != nil {
			t.Errorf("%s:\n%v", m.Name, r)
		}
		if r := check(t, m, d, gradcheck.Settings{Hand: strings.Replace(e.Text, "0.2", "0.1", 1)}); r.OK || r.Fix != e.Text {
			t.Errorf("%s with half a penalty:\n%v", m.Name, r)
		}
	}
}
