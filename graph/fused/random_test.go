package fused_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// results runs a new machine twice and returns the loss and gradients.
func results(t *testing.T, loss *G.Node, params G.Nodes) []float64 {
	t.Helper()
	m, err := fused.New(loss, params)
	must(t, err)
	defer m.Close()
	if fallbacks := m.Fallbacks(); len(fallbacks) > 0 {
		t.Errorf("no kernel for %v", fallbacks[0].Op())
	}
	must(t, m.RunAll())
	must(t, m.RunAll())
	all := slices.Clone(numbers(loss.Value()))
	for _, p := range params {
		gradient, err := p.Grad()
		must(t, err)
		all = append(all, numbers(gradient)...)
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func agree(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	must(t, difference(got, want, tolerance))
}

func difference(got, want []float64, tolerance float64) error {
	if len(got) != len(want) || len(want) == 0 {
		return fmt.Errorf("%d numbers, want %d", len(got), len(want))
	}
	scale := max(slices.Max(want), -slices.Min(want), 1e-3)
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*scale) {
			return fmt.Errorf("number %d is %v, want %v", i, got[i], want[i])
		}
	}
	return nil
}

var (
	graphs    = flag.Uint64("graphs", 400, "how many random graphs to compare with the interpreter")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

// run returns the machine's numbers for the sample's outputs. It runs twice, so that anything
// left over from a run would show.
func (s *sample) run(t *testing.T, options ...fused.Option) (all [][]float64) {
	t.Helper()
	machines := []*fused.Machine{must1(fused.New(s.loss, s.params, options...))}
	if len(s.curved) > 0 {
		machines = append(machines, must1(fused.Gradients(s.curved, options...)))
	}
	factorisations := []*op.Kind{op.Solve, op.Inverse, op.Det, op.LogDet, op.DetSign, op.Cofactors, op.CofactorSlope}
	for _, m := range machines {
		must(t, errors.Join(m.RunAll(), m.RunAll(), m.Close()))
		for _, n := range m.Fallbacks() {
			if !slices.Contains(factorisations, node.Decode(n).Kind) {
				t.Errorf("no kernel for %v", n.Op())
			}
		}
	}
	all = [][]float64{numbers(s.loss.Value())}
	for _, p := range slices.Concat(s.params, s.curved) {
		all = append(all, numbers(must1(p.Grad())))
	}
	return all
}

// differs returns how one list of arrays differs from another by more than the tolerance, or nil.
func differs(got, want [][]float64, tolerance float64) error {
	for i := range want {
		if err := difference(got[i], want[i], tolerance); err != nil {
			return fmt.Errorf("output %d: %w", i, err)
		}
	}
	return nil
}

// touchy reports whether errors of the size of rounding can move the sample's outputs by a
// good part of the tolerance, as they do at a tie or when digits cancel. A sample is touchy
// too if the square of some value, as in a variance, is beyond the largest number of the type.
func (s *sample) touchy(want [][]float64, rounding, largest, tolerance float64) bool {
	random, overflows := rand.New(rand.NewPCG(1, 2)), false
	for range 8 {
		noisy := interpretAll(s.outputs(), func(x float64) float64 {
			overflows = overflows || basic.Finite(x) && x*x > largest
			return x * (1 + rounding*random.NormFloat64())
		})
		if noisy == nil || overflows || differs(noisy, want, tolerance/10) != nil {
			return true
		}
	}
	return false
}

// To run many, give a count: go test ./graph/fused -run RandomGraphsAgree -graphs 100000 -timeout 0 -v
func TestRandomGraphsAgreeWithAnInterpreter(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	count := *graphs
	if testing.Short() {
		count /= 4
	}
	precisions := []struct {
		dtype                        tensor.Dtype
		rounding, largest, tolerance float64
	}{{G.Float64, 2e-16, math.MaxFloat64, 1e-10}, {G.Float32, 1e-7, math.MaxFloat32, 1e-3}}
	var compared, curved, excused int
	unseen := slices.Clone(op.Table())
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		exact := newSample(seed, G.Float64)
		if exact == nil {
			continue
		}
		want := interpretAll(exact.outputs(), exactly)
		if want == nil && exact.stock || !basic.AllFinite(slices.Concat(want...)) {
			continue
		}
		compared, curved = compared+1, curved+basic.OneIf(len(exact.curved) > 0)
		for _, n := range node.Sorted(exact.outputs()...) {
			unseen = slices.DeleteFunc(unseen, func(kind *op.Kind) bool { return kind == node.Decode(n).Kind })
		}
		for _, p := range precisions {
			s := newSample(seed, p.dtype)
			fixed := fused.Fixed(s.data[:len(s.data)*int(seed/3%3)/2]...)
			got := s.run(t, fixed, fused.Threads(1))
			if err := differs(got, want, p.tolerance); err != nil && exact.touchy(want, p.rounding, p.largest, p.tolerance) {
				excused++
				continue
			} else if err != nil {
				t.Errorf("seed %d in %v: %v", seed, p.dtype, err)
				continue
			}
			alone := slices.Concat(got...)
			if !slices.Equal(slices.Concat(s.run(t, fixed, fused.Threads(2+int(seed/9%4)))...), alone) {
				t.Errorf("seed %d in %v: the result depends on the number of threads", seed, p.dtype)
			}
		}
	}
	t.Logf("compared %d graphs in both types, %d of them with second derivatives; %d runs were too touchy to judge", compared, curved, excused)
	if curved < int(count)*2/3 || excused > compared/25 {
		t.Error("too few were judged")
	}
	for _, kind := range unseen {
		if !testing.Short() {
			t.Errorf("no graph has the op %s", kind.Name)
		}
	}
}
