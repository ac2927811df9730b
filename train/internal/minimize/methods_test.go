package minimize

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

func annealed(solver NewSolver) func(*State) Method {
	return func(s *State) Method { return &Descent{Solver: solver, Rule: NewAnneal(s.BestFirstRate(solver) / 2)} }
}

func secant(s *State) Method {
	return &Descent{Solver: Vanilla, Rule: NewSecant(s.BestFirstRate(Vanilla))}
}

func momentum(rate float64) G.Solver { return G.NewMomentum(G.WithLearnRate(rate)) }
func adam(rate float64) G.Solver     { return G.NewAdamSolver(G.WithLearnRate(rate)) }
func adaGrad(rate float64) G.Solver  { return G.NewAdaGradSolver(G.WithLearnRate(rate)) }

// Each method must solve quadratics up to its own condition number, in its own
// number of steps. A new entry inherits all the tests.
var methods = map[string]struct {
	make      func(*State) Method
	condition float64
	steps     int
}{
	"secant":   {secant, 1e5, 20_000},
	"momentum": {annealed(momentum), 1e3, 20_000},
	"adam":     {annealed(adam), 1e2, 20_000},
	"newton":   {func(*State) Method { return new(Newton) }, 1e10, 50},
	"l-bfgs":   {func(*State) Method { return new(QuasiNewton) }, 1e8, 2000},
	"bfgs":     {func(*State) Method { return &QuasiNewton{Kinks: true} }, 1e10, 500},
}

func TestEveryMethodConvergesAndNeverSaysSoFalsely(t *testing.T) {
	const tol = 1e-10
	for name, m := range methods {
		for _, c := range []struct {
			name string
			testCase
			solvable bool
		}{
			{"Rosenbrock", rosenbrock(), true},
			{"its quadratic", quadratic(8, m.condition), true},
			{"a worse quadratic", quadratic(8, 1e3*m.condition), false},
		} {
			for kind, f := range map[string]Function{"dense": withHessian(t, c.Function), "Hessian-free": c.Function} {
				s := NewState(t.Context(), f, c.start)
				reason := s.Run(m.make(s), &Convergence{Tol: tol}, &Limits{Steps: m.steps})
				if gap := s.Loss - c.least; reason == Converged && gap > 2*tol || reason != Converged && c.solvable {
					t.Errorf("%s on %s, %s: %s after %d steps, %.2g above the least", name, c.name, kind, reason, s.Step, gap)
				}
			}
		}
	}
}

func TestEveryMethodStopsWhenCancelledOrFailed(t *testing.T) {
	failure := errors.New("failure")
	for name, m := range methods {
		for _, want := range []error{context.Canceled, failure} {
			ctx, cancel := context.WithCancel(t.Context())
			c, calls := rosenbrock(), 0
			s := NewState(ctx, Function{Eval: func(gradient, w []float64) (float64, error) {
				if calls++; calls >= 30 && errors.Is(want, failure) {
					return 0, failure
				} else if calls >= 30 {
					cancel()
				}
				return c.Eval(gradient, w)
			}}, c.start)
			reason := s.Run(m.make(s), &Limits{Steps: 1000})
			if reason != Interrupted || !errors.Is(s.Err(), want) || calls > 35 {
				t.Errorf("%s: %s with error %v after %d calls", name, reason, s.Err(), calls)
			}
			cancel()
		}
	}
}

func TestNewtonSolvesAQuadraticInOneStep(t *testing.T) {
	c := quadratic(20, 1e6)
	s := NewState(t.Context(), withHessian(t, c.Function), c.start)
	if reason := s.Run(new(Newton), &Convergence{Tol: 1e-12, EveryStep: true}, &Limits{Steps: 9}); reason != Converged || s.Step != 1 {
		t.Errorf("%s after %d steps", reason, s.Step)
	}
}

func TestKinksAreReachedAndProved(t *testing.T) {
	for n, method := range map[int]func(*State) Method{1: secant, 2: secant, 3: methods["bfgs"].make, 25: methods["bfgs"].make} {
		c := pyramid(n)
		s, stop := NewState(t.Context(), c.Function, c.start), &Convergence{Tol: 1e-12}
		reason := s.Run(method(s), stop, &Limits{Steps: 50_000})
		if reason != Converged || s.Loss-c.least > 2*kinkTol {
			t.Errorf("%d weights: %s after %d steps, %.2g above the least", n, reason, s.Step, s.Loss-c.least)
		}
	}
}

func TestStepsAreThoseOfGorgoniasSolversOnPlainNodes(t *testing.T) {
	for _, solver := range []NewSolver{
		func(rate float64) G.Solver {
			return G.NewVanillaSolver(G.WithLearnRate(rate), G.WithL2Reg(0.1), G.WithClip(0.05))
		},
		func(rate float64) G.Solver { return G.NewRMSPropSolver(G.WithLearnRate(rate)) },
		momentum, adam, adaGrad,
	} {
		c := quadratic(5, 10)
		s := NewState(t.Context(), c.Function, c.start)
		s.Run(&Descent{Solver: solver, Rule: Fixed(adaGradRate)}, &Limits{Steps: 20})

		w, gradient, theirs := slices.Clone(c.start), make([]float64, 5), solver(adaGradRate)
		node := G.NewVector(G.NewGraph(), G.Float64, G.WithValue(tensor.New(tensor.WithBacking(w))), G.WithGrad(tensor.New(tensor.WithBacking(gradient))))
		for range 20 {
			_, _ = c.Eval(gradient, w)
			if err := theirs.Step([]G.ValueGrad{node}); err != nil {
				t.Fatal(err)
			}
		}
		if !floats.EqualApprox(s.W, w, 1e-14) || floats.Norm(w, 2) == 0 {
			t.Errorf("%T: got %v, want %v", theirs, s.W, w)
		}
	}
}

func TestAdamWFollowsItsPaper(t *testing.T) {
	const rate, decay, beta1, beta2, epsilon = 0.1, 0.01, 0.9, 0.999, 1e-8
	s := NewState(t.Context(), parabola, []float64{3})
	adamW := func(rate float64) G.Solver { return G.NewAdamW(G.WithLearnRate(rate)) }
	s.Run(&Descent{Solver: adamW, Rule: Fixed(rate)}, &Limits{Steps: 20})
	w, mean, square := 3.0, 0.0, 0.0
	for step := 1.0; step <= 20; step++ {
		mean, square = beta1*mean+(1-beta1)*w, beta2*square+(1-beta2)*w*w
		w -= rate * (decay*w + mean/(1-math.Pow(beta1, step))/(math.Sqrt(square/(1-math.Pow(beta2, step)))+epsilon))
	}
	if math.Abs(s.W[0]-w) > 1e-12 {
		t.Errorf("got %v, want %v", s.W[0], w)
	}
}

func TestAdaGradKeepsToItsRate(t *testing.T) {
	for _, rate := range []float64{1e-6, 0.5} {
		s := NewState(t.Context(), scalar(func(x float64) (float64, float64) { return x * x, 2 * x }), []float64{3})
		s.Run(&Descent{Solver: adaGrad, Rule: Fixed(rate)}, &Limits{Steps: 1})
		if moved := 3 - s.W[0]; math.Abs(moved/rate-1) > 1e-6 { // its first step is the rate itself
			t.Errorf("a rate of %v moved by %v", rate, moved)
		}
	}
}
