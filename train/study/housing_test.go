package study

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/housing"
)

const awkwardName = `<b>"rooms" & $beds$`

// districts returns y = 1 + 2·a − 0.003·b + noise of variance 0.01, with a and b in very different units.
func districts() *datasets.Set {
	random := rand.New(rand.NewPCG(1, 2))
	var x, y []float64
	for range 1000 {
		a, b := random.NormFloat64(), 5000+1000*random.NormFloat64()
		x, y = append(x, a, b), append(y, 1+2*a-0.003*b+0.1*random.NormFloat64())
	}
	set := must(datasets.New(x, y, awkwardName, "people"))
	set.Target.Name = awkwardName
	return set
}

func TestHousingOnKnownData(t *testing.T) {
	r := must(Housing(t.Context(), districts(), Options{Steps: 20_000}))
	s := r.findings.(*housingStudy)
	within(t, "intercept", s.Normal.Weights[0].Value, 0.94, 1.06)
	within(t, "first weight", s.Normal.Weights[1].Value, 1.98, 2.02)
	within(t, "second weight per deviation", s.Normal.Weights[2].PerDeviation, -3.2, -2.8)
	within(t, "validation error", s.Normal.Validation.MSE, 0.007, 0.013)
	within(t, "distance from QR", s.Normal.DistanceFromQR, 0, 1e-10)
	within(t, "distance of descent", s.Agreement, 0, 1e-3)
	within(t, "gradient error", s.Gradient.LargestError, 0, 1e-12)
	within(t, "fastest run over forecast", float64(s.Fastest.Steps)/s.Standardised.Spectrum.FewestSteps, 1, 1)
	if !s.Gradient.OK || s.Raw.Run.Converged() || !s.Standardised.Run.Converged() {
		t.Errorf("gradient OK: %v; raw: %s; standardised: %s", s.Gradient.OK, s.Raw.Run.Status, s.Standardised.Run.Status)
	}
	page := checkPage(t, r, "error", "gradient", "normal-equations", "exact-fit", "splits", "descent", "tolerance")
	checkListings(t, page, "normalEquations", "gradientDescent")
	if strings.Contains(page, `<b>"rooms"`) || !strings.Contains(page, "&lt;b&gt;") {
		t.Error("a column's name was not kept as text")
	}
}

func TestHousingAdmitsThatNothingConverged(t *testing.T) {
	r := must(Housing(t.Context(), districts(), Options{Steps: 1}))
	if headlines := r.Headlines(); len(headlines) != 4 || !strings.Contains(headlines[2], "no rate converged") {
		t.Errorf("got %q", headlines)
	}
	checkPage(t, r)
}

func TestHousingRefusesUnfitData(t *testing.T) {
	for name, set := range map[string]*datasets.Set{
		"no set":            nil,
		"one row":           districts().Head(1),
		"too few rows":      districts().Head(3),
		"a constant column": must(datasets.New([]float64{7, 7, 7, 7, 7}, []float64{1, 2, 3, 4, 5})),
	} {
		if _, err := Housing(t.Context(), set, Options{}); err == nil || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

func TestHousingSurvivesAPerfectFit(t *testing.T) {
	for _, y := range [][]float64{{0, 0, 0, 0, 0}, {3, 3, 3, 3, 3}, {2, 4, 6, 8, 10}} {
		checkPage(t, must(Housing(t.Context(), must(datasets.New([]float64{1, 2, 3, 4, 5}, y)), Options{Steps: 100})))
	}
}

func TestCaliforniaMediansMatchNumPy(t *testing.T) {
	dir := os.Getenv("DESCENT_TESTDATA")
	if dir == "" {
		t.Skip("DESCENT_TESTDATA does not name a folder with the housing data")
	}
	// The address is unusable, so that a missing file fails and is not downloaded.
	set := must(housing.Load(t.Context(), housing.Source{Dir: filepath.Join(dir, "housing"), URL: "none:"}))
	found := tally{}
	for seed := range uint64(5) {
		s := must(Housing(t.Context(), set, Options{Seed: seed, Steps: 6000})).findings.(*housingStudy)
		found.add("validation error", s.Normal.Validation.MSE, 0.497, 0.593)
		found.add("fewest steps", float64(s.Fastest.Steps), 108, 114)
		found.add("fewest raw steps", s.Raw.Spectrum.FewestSteps, 1.64e11, 1.73e11)
		found.add("median gap over splits", s.Splits.Gap.Median, 0.004, 0.013) // NumPy: 0.006 to 0.010
		// NumPy found 0.476 to 0.481, and 0.70, on one split.
		found.add("fastest rate", s.Fastest.Rate, 0.47, 0.49)
		found.add("raw excess at a small change", s.Raw.Stopping.SmallChange.Excess, 0.6, 0.8)
	}
	found.check(t)
}
