package train_test

import (
	"math"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

func TestErrorsMatchStatsmodels(t *testing.T) {
	var reference struct {
		X    []float64
		Fits map[string]struct{ Y, Value, Error, Low, High, P []float64 }
	}
	decode(t, "errors-reference.json", &reference)
	for name, kind := range map[string]train.ErrorKind{
		"linear": train.Classical, "logistic": train.InverseHessian, "softmax": train.InverseHessian, "poisson": train.InverseHessian,
	} {
		want := reference.Fits[name]
		set := ok(datasets.New(reference.X, want.Y))
		// check compares the weights of each feature that has a unit.
		check := func(t *testing.T, run *train.Run, units ...float64) {
			weights := slices.DeleteFunc(run.Weights, func(w train.Weight) bool { return w.Value == 0 && math.IsNaN(w.StdError) })
			if run.Errors != kind || len(weights) != len(want.Value) {
				t.Fatalf("%d weights with %q errors: %s", len(weights), run.Errors, said(run))
			}
			tolerance := 1e-6
			if run.Method != train.Newton { // which alone doubles its digits in the last step
				tolerance = 1e-4
			}
			for i, w := range weights {
				if u := units[i*len(units)/len(weights)]; u != 0 {
					near(t, w.Name+"'s error", tolerance, []float64{u * w.StdError}, want.Error[i])
					near(t, w.Name+" and its interval", tolerance, []float64{u * w.Value, u * w.Low, u * w.High}, want.Value[i], want.Low[i], want.High[i])
					near(t, w.Name+"'s p-value", 10*tolerance, []float64{w.P}, want.P[i])
				}
			}
		}
		eachMethod(t, name, func(t *testing.T, s train.Settings) {
			s.Errors = train.Classical
			check(t, fit(t, convexModels[name].Model, set, s, train.Converged), 1, 1, 1, 1)
		})
		// Adding the first column to a sliver of the second only rescales the second's weight.
		const sliver = 0x1p-20
		collinear := withRows(set, func(x []float64) []float64 { return []float64{x[0], x[0] + sliver*x[1], x[2]} })
		for _, method := range []train.Method{train.Newton, train.LBFGS} {
			t.Run(name+"/collinear/"+string(method), func(t *testing.T) {
				check(t, fit(t, convexModels[name].Model, collinear, train.Settings{Method: method, Errors: train.Classical}, train.Converged), 1, 0, sliver, 1)
			})
		}
	}

	want := reference.Fits["robust weighted linear"]
	set := ok(datasets.New(reference.X, want.Y))
	for i := range set.Rows() {
		set.Weights = append(set.Weights, float64(1+i%7))
	}
	s := train.Settings{Errors: train.Sandwich, Weighting: train.Precisions, NoStandardize: true}
	// The second loss is the same, but is not seen to depend on X·w alone.
	for _, m := range []graph.Model{graph.Linear(), typed("mean((X @ w - y) * (X @ (w/2) * 2 - y))")} {
		for i, w := range ok(train.Fit(t.Context(), m, set, nil, s)).Weights {
			near(t, w.Name+"'s robust error", 1e-6, []float64{w.StdError}, want.Error[i])
		}
	}
}

func TestTheSandwichDoesNotDependOnHowALossIsWritten(t *testing.T) {
	errorsOf := func(m graph.Model, s train.Settings) (errs []float64) {
		for _, w := range fit(t, m, noisy(1, 80, 2, threeClasses), s, train.Converged).Weights {
			errs = append(errs, w.StdError)
		}
		return errs
	}
	want := errorsOf(poissonLoss, train.Settings{})
	for _, loss := range []string{
		"z = X @ w; sum(exp(z) - y*z)", "z = X @ w; (sum(exp(z)) - y @ z) / N + 5", "z = w @ X.T; -3*mean(y*z - exp(z))",
		"z = X @ w; 0*mean(z**2) + mean(exp(z)) - mean(y*z)",
	} {
		near(t, loss, 1e-8, errorsOf(typed(loss), train.Settings{}), want...)
	}
	withBias := graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		z := G.Must(G.Add(s.Bias("b"), G.Must(G.Mul(s.X, s.Param("w", s.Features())))))
		return z, s.Mean(G.Must(G.Sub(G.Must(G.Exp(z)), G.Must(G.HadamardProd(s.Y, z)))))
	}}
	near(t, "with a bias", 1e-8, errorsOf(withBias, train.Settings{NoIntercept: true}), want...)
}

func TestErrorsThatWouldMisleadAreLeftOut(t *testing.T) {
	set := noisy(2, 60, 2, twoClasses)
	for why, c := range map[string]struct {
		model graph.Model
		set   *datasets.Set
	}{
		"a penalty":           {penalised(graph.Logistic(), 0.1), set},
		"biases the weights":  {typed("mean((X @ w - y)**2) + w @ w"), set},
		"a loss for each row": {typed("sqrt(mean((X @ w - y)**2))"), set},
		"at a kink":           {absolute, set},
		"dependent columns":   {graph.Logistic(), withRows(set, func(x []float64) []float64 { return append(x, x[0]-x[1]) })},
		"more rows":           {graph.Huber(1), noisy(2, 3, 2, identity)},
	} {
		run := fit(t, c.model, c.set, train.Settings{}, train.Converged)
		mentions(t, said(run), why)
		if w := run.Weights[1]; run.Errors != "" || !math.IsNaN(w.StdError) || !math.IsNaN(w.P) {
			t.Errorf("%s: %q errors, such as %+v", why, run.Errors, w)
		}
	}
}
