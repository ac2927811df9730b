package node_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
)

func vector(numbers ...float64) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(numbers)), tensor.WithBacking(numbers))
}

// gradient runs the graph, and returns the numbers of p's gradient.
func gradient(t *testing.T, p *G.Node) []float64 {
	t.Helper()
	m, err := fused.Gradients(G.Nodes{p})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	if err := m.RunAll(); err != nil {
		t.Fatal(err)
	}
	value, err := p.Grad()
	if err != nil {
		t.Fatal(err)
	}
	return value.Data().([]float64)
}

func TestDerivativesAtACut(t *testing.T) {
	g := G.NewGraph()
	w := input(g, "w", 3)
	z := G.Must(G.Mul(input(g, "X", 2, 3), w))
	loss := G.Must(G.Mean(G.Must(G.Cube(z))))
	at := []float64{0, 0}
	cuts := map[*G.Node]G.Value{z: vector(at...)}

	copies, err := node.Replay(G.Nodes{loss}, cuts)
	if err != nil {
		t.Fatal(err)
	}
	if copies[w] != nil || copies[loss].Graph() == g {
		t.Error("the copy reaches behind the cut")
	}
	if _, err := node.Grad(copies[loss], copies[z]); err != nil {
		t.Fatal(err)
	}
	second, err := node.HessianTimes(loss, cuts, G.Nodes{z}, []G.Value{vector(1, 10)})
	if err != nil {
		t.Fatal(err)
	}

	copy(at, []float64{2, -4}) // both graphs see this memory
	if got, want := gradient(t, copies[z]), []float64{6, 24}; !slices.Equal(got, want) {
		t.Errorf("the gradient is %v, want %v", got, want)
	}
	if got, want := gradient(t, second[z]), []float64{6, -120}; !slices.Equal(got, want) {
		t.Errorf("the product is %v, want %v", got, want)
	}
}

func TestReplayMendsWrongGradients(t *testing.T) {
	g := G.NewGraph()
	w := G.NewVector(g, G.Float64, G.WithName("w"), G.WithValue(vector(1, 4)))
	c := G.NewVector(g, G.Float64, G.WithName("c"), G.WithValue(vector(1, 2, 3)))
	for n, want := range map[*G.Node][]float64{
		G.Must(G.InverseSqrt(w)):  {-0.5, -0.0625},
		G.Must(G.Log2(w)):         {math.Log2E, math.Log2E / 4},
		G.Must(G.OuterProd(w, c)): {6, 6},
	} {
		loss := G.Must(G.Sum(n))
		copies, err := node.Replay(G.Nodes{loss}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := node.Grad(copies[loss], copies[w]); err != nil {
			t.Fatal(err)
		}
		if got := gradient(t, copies[w]); !floats.EqualApprox(got, want, 1e-15) {
			t.Errorf("%v has the gradient %v, want %v", n.Op(), got, want)
		}
	}
}

func TestReplayRefusesRandomOps(t *testing.T) {
	dropped := G.Must(G.Dropout(input(G.NewGraph(), "w", 3), 0.5))
	if _, err := node.Replay(G.Nodes{dropped}, nil); err == nil || !strings.Contains(err.Error(), "random") {
		t.Errorf("dropout gave the error %v", err)
	}
}
