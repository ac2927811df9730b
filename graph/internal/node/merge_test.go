package node_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/internal/node"
)

var (
	point = []float64{0.3, -0.7, 1.1}
	data  = graph.Data{X: tensor.Ones(tensor.Float64, 2, 3), Y: tensor.Ones(tensor.Float64, 2, 1)}
)

func times(c float64, x *G.Node) *G.Node { return G.Must(G.Mul(G.NewConstant(c), x)) }
func plus(x *G.Node, c float64) *G.Node  { return G.Must(G.Add(x, G.NewConstant(c))) }

func squaredDistance(a, b *G.Node) *G.Node {
	return G.Must(G.Sum(G.Must(G.Square(G.Must(G.Sub(a, b))))))
}

// model returns the model with the given loss in three weights.
func model(loss func(s *graph.Scope, w *G.Node) *G.Node) graph.Model {
	return graph.Model{Build: func(s *graph.Scope) (_, _ *G.Node) {
		w := s.Param("w", 3)
		return w, loss(s, w)
	}}
}

// A term gives what one weight adds to the loss, and the slope of that.
type term func(w float64) (loss, slope float64)

func parabola(c float64) term {
	return func(w float64) (_, _ float64) { return c * c * w * w, 2 * c * c * w }
}

func check(t *testing.T, m graph.Model, want term) *graph.Graph {
	t.Helper()
	g, err := graph.New(m, data)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { g.Close() })
	copy(g.Weights, point)
	loss, err := g.Backward()
	if err != nil {
		t.Fatal(err)
	}
	got, wanted := append([]float64{loss}, g.Gradient...), []float64{0}
	for _, w := range point {
		loss, slope := want(w)
		wanted[0] += loss
		wanted = append(wanted, slope)
	}
	if !floats.EqualApprox(got, wanted, 1e-11) {
		t.Errorf("the loss and the gradient are %v, want %v", got, wanted)
	}
	return g
}

// The numbers and names of the tests below were found by search.
func TestGorgoniaAloneMergesThese(t *testing.T) {
	g := G.NewGraph()
	w := input(g, "w", 3)
	for name, pair := range map[string]G.Nodes{
		"products":  {times(84.008, w), times(64.631, w)},
		"constants": {times(28.509, w), times(282.42, w)},
		"names":     {G.Must(G.Exp(input(g, "p578", 3))), G.Must(G.Exp(input(g, "p1006014", 3)))},
		"cosines":   {G.Must(G.Cos(plus(w, 20.803))), G.Must(G.Cos(plus(w, 46.05)))},
	} {
		if pair[0] != pair[1] {
			t.Errorf("the %s no longer collide", name)
		}
	}
}

func TestCollidingProducts(t *testing.T) {
	typed, err := formula.Model("sum((84.008*w - 64.631*w)**2)")
	if err != nil {
		t.Fatal(err)
	}
	check(t, typed, parabola(84.008-64.631))
	for _, c := range [][2]float64{{84.008, 64.631}, {28.509, 282.42}} {
		var captured *G.Node
		g := check(t, model(func(_ *graph.Scope, w *G.Node) *G.Node {
			captured = squaredDistance(times(c[0], w), times(c[1], w))
			return captured
		}), parabola(c[0]-c[1]))
		if captured != g.Loss {
			t.Error("the graph is not the one that was built last")
		}
	}
}

func TestCollidingNames(t *testing.T) {
	for _, declare := range []func(s *graph.Scope, name string, x float64) *G.Node{
		func(s *graph.Scope, name string, x float64) *G.Node { return s.Input(name, []float64{x, x, x}, 3) },
		func(s *graph.Scope, name string, x float64) *G.Node {
			return G.NewVector(s.X.Graph(), G.Float64, G.WithName(name), G.WithShape(3), G.WithInit(G.ValuesOf(x)))
		},
	} {
		check(t, model(func(s *graph.Scope, w *G.Node) *G.Node {
			a, b := declare(s, "p578", 5), declare(s, "p1006014", 2)
			return squaredDistance(G.Must(G.HadamardProd(a, w)), G.Must(G.HadamardProd(b, w)))
		}), parabola(3))
	}
}

func TestCollisionInTheGradientAlone(t *testing.T) {
	builds := 0
	g := check(t, model(func(_ *graph.Scope, w *G.Node) *G.Node {
		builds++
		return G.Must(G.Sum(G.Must(G.Add(G.Must(G.Sin(plus(w, 20.803))), G.Must(G.Sin(plus(w, 46.05)))))))
	}), func(w float64) (_, _ float64) {
		return math.Sin(w+20.803) + math.Sin(w+46.05), math.Cos(w+20.803) + math.Cos(w+46.05)
	})
	if builds != 1 {
		t.Errorf("a small graph with no collision was built %d times", builds)
	}

	// The mended graph must suit gorgonia's own machine too.
	want := append([]float64(nil), g.Gradient...)
	clear(g.Gradient)
	tape := G.NewTapeMachine(g.Loss.Graph(), G.BindDualValues(g.Params...))
	defer tape.Close()
	if err := tape.RunAll(); err != nil {
		t.Fatal(err)
	}
	got, err := g.Params[0].Grad()
	if err != nil || !floats.EqualApprox(got.Data().([]float64), want, 1e-12) {
		t.Errorf("the tape's gradient is %v (%v), want %v", got, err, want)
	}
}

func TestRightfulReuseNeedsNoSecondBuild(t *testing.T) {
	builds := 0
	check(t, model(func(_ *graph.Scope, w *G.Node) *G.Node {
		builds++
		return squaredDistance(times(2, w), G.Must(G.Add(G.Must(G.Neg(w)), G.Must(G.Add(G.Must(G.Neg(w)), times(2, w))))))
	}), parabola(2))
	if builds != 1 {
		t.Errorf("the graph was built %d times", builds)
	}
}

func TestCollisionInABuildThatVaries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var offset float64
	check(t, model(func(_ *graph.Scope, w *G.Node) *G.Node {
		offset = random.Float64()
		return plus(squaredDistance(times(84.008, w), times(64.631, w)), offset)
	}), func(w float64) (_, _ float64) {
		loss, slope := parabola(84.008 - 64.631)(w)
		return loss + offset/3, slope
	})
}

func TestCollisionsInALargeGraph(t *testing.T) {
	shifts := append(floats.Span(make([]float64, 4000), 0, 1), 20.803, 46.05)
	g := check(t, model(func(_ *graph.Scope, w *G.Node) *G.Node {
		sum := G.Must(G.Sub(times(84.008, w), times(64.631, w)))
		for _, c := range shifts {
			sum = G.Must(G.Add(sum, G.Must(G.Sin(plus(w, c)))))
		}
		return G.Must(G.Sum(sum))
	}), func(w float64) (loss, slope float64) {
		loss, slope = (84.008-64.631)*w, 84.008-64.631
		for _, c := range shifts {
			loss, slope = loss+math.Sin(w+c), slope+math.Cos(w+c)
		}
		return loss, slope
	})
	if size := len(node.Sorted(g.Loss, g.Params[0].Deriv())); size < 25_000 {
		t.Errorf("the graph has only %d nodes", size)
	}
}
