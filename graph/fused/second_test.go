package fused_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// The reference is the loss alone, so this tests the table's derivatives and not only the machine.
func TestSecondDerivativesOfRandomGraphs(t *testing.T) {
	const graphs = 300
	compared := 0
	for seed := range uint64(graphs) {
		s := newSample(seed, G.Float64)
		detaches := func(n *G.Node) bool { return node.Decode(n).Kind == op.Detach }
		if s == nil || len(s.curved) == 0 || slices.ContainsFunc(node.Sorted(s.loss), detaches) {
			continue
		}
		loss, params, directions := s.loss, s.params, s.directions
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
		total += floats.Dot(numbers(product), numbers(v[i]))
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
			w := numbers(p.Value())
			defer copy(w, slices.Clone(w))
			floats.AddScaled(w, distance, numbers(v[i]))
		}
		if err := m.RunAll(); err != nil {
			t.Fatal(err)
		}
		return numbers(loss.Value())[0]
	}
	return (at(step) - 2*at(0) + at(-step)) / (step * step)
}
