package fused_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
)

// The reference is the loss alone, since gorgonia gets some of these gradients wrong.
func TestSecondDerivativesOfRandomGraphs(t *testing.T) {
	const graphs = 300
	compared := 0
	for seed := range uint64(graphs) {
		loss, params, _ := randomGraph(2*seed, G.Float64)
		if loss == nil {
			continue
		}
		random, scratch := rand.New(rand.NewPCG(seed, 1)), G.NewGraph()
		directions := make([]G.Value, len(params))
		for i, p := range params {
			directions[i] = randomInput(scratch, random, p.Name(), p.Shape()...).Value()
		}
		got := curvature(t, loss, params, directions)
		coarse, fine := secondDifference(t, loss, params, directions, 1e-3), secondDifference(t, loss, params, directions, 5e-4)
		tolerance := 1e-5 * (1 + math.Abs(fine))
		if !(math.Abs(coarse-fine) <= tolerance) {
			continue // a kink is near
		}
		compared++
		if !(math.Abs(got-fine) <= 10*tolerance) {
			t.Errorf("seed %d: the curvature is %v, and differences give %v", seed, got, fine)
		}
	}
	if compared < graphs/2 {
		t.Errorf("only %d graphs were compared", compared)
	}
}

// curvature returns vᵀHv.
func curvature(t *testing.T, loss *G.Node, params G.Nodes, v []G.Value) (total float64) {
	t.Helper()
	copies, err := node.HessianTimes(loss, nil, params, v)
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range params {
		if p = copies[p]; p == nil || p.Deriv() == nil {
			continue
		}
		m, err := fused.Gradients(G.Nodes{p})
		if err != nil {
			t.Fatal(err)
		}
		if err := m.RunAll(); err != nil {
			t.Fatal(err)
		}
		m.Close()
		product, err := p.Grad()
		if err != nil {
			t.Fatal(err)
		}
		total += floats.Dot(memory(product), memory(v[i]))
	}
	return total
}

func secondDifference(t *testing.T, loss *G.Node, params G.Nodes, v []G.Value, step float64) float64 {
	t.Helper()
	m, err := fused.New(loss, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	at := func(distance float64) float64 {
		for i, p := range params {
			w := memory(p.Value())
			defer copy(w, slices.Clone(w))
			floats.AddScaled(w, distance, memory(v[i]))
		}
		if err := m.RunAll(); err != nil {
			t.Fatal(err)
		}
		return memory(loss.Value())[0]
	}
	return (at(step) - 2*at(0) + at(-step)) / (step * step)
}

func memory(v G.Value) []float64 {
	if x, ok := v.(*G.F64); ok {
		return unsafe.Slice((*float64)(x), 1)
	}
	return v.(*tensor.Dense).Float64s()
}
