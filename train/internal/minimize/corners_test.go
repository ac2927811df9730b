package minimize

import (
	"math"
	"slices"
	"testing"
)

// withL1 adds l1·‖w‖₁ to f.
func withL1(f Function, n int, l1 float64) Function {
	smooth := f.Eval
	f.Corners = slices.Repeat([]float64{l1}, n)
	f.Eval = func(gradient, w []float64) (float64, error) {
		loss, err := smooth(gradient, w)
		for j, v := range w {
			if v != 0 {
				loss += l1 * math.Abs(v)
				gradient[j] += math.Copysign(l1, v)
			}
		}
		return loss, err
	}
	return f
}

func TestEveryMethodMeetsTheLassosConditionsWithExactZeros(t *testing.T) {
	const n = 30
	for name, m := range methods {
		c := quadratic(n, min(m.condition, 1e6))
		for _, l1 := range []float64{0.03, 0.05} {
			for kind, f := range map[string]Function{"dense": withHessian(t, c.Function), "Hessian-free": c.Function} {
				s := NewState(t.Context(), withL1(f, n, l1), c.start)
				reason := s.Run(m.make(s), &Convergence{Tol: 1e-12}, &Limits{Steps: 20_000})
				slopes, zeros, worst := make([]float64, n), 0, 0.0
				_, _ = c.Eval(slopes, s.W)
				for j, w := range s.W {
					if w == 0 {
						zeros++
						worst = max(worst, math.Abs(slopes[j])-l1)
					} else {
						worst = max(worst, math.Abs(slopes[j]+math.Copysign(l1, w)))
					}
				}
				if reason != Converged || worst > 1e-5 || zeros == 0 || zeros == n {
					t.Errorf("%s, %s, %v: %s after %d steps, off by %.2g with %d zeros", name, kind, l1, reason, s.Step, worst, zeros)
				}
			}
		}
	}
}
