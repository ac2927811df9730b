package minimize

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/kernel"
)

var recordedSolvers = map[string]func(...G.SolverOpt) G.Solver{
	"Vanilla":  func(o ...G.SolverOpt) G.Solver { return G.NewVanillaSolver(o...) },
	"Momentum": func(o ...G.SolverOpt) G.Solver { return G.NewMomentum(o...) },
	"RMSProp":  func(o ...G.SolverOpt) G.Solver { return G.NewRMSPropSolver(o...) },
	"Adam":     func(o ...G.SolverOpt) G.Solver { return G.NewAdamSolver(o...) },
}

func withRate(solver func(...G.SolverOpt) G.Solver, options ...G.SolverOpt) NewSolver {
	return func(rate float64) G.Solver { return solver(append(slices.Clip(options), G.WithLearnRate(rate))...) }
}

func TestStepperAgreesWithGorgoniasOwnEngine(t *testing.T) {
	all := []G.SolverOpt{G.WithL1Reg(0.05), G.WithL2Reg(0.1), G.WithClip(0.2), G.WithBatchSize(4)}
	for name, solver := range recordedSolvers {
		for subset := range 1 << len(all) {
			var options []G.SolverOpt
			for i, option := range all {
				if subset>>i&1 == 1 {
					options = append(options, option)
				}
			}
			if penalised := subset&3 != 0; penalised && (name == "Momentum" || name == "RMSProp") {
				continue // gorgonia's own steps are wrong
			}
			t.Run(fmt.Sprintf("%s/%04b", name, subset), func(t *testing.T) {
				for _, size := range []int{2, 2*1024 + 37} {
					compareSteps[float64](t, withRate(solver, options...), size, 1e-14)
					compareSteps[float32](t, withRate(solver, options...), size, 1e-5)
				}
			})
		}
	}
}

func TestPenaltiesAreThoseOfTheTextbook(t *testing.T) {
	const rate, l1, l2, momentum, decay, eps, slope = 0.1, 0.05, 0.3, 0.9, 0.999, 1e-8, 0.7
	var memory float64
	for name, c := range map[string]struct {
		options []G.SolverOpt
		move    func(w float64) float64
	}{
		"Momentum": {[]G.SolverOpt{G.WithL1Reg(l1), G.WithL2Reg(l2), G.WithMomentum(momentum)}, func(w float64) float64 {
			memory = momentum*memory + slope + math.Copysign(l1, w) + l2*w
			return rate * memory
		}},
		"RMSProp": {[]G.SolverOpt{G.WithL2Reg(l2), G.WithRho(decay), G.WithEps(eps)}, func(w float64) float64 {
			gradient := slope + l2*w
			memory = decay*memory + (1-decay)*gradient*gradient
			return rate * gradient / math.Sqrt(memory+eps)
		}},
	} {
		w, gradient, want := []float64{2, 2}, make([]float64, 2), 2.0
		stepper := NewStepper(w, gradient, withRate(recordedSolvers[name], c.options...))
		memory = 0
		for step := range 8 {
			gradient[0], want = slope, want-c.move(want)
			if err := stepper.Step(rate); err != nil || math.Abs(w[0]-want) > 1e-12 {
				t.Fatalf("%s, step %d: got %v, %v, want %v", name, step, w[0], err, want)
			}
		}
	}
}

func TestStepperFollowsAChangeOfSolver(t *testing.T) {
	compareSteps[float64](t, func(rate float64) G.Solver {
		if rate > 0.02 {
			return G.NewAdamSolver(G.WithLearnRate(rate))
		}
		return G.NewMomentum(G.WithLearnRate(rate))
	}, 9, 1e-14)
}

func TestStepperRefusesASolverThatChanges(t *testing.T) {
	solver := Vanilla(0.1)
	stepper := NewStepper([]float64{1}, []float64{1}, func(float64) G.Solver { return solver })
	if err := stepper.Step(0.1); err != nil {
		t.Fatal(err)
	}
	G.WithClip(1)(solver)
	if stepper.Step(0.1) == nil {
		t.Error("it took a step")
	}
}

func compareSteps[T kernel.Float](t *testing.T, newSolver NewSolver, size int, tolerance float64) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 1))
	w, g := make([]T, size), make([]T, size)
	for i := range w {
		w[i] = T(r.NormFloat64())
	}
	wantW, wantG := slices.Clone(w), slices.Clone(g)
	stepper, model := NewStepper(w, g, newSolver), modelOf(vectorOf(wantW), vectorOf(wantG))
	for _, rate := range []float64{0.03, 0.01} {
		stock := newSolver(rate)
		for step := range 4 {
			for i := range g {
				g[i] = T(r.NormFloat64())
			}
			copy(wantG, g)
			if err := stock.Step(model); err != nil {
				t.Fatal(err)
			}
			if err := stepper.Step(rate); err != nil {
				t.Fatal(err)
			}
			for i := range w {
				if !(math.Abs(float64(w[i]-wantW[i])) <= tolerance) {
					t.Fatalf("%T, rate %v, step %d: weight %d of %d is %v, want %v", w[i], rate, step, i, size, w[i], wantW[i])
				}
			}
		}
	}
}

func TestAStepAllocatesNoCopyOfTheWeights(t *testing.T) {
	const size, steps = 100_000, 10
	for name, solver := range recordedSolvers {
		stepper := NewStepper(make([]float32, size), make([]float32, size), withRate(solver))
		var before, after runtime.MemStats
		for step := range 1 + steps {
			if step == 1 {
				runtime.ReadMemStats(&before)
			}
			if err := stepper.Step(0.1); err != nil {
				t.Fatal(err)
			}
		}
		runtime.ReadMemStats(&after)
		if bytes := (after.TotalAlloc - before.TotalAlloc) / steps; bytes > size/10 {
			t.Errorf("%s allocates %d bytes a step", name, bytes)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	for _, name := range []string{"Vanilla", "Momentum", "RMSProp", "Adam"} {
		for _, size := range []int{10, 200_000} {
			b.Run(fmt.Sprint(name, "/float32/", size), benchmarkStep[float32](name, size))
			b.Run(fmt.Sprint(name, "/float64/", size), benchmarkStep[float64](name, size))
		}
	}
}

func benchmarkStep[T kernel.Float](name string, size int) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		stepper := NewStepper(make([]T, size), slices.Repeat([]T{1}, size), withRate(recordedSolvers[name]))
		for b.Loop() {
			if err := stepper.Step(0.1); err != nil {
				b.Fatal(err)
			}
		}
	}
}
