package fused_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
)

// results runs a new machine twice and returns the loss and gradients.
func results(t *testing.T, loss *G.Node, params G.Nodes, options ...fused.Option) []float64 {
	t.Helper()
	m, err := fused.New(loss, params, options...)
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
	if len(got) != len(want) {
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

func TestRandomGraphsAgreeWithAnInterpreter(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	graphs := 1600
	if testing.Short() {
		graphs = 400
	}
	compared := 0
	for seed := range uint64(graphs) {
		exact, exactParams, _ := randomGraph(seed, G.Float64)
		if exact == nil {
			continue
		}
		want := reference(exact, exactParams)
		if want == nil {
			continue
		}
		compared++
		for dtype, tolerance := range map[tensor.Dtype]float64{G.Float64: 1e-10, G.Float32: 1e-3} {
			t.Run(fmt.Sprint(seed, "/", dtype), func(t *testing.T) {
				loss, params, data := randomGraph(seed, dtype)
				fixed := fused.Fixed(data[:len(data)*int(seed%3)/2]...)
				got := results(t, loss, params, fixed, fused.Threads(1))
				err := difference(got, want, tolerance)
				if err != nil && dtype == G.Float32 && difference(roundedReference(exact, exactParams, roughly), want, tolerance/10) != nil {
					t.Skip("float32 overflows here, or makes a tie")
				}
				must(t, err)
				agree(t, results(t, loss, params, fixed, fused.Threads(2+int(seed/40%4))), got, 0)
			})
		}
	}
	if t.Log("compared", compared); compared < graphs*2/3 {
		t.Errorf("gorgonia could build and run only %d of %d graphs", compared, graphs)
	}
}
