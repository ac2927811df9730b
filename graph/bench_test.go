package graph_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
)

// randomData returns uniform features and targets that are classes 0 to classes−1.
func randomData(rows, cols, classes int) graph.Data {
	r := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, rows*cols), make([]float64, rows)
	for i := range x {
		x[i] = 2*r.Float64() - 1
	}
	for i := range y {
		y[i] = float64(r.IntN(classes))
	}
	return graph.Data{
		X:       tensor.New(tensor.WithShape(rows, cols), tensor.WithBacking(x)),
		Y:       tensor.New(tensor.WithShape(rows, 1), tensor.WithBacking(y)),
		Classes: make([]string, classes),
	}
}

// BenchmarkStep is for profiling. cmd/bench sets the same steps beside the peers'.
func BenchmarkStep(b *testing.B) {
	for _, c := range []struct {
		model               graph.Model
		rows, cols, classes int
	}{
		{graph.Linear(), 10, 9, 2},
		{graph.Linear(), 50, 101, 2},
		{graph.Linear(), 102, 101, 2},
		{graph.Linear(), 333, 7, 2},
		{graph.Linear(), 1000, 101, 2},
		{graph.Linear(), 16512, 9, 2},
		{graph.Linear(), 100, 3000, 2},
		{graph.Linear(), 5000, 1000, 2},
		{graph.Linear(), 500_000, 101, 2},
		{graph.Linear(), 2_000_000, 3, 2},
		{graph.Huber(1), 16512, 9, 2},
		{graph.Logistic(), 100_000, 50, 2},
		{graph.Softmax(), 20_000, 50, 10},
		{graph.MLP(graph.Tanh, 64), 16512, 9, 2},
		{graph.MLP(graph.ReLU, 64), 16512, 9, 2},
		{graph.MLP(graph.Tanh, 64, 32), 16512, 9, 2},
		{graph.MLP(graph.ReLU, 256), 10_000, 257, 2},
	} {
		b.Run(fmt.Sprintf("%s/%dx%d", c.model.Name, c.rows, c.cols), func(b *testing.B) {
			g, err := graph.New(c.model, randomData(c.rows, c.cols, c.classes))
			if err != nil {
				b.Fatal(err)
			}
			defer g.Close()
			step := func() {
				if _, err := g.Backward(); err != nil {
					b.Fatal(err)
				}
				floats.AddScaled(g.Weights, -1e-3, g.Gradient)
			}
			for step(); b.Loop(); {
				step()
			}
		})
	}
}
