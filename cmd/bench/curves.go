package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

// curveAgreement allows for the runs on which SciPy never gets to six digits.
const curveAgreement = 1e-4

// A curve is an equation in the parameters b1, b2 and so on, with its data and a start.
type curve struct {
	equation string
	set      *datasets.Set
	start    []float64
}

// curves returns the benchmarks of nonlinear least squares. NIST's need the test data.
func (b *bench) curves() (all []benchmark) {
	if dir := os.Getenv("DESCENT_TESTDATA"); dir != "" {
		all = append(all, benchmark{"curve, mean of NIST's runs", func() (row, error) {
			curves, err := b.nistCurves(filepath.Join(dir, "nist-nonlinear"))
			if err != nil {
				return row{}, err
			}
			return b.meanCurve(curves...)
		}})
	}
	for _, rows := range []int{10_000, 1_000_000} {
		all = append(all, benchmark{fmt.Sprintf("curve, %d rows", rows), func() (row, error) { return b.meanCurve(peak(rows)) }})
	}
	return all
}

// peak returns a noisy bell on a decaying background.
func peak(rows int) curve {
	r := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range x {
		x[i] = 10 * r.Float64()
		z := (x[i] - 6) / 0.8
		y[i] = 3*math.Exp(-0.4*x[i]) + 2*math.Exp(-z*z) + 0.1*r.NormFloat64()
	}
	set, err := datasets.New(x, y, "x")
	if err != nil {
		panic(err)
	}
	return curve{"y = b1*exp(-b2*x) + b3*exp(-((x - b4)/b5)**2)", set, []float64{1, 1, 1, 5, 1}}
}

func (b *bench) nistCurves(dir string) (curves []curve, err error) {
	var certified struct {
		Problems map[string]struct {
			Model          string
			Start1, Start2 []float64
		}
	}
	text, err := os.ReadFile(filepath.Join(dir, "certified.json"))
	if err == nil {
		err = json.Unmarshal(text, &certified)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(certified.Problems)) {
		text, err := os.ReadFile(filepath.Join(dir, name+".csv"))
		if err != nil {
			return nil, err
		}
		set, _, err := table.Read(b, bytes.NewReader(text), table.Options{Target: "y"})
		if err != nil {
			return nil, err
		}
		p := certified.Problems[name]
		curves = append(curves, curve{p.Model, set, p.Start1}, curve{p.Model, set, p.Start2})
	}
	return curves, nil
}

// fit goes from the equation's text to the parameters and their standard errors.
func (c curve) fit(b *bench) (params []float64, err error) {
	parsed, err := formula.ParseCurve(c.equation)
	if err != nil {
		return nil, err
	}
	model, _, err := parsed.Model(c.set.Features())
	if err != nil {
		return nil, err
	}
	model.Start = map[string][]float64{}
	for i, value := range c.start {
		model.Start[fmt.Sprint("b", i+1)] = []float64{value}
	}
	run, err := train.Fit(b, model, c.set, nil, train.Settings{})
	if err != nil {
		return nil, err
	}
	if run.Status != train.Converged || run.Errors == "" {
		return nil, fmt.Errorf("%s did not converge with standard errors: %s", c.equation, run.Advice)
	}
	for _, w := range run.Weights {
		params = append(params, w.Value)
	}
	return params, nil
}

// meanCurve returns each side's mean time for a fit.
func (b *bench) meanCurve(curves ...curve) (r row, err error) {
	r.agreement = curveAgreement
	var jobs []map[string]any
	for i, c := range curves {
		var params []float64
		t, err := timed(func() (check float64, err error) {
			params, err = c.fit(b)
			return math.Log1p(floats.Norm(params, 1)), err
		})
		if err != nil {
			return r, err
		}
		r.ours.Seconds += t.Seconds / float64(len(curves))
		r.ours.Check += t.Check
		path, err := b.share(fmt.Sprint("curve", i), c.set.X.Float64s(), c.set.Y.Float64s())
		if err != nil {
			return r, err
		}
		jobs = append(jobs, map[string]any{"equation": c.equation, "path": path, "columns": c.set.Features(), "start": c.start, "answer": params})
	}
	r.peers, err = b.ask(map[string]any{"kind": "curve", "curves": jobs})
	return r, err
}
