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

func TestRunawayWeightsAreFoundAtOnce(t *testing.T) {
	f := scalar(func(x float64) (float64, float64) { return math.Log1p(math.Exp(-x)), -1 / (1 + math.Exp(x)) })
	s, stop := NewState(t.Context(), f, []float64{0}), new(Runaway)
	if reason := s.Run(&Descent{Solver: Vanilla, Rule: Fixed(1)}, stop, &Limits{Steps: 1000}); reason != NoMinimum || s.Step > 16 || stop.Escape[0] <= 0 {
		t.Errorf("%s at step %d", reason, s.Step)
	}
}

func TestAVerdictIsAskedAgainThoughTheSlopeStays(t *testing.T) {
	f := scalar(func(x float64) (float64, float64) { return 1e20 + x, 1 })
	stop := &Convergence{Tol: 1e-6, Judge: func(s *State, _ float64) Verdict {
		return Verdict{Reason: map[bool]Reason{true: Converged}[s.Step >= 100], Gap: 1}
	}}
	s := NewState(t.Context(), f, []float64{0})
	if reason := s.Run(&Descent{Solver: Vanilla, Rule: Fixed(1)}, stop, &Limits{Steps: 130}); reason != Converged {
		t.Errorf("%s at step %d", reason, s.Step)
	}
}

func TestTheNoiseOfAPerfectFitIsNoOscillation(t *testing.T) {
	s := &State{Point: Point{Loss: 3e-32}, Start: 1, Lowest: 1e-32, bulk: 1}
	if reason := new(Limits).Check(s); reason != OutOfSteps {
		t.Error(reason)
	}
}
