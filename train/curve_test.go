package train_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// saturation is top·dose/(half + dose).
func saturation(s *graph.Scope) (prediction, loss *G.Node) {
	top, half, dose := s.Param("top"), s.Param("half"), s.Column("dose")
	prediction = G.Must(G.HadamardDiv(G.Must(G.Mul(top, dose)), G.Must(G.Add(half, dose))))
	return prediction, s.MeanSquare(G.Must(G.Sub(prediction, s.Y)))
}

// A curve asks for columns by name. Without Start, a search finds the start.
func Example_curve() {
	set, err := datasets.New([]float64{1, 2, 4, 8, 16}, []float64{2.6, 3.9, 5.8, 7.2, 8.5}, "dose")
	if err != nil {
		log.Fatal(err)
	}
	model := graph.Model{Build: saturation, Start: map[string][]float64{"top": {10}, "half": {1}}}
	run, err := train.Fit(context.Background(), model, set, nil, train.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range run.Weights {
		fmt.Printf("%s = %.2f ± %.2f\n", w.Name, w.Value, w.StdError)
	}
	// Output:
	// top = 10.04 ± 0.18
	// half = 3.02 ± 0.15
}

// sampled returns f with noise at so many doses, from 0 up to top.
func sampled(rows int, top, noise float64, f func(dose float64) float64) *datasets.Set {
	r := rand.New(rand.NewPCG(1, 2))
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range x {
		x[i] = top * float64(i+1) / float64(rows)
		y[i] = f(x[i]) + noise*r.NormFloat64()
	}
	return ok(datasets.New(x, y, "dose"))
}

func TestACurveMeetsItsNormalEquationsInAnyUnitsAndByAnyMethod(t *testing.T) {
	for _, c := range []struct {
		rows           int
		xUnits, yUnits float64
		settings       train.Settings
	}{
		{30, 1, 1, train.Settings{}}, {30, 1e-9, 1e6, train.Settings{}}, {5000, 1e7, 1e-4, train.Settings{}},
		{30, 1, 1, train.Settings{Method: train.LBFGS}}, {30, 1, 1, train.Settings{Method: train.Descent}},
	} {
		set := sampled(c.rows, 10*c.xUnits, 0.1*c.yUnits, func(x float64) float64 { return 7 * c.yUnits * x / (2*c.xUnits + x) })
		run := fit(t, graph.Model{Build: saturation}, set, c.settings, train.Converged)
		top, half := run.Weights[0].Value, run.Weights[1].Value

		// The Jacobian by hand, in relative changes of the parameters.
		jacobian, residuals := mat.NewDense(c.rows, 2, nil), mat.NewVecDense(c.rows, nil)
		for i, x := range set.X.Float64s() {
			value := top * x / (half + x)
			jacobian.SetRow(i, []float64{value, -value * half / (half + x)})
			residuals.SetVec(i, set.Y.Float64s()[i]-value)
		}
		var step mat.VecDense
		var covariance mat.Dense
		covariance.Mul(jacobian.T(), jacobian)
		if err := covariance.Inverse(&covariance); err != nil || step.SolveVec(jacobian, residuals) != nil {
			t.Fatal(err)
		}
		if limit := map[bool]float64{true: 1e-11, false: 1e-6}[run.Method == train.Newton]; mat.Norm(&step, 2) > limit {
			t.Errorf("%+v: the parameters are off by %v", c, step.RawVector().Data)
		}
		for j, w := range run.Weights {
			variance := covariance.At(j, j) * mat.Dot(residuals, residuals) / float64(c.rows-2)
			near(t, "relative error", 1e-9, []float64{w.StdError / w.Value}, math.Sqrt(variance))
		}
	}
}

func TestACurveSaysWhatTheDataLeavesOpen(t *testing.T) {
	curve := func(f func(a, b, dose *G.Node) *G.Node) graph.Model {
		return graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
			prediction = f(s.Param("a"), s.Param("b"), s.Column("dose"))
			return prediction, s.MeanSquare(G.Must(G.Sub(prediction, s.Y)))
		}}
	}
	set := sampled(20, 10, 0.1, func(x float64) float64 { return 3*x + 4 })
	product := curve(func(a, b, dose *G.Node) *G.Node { return G.Must(G.Mul(G.Must(G.Mul(a, b)), dose)) })
	run := fit(t, product, set, train.Settings{}, train.Converged)
	mentions(t, strings.Join(run.Notes, " "), "does not determine a and b")

	square := curve(func(a, b, dose *G.Node) *G.Node { return G.Must(G.Add(G.Must(G.Mul(a, dose)), G.Must(G.Square(b)))) })
	run = fit(t, square, set, train.Settings{}, train.Converged)
	near(t, "the positive root", 0.05, values(run), 3, 2)
	if strings.Contains(said(run), "different parameters") {
		t.Errorf("the other root is the same curve: %s", said(run))
	}

	// A saturating curve gets ever closer to a convex one as it straightens.
	run = ok(train.Fit(t.Context(), graph.Model{Build: saturation, Start: map[string][]float64{"top": {1}, "half": {1}}},
		sampled(20, 10, 0, func(x float64) float64 { return x }), nil, train.Settings{}))
	mentions(t, strings.Join(append(run.Notes, run.Advice), " "), "top and half")
}

func TestColumnsKeepTheirUnitsBesideX(t *testing.T) {
	both := func(s *graph.Scope) (prediction, loss *G.Node) {
		curved := G.Must(G.Mul(s.Param("c"), G.Must(G.Square(s.Column("dose")))))
		prediction = G.Must(G.Add(G.Must(G.Mul(s.X, s.Param("w", s.Features()))), curved))
		return prediction, s.MeanSquare(G.Must(G.Sub(prediction, s.Y)))
	}
	run := fit(t, graph.Model{Build: both}, sampled(20, 10, 0, func(x float64) float64 { return 1 + x + 5*x*x }), train.Settings{}, train.Converged)
	near(t, "c", 1e-9, values(run)[:1], 5)
}

func TestBadStartsAreRefused(t *testing.T) {
	for want, start := range map[string]map[string][]float64{
		"not a parameter": {"tip": {1}}, "give one, or 1": {"top": {1, 2}}, "not finite": {"top": {math.NaN()}},
	} {
		_, err := train.Fit(t.Context(), graph.Model{Build: saturation, Start: start}, sampled(5, 1, 0, math.Sqrt), nil, train.Settings{})
		mentions(t, fmt.Sprint(err), want)
	}
}

func TestOnlyADifferentCurveIsARival(t *testing.T) {
	peak := sampled(60, 100, 0.05, func(dose float64) float64 { return 4 * math.Exp(-(dose-60)*(dose-60)/81) })
	if run := fit(t, curve("y = a * exp(-((dose - m) / s)**2)", peak), peak, train.Settings{}, train.Converged); strings.Contains(said(run), "Quite different") {
		t.Errorf("the sign of s changes nothing: %s", said(run))
	}
	// At even steps, a wave cannot be told from its faster aliases.
	var x, y []float64
	for i := range 12 {
		x, y = append(x, float64(i)), append(y, math.Sin(2*float64(i))+0.01*math.Cos(float64(i*i)))
	}
	wave := ok(datasets.New(x, y, "t"))
	mentions(t, said(fit(t, curve("y = a * sin(f * t)", wave), wave, train.Settings{}, train.Converged)), "Quite different")
}
