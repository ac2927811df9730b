package minimize

import (
	"math"
	"testing"
)

func TestLimitsTellDivergenceFromRunningOut(t *testing.T) {
	line := scalar(func(x float64) (float64, float64) { return -x * x, -2 * x })
	for _, c := range []struct {
		f      Function
		rate   float64
		limits Limits
		want   Reason
		step   int
	}{
		{parabola, 0.1, Limits{Steps: 5}, OutOfSteps, 5},
		{parabola, 3, Limits{Steps: 5}, Diverged, 5},
		{parabola, 3, Limits{Steps: 1000, Unstable: true}, Diverged, 4}, // 4⁴ > 100
		{parabola, 3, Limits{Steps: 1000}, Diverged, 34},                // 4³⁴ > 10²⁰, long before overflow
		{line, 0.5, Limits{Steps: 1000}, Unbounded, 167},                // 4¹⁶⁷ > 10¹⁰⁰
	} {
		s := NewState(t.Context(), c.f, []float64{1})
		if reason := s.Run(&Descent{Solver: Vanilla, Rule: Fixed(c.rate)}, &c.limits); reason != c.want || s.Step != c.step {
			t.Errorf("%+v: %s at step %d, want %s at %d", c.limits, reason, s.Step, c.want, c.step)
		}
	}
	s := NewState(t.Context(), parabola, []float64{1})
	if reason := s.Run(&Descent{Solver: momentum, Rule: Fixed(0.1)}, &Limits{Steps: 30}); reason != Oscillating {
		t.Errorf("momentum ended as %s", reason)
	}
}

func TestAKnownMinimumIsMeasuredSeldomButFoundInTime(t *testing.T) {
	// At a rate of 0.1 the gap is 0.81ᵗ/2, and first below 10⁻¹⁰ at step 106. A
	// loss that is off by 10⁻⁶ never looks near, and is caught at the next interval.
	for offset, want := range map[float64]int{0: 106, 1e-6: 2 * gapInterval} {
		measured := 0
		stop := KnownMinimum{Least: -offset, Goal: 1e-10, Gap: func(w []float64) float64 {
			measured++
			return w[0] * w[0] / 2
		}}
		s := NewState(t.Context(), parabola, []float64{1})
		reason := s.Run(&Descent{Solver: Vanilla, Rule: Fixed(0.1)}, stop, &Limits{Steps: 1000})
		if reason != Converged || s.Step != want || measured > 3 {
			t.Errorf("offset %v: %s at step %d, measured %d times", offset, reason, s.Step, measured)
		}
	}
}

func TestConvergenceAsksSeldomButInTime(t *testing.T) {
	f := scalar(func(x float64) (float64, float64) { return 1 + x*x/2, x })
	verdicts := 0
	stop := &Convergence{Tol: 1e-6, Judge: func(s *State, tol float64) Verdict {
		verdicts++
		return s.Judge(tol)
	}}
	s := NewState(t.Context(), f, []float64{1})
	reason := s.Run(&Descent{Solver: Vanilla, Rule: Fixed(1e-3)}, stop, &Limits{Steps: 1e5})
	needed := math.Log(2e-6) / math.Log1p(-1e-3) / 2
	if reason != Converged || math.Abs(float64(s.Step)-needed) > 2 || verdicts > 4 {
		t.Errorf("%s at step %d of %.0f needed, after %d verdicts", reason, s.Step, needed, verdicts)
	}
}

func TestVerdicts(t *testing.T) {
	// A sum of a function of each weight.
	sum := func(parts ...func(x float64) (float64, float64)) Function {
		return plain(func(gradient, w []float64) (loss float64) {
			for i, part := range parts {
				value, slope := part(w[i])
				loss, gradient[i] = loss+value, slope
			}
			return loss
		})
	}
	bowl := func(x float64) (float64, float64) { return 1 + x*x, 2 * x }
	level := func(float64) (float64, float64) { return 1, 0 }
	tail := func(x float64) (float64, float64) { return math.Exp(-x), -math.Exp(-x) }
	for name, c := range map[string]struct {
		f    Function
		at   []float64
		want Reason
	}{
		"a bowl":            {sum(bowl), []float64{1e-7}, Converged},
		"short of it":       {sum(bowl), []float64{1e-5}, Continue},
		"an unused weight":  {sum(bowl, level), []float64{0, 5}, Converged},
		"a plain":           {sum(level), []float64{0}, Flat},
		"a tail":            {sum(bowl, tail), []float64{0, 20}, NoMinimum},
		"far down the tail": {sum(bowl, tail), []float64{0, 800}, NoMinimum},
		"a quartic": {sum(bowl, func(x float64) (float64, float64) { return x * x * x * x, 4 * x * x * x }),
			[]float64{0, 5e-4}, Converged},
		"a saddle": {sum(bowl, func(x float64) (float64, float64) { return -x * x, -2 * x }),
			[]float64{0, 0}, Saddle},
		"an inflection": {sum(bowl, func(x float64) (float64, float64) { return x * x * x, 3 * x * x }),
			[]float64{0, 0}, Saddle},
		"a slope without curvature": {sum(bowl, func(x float64) (float64, float64) { return 1e-10 * x, 1e-10 }),
			[]float64{0, 0}, Continue},
		"beyond a hinge": {sum(bowl, func(x float64) (float64, float64) { return math.Pow(max(0, 1-x), 2), -2 * max(0, 1-x) }),
			[]float64{0, 3}, Converged},
		// One huge value makes a tail whose curvature hides a long, gentle slope.
		"a dip": {sum(bowl, func(x float64) (float64, float64) {
			gentle := 1e-15*x - 1
			return math.Exp(-x) + gentle*gentle, -math.Exp(-x) + 2e-15*gentle
		}), []float64{1e-7, 32}, Continue},
	} {
		s := NewState(t.Context(), withHessian(t, c.f), c.at)
		if got := s.Judge(1e-12).Reason; got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestAKinkIsNotAMinimumUnlessItIsTheLowest(t *testing.T) {
	// The floor of this valley is a kink, and falls towards x = y = 1.
	f := plain(func(gradient, w []float64) float64 {
		across, along := w[0]-w[1], w[0]+w[1]-2
		gradient[0] = math.Copysign(1, across) + 1e-4*math.Copysign(1, along)
		gradient[1] = -math.Copysign(1, across) + 1e-4*math.Copysign(1, along)
		return 1 + math.Abs(across) + 1e-4*math.Abs(along)
	})
	f.Piecewise = true
	f.HessianTimes = func(product, _, _ []float64) error { clear(product); return nil }
	if v := NewState(t.Context(), f, []float64{0, 0}).Judge(1e-12); v.Reason != Continue || v.Lower == nil {
		t.Errorf("on the floor: %+v", v)
	}
	if v := NewState(t.Context(), f, []float64{1, 1}).Judge(1e-12); v.Reason != Converged || !v.AtKink {
		t.Errorf("at the bottom: %+v", v)
	}
}

func TestRunawayWeightsAreFoundAtOnce(t *testing.T) {
	f := scalar(func(x float64) (float64, float64) { return math.Log1p(math.Exp(-x)), -1 / (1 + math.Exp(x)) })
	s, stop := NewState(t.Context(), f, []float64{0}), new(Runaway)
	if reason := s.Run(&Descent{Solver: Vanilla, Rule: Fixed(1)}, stop, &Limits{Steps: 1000}); reason != NoMinimum || s.Step > 16 || stop.Escape[0] <= 0 {
		t.Errorf("%s at step %d", reason, s.Step)
	}
}
