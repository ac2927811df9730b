package graph_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/fused"
)

func TestABoundGraphAgreesWithAFreshOne(t *testing.T) {
	const rows, cols = 50, 3
	random := rand.New(rand.NewPCG(1, 0))
	noError := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	refill := func(d graph.Data) graph.Data {
		for i := range d.X.Size() {
			d.X.Float64s()[i], d.Y.Float64s()[i/cols] = random.NormFloat64(), float64(random.IntN(2))
		}
		return d
	}
	newData := func(rows int) graph.Data {
		matrix := func(cols int) *tensor.Dense {
			return tensor.New(tensor.WithShape(rows, cols), tensor.Of(tensor.Float64))
		}
		return refill(graph.Data{X: matrix(cols), Y: matrix(1), Classes: []string{"a", "b"}})
	}
	// results returns the loss, the gradient, and the Hessian by both ways.
	results := func(g *graph.Graph) []float64 {
		forward, err := g.Forward()
		noError(err)
		backward, err := g.Backward()
		noError(err)
		hessian, err := g.Hessian(t.Context())
		noError(err)
		product := make([]float64, len(g.Weights))
		noError(g.HessianTimes(product, g.Weights))
		return append(append(product, forward, backward, hessian.At(0, 1)), g.Gradient...)
	}

	for _, m := range []graph.Model{graph.Linear(), graph.Softmax(), graph.MLP(graph.Tanh, 4)} {
		m.L2 = 0.1
		g, err := graph.New(m, newData(rows))
		noError(err)
		defer g.Close()
		for i := range g.Weights {
			g.Weights[i] = random.NormFloat64()
		}
		evaluator, err := fused.NewEvaluator(G.Nodes{g.Prediction})
		noError(err)
		defer evaluator.Close()
		results(g)

		var d graph.Data
		for round := range 4 {
			if round%2 == 0 {
				d = newData(rows)
			}
			noError(g.Bind(refill(d).X, d.Y))
			fresh, err := graph.New(m, d)
			noError(err)
			defer fresh.Close()
			copy(fresh.Weights, g.Weights)
			got, err := evaluator.Run()
			noError(err)
			want, err := fresh.Eval(fresh.Prediction)
			noError(err)
			if !floats.Equal(got[0], want) || !floats.EqualApprox(results(g), results(fresh), 1e-12) {
				t.Errorf("%s, round %d: got %v, want %v", m.Name, round, results(g), results(fresh))
			}
		}
		memtest.NoAllocations(t, m.Name+": a further batch", func() { _ = g.Bind(d.X, d.Y); _, _ = g.Backward(); _, _ = evaluator.Run() })
		other := newData(rows + 1)
		if err := g.Bind(other.X, other.Y); err == nil || !strings.Contains(err.Error(), "build another") {
			t.Errorf("%s: error %v for another shape", m.Name, err)
		}
	}
}
