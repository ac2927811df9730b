package train_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

var seeds = flag.Uint64("seeds", 2, "how many seeds the tests of properties try")

func hardCase(t *testing.T, name string) *datasets.Set {
	t.Helper()
	return parse(t, string(ok(os.ReadFile("testdata/optimum/"+name+".csv"))))
}

// attempt fits, and cuts short a method that does not suit the problem.
func attempt(t *testing.T, m graph.Model, set *datasets.Set, s train.Settings) (*train.Run, error) {
	s.Steps = map[train.Method]int{train.Descent: 1000, train.Newton: 100}[s.Method]
	return train.Fit(t.Context(), m, set, nil, s)
}

func arrived(run *train.Run) bool { return run.Status == train.Converged || run.Status == train.Solved }

// reaches checks that Auto arrives at the least loss, and that no method claims to
// have arrived anywhere else.
func reaches(t *testing.T, m graph.Model, set *datasets.Set, s train.Settings, least, tolerance float64) {
	t.Helper()
	run := ok(attempt(t, m, set, s))
	switch {
	case arrived(run):
		near(t, "the least loss", tolerance, []float64{run.Train.Loss}, least)
	case s.Method == train.Auto:
		t.Errorf("%s at %v, and the least is %v: %s", run.Status, run.Train.Loss, least, run.Advice)
	default:
		mentions(t, said(run), "Not converged")
	}
}

func TestCollinearColumnsDoNotHideTheOptimum(t *testing.T) {
	for name, c := range map[string]struct {
		model            graph.Model
		least, tolerance float64
	}{
		"mae-times":         {absolute, 0.233651, 3e-6},
		"huber-times":       {graph.Huber(1), 0.0387, 2e-3},
		"logistic-times":    {graph.Logistic(), 0.4433, 2e-4},
		"softmax-collinear": {graph.Softmax(), 0.8359, 1e-4},
	} {
		eachMethod(t, name, func(t *testing.T, s train.Settings) { reaches(t, c.model, hardCase(t, name), s, c.least, c.tolerance) })
	}
}

func TestAQuantileOfInsuranceMatchesItsLinearProgram(t *testing.T) {
	dir := os.Getenv("DESCENT_TESTDATA")
	if dir == "" {
		t.Skip("set DESCENT_TESTDATA to the folder that holds tables/insurance.csv")
	}
	set := parse(t, string(ok(os.ReadFile(filepath.Join(dir, "tables", "insurance.csv")))))
	eachMethod(t, "0.9", func(t *testing.T, s train.Settings) { reaches(t, quantile, set, s, 1260.78632, 1e-8) })
}

func TestPreciseDataGetsPreciseWeights(t *testing.T) {
	set := hardCase(t, "precise")
	exact := fit(t, graph.Linear(), set, train.Settings{Method: train.Exact}, train.Solved)
	for _, m := range []graph.Model{graph.Linear(), graph.Huber(1)} {
		eachMethod(t, m.Name, func(t *testing.T, s train.Settings) {
			for i, w := range fit(t, m, set, s, train.Converged).Weights {
				if want := exact.Weights[i]; math.Abs(w.Value-want.Value) > want.StdError/100 {
					t.Errorf("%s is %v, and exactly %v ± %v", w.Name, w.Value, want.Value, want.StdError)
				}
			}
		})
	}
}

// mixing returns a random matrix with the given condition number.
func mixing(seed uint64, n int, condition float64) *mat.Dense {
	r := rand.New(rand.NewPCG(seed, 9))
	a := mat.NewDense(n, n, nil)
	a.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, a)
	var svd mat.SVD
	var u, v mat.Dense
	svd.Factorize(a, mat.SVDFull)
	svd.UTo(&u)
	svd.VTo(&v)
	u.Apply(func(_, j int, x float64) float64 { return x * math.Pow(condition, -float64(j)/float64(n-1)) }, &u)
	a.Mul(&u, v.T())
	return a
}

func TestNoLinearChangeOfTheColumnsAltersTheLeastLoss(t *testing.T) {
	for name, m := range convexModels {
		for seed := range *seeds {
			cols := 2 + int(seed%4)
			set := noisy(seed, 150, cols, m.link)
			least := fit(t, m.Model, set, train.Settings{}, train.Converged).Train.Loss
			for _, condition := range []float64{1e2, 1e3, 1e6, 1e9} {
				if name == "linear" && condition == 1e3 {
					continue // descent would get there, in millions of steps
				}
				var mixed mat.Dense
				mixed.Mul(mat.NewDense(set.Rows(), cols, set.X.Float64s()), mixing(seed, cols, condition))
				changed := ok(datasets.New(mixed.RawMatrix().Data, set.Y.Float64s()))
				eachMethod(t, fmt.Sprint(name, "/", seed, "/", condition), func(t *testing.T, s train.Settings) {
					s.NoStandardize = seed%2 == 1
					reaches(t, m.Model, changed, s, least, 1e-6)
				})
			}
		}
	}
}

// namesOrFits checks that a fit names a huge value, or else that it is right. Only
// a method that was asked for may fail without naming it.
func namesOrFits(t *testing.T, m graph.Model, set *datasets.Set, s train.Settings, huge float64, check func(*train.Run)) {
	t.Helper()
	run, err := attempt(t, m, set, s)
	switch {
	case err != nil:
		mentions(t, err.Error(), fmt.Sprint(huge))
	case arrived(run):
		check(run)
	case s.Method == train.Auto || !strings.Contains(said(run), "Not converged"):
		mentions(t, said(run), fmt.Sprint(huge))
	}
}

func TestFillValuesAndSentinels(t *testing.T) {
	eachMethod(t, "in y", func(t *testing.T, s train.Settings) {
		namesOrFits(t, graph.Huber(1), hardCase(t, "fill-value"), s, 9.96921e36, func(run *train.Run) {
			near(t, "slope", 2e-3, values(run)[1:], 1.99)
		})
	})
	eachMethod(t, "in x", func(t *testing.T, s train.Settings) {
		namesOrFits(t, graph.Logistic(), hardCase(t, "logistic-sentinel"), s, 1e14, func(run *train.Run) {
			near(t, "loss", 2e-3, []float64{run.Train.Loss}, 0.326)
		})
	})
}

func TestAHugeValueIsNamedAmongZerosAndInTheTarget(t *testing.T) {
	sparse := withRows(noisy(1, 200, 2, twoClasses), func(x []float64) []float64 { return []float64{max(0, x[0]-3), x[1]} })
	sparse.X.Float64s()[0], sparse.Y.Float64s()[0] = 1e14, 1
	mentions(t, fit(t, graph.Logistic(), sparse, train.Settings{}, train.StepLimit).Advice, "1e+14 in training row 1")
	mentions(t, said(fit(t, absolute, hardCase(t, "fill-value"), train.Settings{Steps: 1}, train.StepLimit)), "y is 9.96921e+36")
}

func hugeValues(seed uint64) (all []float64) {
	const stride = 3 // so that three seeds cover every size
	for exponent := 4 + int(seed%stride); exponent <= 37; exponent += stride {
		all = append(all, ok(strconv.ParseFloat(fmt.Sprint("1e", exponent), 64)))
	}
	return all
}

// A robust loss feels only which side of the fit a far target lies on.
func TestOneHugeTargetFoolsNoMethod(t *testing.T) {
	for _, name := range []string{"huber", "absolute", "quantile"} {
		for seed := range *seeds {
			m, set, sign := convexModels[name].Model, noisy(seed, 61, 2, identity), 1-2*float64(seed%2)
			set.Y.Float64s()[7] = sign * 100
			want := values(fit(t, m, set, train.Settings{}, train.Converged))
			for _, huge := range hugeValues(seed) {
				set.Y.Float64s()[7] = sign * huge
				eachMethod(t, fmt.Sprint(name, "/", seed, "/", huge), func(t *testing.T, s train.Settings) {
					namesOrFits(t, m, set, s, huge, func(run *train.Run) { near(t, "weights", 1e-4, values(run), want...) })
				})
			}
		}
	}
}

// The row with the huge feature is on the side of the fit where it costs nothing,
// so the optimum is that of the other rows.
func TestOneHugeFeatureFoolsNoMethod(t *testing.T) {
	for name, c := range map[string]struct {
		convexModel
		sign, target float64
	}{
		"logistic": {convexModels["logistic"], 1, 1},
		"softmax":  {convexModels["softmax"], 1, 2},
		"hinge":    {convexModels["hinge"], 1, 1},
		"poisson":  {convexModels["poisson"], -1, 0},
	} {
		for seed := range *seeds {
			others := noisy(seed, 150, 2, c.link)
			least := fit(t, c.Model, others, train.Settings{}, train.Converged).Train.Loss * 150 / 151
			for _, huge := range hugeValues(seed) {
				set := ok(datasets.New(append(others.X.Float64s(), c.sign*huge, 1), append(others.Y.Float64s(), c.target)))
				eachMethod(t, fmt.Sprint(name, "/", seed, "/", huge), func(t *testing.T, s train.Settings) {
					namesOrFits(t, c.Model, set, s, huge, func(run *train.Run) { near(t, "loss", 1e-6, []float64{run.Train.Loss}, least) })
				})
			}
		}
	}
}

func TestNoiselessDataConverges(t *testing.T) {
	models := map[string]graph.Model{
		"linear": graph.Linear(), "huber": graph.Huber(1), "absolute": absolute, "quantile": quantile,
		"sum": typed("sum((X @ w - y)**2)"), "cauchy": typed("mean(log1p((X @ w - y)**2))"),
		"quartic": typed("mean((X @ w - y)**4)"), "root": typed("sqrt(mean((X @ w - y)**2))"),
		"cosh": typed("r = X @ w - y; mean(sqrt(1 + r**2) - 1)"),
	}
	for _, name := range slices.Sorted(maps.Keys(models)) {
		for seed := range *seeds {
			set, want := noisy(seed, 40, 3, identity), []float64{0.7, 1, -0.3, 0.1}
			for i := range set.Rows() {
				set.Y.Float64s()[i] = want[0] + floats.Dot(want[1:], set.X.Float64s()[3*i:][:3])
			}
			eachMethod(t, fmt.Sprint(name, "/", seed), func(t *testing.T, s train.Settings) {
				near(t, "weights", 1e-6, values(fit(t, models[name], set, s, train.Converged)), want...)
			})
		}
	}
}
