package minimize

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestVerdicts(t *testing.T) {
	level := func(float64) (float64, float64) { return 1, 0 }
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
			[]float64{0, 1.05e-3}, Converged},
		"a saddle": {sum(bowl, func(x float64) (float64, float64) { return -x * x, -2 * x }),
			[]float64{0, 0}, Saddle},
		"a narrow inflection": {curved(sum(bowl, func(x float64) (float64, float64) { return x * x * x * (1 + 10*x), x * x * (3 + 40*x) }), constant(2), constant(0)),
			[]float64{0, 0}, Saddle},
		"a slope without curvature": {sum(bowl, func(x float64) (float64, float64) { return 1e-20 * x, 1e-20 }),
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
	if v := NewState(t.Context(), f, []float64{0, 0}).Judge(1e-12); v.Reason != Continue || v.Lower == nil || v.Lower[0] < 1e-4 {
		t.Errorf("on the floor: %+v", v)
	}
	if v := NewState(t.Context(), f, []float64{1, 1}).Judge(1e-12); v.Reason != Converged || !v.AtKink {
		t.Errorf("at the bottom: %+v", v)
	}
}

func TestAMinimumOfZeroIsAllowedTheRoundingOfItsWeights(t *testing.T) {
	smooth := curved(scalar(func(x float64) (float64, float64) { return (x - 1) * (x - 1), 2 * (x - 1) }), constant(2))
	kinked := func(least float64) Function {
		f := curved(scalar(func(x float64) (float64, float64) { return least + math.Abs(x-1), math.Copysign(1, x-1) }), constant(0))
		f.Piecewise = true
		return f
	}
	for i, c := range []struct {
		f       Function
		off     float64
		stalled bool
		want    Reason
	}{
		{smooth, 8 * eps, false, Converged},
		{smooth, 1e-12, false, Continue},
		{smooth, 1e-12, true, Converged},
		{smooth, 1e-9, true, Continue},
		{kinked(0), 8 * eps, false, Converged},
		{kinked(1), 1e-11, false, Continue},
		{kinked(1), 1e-11, true, Converged},
		{kinked(1), 1e-9, true, Continue},
	} {
		s := NewState(t.Context(), c.f, []float64{1 + c.off})
		s.Stalled = c.stalled
		if got := s.Judge(1e-12).Reason; got != c.want {
			t.Errorf("case %d: %q, want %q", i, got, c.want)
		}
	}
}

func TestOnlyRoundingMaySlopeAlongATrough(t *testing.T) {
	for tilt, want := range map[float64]Reason{1e-16: Converged, 1e-11: Continue} {
		f := plain(func(gradient, w []float64) float64 {
			across := w[0] + w[1]
			gradient[0], gradient[1] = across+tilt, across-tilt
			return 1 + across*across/2 + tilt*(w[0]-w[1])
		})
		f.HessianTimes = func(product, _, v []float64) error {
			product[0], product[1] = v[0]+v[1], v[0]+v[1]
			return nil
		}
		if got := NewState(t.Context(), withHessian(t, f), []float64{0, 0}).Judge(1e-12).Reason; got != want {
			t.Errorf("tilt %v: %q, want %q", tilt, got, want)
		}
	}
}

func TestAPeakWithoutASlopeIsNoMinimum(t *testing.T) {
	peak := scalar(func(x float64) (float64, float64) { return (math.Abs(x) - 1) * (math.Abs(x) - 1), 0 })
	if v := NewState(t.Context(), withHessian(t, curved(peak, constant(2))), []float64{0}).Judge(1e-12); v.Reason != Saddle {
		t.Errorf("%+v", v)
	}
}

func TestOnlyAnExponentialTailLevelsOff(t *testing.T) {
	for name, c := range map[string]struct {
		f    func(x float64) (value, slope float64)
		want bool
	}{
		"a tail": {tail, true},
		"a tail on a slope": {func(x float64) (float64, float64) {
			return math.Exp(-x) - 3e-6*x, -math.Exp(-x) - 3e-6
		}, false},
		"a tail before a cliff": {func(x float64) (float64, float64) {
			return math.Exp(-x) + 2*max(0, math.Copysign(1, x-25)), -math.Exp(-x)
		}, false},
	} {
		s := NewState(t.Context(), scalar(c.f), []float64{0})
		if got := s.levelsOff(s.W, []float64{1}); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
	// A squared hinge never does, wherever it ends and however little its last row weighs.
	for end := 1.0; end < 30; end *= 1.001 {
		s := NewState(t.Context(), scalar(func(x float64) (float64, float64) {
			last := max(0, end-x)
			return 1e-4 * last * last, -2e-4*last - 2*max(0, 1e-4-x)*1e4
		}), []float64{0})
		if s.levelsOff(s.W, []float64{1}) {
			t.Fatalf("a hinge that ends at %v levels off", end)
		}
	}
}

func TestWeightsAreLooseFarDownATail(t *testing.T) {
	f := withHessian(t, curved(sum(bowl, tail), constant(2), func(x float64) float64 { return math.Exp(-x) }))
	for at, want := range map[float64]bool{5: false, 30: true} {
		if got := NewState(t.Context(), f, []float64{0, at}).Loose(1e-12); got != want {
			t.Errorf("at %v: %v", at, got)
		}
	}
}

func TestAHullSuitsVectorsFarLongerThanItsFirst(t *testing.T) {
	for angle := range 50 {
		at := func(length, turn float64) []float64 {
			sin, cos := math.Sincos(float64(angle) + turn)
			return []float64{length * cos, length * sin}
		}
		h := newHull(at(1e-9, 0))
		h.add(at(1, 2))
		h.add(at(1, 4))
		if left := floats.Norm(h.shortest, 2); left > 1e-12 {
			t.Fatalf("%v is left of vectors that surround zero", left)
		}
	}
}
