package lstsq_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train/lstsq"
)

// eachProblem runs test on every kind of shape under every choice of options.
func eachProblem(t *testing.T, test func(t *testing.T, p problem)) {
	for seed, shape := range [][3]int{ // rows, columns, rank
		{1, 1, 1}, {1, 4, 4}, {2, 1, 1}, {9, 1, 1}, {5, 4, 4}, {6, 4, 4}, {7, 4, 4}, {8, 40, 40}, {12, 30, 5}, {55, 70, 70}, {60, 75, 30},
		{40, 7, 7}, {40, 9, 1}, {257, 16, 11}, {600, 60, 57}, {9000, 7, 6},
	} {
		set := random(uint64(seed), shape[0], shape[1], shape[2])
		for options := range 8 {
			p := problem{set, options&1 != 0, options&2 != 0, 0.3 * float64(options>>2)}
			t.Run(fmt.Sprintf("%v raw=%v noIntercept=%v l2=%v", shape, p.raw, p.noIntercept, p.l2), func(t *testing.T) { test(t, p) })
		}
	}
}

func testAgainstSVD(t *testing.T, p problem) {
	s, o := p.solve(t), p.objective()
	w, eigenvalues := o.bySVD(t)
	wantClose(t, "weights", s.Weights, w, 1e-10)
	wantClose(t, "unscaled weights", s.Unscaled, p.scaler().Unscale(w), 1e-10)
	wantClose(t, "eigenvalues", forecast(t, s).Eigenvalues, append(eigenvalues, make([]float64, len(w)-len(eigenvalues))...), 1e-12)

	loss, _ := o.at(w)
	start, _ := o.at(make([]float64, len(w)))
	gap := s.Gap(make([]float64, len(w)))
	clear(o.penalty)
	mse, _ := o.at(w)
	wantClose(t, "loss, MSE, and loss at zero", []float64{s.Loss, s.MSE, s.Loss + gap}, []float64{loss, mse, start}, 1e-12)
	if p.l2 > 0 {
		_, eigenvalues = o.bySVD(t)
	}
	wantEach(t, "rank", s.Rank, len(eigenvalues), 0)
}

func TestSolveAgreesWithSVD(t *testing.T) {
	eachProblem(t, testAgainstSVD)
	t.Run("wide panels", func(t *testing.T) { testAgainstSVD(t, problem{set: random(1, 330, 305, 300)}) })
}

// Polynomials with a large residual cost a plain QR solution half its digits.
func TestRefinementReachesTheLastDigit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		rows, degree  int
		offset, noise float64
	}{{30, 5, 0, 1e6}, {40, 8, 3, 1}, {30, 2, 1e4, 1e-3}, {600, 1, 1e9, 1e-6}, {17000, 1, 5, 1e3},
		{200, 1, 1e9, 1e-6}, {300, 1, 1e9, 1e-6}, {400, 1, 1e10, 1e-6}, {500, 1, 1e8, 1e-6}} {
		var x, y []float64
		for range c.rows {
			at, total := c.offset+4*rng.Float64(), 1+c.noise*rng.NormFloat64()
			for k := range c.degree {
				x = append(x, math.Pow(at, float64(k+1)))
				total += x[len(x)-1]
			}
			y = append(y, total)
		}
		set := must(datasets.New(x, y))
		w, stdErrors, mse := byRationals(set)
		for _, raw := range []bool{false, true} {
			s, name := problem{set: set, raw: raw}.solve(t), fmt.Sprintf("%+v raw=%v: ", c, raw)
			wantEach(t, name+"weights", s.Unscaled, w, 1e-14)
			wantEach(t, name+"MSE", s.MSE, mse, 1e-10)
			wantEach(t, name+"standard errors", s.Classical(), stdErrors, 1e-5)
		}
	}
}

func TestHardCases(t *testing.T) {
	type v = []float64
	for _, c := range []struct {
		name     string
		problem  problem
		weights  v
		rank     int
		loss, r2 float64
	}{
		{"line", problem{set: table(v{21, 41, 61, 81}, v{10, 20, 30, 40})}, v{1, 2}, 2, 0, 1},
		{"line through zero", problem{set: table(v{3, 6, 21}, v{1, 2, 7})}, v{0, 3}, 2, 0, 1},
		{"dummies", problem{set: table(v{1, 3, 5, 7}, v{1, 1, 0, 0}, v{0, 0, 1, 1})}, v{4, -2, 2}, 2, 1, 0.8},
		{"column plus constant", problem{set: table(v{3, 5, 7, 10}, v{1, 2, 3, 4}, v{3, 4, 5, 6})}, v{-1.8, 1.15, 1.15}, 2, 0.075, 1 - 0.075/6.6875},
		{"mixed units", problem{set: table(v{1, 7, 8, 4}, v{1e7, 2e7, 3e7, 4e7}, v{0, 1, 1, 0})}, v{0, 1e-7, 5}, 3, 0, 1},
		{"mixed raw units", problem{set: table(v{1, 7, 8, 4}, v{1e7, 2e7, 3e7, 4e7}, v{0, 1, 1, 0}), raw: true}, v{0, 1e-7, 5}, 3, 0, 1},
		{"noisy constant", problem{set: table(v{3, 5, 7}, v{1, 2, 3}, v{0.1, 0.3 - 0.2, math.Nextafter(0.1, 1)})}, v{1, 2, 0}, 2, 0, 1},
		{"constant target", problem{set: table(v{0.1, 0.1, 0.1}, v{1, 2, 4})}, v{0.1, 0}, 2, 0, math.NaN()},
		{"zero target", problem{set: table(v{0, 0, 0}, v{1, 2, 4})}, v{0, 0}, 2, 0, math.NaN()},
		{"one row", problem{set: table(v{7}, v{3}, v{4})}, v{7, 0, 0}, 1, 0, math.NaN()},
		{"rank zero", problem{set: table(v{1, 3, 5}, v{0, 0, 0}), noIntercept: true}, v{0}, 0, 35.0 / 3, 0},
		{"R² about zero", problem{set: table(v{1, 3}, v{1, 2}), noIntercept: true}, v{1.4}, 1, 0.1, 0.98},
		{"R² about the mean", problem{set: table(v{1, 3}, v{2, 2}), noIntercept: true}, v{1}, 1, 1, 0},
		{"huge twin", problem{set: table(v{1, 2, 3}, v{1, 2, 3}, v{1e8, 2e8, 3e8}), raw: true, noIntercept: true}, v{1e-16, 1e-8}, 1, 0, 1},
		{
			"huge twins beside a tiny column",
			problem{set: table(v{3, 5, 5}, v{1e-100, 3e-100, -1e-100}, v{1e100, 1e100, 3e100}, v{1e100, 1e100, 3e100}), raw: true, noIntercept: true},
			v{1e100, 1e-100, 1e-100}, 2, 0, 1,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := c.problem.solve(t)
			wantEach(t, "weights", s.Unscaled, c.weights, 1e-14)
			wantEach(t, "rank", s.Rank, c.rank, 0)
			wantClose(t, "loss", []float64{s.Loss, 1}, []float64{c.loss, 1}, 1e-14)
			wantEach(t, "1 + R²", 1+s.R2, 1+c.r2, 1e-14)
		})
	}
}

// The penalty is lost in the rounding of the huge columns, but not of the others.
func TestRidgeBesideHugeTwins(t *testing.T) {
	set := random(1, 5, 3, 3)
	x, y := columns(set), set.Y.Float64s()
	huge := affine(1e150, x[0], 0)
	want := problem{set: table(y, huge, x[1], x[2]), raw: true, l2: 1}.solve(t)
	got := problem{set: table(y, huge, x[1], x[2], affine(3, huge, 0)), raw: true, l2: 1}.solve(t)
	w := want.Unscaled
	wantEach(t, "weights", got.Unscaled, []float64{w[0], 0.1 * w[1], w[2], w[3], 0.3 * w[1]}, 1e-12)
	wantEach(t, "loss", got.Loss, want.Loss, 1e-13)
}

func TestUnitsChangeOnlyTheirOwnWeight(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for seed := range uint64(40) {
		p := problem{set: random(seed, 7+rng.IntN(300), 5, 5), raw: seed&1 != 0, noIntercept: seed&2 != 0}
		before := p.solve(t)
		w, stdErrors := slices.Clone(before.Unscaled), before.Classical()

		units := []float64{1e-150, 1e-9, 1, 3, 1e12, 1e150}
		features, yUnit := columns(p.set), units[rng.IntN(len(units))]
		floats.Scale(yUnit, w)
		floats.Scale(yUnit, stdErrors)
		for j, feature := range features {
			unit, k := units[rng.IntN(len(units))], len(w)-len(features)+j
			floats.Scale(unit, feature)
			w[k], stdErrors[k] = w[k]/unit, stdErrors[k]/unit
		}
		p.set = table(affine(yUnit, p.set.Y.Float64s(), 0), features...)
		after := p.solve(t)
		wantEach(t, "weights", after.Unscaled, w, 1e-11)
		wantEach(t, "standard errors", after.Classical(), stdErrors, 1e-11)
		wantEach(t, "R²", after.R2, before.R2, 1e-12)

		p.set = table(p.set.Y.Float64s(), append(features, affine(-3, features[2], 0))...)
		after = p.solve(t)
		wantEach(t, "rank with a twin", after.Rank, before.Rank, 0)
		wantEach(t, "R² with a twin", after.R2, before.R2, 1e-12)
		wantEach(t, "relations with a twin", after.Relations(), []string{"f = −3·c"}, 0)
	}
}

func TestRowOrderChangesNothing(t *testing.T) {
	eachProblem(t, func(t *testing.T, p problem) {
		before := p.solve(t)
		all := append(columns(p.set), slices.Clone(p.set.Y.Float64s()))
		rand.New(rand.NewPCG(5, 6)).Shuffle(p.set.Rows(), func(i, k int) {
			for _, c := range all {
				c[i], c[k] = c[k], c[i]
			}
		})
		p.set = table(all[len(all)-1], all[:len(all)-1]...)
		wantClose(t, "weights", p.solve(t).Unscaled, before.Unscaled, 1e-12)
	})
}

func TestSolveRefusals(t *testing.T) {
	type v = []float64
	line := problem{set: table(v{1, 2, 4}, v{1, 2, 3})}
	for _, c := range []struct {
		problem problem
		l2      float64
		want    string
	}{
		{line, -1, "penalty is -1"},
		{line, math.NaN(), "penalty is NaN"},
		{line, math.Inf(1), "penalty is +Inf"},
		{problem{set: table(v{1e200, 2e200, 4e200}, v{1, 2, 3})}, 0, `"y" is too large`},
		{problem{set: table(v{1e100, 2e100, 4e100}, v{1e-250, 2e-250, 3e-250})}, 0, "units"},
		{problem{set: random(1, 2, lstsq.MaxColumns+1, 2)}, 1, "at most 5000"},
	} {
		if _, err := c.problem.factor(t).Solve(t.Context(), c.l2); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want one with %q", err, c.want)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, p := range []problem{{set: random(1, 50, 3, 3)}, {set: random(1, 3, 50, 50)}} {
		_, newErr := lstsq.New(ctx, p.set, p.scaler())
		_, solveErr := p.factor(t).Solve(ctx, 0)
		_, forecastErr := p.solve(t).Forecast(ctx)
		for i, err := range []error{newErr, solveErr, forecastErr} {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("stage %d returned %v", i, err)
			}
		}
	}
}
