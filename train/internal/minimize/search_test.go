package minimize

import (
	"math"
	"testing"
)

func TestWhichStepsAreWorthKeeping(t *testing.T) {
	from := &Point{W: []float64{0}, Gradient: []float64{-1}, Loss: 1}
	for name, c := range map[string]struct {
		loss, slope float64
		want        bool
	}{
		"a fair fall":                   {0.9, 5, true},
		"a sliver of the promised fall": {1 - 1e-6, 1, false},
		"a hidden fall":                 {1, -0.5, true},
		"just past the bottom":          {1, 0.05, true},
		"well past it":                  {1, 0.5, false},
		"a rise from cancelling terms":  {1 + 1e-12, -0.5, true},
		"a real rise":                   {1 + 1e-6, -0.5, false},
	} {
		to := &Point{W: []float64{1}, Gradient: []float64{c.slope}, Loss: c.loss}
		if got := new(State).improves(from, to); got != c.want {
			t.Errorf("%s: kept is %v", name, got)
		}
	}
}

func TestALineSearchCopesWithAnyLengthOfDirection(t *testing.T) {
	f := scalar(func(x float64) (float64, float64) { return math.Hypot(1, x), x / math.Hypot(1, x) })
	for _, length := range []float64{1e-9, 1, 1e200} {
		s := NewState(t.Context(), f, []float64{1000})
		if new(lineSearch).search(s, []float64{-length}); s.Gradient[0] > flattened || s.Loss >= s.Start {
			t.Errorf("length %v: ended at %v", length, s.W[0])
		}
	}
}

func TestStepsThatOnlyFollowRoundingEnd(t *testing.T) {
	s, line := NewState(t.Context(), scalar(func(float64) (float64, float64) { return 1, 1e-17 }), []float64{0}), new(lineSearch)
	for steps := 0; line.search(s, []float64{-1e-120}) > 0; steps++ {
		if steps > 100 {
			t.Fatal("it goes on with no fall of the loss or of its slope")
		}
	}
}

func TestBFGSReachesAKinkThatAHugeTermHides(t *testing.T) {
	missed := 0
	for n := 2; n <= 12; n++ {
		c := testCase{Function: absoluteErrors(n, 1), start: make([]float64, n)}
		seen := NewState(t.Context(), c.Function, c.start)
		seen.Run(&QuasiNewton{Kinks: true}, &Convergence{Tol: 1e-12}, &Limits{Steps: 2000})
		hidden := c.Function
		hidden.Magnitude = func([]float64) (float64, error) { return 1, nil }
		hidden.Eval = func(gradient, w []float64) (float64, error) {
			loss, err := c.Eval(gradient, w)
			return 1e37 + loss, err
		}
		s := NewState(t.Context(), hidden, c.start)
		reason := s.Run(&QuasiNewton{Kinks: true}, &Convergence{Tol: 1e-10}, &Limits{Steps: 2000})
		if reason != Converged {
			missed++
		} else if gap := NewState(t.Context(), c.Function, s.W).Loss - seen.Loss; math.Abs(gap) > 1e-9 {
			t.Errorf("%d weights: converged %.2g above the least", n, gap)
		}
	}
	if missed > 1 { // by slopes alone, it can now and then go round in a circle
		t.Errorf("%d runs did not converge", missed)
	}
}

func TestBFGSDoesNotShrinkToTheStepThatLeavesAKink(t *testing.T) {
	s := NewState(t.Context(), sum(bowl, bowl), []float64{3, 4})
	along := []float64{0, 1}
	if newFullBFGS(s, []float64{1e-15, 0}, []float64{2, 0}).apply(along); along[1] < 1 {
		t.Errorf("a slope of 1 along the kink gets a step of %v", along[1])
	}
}

func TestLBFGSTakesWholeStepsInAnyUnits(t *testing.T) {
	for _, unit := range []float64{1e-12, 1, 1e12} {
		c := quadratic(50, 100)
		f, calls := counted(plain(func(gradient, w []float64) float64 {
			loss, _ := c.Eval(gradient, w)
			for i := range gradient {
				gradient[i] *= unit
			}
			return loss * unit
		}))
		s := NewState(t.Context(), f, c.start)
		if s.Run(new(QuasiNewton), &Limits{Steps: 30}); *calls > 40 {
			t.Errorf("unit %v: %d evaluations in 30 steps", unit, *calls)
		}
	}
}

func TestBFGSLearnsNothingFromAStepWithoutCurvature(t *testing.T) {
	// The slope is steady up to the edge of the domain.
	f := scalar(func(x float64) (float64, float64) { return -x + 0*math.Sqrt(3-x), -1 })
	if s, q := NewState(t.Context(), f, []float64{0}), new(QuasiNewton); !q.Step(s) || q.inverse != nil {
		t.Errorf("at %v it has learnt %v", s.W, q.inverse)
	}
}

func TestNewtonFollowsASlopeWithoutCurvature(t *testing.T) {
	huber := func(x float64) (float64, float64) {
		slope := max(-1, min(1, x-5))
		return slope * (x - 5 - slope/2), slope
	}
	f := curved(sum(bowl, huber), constant(2), func(x float64) float64 { return max(0, math.Copysign(1, 1-math.Abs(x-5))) })
	for kind, f := range map[string]Function{"dense": withHessian(t, f), "Hessian-free": f} {
		s := NewState(t.Context(), f, []float64{0, 0})
		if reason := s.Run(new(Newton), &Convergence{Tol: 1e-12, EveryStep: true}, &Limits{Steps: 9}); reason != Converged {
			t.Errorf("%s: %s at %v", kind, reason, s.W)
		}
	}
}

func TestConjugateGradientsStopWhereCurvatureIsOnlyRounding(t *testing.T) {
	s := NewState(t.Context(), curved(sum(bowl, bowl), constant(1), constant(1e-17)), []float64{1, 1})
	if step := s.curvatureHere().downhill(s.Gradient); math.Abs(step[1]) > 100 {
		t.Errorf("the step is %v", step)
	}
}

func TestBFGSStartsAfreshAfterAStall(t *testing.T) {
	c := rosenbrock()
	s, q := NewState(t.Context(), c.Function, c.start), new(QuasiNewton)
	if reason := s.Run(q, &Limits{Steps: 1000}); reason != Stalled || q.inverse != nil {
		t.Errorf("%s, and it keeps %v", reason, q.inverse)
	}
}
