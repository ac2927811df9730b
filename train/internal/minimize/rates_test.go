package minimize

import (
	"math"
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
