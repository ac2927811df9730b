package graph_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
)

func build(t *testing.T, m graph.Model, d graph.Data) *graph.Graph {
	t.Helper()
	g, err := graph.New(m, d)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Close() })
	return g
}

func backward(t *testing.T, g *graph.Graph) float64 {
	t.Helper()
	loss, err := g.Backward()
	if err != nil {
		t.Fatal(err)
	}
	return loss
}

func near(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 1e-14)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func column(values ...float64) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(values), 1), tensor.WithBacking(values))
}

func TestBuiltInGradientsMatchTheirDerivationsAtEverySize(t *testing.T) {
	automatic := graph.Huber(0)
	automatic.Hand = graph.Huber(graph.HuberDeviations).Hand // the deviation is 1 by default
	for _, m := range []graph.Model{graph.Linear(), graph.Huber(0.5), automatic, graph.Logistic(), graph.Softmax(), graph.Poisson()} {
		for _, size := range [][2]int{{1, 1}, {1, 4}, {5, 1}, {2, 2}, {300, 7}} {
			d := randomData(size[0], size[1], 2)
			g := build(t, m, d)
			for i := range g.Weights {
				g.Weights[i] = math.Sin(float64(i + 1))
			}
			backward(t, g)
			near(t, m.Name, g.Gradient, m.Hand.Gradient(denseOf(d.X), d.Y.Float64s(), g.Weights))
		}
	}
}

func TestClassifiersStayFiniteAtHugeLogits(t *testing.T) {
	d := graph.Data{X: column(1000, -1000, 1000, -1000), Y: column(1, 0, 0, 1), Classes: []string{"a", "b"}}
	for _, m := range []graph.Model{graph.Logistic(), graph.Softmax()} {
		g := build(t, m, d)
		g.Weights[len(g.Weights)-1] = 1
		near(t, m.Name+" loss", backward(t, g), 500.0)
		near(t, m.Name+" gradient", g.Gradient[len(g.Gradient)-1], 500.0)
	}
}

func TestPenaltySparesInterceptsAndBiases(t *testing.T) {
	d := randomData(20, 2, 2)
	d.Intercept, d.Features = true, []string{"intercept", "age"}
	m := graph.MLP(graph.Tanh, 2, 1)
	plain := build(t, m, d)
	m.L2 = 0.25
	penalised := build(t, m, d)
	for i := range plain.Weights {
		plain.Weights[i], penalised.Weights[i] = 0.5, 0.5
	}
	near(t, "names", penalised.Names(), strings.Fields("W1[intercept,0] W1[intercept,1] W1[age,0] W1[age,1] W2[0,0] W2[1,0] b2[0,0] v[0] c"))
	near(t, "penalty", backward(t, penalised)-backward(t, plain), 5*0.25*0.5*0.5)
	floats.Sub(penalised.Gradient, plain.Gradient)
	near(t, "its gradient", penalised.Gradient, []float64{0, 0, 0.25, 0.25, 0.25, 0.25, 0, 0.25, 0})
}

func TestFaultyModelsAreErrors(t *testing.T) {
	sum := func(n *G.Node) (*G.Node, *G.Node) { return n, G.Must(G.Sum(n)) }
	for want, build := range map[string]func(s *graph.Scope) (*G.Node, *G.Node){
		"no Build":           nil,
		"name of its own":    func(s *graph.Scope) (*G.Node, *G.Node) { return s.Param("w", 3), s.Param("w", 3) },
		"reduce it to one":   func(s *graph.Scope) (*G.Node, *G.Node) { return s.X, s.Param("w", 3) },
		"no parameters":      func(s *graph.Scope) (*G.Node, *G.Node) { return sum(s.X) },
		"at most 1000000000": func(s *graph.Scope) (*G.Node, *G.Node) { return sum(s.Param("w", 1<<30, 1<<30, 16)) },
		"one row for each":   func(s *graph.Scope) (*G.Node, *G.Node) { return sum(G.Must(graph.Predict(s.X, s.Param("w", 9)))) },
		"building the model": func(*graph.Scope) (*G.Node, *G.Node) { panic("oops") },
		"the same shape": func(s *graph.Scope) (*G.Node, *G.Node) {
			return s.X, G.Must(graph.MSE(s.Y, G.Must(graph.Predict(s.X, s.Param("w", 1, 1)))))
		},
		"cannot differentiate": func(s *graph.Scope) (*G.Node, *G.Node) {
			s.Param("unused")
			return sum(s.Param("w", 2))
		},
	} {
		g, err := graph.New(graph.Model{Build: build}, graph.Data{X: column(1, 2, 3), Y: column(1, 2, 3)})
		if err == nil {
			_, err = g.Backward()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func TestGraphsCanBeBuiltAtOnce(t *testing.T) {
	d := randomData(50, 3, 2)
	gradients := make([][]float64, 8)
	var all sync.WaitGroup
	for i := range gradients {
		all.Go(func() {
			g, err := graph.New(graph.MLP(graph.ReLU, 4), d)
			if err == nil {
				_, err = g.Backward()
				gradients[i] = g.Gradient
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	near(t, "gradients", gradients, slices.Repeat(gradients[:1], 8))
}

func denseOf(x *tensor.Dense) *mat.Dense {
	return mat.NewDense(x.Shape()[0], x.Shape()[1], x.Float64s())
}

func TestAPanicNamesTheUsersLine(t *testing.T) {
	var line int
	_, err := graph.New(graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		_, _, line, _ = runtime.Caller(0)
		return G.Must(G.Mul(s.X, s.Param("w", 99))), nil
	}}, randomData(3, 2, 2))
	if want := fmt.Sprintf("graph_test.go:%d: ", line+1); !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("got %v, want it to begin %q", err, want)
	}
}
