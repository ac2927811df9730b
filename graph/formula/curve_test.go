package formula_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
)

func TestACurveSaysHowItReadsItsNames(t *testing.T) {
	columns := []string{"dose", "Body Mass", "time_s", "x2", "rate"}
	for equation, want := range map[string]string{
		"rate = top * dose / (half + dose)":      "Parameters: half, top. Columns: dose.",
		"rate = b10 + b2 * `Body Mass`**n + pi":  "Parameters: b2, b10, n. Columns: `Body Mass`.",
		"rate = w * x2 + d + X + y + N + max":    "Parameters: N, X, d, max, w, y.",
		"u = dose / k; `rate` = u / (1 + u)":     "Parameters: k.",
		"rate = a * Dose + x2":                   "If the column was meant, write dose.",
		"rate = dose * exp(-time)":               "write time_s.",
		"rate = dose * BodyMass":                 "write `Body Mass`.",
		"rate = a * e**dose":                     "write exp(",
		"a * dose":                               "is an equation",
		"rate / dose = a":                        "left side must be one column",
		"rate = a * rate + dose":                 "cannot be on the right",
		"rate = a * `body mass`":                 "no such column",
		"rate = a * t":                           "names none of the columns",
		"rate = dose":                            "nothing to fit",
		"rate = a * ep(dose)":                    "unknown function ep",
		"log(rate) = a * dose; rate = a * dose2": "put any definitions before",
	} {
		c, err := formula.ParseCurve(equation)
		var notes []string
		if err == nil {
			_, notes, err = c.Model(columns)
		}
		if got := fmt.Sprint(notes, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %q", equation, got, want)
		}
	}
}

func TestACurveMayLeaveOutUnits(t *testing.T) {
	columns := []string{"Time (s)", "Body Mass [kg]", "T (K)", "T (°C)", "x", "x (raw)", "Counts (1/s)", "rate", "Rate (%)"}
	for equation, want := range map[string]string{
		"Counts = A * exp(-Time / tau)":       "Counts (1/s)[Parameters: A, tau. Columns: `Time (s)`. Took Counts for `Counts (1/s)`, Time for `Time (s)`.]",
		"rate = a * `Body Mass`":              "Took `Body Mass` for `Body Mass [kg]`.] <nil>",
		"Rate = a * x":                        "rate[Parameters: a. Columns: x.]",
		"rate = T * x":                        "Parameters: T.",
		"rate = Time * `Time (s)`":            "Parameters: Time.",
		"`Counts (1/s)` = Counts * x":         "Parameters: Counts.",
		"rate = a * t":                        "which are `Time (s)`, `Body Mass [kg]`,",
		"rate = a * Time (s)":                 "write `Time (s)`",
		"T = a * x":                           "no column is named T",
		"rate = x / tau; half = tau * log(2)": "the last statement must be the equation",
	} {
		var target string
		var notes []string
		c, err := formula.ParseCurve(equation)
		if err == nil {
			target, err = c.TargetIn(columns)
		}
		if err == nil {
			_, notes, err = c.Model(columns)
		}
		if got := target + fmt.Sprint(notes, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %q", equation, got, want)
		}
	}
}

func TestValuesAreSplitByCommasOrSemicolons(t *testing.T) {
	got, err := formula.Values("x = [-1.2, 1], s = 2*pi/pi; W = [[1, 2], [3, maximum(s, 4)]]")
	if diff := cmp.Diff(map[string][]float64{"x": {-1.2, 1}, "s": {2}, "W": {1, 2, 3, 4}}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for _, text := range []string{"1, 2", "a = b", "a == 1", ""} {
		if _, err := formula.Values(text); err == nil {
			t.Errorf("%q was read", text)
		}
	}
}

// The first curves take one pass, and the last a pass for each parameter.
func TestACurvesJacobianAgreesWithDifferences(t *testing.T) {
	const rows, h = 7, 1e-6
	x := []float64{0.3, 0.7, 1.1, 1.6, 2.2, 2.9, 3.5}
	data := graph.Data{
		X:        tensor.New(tensor.WithShape(rows, 1), tensor.WithBacking(x)),
		Y:        tensor.New(tensor.WithShape(rows, 1), tensor.WithBacking([]float64{1, 2, 2, 3, 5, 4, 6})),
		Features: []string{"x"},
	}
	for _, equation := range []string{
		"y = a + b * x",
		"log(y) = a * exp(-b * x) + a**1.5 / sqrt(b)",
		"y = (a + x)**(-1 / b) + b**x * abs(a - 2 * x) + erf(a * b)",
		"y = where(x < 1, a, b * x) + maximum(a * x, b)",
	} {
		c, err := formula.ParseCurve(equation)
		if err != nil {
			t.Fatal(err)
		}
		model, _, err := c.Model(data.Features)
		if err != nil {
			t.Fatal(err)
		}
		model.Start = map[string][]float64{"a": {0.8}, "b": {1.3}}
		g, err := graph.New(model, data)
		if err != nil {
			t.Fatal(err)
		}
		jacobian, err := g.Jacobian()
		if err != nil {
			t.Fatal(equation, err)
		}
		residuals := func() []float64 {
			r, err := g.Residuals()
			if err != nil {
				t.Fatal(equation, err)
			}
			return slices.Clone(r)
		}
		if want := residuals(); !floats.EqualApprox(jacobian[2], want, 1e-14) {
			t.Errorf("%s: the last column is %v, want the residuals %v", equation, jacobian[2], want)
		}
		for k, at := range slices.Clone(g.Weights) {
			g.Weights[k] = at + h
			want := residuals()
			g.Weights[k] = at - h
			floats.Sub(want, residuals())
			g.Weights[k] = at
			floats.Scale(1/(2*h), want)
			if !floats.EqualApprox(jacobian[k], want, 1e-7) {
				t.Errorf("%s: column %d is %v, want %v", equation, k, jacobian[k], want)
			}
		}
	}
}
