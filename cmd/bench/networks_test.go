package main

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/descent/descent/graph"
)

func (n network) graph(t testing.TB) *graph.Graph {
	g, err := graph.New(n.model, n.data)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Close() })
	return g
}

func descend(t testing.TB, g *graph.Graph) (loss float64) {
	loss, err := g.Backward()
	if err != nil {
		t.Fatal(err)
	}
	vector := func(x []float32) blas32.Vector { return blas32.Vector{N: len(x), Data: x, Inc: 1} }
	blas32.Axpy(-networkRate, vector(g.Gradient32), vector(g.Weights32))
	return loss
}

func TestNetworksHavePyTorchsLosses(t *testing.T) {
	pytorch := map[string][2]float64{ // in the first step and the tenth
		"mlp": {2.3085785, 2.2714527}, "convnet": {2.3117130, 2.2549045},
		"lstm": {4.1798992, 4.1796212}, "transformer": {4.3321109, 4.3220000},
	}
	for _, n := range networks() {
		t.Run(n.model.Name, func(t *testing.T) {
			g := n.graph(t)
			losses := make([]float64, networkSteps)
			for i := range losses {
				losses[i] = descend(t, g)
			}
			want := pytorch[n.model.Name]
			if first, last := losses[0], losses[networkSteps-1]; !(math.Abs(first-want[0]) < 1e-5 && math.Abs(last-want[1]) < 1e-5) {
				t.Errorf("the losses go from %v to %v, want %v", first, last, want)
			}
		})
	}
}

// BenchmarkNetwork times the loss and its gradient, without the update.
func BenchmarkNetwork(b *testing.B) {
	for _, n := range networks() {
		b.Run(n.model.Name, func(b *testing.B) {
			g := n.graph(b)
			descend(b, g)
			for b.Loop() {
				if _, err := g.Backward(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkNetworkStep times whole steps, through train.Fit.
func BenchmarkNetworkStep(b *testing.B) {
	for _, n := range slices.Concat(networks(), otherShapes()) {
		b.Run(fmt.Sprintf("%s of %d", n.model.Name, n.size), func(b *testing.B) {
			t, err := n.fit(b.Context(), b.N)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(1e9*t.Seconds/float64(b.N), "ns/op")
		})
	}
}
