package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

func ok[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func gridOf(side int, f func(x, y float64) float64) grid {
	g, places := make(grid, side), floats.Span(make([]float64, side), 0, 1)
	for i, y := range places {
		for _, x := range places {
			g[i] = append(g[i], f(x, y))
		}
	}
	return g
}

func TestContoursLieOnTheirLevels(t *testing.T) {
	bowl := func(x, y float64) float64 { return (x-0.5)*(x-0.5) + 2*(y-0.5)*(y-0.5) + (x-0.5)*(y-0.5) }
	for name, f := range map[string]func(x, y float64) float64{
		"bowl":      bowl,
		"saddle":    func(x, y float64) float64 { return (x - 0.43) * (y - 0.52) },
		"undefined": func(x, y float64) float64 { return bowl(x, y) + 0*math.Sqrt(0.6-x) },
	} {
		contours := gridOf(17, f).contours(10)
		if len(contours) != 10 {
			t.Errorf("%s has %d contours", name, len(contours))
		}
		for _, c := range contours {
			for _, at := range slices.Concat(c.lines...) {
				if got := f(at.X, at.Y); !(math.Abs(got-c.level) < 1e-4) {
					t.Fatalf("%s is %v at %v, on the contour of %v", name, got, at, c.level)
				}
			}
		}
	}
	if rings := gridOf(17, bowl).trace(0.05); len(rings) != 1 || rings[0][0] != rings[0][len(rings[0])-1] {
		t.Errorf("a ring is traced as %v", rings)
	}
	if flat := gridOf(17, func(x, _ float64) float64 { return 1 + 1e-15*x }).contours(10); flat != nil {
		t.Errorf("rounding has the contours %v", flat)
	}
}

func TestNoLineCrossesAPoleAJumpOrAGap(t *testing.T) {
	const at = 0.30125 // halfway between two of the first points
	for name, c := range map[string]struct {
		f      func(x float64) float64
		broken bool
	}{
		"pole":        {func(x float64) float64 { return 0.1 / (x - at - 1e-4) }, true},
		"jump":        {func(x float64) float64 { return math.Copysign(0.2, x-at) }, true},
		"narrow gap":  {func(x float64) float64 { return math.Log(math.Abs(x-at)-1e-5) / 10 }, true},
		"gap":         {func(x float64) float64 { return math.Sqrt(math.Abs(x-at) - 0.1) }, true},
		"steep slope": {func(x float64) float64 { return math.Tanh(1e5 * (x - at)) }, false},
	} {
		each := func(xs []float64) (ys []float64, err error) {
			for _, x := range xs {
				ys = append(ys, c.f(x))
			}
			return ys, nil
		}
		_, ys, err := follow(each, floats.Span(make([]float64, 401), 0, 1), -2, 2)
		if err != nil || floats.HasNaN(ys) != c.broken {
			t.Errorf("%s: broken is %v, with the error %v", name, floats.HasNaN(ys), err)
		}
	}

	pole := Series{X: []float64{0, 0.3, 0.499, 0.5, 0.8, 1}, Y: []float64{0, 9, 0, nan, 0, 0}, Low: make([]float64, 6), High: make([]float64, 6)}
	pole.trimBand(-1, 1)
	if got := fmt.Sprint(pole.High); got != "[0 NaN NaN NaN 0 0]" {
		t.Errorf("the band around a pole is %s", got)
	}
	gapped := Series{X: []float64{0, 1, 2, 3, 4}, Low: []float64{0, 0, nan, 0, 0}, High: []float64{1, 1, 1, 1, 1}}
	if axis := newScale(Axis{}, []float64{0, 4}); len(gapped.bands(axis, axis, 0)) != 2 {
		t.Error("a band crosses a gap")
	}
}

func fitOf(t *testing.T, model graph.Model, training, test *datasets.Set) Figure {
	t.Helper()
	f := ok(Fit(ok(train.Fit(t.Context(), model, training, test, train.Settings{})), training, test))
	texts(t, f)
	return f
}

func checkNumbers(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-4) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func read(t *testing.T, text string) *datasets.Set {
	set, _, err := table.Read(t.Context(), strings.NewReader(text), table.Options{Intercept: true, Labels: true})
	return ok(set, err)
}

func TestFitShowsTheRowsTheFitAndTheResiduals(t *testing.T) {
	// The line is 1 + 2x.
	f := fitOf(t, graph.Linear(), read(t, "x,y\n0,2\n1,2\n2,4\n3,8\n"), read(t, "x,y\n5,10\n6,16\n"))
	test, line := f.Panels[0].Series[1], f.Panels[0].Series[2]
	checkNumbers(t, "test rows", slices.Concat(test.X, test.Y), 5, 6, 10, 16)
	checkNumbers(t, "ends of the line", []float64{line.Y[0], line.Y[len(line.Y)-1]}, 1, 13)
	checkNumbers(t, "band at 0", []float64{line.High[0]}, 1+4.302653*math.Sqrt(2*0.7))
	checkNumbers(t, "residuals", slices.Concat(f.Panels[1].Series[0].Y, f.Panels[1].Series[1].Y), 1, -1, -1, 1, -1, 3)

	f = fitOf(t, graph.Linear(), read(t, "g,y\na,1\nb,5\nc,2\na,3\nb,7\nc,4\n"), nil)
	checkNumbers(t, "means of the levels", f.Panels[0].Series[1].Y, 2, 6, 3)
	for i, x := range f.Panels[0].Series[0].X {
		checkNumbers(t, "level", []float64{math.Round(x)}, float64(i%3))
	}

	f = fitOf(t, graph.Linear(), read(t, "a,b,y\n0,0,1\n0,1,1\n1,0,3\n1,1,7\n"), nil)
	checkNumbers(t, "actual, then predicted", slices.Concat(f.Panels[0].Series[0].X, f.Panels[0].Series[0].Y), 1, 1, 3, 7, 0, 2, 4, 6)
}

func TestFitShowsAClassifiersSharesAndMistakes(t *testing.T) {
	f := fitOf(t, graph.Logistic(), read(t, "g,y\n"+strings.Repeat("a,no\na,no\na,no\na,yes\nb,no\nb,yes\n", 2)), nil)
	checkNumbers(t, "probabilities", f.Panels[0].Series[1].Y, 0.25, 0.5)
	checkNumbers(t, "shares", f.Panels[0].Series[2].Y, 0.25, 0.5)

	f = fitOf(t, graph.Logistic(), read(t, "a,b,y\n"+strings.Repeat("0,0,no\n0,0,no\n0,0,yes\n1,0,yes\n1,0,yes\n1,0,yes\n1,0,no\n0,1,no\n0,1,no\n0,1,yes\n", 2)), nil)
	right, wrong := f.Panels[1].Series[0], f.Panels[1].Series[1]
	if diff := cmp.Diff([]string{"8", "6", "2", "4"}, slices.Concat(right.Labels, wrong.Labels)); diff != "" {
		t.Error(diff)
	}
	checkNumbers(t, "actual classes of the mistakes", wrong.Y, 0, 1)
}

func TestManyRowsAreSampledButAnOutlierStays(t *testing.T) {
	x := floats.Span(make([]float64, 100_000), 0, 100)
	y := slices.Clone(x)
	y[54_321] -= 30
	dots := fitOf(t, graph.Linear(), ok(datasets.New(x, y)), nil).Panels[0].Series[0]
	if len(dots.X) > 3100 || !slices.Contains(dots.Y, y[54_321]) {
		t.Errorf("%d dots are too many, or lack the outlier", len(dots.X))
	}
}

func TestPathsShowEachRateInItsTrueDirection(t *testing.T) {
	set := ok(datasets.New([]float64{1, 0, 0, 2}, []float64{1, 1}, "a", "b"))
	settings := train.Settings{KeepPath: true, NoStandardize: true, NoIntercept: true}
	sweep := ok(train.Sweep(t.Context(), graph.Linear(), set, nil, []float64{1e9, 0.1, 0.45}, settings))
	f := Paths(ok(train.NewLandscape(t.Context(), sweep.Runs...)))
	texts(t, f)
	for i, rate := range []float64{0.1, 0.45, 1e9} {
		p := f.Panels[i]
		trail := p.Series[slices.IndexFunc(p.Series, func(s Series) bool { return s.Style == Trail })]
		// The gradient at zero is −(1, 2). A step far out of the panel is cut short.
		if x, y := trail.X[1], trail.Y[1]; math.Abs(y-2*x) > 1e-9 || rate < 1 && math.Abs(x-rate) > 1e-9 || x > 1e4 {
			t.Errorf("at rate %v, the first step is to %v, %v", rate, x, y)
		}
		if p.X.Label != "a" || p.Y.Label != "b" {
			t.Errorf("the axes are %s and %s", p.X.Label, p.Y.Label)
		}
	}
}
