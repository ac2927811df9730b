package lstsq

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// A Forecast predicts gradient descent from zero without running it. Each step
// multiplies the error along an eigenvector of the Hessian by 1 − rate·λ, so
// every quantity has a closed form. It is safe for concurrent use.
//
// Steps are counted in float64, since the counts can be astronomical.
type Forecast struct {
	// Eigenvalues are those of the Hessian of the loss, penalty included, in
	// descending order. Each direction that the data leaves open has an exact zero.
	Eigenvalues []float64

	solution *Solution
	modes    []mode
	vectors  func() *spectrum
}

// A mode is an eigenvector that descent may move along.
type mode struct {
	eigenvalue float64
	gap        float64 // its part of the gap at step 0
}

// Forecast finds the spectrum of the Hessian, in time that grows as the cube of
// the columns. The error in an eigenvalue λ is at most about 2⁻⁵²·√(λ·λmax).
func (s *Solution) Forecast(ctx context.Context) (*Forecast, error) {
	found, err := s.spectrum(ctx, false)
	if err != nil {
		return nil, err
	}
	f := &Forecast{Eigenvalues: make([]float64, len(s.Weights)), solution: s}
	for i, value := range found.values {
		f.Eigenvalues[i] = 2 * square(value)
		f.modes = append(f.modes, mode{f.Eigenvalues[i], square(found.target[i])})
	}
	for i := len(f.modes); i < s.system.curved(); i++ {
		f.Eigenvalues[i] = 2 * s.system.l2 // only the penalty bears on these directions
	}
	slices.Sort(f.Eigenvalues)
	slices.Reverse(f.Eigenvalues)
	if len(f.modes) > 0 && !basic.Finite(f.Eigenvalues[0]+f.MaxRate()) {
		return nil, errRange
	}
	f.vectors = sync.OnceValue(func() *spectrum {
		// This repeats the arithmetic that has just succeeded.
		found, _ := s.spectrum(context.Background(), true)
		return found
	})
	return f, nil
}

// MaxRate returns 2/λmax. Descent converges at exactly the rates below it.
// It is +Inf if the design is all zeros.
func (f *Forecast) MaxRate() float64 { return 2 / f.Eigenvalues[0] }

// AutoRate returns a safe rate that is nearly the fastest: 2/(λmax + λmin) with
// the least nonzero eigenvalue, but at most 0.9 of [Forecast.MaxRate].
// It is 1 if the design is all zeros.
func (f *Forecast) AutoRate() float64 {
	rank := f.solution.system.curved()
	if rank == 0 {
		return 1
	}
	return min(2/(f.Eigenvalues[0]+f.Eigenvalues[rank-1]), 0.9*f.MaxRate())
}

// FastestRate returns a rate that reaches the tolerance in the fewest steps.
func (f *Forecast) FastestRate(tol float64) float64 {
	goal := f.solution.Goal(tol)
	if auto := f.AutoRate(); f.Steps(auto, tol) <= 1 || math.IsInf(f.crossing(auto, goal), 1) {
		return auto
	}
	// The steps have one minimum between half the limit and the limit. It can be
	// extremely near the limit, so search the logarithm of the margin.
	rate := func(logMargin float64) float64 { return f.MaxRate() * (1 - math.Exp(logMargin)) }
	lo, hi := math.Log(4*eps), math.Log(0.5)
	for hi-lo > 1e-4 {
		a, b := lo+0.45*(hi-lo), lo+0.55*(hi-lo)
		if f.crossing(rate(a), goal) < f.crossing(rate(b), goal) {
			hi = b
		} else {
			lo = a
		}
	}
	return rate(hi)
}

// Steps returns the first step at which the gap is within [Solution.Goal] of
// tol. It is +Inf if there is none, or if there is work to do at an unstable rate.
func (f *Forecast) Steps(rate, tol float64) float64 {
	goal := f.solution.Goal(tol)
	steps := math.Ceil(f.crossing(rate, goal))
	if f.Gap(rate, steps) > goal { // the crossing is approached from below
		steps++
	}
	return steps
}

// crossing returns the fractional step at which the gap falls to goal. The
// logarithm of the gap is convex in the step, so Newton's method never overshoots.
func (f *Forecast) crossing(rate, goal float64) float64 {
	if f.Gap(0, 0) <= goal {
		return 0
	}
	if !(rate > 0 && rate < f.MaxRate() && goal > 0) {
		return math.Inf(1)
	}
	decays := make([]float64, len(f.modes))
	for i, m := range f.modes {
		decays[i] = 2 * logShrink(rate*m.eigenvalue)
	}
	step := 0.0
	for {
		gap, slope := 0.0, 0.0 // in units of goal
		for i, m := range f.modes {
			left := m.gap / goal * math.Exp(step*decays[i])
			gap += left
			slope += left * decays[i]
		}
		advance := math.Log(gap) / math.Abs(slope/gap)
		if !(gap > 1+16*eps && advance > 4*eps*step) {
			return step
		}
		step += advance
	}
}

// Gap returns what [Solution.Gap] would be after a whole number of steps.
func (f *Forecast) Gap(rate, step float64) float64 {
	gap := 0.0
	for _, m := range f.modes {
		if m.gap > 0 {
			gap += m.gap * math.Exp(2*step*logShrink(rate*m.eigenvalue))
		}
	}
	return gap
}

// Weights returns the weights on the design after a whole number of steps. The
// first call finds the eigenvectors, which takes several times as long as
// [Solution.Forecast] did; later calls cost about as much as one step.
func (f *Forecast) Weights(rate, step float64) []float64 {
	found := f.vectors()
	w := make([]float64, len(f.Eigenvalues))
	for i, m := range f.modes {
		// The share of the way that has been covered is 1 − (1 − rate·λ)^step.
		x := rate * m.eigenvalue
		covered := -math.Expm1(step * logShrink(x))
		if x > 1 && math.Mod(step, 2) == 1 {
			covered = 2 - covered
		}
		if covered != 0 {
			floats.AddScaled(w, covered*found.target[i]/found.values[i], found.vectors.Col(i))
		}
	}
	return w
}

// logShrink returns log|1 − x|, accurately for tiny x and never −Inf.
func logShrink(x float64) float64 {
	if x < 0.5 {
		return math.Log1p(-x)
	}
	return math.Log(max(math.Abs(1-x), eps/4))
}
