package optim_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/optim"
)

type vector = optim.Vector

// Each rule is written twice: with vectors, and for one weight with two numbers of memory.
func TestRememberWorksInAnyOrder(t *testing.T) {
	type memory struct{ a, b float64 }
	sum := func(s *optim.Step, name string, v vector) vector {
		return s.Remember(name, func(old vector) vector { return old.Plus(v) })
	}
	for name, c := range map[string]struct {
		rule
		plain func(w, g float64, m *memory) float64
	}{
		"used after another": {
			func(s *optim.Step) vector {
				a := sum(s, "a", s.Gradient)
				return s.Weights.Minus(sum(s, "b", a.Times(a)).Plus(a).Scaled(0.01))
			},
			func(w, g float64, m *memory) float64 { m.a += g; m.b += m.a * m.a; return w - (m.b+m.a)*0.01 },
		},
		"returned as the weights": {
			func(s *optim.Step) vector { return sum(s, "a", s.Gradient.Scaled(-0.1)) },
			func(_, g float64, m *memory) float64 { m.a -= 0.1 * g; return m.a },
		},
		"returned after another": {
			func(s *optim.Step) vector {
				a := sum(s, "a", s.Gradient.Scaled(-0.1))
				sum(s, "b", a)
				return a
			},
			func(_, g float64, m *memory) float64 { m.a -= 0.1 * g; return m.a },
		},
		"never read": {
			func(s *optim.Step) vector {
				return s.Weights.Minus(s.Remember("a", func(vector) vector { return s.Gradient.Scaled(0.1) }))
			},
			func(w, g float64, _ *memory) float64 { return w - 0.1*g },
		},
		"never changed": {
			func(s *optim.Step) vector {
				return s.Weights.Minus(s.Gradient.Max(s.Remember("a", func(old vector) vector { return old })))
			},
			func(w, g float64, _ *memory) float64 { return w - max(g, 0) },
		},
		"the weights of the step before": {
			func(s *optim.Step) (next vector) {
				s.Remember("a", func(old vector) vector {
					next = s.Weights.Minus(s.Gradient.Scaled(0.1)).Plus(s.Weights.Minus(old).Scaled(0.5))
					return s.Weights
				})
				return next
			},
			func(w, g float64, m *memory) (next float64) { next, m.a = w-0.1*g+(w-m.a)*0.5, w; return next },
		},
		"one inside another": {
			func(s *optim.Step) vector {
				return s.Weights.Minus(s.Remember("a", func(a vector) vector {
					return s.Remember("b", func(b vector) vector { return a.Scaled(0.5).Plus(b).Plus(s.Gradient) }).Scaled(0.1)
				}))
			},
			func(w, g float64, m *memory) float64 { m.b += 0.5*m.a + g; m.a = 0.1 * m.b; return w - m.a },
		},
	} {
		t.Run(name, func(t *testing.T) {
			const size = 1500 // more than one tile
			path := filepath.Join(t.TempDir(), "run.safetensors")
			params := graph.NewParams(graph.Float64, 1)
			loop := optim.NewLoop(bowl(params, "w"), c.rule)
			want, memories := make([]float64, size), make([]memory, size)
			for i := range want {
				want[i] = 1
			}
			for step := range 6 {
				if step == 3 { // what is remembered must also survive a checkpoint
					must(t, optim.Save(path, loop))
					loop = optim.NewLoop(bowl(params, "w"), c.rule)
					must(t, optim.Resume(path, loop))
				}
				in := wavy(float64(step), size)
				ok(loop.Step(t.Context(), in))
				for i, x := range in.Float64s() {
					want[i] = c.plain(want[i], want[i]-x, &memories[i])
				}
			}
			near(t, "the weights", 1e-13, params.Find("w").Numbers(), want)
		})
	}
}

func TestAFaultyOptimiserIsRefusedAndMovesNothing(t *testing.T) {
	leak := func(s *optim.Step) (leaked vector) {
		s.Remember("a", func(old vector) vector { leaked = old; return old.Plus(s.Gradient) })
		return leaked
	}
	for name, c := range map[string]struct {
		optim.Optimizer
		goodSteps int
		want      string
	}{
		"other operations": {rule(func(s *optim.Step) vector {
			if s.Number == 0 {
				return s.Weights.Minus(s.Gradient)
			}
			return s.Weights.Plus(s.Gradient)
		}), 1, "the same operations in each step"},
		"too many operations": {rule(func(s *optim.Step) vector {
			v := s.Gradient
			for range 300 {
				v = v.Scaled(0.99)
			}
			return v
		}), 0, "at most 200"},
		"an old vector outside Remember": {rule(func(s *optim.Step) vector { return s.Weights.Minus(leak(s)) }), 0, "only inside"},
		"an old vector in the next Remember": {rule(func(s *optim.Step) vector {
			return s.Weights.Minus(s.Average("b", leak(s), 0.5))
		}), 0, "only inside"},
		"one name twice": {rule(func(s *optim.Step) vector {
			return s.Average("a", s.Gradient, 0.5).Plus(s.Average("a", s.Weights, 0.5))
		}), 0, "a name of its own"},
		"a name with a dot":     {rule(func(s *optim.Step) vector { return s.Average("a.b", s.Gradient, 0.5) }), 0, "no dot"},
		"a rate that turns NaN": {optim.SGD{Rate: func(step int) float64 { return math.Sqrt(1 - float64(step)) }}, 2, "not finite at step 2"},
		"a solver without New":  {optim.Solver{}, 0, "needs a New function"},
		"sparse without ids":    {optim.Sparse(optim.SGD{}), 0, "used whole"},
	} {
		t.Run(name, func(t *testing.T) {
			params := graph.NewParams(graph.Float64, 1)
			f := bowl(params, "w")
			must(t, f.Declare([]int{3}))
			loop := optim.NewLoop(f, c.Optimizer)
			for range c.goodSteps {
				ok(loop.Step(t.Context(), wavy(0, 3)))
			}
			before := numbersOf(params)
			_, err := loop.Step(t.Context(), wavy(1, 3))
			refused(t, err, c.want)
			near(t, "the weights", 0, numbersOf(params), before)
		})
	}
}
