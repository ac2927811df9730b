package train_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

func curve(equation string, set *datasets.Set, start ...float64) graph.Model {
	m, _, err := ok(formula.ParseCurve(equation)).Model(set.Features())
	m.Start = map[string][]float64{}
	for i, value := range start {
		m.Start[fmt.Sprint("b", i+1)] = []float64{value}
	}
	return ok(m, err)
}

func TestNISTsCurvesFromTheirStartsAndFromNone(t *testing.T) {
	dir := os.Getenv("DESCENT_TESTDATA")
	if dir == "" || testing.Short() {
		t.Skip("set DESCENT_TESTDATA to the folder that holds nist-nonlinear")
	}
	dir = filepath.Join(dir, "nist-nonlinear")
	var nist struct {
		Problems map[string]struct {
			Model                     string
			Start1, Start2, Certified []float64
			Errors                    []float64 `json:"certified_sd"`
			Squares                   float64   `json:"residual_sum_of_squares"`
		}
	}
	if err := json.Unmarshal(ok(os.ReadFile(filepath.Join(dir, "certified.json"))), &nist); err != nil {
		t.Fatal(err)
	}
	digits := func(got, want float64) float64 { return min(11, -math.Log10(math.Abs(got/want-1))) }
	mean := 0.0
	for name, p := range nist.Problems {
		set := parse(t, string(ok(os.ReadFile(filepath.Join(dir, name+".csv")))))
		for _, start := range [][]float64{p.Start1, p.Start2} {
			value, stdError := 11.0, 11.0
			for i, w := range fit(t, curve(p.Model, set, start...), set, train.Settings{}, train.Converged).Weights {
				value, stdError = min(value, digits(w.Value, p.Certified[i])), min(stdError, digits(w.StdError, p.Errors[i]))
			}
			if !(value >= 8) || !(stdError >= 6) && name != "Lanczos1" { // whose residuals are rounding
				t.Errorf("%s from %v: %.1f digits, and %.1f of the errors", name, start, value, stdError)
			}
			mean += value / float64(2*len(nist.Problems))
		}
		searched := fit(t, curve(p.Model, set), set, train.Settings{Seed: 1}, train.Converged)
		if squares := searched.Train.Loss * float64(set.Rows()); squares > p.Squares*(1+1e-8)+1e-24 {
			t.Errorf("%s without a start: %v, want %v", name, squares, p.Squares)
		}
	}
	if mean < 10.5 {
		t.Errorf("a mean of %.2f digits", mean)
	}
}

func TestASearchFindsTheCurveThatMadeTheData(t *testing.T) {
	for equation, c := range map[string]struct {
		top   float64
		truth func(x float64) float64
	}{
		"y = a/w * exp(-((dose - c)/w)**2 / 2)":     {500, func(x float64) float64 { return 40 * math.Exp(-(x-451)*(x-451)/200) }},
		"y = a / (1 + exp(b - c*dose))**(1/d)":      {15, func(x float64) float64 { return 70 / math.Pow(1+math.Exp(5.3-0.76*x), 1/1.3) }},
		"y = a + b*exp(-c*dose) + d*exp(-f*dose)":   {320, func(x float64) float64 { return 4 + 19*math.Exp(-0.008*x) - 15*math.Exp(-0.04*x) }},
		"y = a * exp(-k*dose) * sin(w*dose + p)":    {10, func(x float64) float64 { return 5 * math.Exp(-0.2*x) * math.Sin(7*x+1) }},
		"y = a - b*dose - arctan(c/(dose - d))/pi":  {4000, func(x float64) float64 { return 0.2 - 6e-4*x - math.Atan(1200/(x+180))/math.Pi }},
		"y = (a + b*dose + c*dose**2)/(1 + d*dose)": {370, func(x float64) float64 { return (1.7 - 0.14*x + 0.0026*x*x) / (1 + 0.02*x) }},
	} {
		const noise = 0.01
		set := sampled(150, c.top, noise, c.truth)
		if run := fit(t, curve(equation, set), set, train.Settings{}, train.Converged); run.Train.Loss > 1.3*noise*noise {
			t.Errorf("%s: loss %v", equation, run.Train.Loss)
		}
	}
}

func TestACurveMayPassThroughAnInfinity(t *testing.T) {
	set := parse(t, "dose,y\n0,0.1\n1,2.6\n2,3.9\n4,5.8\n8,7.2\n16,8.5\n32,9.1\n")
	want := fit(t, curve("y = low + (top - low) * dose**n / (half**n + dose**n)", set), set, train.Settings{}, train.Converged)
	got := fit(t, curve("y = low + (top - low) / (1 + (half/dose)**n)", set), set, train.Settings{}, train.Converged)
	near(t, "loss", 1e-10, []float64{got.Train.Loss}, want.Train.Loss)
}

func TestACurvePredictsItsTargetFromUnderAFunction(t *testing.T) {
	set := sampled(10, 5, 0, func(x float64) float64 { return 1 / (2 + 3*x) })
	for _, equation := range []string{"1/y = a + b*dose", "log(2*y) = -log(a + b*dose)", "u = a + b*dose; sqrt(1 - y) = sqrt(1 - 1/u)"} {
		run := fit(t, curve(equation, set), set, train.Settings{}, train.Converged)
		near(t, equation, 1e-9, ok(run.Predictor.Predict(set)).Values, set.Y.Float64s()...)
	}
}

func TestAnUndefinedTermIsNamedWithItsRow(t *testing.T) {
	set := parse(t, "dose,y\n3,1\n0,2\n1,-1\n")
	for want, m := range map[string]graph.Model{
		"log(dose) is -Inf in training row 2, where dose = 0":            curve("y = b1 + b2*log(dose)", set),
		"log(y) is NaN in training row 3":                                curve("log(y) = b1*dose", set),
		"sqrt(u) is NaN in training row 2, where u = -0.5":               curve("u = dose - b1; y = sqrt(u)", set, 0.5),
		"b1/b2 is +Inf, where b1 = 1 and b2 = 0":                         curve("y = b1/b2*dose", set, 1, 0),
		"sqrt(dose - b1) has no slope in training row 2, where dose = 0": curve("y = sqrt(dose - b1)", set, 0),
	} {
		_, err := train.Fit(t.Context(), m, set, nil, train.Settings{})
		mentions(t, fmt.Sprint(err), want)
	}
}

func TestATypedModelIsScoredOnlyOnWhatItPredicts(t *testing.T) {
	const poissonLoss = "z = X @ w; mean(exp(z) - y * z)"
	set := noisy(1, 80, 2, threeClasses)
	want := fit(t, graph.Model{Build: poisson}, set, train.Settings{}, train.Converged)
	told := fit(t, ok(formula.Model(poissonLoss, formula.Predict("exp(z)"))), set, train.Settings{}, train.Converged)
	near(t, "predictions", 1e-9, ok(told.Predictor.Predict(set)).Values, ok(want.Predictor.Predict(set)).Values...)
	near(t, "R²", 1e-9, []float64{told.Train.R2}, want.Train.R2)

	for loss, scored := range map[string]bool{poissonLoss: false, "mean(log1p((y - X @ w)**2))": true} {
		run := fit(t, typed(loss), set, train.Settings{}, train.Converged)
		if mentions(t, strings.Join(run.Notes, " "), "predicts X @ w"); math.IsNaN(run.Train.R2) == scored {
			t.Errorf("%s: R² is %v", loss, run.Train.R2)
		}
	}
	softmax := ok(formula.Model("P = softmax(X @ W, axis=1); -mean(sum(Y * log(P), axis=1))", formula.Param("W:d,K"), formula.Predict("P")))
	got, want := fit(t, softmax, set, train.Settings{}, train.Converged), fit(t, graph.Softmax(), set, train.Settings{}, train.Converged)
	near(t, "softmax", 1e-9, []float64{got.Train.Loss, got.Train.Accuracy}, want.Train.Loss, want.Train.Accuracy)

	_, err := train.Fit(t.Context(), ok(formula.Model(poissonLoss, formula.Predict("z - y"))), set, nil, train.Settings{})
	mentions(t, fmt.Sprint(err), "uses the target")
}

func TestParametersThatAreStuckAtZeroStartAtRandom(t *testing.T) {
	m := ok(formula.Model("sum((U @ V.T - outer(a, b))**2)", formula.Param("U:4,1"), formula.Param("V:3,1"), formula.Given("a:4"), formula.Given("b:3")))
	for _, method := range []train.Method{train.Auto, train.Descent} {
		run := fit(t, m, nil, train.Settings{Method: method}, train.Converged)
		if mentions(t, strings.Join(run.Notes, " "), "random values for U and V"); run.Train.Loss > 1e-12 {
			t.Errorf("%s: loss %v", run.Method, run.Train.Loss)
		}
	}
}

func TestRosenbrockByEveryMethodAndSolver(t *testing.T) {
	m := ok(formula.Model("(1 - x[0])**2 + 100 * (x[1] - x[0]**2)**2", formula.Param("x:2")))
	m.Start = ok(formula.Values("x = [-1.2, 1]"))
	for _, s := range []train.Settings{
		{}, {Method: train.LBFGS}, {Method: train.Descent}, {Rate: 1e-3}, {Solver: train.Momentum}, {Solver: train.Adam},
	} {
		run := fit(t, m, nil, s, train.Converged)
		near(t, "minimum", 1e-7, values(run), 1, 1)
		near(t, "first loss", 1e-15, []float64{run.History[0].Train}, 24.2)
	}
	if c := ok(train.Sweep(t.Context(), m, nil, nil, []float64{1e-3, 0.1}, train.Settings{})); c.Best.Status != train.Converged || c.Runs[1].Status != train.Diverged {
		t.Errorf("the sweep's runs were %s and %s", c.Runs[0].Status, c.Runs[1].Status)
	}
}
