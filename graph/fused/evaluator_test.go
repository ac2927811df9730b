package fused_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/tensors"
)

func TestEvaluator(t *testing.T) {
	nodes := func(dtype tensor.Dtype) G.Nodes {
		p := blank(dtype)
		x := p.data(3, 2)
		h := G.Must(G.Tanh(p.dense(x, 32)))
		return G.Nodes{p.dense(h, 3), G.Must(G.Transpose(h)), x, G.Must(G.SizeOf(0, x))}
	}
	var want []float64
	for _, n := range nodes(G.Float64) {
		want = append(want, reference(n, nil)...)
	}
	for dtype, tolerance := range map[tensor.Dtype]float64{G.Float64: 1e-14, G.Float32: 1e-6} {
		e := must1(fused.NewEvaluator(nodes(dtype)))
		agree(t, slices.Concat(must1(e.Run())...), want, tolerance)
		memtest.NoAllocations(t, "a run in "+dtype.String(), func() { must1(e.Run()) })
	}
	_, err := fused.NewEvaluator(append(nodes(G.Float64), nodes(G.Float32)...))
	wantError(t, err, "must all hold float64 or all float32")
}

func TestALongRunGivesUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := newNetwork(t, 50_000).machine(t, fused.Until(ctx))
	must(t, m.RunAll())
	cancel()
	if err := m.RunAll(); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v, want the context's", err)
	}
}

func TestBothTypesInOneMachine(t *testing.T) {
	narrow := G.NodeFromAny(G.NewGraph(), tensors.Value([]float64{1, 2}, []int{2}, G.Float32), G.WithName("narrow"))
	wide := G.NodeFromAny(G.NewGraph(), tensors.Value([]float64{3, 1e100}, []int{2}, G.Float64), G.WithName("wide"))
	must1(G.Grad(G.Must(G.Sum(G.Must(G.Square(narrow)))), narrow))
	must1(G.Grad(G.Must(G.Sum(G.Must(G.Square(wide)))), wide))
	must(t, must1(fused.Gradients(G.Nodes{narrow, wide})).RunAll())
	agree(t, numbers(must1(narrow.Grad())), []float64{2, 4}, 0)
	agree(t, numbers(must1(wide.Grad())), []float64{6, 2e100}, 0)
}
