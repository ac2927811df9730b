package ops_test

import (
	"math"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/ops"
)

// The formula language's tests run the ops on the fused machine, which has kernels
// of its own for most. This runs their Do, as any other machine would.
func TestOnTheTapeMachine(t *testing.T) {
	g := G.NewGraph()
	matrix := func(name string, values ...float64) *G.Node {
		return G.NewMatrix(g, G.Float64, G.WithName(name), G.WithValue(tensor.New(tensor.WithShape(2, 2), tensor.WithBacking(values))))
	}
	x, share := matrix("x", 1, math.Inf(1), 3, 4), matrix("share", 0.5, 0, 1, 1)
	s := G.NewScalar(g, G.Float64, G.WithName("s"), G.WithValue(2.0))

	kept := ops.Keep().Apply(share, ops.Gate().Apply(share, x))    // [[0.5, 0], [3, 4]]
	picked := ops.Take([]int{2, 2}, 1, []int{0, 0, 1}).Apply(kept) // the first column twice
	loss := G.Must(G.ReduceAdd(G.Nodes{G.Must(G.Sum(picked)), G.Must(G.Sum(ops.Keep().Apply(share, s))), ops.Det(2).Apply(kept)}))
	if _, err := G.Grad(loss, x, s); err != nil {
		t.Fatal(err)
	}
	machine := G.NewTapeMachine(g, G.BindDualValues(x, s))
	defer machine.Close()
	if err := machine.RunAll(); err != nil {
		t.Fatal(err)
	}
	dx, _ := x.Grad()
	ds, _ := s.Grad()
	got := append([]float64{loss.Value().Data().(float64), ds.Data().(float64)}, dx.Data().([]float64)...)
	want := []float64{11 + 5 + 2, 2.5, 0.25 * (2 + 4), 0, 2, 1.5}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-14 }) {
		t.Errorf("got the loss and the gradients %v, want %v", got, want)
	}
}
