package minimize

import (
	"math"
	"slices"
	"testing"
)

var parabola = scalar(func(x float64) (float64, float64) { return x * x / 2, x })

func TestTheFirstRateSuitsAnyUnits(t *testing.T) {
	for _, curvature := range []float64{1e-30, 1, 1e30} {
		f := scalar(func(x float64) (float64, float64) { return curvature * (1e6 + x*x/2), curvature * x })
		s := NewState(t.Context(), f, []float64{1})
		if share := s.BestFirstRate(Vanilla) * curvature; share < 0.25 || share > 2 || s.W[0] != 1 {
			t.Errorf("curvature %v: %v times the best rate, and left at %v", curvature, share, s.W)
		}
	}
}

func TestSecantRetriesAtTheMeasuredRate(t *testing.T) {
	s := NewState(t.Context(), parabola, []float64{1})
	s.Run(&Descent{Solver: Vanilla, Rule: NewSecant(7)}, &Limits{Steps: 1})
	if math.Abs(s.W[0]) > 1e-15 {
		t.Errorf("the first step ended at %v, not at the minimum", s.W[0])
	}
}

func TestSecantNeverRaisesTheLossAndBeatsTheBestFixedRate(t *testing.T) {
	const condition, goal = 1e4, 1e-10
	c := quadratic(30, condition)
	s := NewState(t.Context(), c.Function, c.start)
	method := secant(s)
	for s.Loss-c.least > goal {
		before := s.Loss
		s.Run(method, &Limits{Steps: s.Step + 1})
		if s.Loss > before*(1+1e-10) || s.Step > condition/4 { // a fixed rate needs over twice the condition
			t.Fatalf("step %d went from %v to %v", s.Step, before, s.Loss)
		}
	}
}

func TestSecantGoesBySlopesWhereAHugeTermHidesTheLoss(t *testing.T) {
	f := scalar(func(x float64) (float64, float64) { return 1e37 + math.Hypot(1, x-2), (x - 2) / math.Hypot(1, x-2) })
	s := NewState(t.Context(), f, []float64{0})
	s.Run(secant(s), &Limits{Steps: 100})
	if math.Abs(s.W[0]-2) > 1e-9 {
		t.Errorf("ended at %v", s.W[0])
	}
}

func TestAnnealHoldsItsRateWhileTheLossFallsAndThenHalves(t *testing.T) {
	f := scalar(func(x float64) (float64, float64) { return math.Abs(x), math.Copysign(1, x) })
	s, rule := NewState(t.Context(), f, []float64{1000.3}), NewAnneal(1)
	method := &Descent{Solver: Vanilla, Rule: rule}
	s.Run(method, &Limits{Steps: 1000})
	if rule.Rate() != 1 {
		t.Errorf("the rate fell to %v on the way down", rule.Rate())
	}
	if reason := s.Run(method, &Limits{Steps: 1e5}); reason != Stalled || s.Loss > 1e-14 {
		t.Errorf("%s at %v", reason, s.Loss)
	}
}

func TestAnnealReturnsFromABlowUp(t *testing.T) {
	s := NewState(t.Context(), parabola, []float64{1})
	s.Run(&Descent{Solver: Vanilla, Rule: NewAnneal(100)}, &Limits{Steps: 100})
	if s.Loss > 1e-20 {
		t.Errorf("ended at %v", s.Loss)
	}
}

func TestTheFirstRateComesBackFromAPlateau(t *testing.T) {
	f := scalar(func(x float64) (float64, float64) { return 1e6 - math.Exp(-x*x), 2 * x * math.Exp(-x*x) })
	if rate := NewState(t.Context(), f, []float64{1}).BestFirstRate(Vanilla); rate > 3 {
		t.Errorf("a rate of %v jumps over the dip", rate)
	}
}

func TestSecantSpeedsUpWhereTheLossCurvesDown(t *testing.T) {
	s := NewState(t.Context(), scalar(func(x float64) (float64, float64) { return math.Cos(x), -math.Sin(x) }), []float64{1e-3})
	if s.Run(&Descent{Solver: Vanilla, Rule: NewSecant(1e-3)}, &Limits{Steps: 40}); s.Loss > -0.999 {
		t.Errorf("ended at %v", s.Loss)
	}
}

func TestSecantDoesNotJamAtKinks(t *testing.T) {
	c := pyramid(8)
	s := NewState(t.Context(), c.Function, c.start)
	if s.Run(secant(s), &Limits{Steps: 20_000}); s.Loss-c.least > 1e-6 {
		t.Errorf("ended %v above the least", s.Loss-c.least)
	}
}

func TestSecantTakesLongAndShortStepsByTurns(t *testing.T) {
	rule := NewSecant(1)
	rule.from = newPoint(2)
	// A unit step that changes the gradient by (1, across) has a long rate of 1, and
	// a short one of 1/(1 + across²).
	next := func(across float64) float64 {
		return rule.nextRate(&Point{W: []float64{1, 0}, Gradient: []float64{1, across}})
	}
	if rates := []float64{next(3), next(2), next(2), next(2)}; !slices.Equal(rates, []float64{0.1, 0.1, 0.1, 0.2}) {
		t.Errorf("the short rates are %v, and not the least of the last three", rates)
	}
	taken := map[float64]int{}
	for range 100 {
		taken[next(2)]++
	}
	if taken[1] < 30 || taken[0.2] < 30 {
		t.Errorf("the rates taken are %v", taken)
	}
}
