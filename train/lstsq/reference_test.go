package lstsq_test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/housing"
)

// digits returns the fewest correct digits in any element of got, at most 15.
func digits(got []float64, want []json.Number) float64 {
	least := 15.0
	for j, v := range numbers(want) {
		least = min(least, -math.Log10(math.Abs((got[j]-v)/v)))
	}
	return least
}

func numbers(text []json.Number) (values []float64) {
	for _, n := range text {
		values = append(values, must(n.Float64()))
	}
	return values
}

func TestNIST(t *testing.T) {
	dir := publicData(t, "nist")
	var problems map[string]struct {
		Intercept    bool
		Coefficients []json.Number
		StdErrors    []json.Number `json:"standard_errors"`
		R2           json.Number
		// The exact solution once the data has been rounded to float64.
		Best []json.Number `json:"float64_exact_coefficients"`
	}
	readJSON(t, filepath.Join(dir, "certified.json"), &problems)
	for _, raw := range []bool{false, true} {
		mean := 0.0
		for name, want := range problems {
			p := problem{set: readCSV(filepath.Join(dir, name+".csv")), raw: raw, noIntercept: !want.Intercept}
			s := p.solve(t)
			got, ceiling := digits(s.Unscaled, want.Coefficients), digits(numbers(want.Best), want.Coefficients)
			t.Logf("%s, raw %v: %.1f digits of a possible %.1f", name, raw, got, ceiling)
			if !(got > ceiling-0.3) {
				t.Errorf("%s, raw %v: too few digits", name, raw)
			}
			mean += got / float64(len(problems))
			wantEach(t, name+" R²", s.R2, must(want.R2.Float64()), 1e-9)
			if certified := numbers(want.StdErrors); certified[0] > 0 {
				wantEach(t, name+" standard errors", s.Classical(), certified, 1e-6)
			}
			if near := s.NearRelations(); (len(near) > 0) != (name == "Filip") {
				t.Errorf("%s, raw %v: near relations %q", name, raw, near)
			}
		}
		if t.Logf("raw %v: mean %.2f digits", raw, mean); mean < 13.5 {
			t.Error("the mean is below 13.5")
		}
	}
}

func TestHousing(t *testing.T) {
	// An address that is no URL keeps Load from downloading.
	all := must(housing.Load(t.Context(), housing.Source{Dir: publicData(t, "housing"), URL: "none:"}))
	var want struct {
		All struct {
			Intercept, MSE, R2 float64
			Coefficients       []float64
			InterceptError     float64                         `json:"intercept_standard_error"`
			StdErrors          []float64                       `json:"standard_errors"`
			Raw                struct{ Eigenvalues []float64 } `json:"hessian_raw"`
			Standardised       struct{ Eigenvalues []float64 } `json:"hessian_standardised"`
		} `json:"all_rows"`
	}
	readJSON(t, "../testdata/housing-reference.json", &want)
	for raw, eigenvalues := range map[bool][]float64{true: want.All.Raw.Eigenvalues, false: want.All.Standardised.Eigenvalues} {
		s := problem{set: all, raw: raw}.solve(t)
		wantEach(t, "weights", s.Unscaled, slices.Insert(want.All.Coefficients, 0, want.All.Intercept), 1e-15)
		wantEach(t, "standard errors", s.Classical(), append([]float64{want.All.InterceptError}, want.All.StdErrors...), 1e-12)
		wantEach(t, "MSE and R²", []float64{s.MSE, s.R2}, []float64{want.All.MSE, want.All.R2}, 1e-13)
		wantEach(t, "eigenvalues", forecast(t, s).Eigenvalues, eigenvalues, 1e-11)
	}

	// The counts of real runs with every fifth row held out.
	var x, y []float64
	for i, v := range all.Y.Float64s() {
		if i%5 != 4 {
			x, y = append(x, all.X.Float64s()[i*all.Cols():][:all.Cols()]...), append(y, v)
		}
	}
	set := must(datasets.New(x, y))
	f := forecast(t, problem{set: set}.solve(t))
	for rate, steps := range map[float64]float64{0.01: 5595, 0.1: 558, 0.4: 138, 0.49: 331, 0.5: math.Inf(1), f.FastestRate(1e-6): 115} {
		wantEach(t, fmt.Sprint("steps at rate ", rate), f.Steps(rate, 1e-6), steps, 0)
	}
	f = forecast(t, problem{set: set, raw: true}.solve(t))
	wantEach(t, "fewest steps on raw features", f.Steps(f.FastestRate(1e-6), 1e-6), 1.72e11, 0.005)
}

func TestSynthetic(t *testing.T) {
	var want struct {
		Rank         int
		Rate         float64
		Weights      []float64 `json:"min_norm_weights"`
		Loss         float64   `json:"min_norm_train_loss"`
		Largest      float64   `json:"lambda_max"`
		Least        float64   `json:"lambda_min_nonzero"`
		MaxRate      float64   `json:"critical_rate"`
		FinalWeights []float64 `json:"final_weights"`
		Trace        []struct {
			Step float64
			Loss float64 `json:"train_loss"`
		}
	}
	readJSON(t, "../testdata/synthetic-reference.json", &want)
	s := problem{set: readCSV("../testdata/synthetic-train.csv"), raw: true, noIntercept: true}.solve(t)
	wantEach(t, "rank", s.Rank, want.Rank, 0)
	wantClose(t, "weights", s.Weights, want.Weights, 1e-11)
	wantClose(t, "unscaled weights", s.Unscaled, want.Weights, 1e-11)
	wantEach(t, "loss", s.Loss, want.Loss, 1e-11)

	var relations []string
	for k := 1; k <= 10; k++ {
		relations = append(relations, fmt.Sprintf("x%d = 5·x0 − x%d", 80+k, 70+k))
	}
	wantEach(t, "relations", s.Relations(), relations, 0)

	f := forecast(t, s)
	wantEach(t, "spectrum", []float64{f.Eigenvalues[0], f.Eigenvalues[want.Rank-1], f.Eigenvalues[want.Rank], f.MaxRate()},
		[]float64{want.Largest, want.Least, 0, want.MaxRate}, 1e-10)
	for _, at := range want.Trace {
		wantEach(t, fmt.Sprint("loss at step ", at.Step), s.Loss+f.Gap(want.Rate, at.Step), at.Loss, 1e-10)
	}
	wantClose(t, "final weights", f.Weights(want.Rate, want.Trace[len(want.Trace)-1].Step), want.FinalWeights, 1e-10)
}
