package lstsq_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic/memtest"
)

func TestForecastAgreesWithDescent(t *testing.T) {
	eachProblem(t, func(t *testing.T, p problem) {
		s, o := p.solve(t), p.objectiveOn(p.factor(t).Compressed())
		f := forecast(t, s)
		for _, share := range []float64{0, 0.3, 0.5, 0.97, 1.1} {
			for _, steps := range []int{0, 1, 2, 15} {
				rate := share * f.MaxRate()
				w, _ := o.descend(rate, steps, nil)
				loss, _ := o.at(w)
				wantClose(t, "weights", f.Weights(rate, float64(steps)), w, 1e-10)
				wantClose(t, "losses", []float64{s.Loss + f.Gap(rate, float64(steps)), s.Loss + s.Gap(w), 1}, []float64{loss, loss, 1}, 1e-10)
			}
		}
		wantClose(t, "limit", f.Weights(f.AutoRate(), 1e12), s.Weights, 1e-10)

		const limit = 1500
		for _, tol := range []float64{1e-2, 1e-9} {
			for _, rate := range []float64{0.2 * f.MaxRate(), f.AutoRate(), 0.99 * f.MaxRate()} {
				goal := s.Goal(tol)
				_, steps := o.descend(rate, limit, func(w []float64) bool { return s.Gap(w) <= goal })
				wantEach(t, fmt.Sprint("steps to ", tol, " at rate ", rate), min(f.Steps(rate, tol), limit), float64(steps), 0)
			}
		}
	})
}

func TestFastestRateBeatsEveryOther(t *testing.T) {
	eachProblem(t, func(t *testing.T, p problem) {
		f := forecast(t, p.solve(t))
		fewest := f.Steps(f.FastestRate(1e-6), 1e-6)
		for margin := 0.9; margin > 1e-9; margin *= 0.8 {
			if rate := (1 - margin) * f.MaxRate(); f.Steps(rate, 1e-6) < fewest {
				t.Fatalf("rate %v takes %v steps, but the fastest takes %v", rate, f.Steps(rate, 1e-6), fewest)
			}
		}
	})
}

func TestRates(t *testing.T) {
	type v = []float64
	// The Hessian is diagonal, with eigenvalues 2·scale² and 2.
	diagonal := func(scale float64) problem {
		return problem{set: table(v{1, 4}, v{-scale, scale}), raw: true}
	}
	wantEach(t, "balanced rate", forecast(t, diagonal(2).solve(t)).AutoRate(), 2.0/(8+2), 1e-14)
	f := forecast(t, diagonal(10).solve(t))
	wantEach(t, "limit and capped rate", v{f.MaxRate(), f.AutoRate()}, v{0.01, 0.009}, 1e-14)
	for _, rate := range (v{-1, 0, f.MaxRate(), 1, math.Inf(1), math.NaN()}) {
		wantEach(t, fmt.Sprint("steps at rate ", rate), f.Steps(rate, 1e-6), math.Inf(1), 0)
	}

	f = forecast(t, problem{set: table(v{1, 2}, v{0, 0}), noIntercept: true}.solve(t))
	wantEach(t, "with a design of zeros",
		slices.Concat(v{f.MaxRate(), f.AutoRate(), f.FastestRate(1e-6), f.Steps(1, 1e-6), f.Gap(1, 5)}, f.Weights(1, 5)),
		v{math.Inf(1), 1, 1, 0, 0, 0}, 0)

	for _, scale := range (v{1e-150, 1e150}) {
		f = forecast(t, diagonal(scale).solve(t))
		wantEach(t, "extreme eigenvalues", f.Eigenvalues, v{2 * max(1, scale*scale), 2 * min(1, scale*scale)}, 1e-14)
		if steps := f.Steps(f.FastestRate(1e-6), 1e-6); !(steps > 1e299) {
			t.Errorf("%v steps in units of %v", steps, scale)
		}
	}
	if _, err := diagonal(1e200).solve(t).Forecast(t.Context()); err == nil {
		t.Error("no error for a Hessian that overflows")
	}
}

// Rescaling the columns multiplies the determinant by a known factor, which a
// small eigenvalue with few correct digits would spoil.
func TestSmallEigenvaluesInMixedUnits(t *testing.T) {
	p := problem{set: random(1, 100, 6, 6), raw: true}
	want := floats.Prod(forecast(t, p.solve(t)).Eigenvalues)
	for _, units := range [][]float64{{1e-3, 1, 1e3, 10, 0.1, 1}, {1e-12, 1e-6, 1e12, 1, 1e9, 1e-3}, {1e-60, 1e60, 1, 1e-20, 1e20, 1}} {
		x := columns(p.set)
		for j, unit := range units {
			floats.Scale(unit, x[j])
		}
		s := problem{set: table(p.set.Y.Float64s(), x...), raw: true}.solve(t)
		wantEach(t, fmt.Sprint("determinant in units ", units), floats.Prod(forecast(t, s).Eigenvalues), want, 1e-10)
	}
}

func TestDescentCanReachGoal(t *testing.T) {
	set := random(1, 60, 3, 3)
	x, y := columns(set), set.Y.Float64s()
	for name, p := range map[string]problem{
		"noisy":               {set: set},
		"exact fit":           {set: table(sum(x[0], x[1]), x...)},
		"constant target":     {set: table(affine(0, y, 0.1), x...)},
		"constant, uncentred": {set: table(affine(0, y, 7), affine(1, x[0], 3), x[1]), raw: true},
		"zero target":         {set: table(affine(0, y, 0), x...)},
		"offset target":       {set: table(affine(1, y, 1e12), x...)},
		"offset, uncentred":   {set: table(affine(1, y, 1e10), affine(1, x[0], 3), x[1]), raw: true},
		"offset exact fit":    {set: table(affine(2, x[0], 1e9), x...)},
		"offset twins":        {set: table(y, x[0], x[1], affine(1, x[0], 1e10))},
		"offset exact twins":  {set: table(x[0], x[0], x[1], affine(1, x[0], 1e10))},
		"tiny target":         {set: table(affine(1e-150, y, 0), x...)},
		"tiny exact fit":      {set: table(affine(1e-150, x[0], 0), x...)},
		"huge target":         {set: table(affine(1e150, y, 0), x...)},
	} {
		s := p.solve(t)
		f := forecast(t, s)
		for _, o := range []objective{p.objective(), p.objectiveOn(p.factor(t).Compressed())} {
			for _, rate := range []float64{f.AutoRate(), f.MaxRate() / 10} {
				for _, tol := range []float64{1e-12, 1e-40} {
					const limit = 30000
					goal := s.Goal(tol)
					w, steps := o.descend(rate, limit, func(w []float64) bool { return s.Gap(w) <= goal })
					if steps == limit {
						t.Errorf("%s, rate %.2g, tol %v: stalled at %v, above %v", name, rate, tol, s.Gap(w), goal)
					}
					wantClose(t, name, w, s.Weights, 1e-4)
				}
			}
		}
	}
}

func TestGoalExcusesOnlyRounding(t *testing.T) {
	type v = []float64
	s := problem{set: random(1, 60, 3, 3)}.solve(t)
	wantEach(t, "goal", s.Goal(1e-12), 1e-12*s.Loss, 0)
	s = problem{set: table(v{1, 3}, v{0, 1})}.solve(t)
	wantEach(t, "goal of an exact fit", s.Goal(1e-6), 1e-12, 1e-14)

	// Descent would stall far from the optimum here, which is not convergence.
	s = problem{set: table(v{1, 7, 8, 4}, v{1e9, 2e9, 3e9, 4e9}, v{0, 1, 1, 0}), raw: true}.solve(t)
	if goal := s.Goal(1e-30); goal > 1e-18 {
		t.Errorf("the goal in mixed units is %v", goal)
	}
	// An offset of 10⁹ leaves the slopes about five digits to find.
	set := random(1, 60, 3, 3)
	if goal := (problem{set: table(affine(1, set.Y.Float64s(), 1e9), columns(set)...)}).solve(t).Goal(1e-12); goal > 1e-10 {
		t.Errorf("the goal with an offset is %v", goal)
	}
}

func TestGapFarBelowRounding(t *testing.T) {
	s := problem{set: random(1, 200, 70, 70)}.solve(t)
	var wg sync.WaitGroup
	for j := range 8 {
		wg.Go(func() {
			// A standardised column has a mean square of 1.
			w := slices.Clone(s.Weights)
			w[10*j] += 1e-13
			moved := w[10*j] - s.Weights[10*j]
			wantEach(t, "gap", s.Gap(w), moved*moved, 1e-12)
		})
	}
	wg.Wait()
	memtest.NoAllocations(t, "Gap", func() { s.Gap(s.Weights) })
}
