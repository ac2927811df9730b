package formula_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/descent/descent/graph/formula"
)

func TestACurveSaysHowItReadsItsNames(t *testing.T) {
	columns := []string{"dose", "Body Mass", "time_s", "x2", "rate"}
	for equation, want := range map[string]string{
		"rate = top * dose / (half + dose)":      "Parameters: half, top. Columns: dose.",
		"rate = b10 + b2 * `Body Mass`**n + pi":  "Parameters: b2, b10, n. Columns: Body Mass.",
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
