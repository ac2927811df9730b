package train_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// towns returns targets that are random classes, but for those that rule gives.
func towns(t *testing.T, seed uint64, classes int, rule func(town string, size float64) (class int, applies bool)) *datasets.Set {
	r, text := rand.New(rand.NewPCG(seed, 3)), "town,size,noise,y\n"
	for i := range 160 {
		town, size := string(rune('a'+i%4)), r.NormFloat64()
		class, applies := rule(town, size)
		if !applies {
			class = r.IntN(classes)
		}
		text += fmt.Sprintf("%s,%v,%v,%d\n", town, 100+10*size, r.NormFloat64(), class)
	}
	return parse(t, text)
}

func bySize(_ string, size float64) (int, bool) { return int(twoClasses(size)), true }

func allZeroIn(name string) func(string, float64) (int, bool) {
	return func(town string, _ float64) (int, bool) { return 0, town == name }
}

func hasNoMinimum(t *testing.T, run *train.Run, names string, steps int) {
	t.Helper()
	if run.Status != train.StepLimit || run.OK || run.Steps > steps || !strings.Contains(run.Advice, "no finite weight exists for "+names) {
		t.Errorf("%s at step %d, want %q to be named: %s", run.Status, run.Steps, names, run.Advice)
	}
}

func TestSeparationIsFoundSoonAndNamed(t *testing.T) {
	const soon = 256 // steps
	for name, c := range map[string]struct {
		model   graph.Model
		classes int
		rule    func(string, float64) (int, bool)
		names   string
	}{
		"logistic, complete": {graph.Logistic(), 2, bySize, "size"},
		"softmax, complete":  {graph.Softmax(), 3, func(_ string, size float64) (int, bool) { return int(threeClasses(size)), true }, "size"},
		"typed, complete":    {logisticLoss, 2, bySize, "size"},
		"softmax, one class": {graph.Softmax(), 2, func(_ string, size float64) (int, bool) { return 2, size > 0.5 }, "size"},
		"logistic, a level":  {graph.Logistic(), 2, allZeroIn("c"), "town=c."},
		"logistic, baseline": {graph.Logistic(), 2, allZeroIn("a"), "town=a."},
		"softmax, a level":   {graph.Softmax(), 3, allZeroIn("c"), "town=c."},
		"softmax, baseline":  {graph.Softmax(), 3, allZeroIn("a"), "town=a."},
		"typed, a level":     {logisticLoss, 2, allZeroIn("c"), "town=c."},
		"poisson, a level":   {poissonLoss, 9, allZeroIn("c"), "town=c."},
		"poisson, baseline":  {poissonLoss, 9, allZeroIn("a"), "town=a."},
	} {
		for seed := range *seeds {
			set := towns(t, seed, c.classes, c.rule)
			eachMethod(t, fmt.Sprint(name, "/", seed), func(t *testing.T, s train.Settings) {
				hasNoMinimum(t, ok(train.Fit(t.Context(), penalised(c.model, train.None), set, nil, s)), c.names, soon)
			})
			t.Run(fmt.Sprint(name, "/", seed, "/sweep"), func(t *testing.T) {
				for _, run := range ok(train.Sweep(t.Context(), c.model, set, nil, []float64{0.01, 0.1}, train.Settings{})).Runs {
					hasNoMinimum(t, run, c.names, soon)
				}
			})
		}
	}
	eachMethod(t, "one-sided", func(t *testing.T, s train.Settings) {
		hasNoMinimum(t, ok(train.Fit(t.Context(), penalised(graph.Logistic(), train.None), hardCase(t, "one-sided-level"), nil, s)), "sign.", soon)
	})
}

func TestAMinimumIsNeverTakenForNone(t *testing.T) {
	for seed := range *seeds {
		separable, level := towns(t, seed, 2, bySize), towns(t, seed, 2, allZeroIn("c"))
		var x, y []float64 // the classes overlap only in the middle two rows
		for i := range 100 {
			x, y = append(x, float64(i)), append(y, float64(i/50))
		}
		x[50] = 49 - 1/float64(1+100*seed)
		for name, c := range map[string]struct {
			model graph.Model
			set   *datasets.Set
		}{
			"hinge":                  {hinge, separable},
			"hinge, a level":         {hinge, level},
			"squared hinge":          {squaredHinge, separable},
			"squared hinge, a level": {squaredHinge, level},
			"tiny L2":                {penalised(graph.Logistic(), 1e-10), separable},
			"tiny L2, a level":       {penalised(graph.Logistic(), 1e-10), level},
			"tinier L2, a level":     {penalised(graph.Softmax(), 1e-14), level},
			"tiny typed penalty":     {typed("z = X @ w; mean(softplus(z) - y*z) + 1e-12 * (w @ w)"), level},
			"nearly separable":       {graph.Logistic(), ok(datasets.New(x, y))},
		} {
			eachMethod(t, fmt.Sprint(name, "/", seed), func(t *testing.T, s train.Settings) {
				run := ok(attempt(t, c.model, c.set, s))
				if strings.Contains(said(run), "no minimum") || s.Method == train.Auto && run.Status != train.Converged {
					t.Errorf("%s at step %d: %s", run.Status, run.Steps, said(run))
				}
			})
		}
	}
}

func TestDependentColumnsAreNamedForEveryLinearModel(t *testing.T) {
	for name, m := range convexModels {
		set := noisy(1, 100, 2, m.link)
		least := fit(t, m.Model, set, train.Settings{}, train.Converged).Train.Loss
		twice := withRows(set, func(x []float64) []float64 { return append(x, 12*x[0], 7) }, "years", "other", "months", "seven")
		eachMethod(t, name, func(t *testing.T, s train.Settings) {
			reaches(t, m.Model, twice, s, least, 1e-9)
			run := ok(attempt(t, m.Model, twice, s))
			mentions(t, said(run), "Dependent columns: months = 12")
			mentions(t, said(run), "Constant, and so adding nothing: seven")
		})
	}
}

// R's glm leaves such a level's weight far out, and the others as they are without its rows.
func TestARareLevelCostsOnlyItsOwnWeight(t *testing.T) {
	for name, c := range map[string]convexModel{
		"logistic": convexModels["logistic"], "Poisson": {Model: graph.Poisson(), link: threeClasses}, "typed Poisson": convexModels["poisson"],
	} {
		for seed := range *seeds {
			others := noisy(seed, 120, 2, c.link)
			x := withRows(others, func(row []float64) []float64 { return append(row, 0) }).X.Float64s()
			set := ok(datasets.New(append(x, 1, 2, 1, 0, -1, 1, 3, 1, 1), append(others.Y.Float64s(), 0, 0, 0)))
			s := train.Settings{Errors: train.Classical}
			got, want := fit(t, c.Model, set, s, train.Converged), fit(t, c.Model, others, s, train.Converged)
			for j, w := range want.Weights {
				near(t, name+": "+w.Name, 1e-6, []float64{got.Weights[j].Value, got.Weights[j].StdError}, w.Value, w.StdError)
			}
			if own := got.Weights[3]; !got.OK || got.L2 != 0 || !(-10 < own.Value && own.Value < 0) || !math.IsNaN(own.StdError) {
				t.Errorf("%s: the level has %+v: %s", name, own, said(got))
			}
		}
	}
}
