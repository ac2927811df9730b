package graph_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/nn"
)

// These are the graphs that gorgonia builds wrongly, or cannot build.

func TestWrongGraphsAreRefused(t *testing.T) {
	type layer func(h *G.Node) (*G.Node, error)
	slice := func(s tensor.Slice) layer { return func(h *G.Node) (*G.Node, error) { return G.Slice(h, nil, s) } }
	for _, c := range []struct {
		layer layer
		want  string
	}{
		{slice(G.S(0, 256)), "use array.Slice"},
		{slice(G.S(256, 512)), "use array.Slice"},
		{slice(G.S(1, 6, 2)), "drops its last element"},
		{slice(G.S(0, 7, 2)), "drops its last element"},
		{func(h *G.Node) (*G.Node, error) { return G.LogSumExp(array.Ravel(h), 0) }, "use array.LogSumExp"},
		{func(h *G.Node) (*G.Node, error) { return G.Norm(h, 1, 1) }, "use array.Norm"},
		{func(h *G.Node) (*G.Node, error) { return G.Norm(h, 1, 3) }, "use array.Norm"},
		{func(h *G.Node) (*G.Node, error) {
			p := G.Must(G.SoftMax(h))
			return G.HadamardProd(p, G.Must(G.Log(p)))
		}, "array.LogSoftmax"},
		{func(h *G.Node) (*G.Node, error) { return G.HadamardProd(G.Must(G.SoftMax(h)), G.Must(G.LogSoftMax(h))) }, "array.LogSoftmax"},
		{func(h *G.Node) (*G.Node, error) {
			return G.AveragePool2D(array.Reshape(h, 1, 2, 16, 32), tensor.Shape{2, 2}, []int{0, 0}, []int{2, 2})
		}, "use array.MeanPool"},
		{func(h *G.Node) (*G.Node, error) {
			noise := func() *G.Node { return G.GaussianRandomNode(h.Graph(), G.Float64, 0, 1, 2, 512) }
			return G.Add(G.Must(G.HadamardProd(h, noise())), noise())
		}, "merged two random nodes"},
		{func(h *G.Node) (*G.Node, error) { return G.Add(h, G.NewConstant(tensor.Ones(G.Float64, 2, 512))) }, "array.Constant"},
		{func(h *G.Node) (*G.Node, error) { return G.Sum(h, -1) }, ": gorgonia.Sum: "},
		{func(h *G.Node) (*G.Node, error) { return G.Div(h, array.Full(h, 2, 1)) }, ": gorgonia.Div: "},
	} {
		_, err := graph.New(lossOnly(func(s *graph.Scope) (*G.Node, error) {
			return array.Sum(G.Must(c.layer(s.Param("h", 2, 512)))), nil
		}), randomData(4, 3, 2))
		if err == nil || !strings.Contains(err.Error(), c.want) || c.want[0] == ':' && !strings.HasPrefix(err.Error(), "faults_test.go:") {
			t.Errorf("got the error %v, want one with %q", err, c.want)
		}
	}
}

func TestTheirRightRelativesAreAccepted(t *testing.T) {
	for name, layer := range map[string]func(h *G.Node) (*G.Node, error){
		"slice":       func(h *G.Node) (*G.Node, error) { return G.Slice(h, nil, G.S(1, 255, 2)) },
		"norm":        func(h *G.Node) (*G.Node, error) { return G.Norm(G.Must(G.Abs(h)), 1, 3) },
		"log softmax": func(h *G.Node) (*G.Node, error) { return G.Log(G.Must(G.SoftMax(h))) },
		"softmax":     func(h *G.Node) (*G.Node, error) { p := G.Must(G.SoftMax(h)); return G.HadamardProd(p, p) },
		"constant": func(h *G.Node) (*G.Node, error) {
			return array.Mul(h, G.NewConstant(tensor.Ones(G.Float64, 2, 1))), nil
		},
	} {
		m := lossOnly(func(s *graph.Scope) (*G.Node, error) {
			return array.Sum(G.Must(layer(s.RandomParam("h", 2, 512)))), nil
		})
		if _, err := graph.New(m, randomData(4, 3, 2)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAMachineRefusesAWrongGradient(t *testing.T) {
	for name, f := range map[string]func(*G.Node) (*G.Node, error){
		"InverseSqrt": G.InverseSqrt, "Log2": G.Log2,
		"OuterProd": func(w *G.Node) (*G.Node, error) { return G.OuterProd(w, G.Must(G.Exp(w))) },
	} {
		w := G.NewVector(G.NewGraph(), G.Float64, G.WithShape(3), G.WithInit(G.Ones()))
		loss := G.Must(G.Sum(G.Must(f(w))))
		if _, err := fused.New(loss, nil); err != nil {
			t.Errorf("the value of %s is right, yet: %v", name, err)
		}
		if _, err := G.Grad(loss, w); err != nil {
			t.Fatal(err)
		}
		if _, err := fused.New(loss, G.Nodes{w}); err == nil || !strings.Contains(err.Error(), name+" is wrong: use array.") {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func TestDataChangesOnlyThroughBind(t *testing.T) {
	for _, rows := range []int{4, 64, 5000} {
		d := randomData(rows, 3, 2)
		g := build(t, graph.Linear(), d)
		copy(g.Weights, []float64{1, 2, 3})
		before, _ := g.Backward()
		floats.Scale(2, d.X.Float64s())
		for _, run := range []func() (float64, error){g.Backward, g.Forward} {
			if loss, err := run(); err != nil || math.Abs(loss-before) > 1e-12 {
				t.Errorf("%d rows: the loss went from %v to %v (%v)", rows, before, loss, err)
			}
		}
		fresh := build(t, graph.Linear(), d)
		copy(fresh.Weights, g.Weights)
		want, _ := fresh.Backward()
		err := g.Bind(d.X, d.Y)
		if got, _ := g.Backward(); err != nil || math.Abs(got-want) > 1e-12 {
			t.Errorf("%d rows: after Bind the loss is %v (%v), want %v", rows, got, err, want)
		}
	}
}

func TestEdgeCasesAreTheSameInEveryFrontEnd(t *testing.T) {
	typed := func(loss, param string) graph.Model {
		m, err := formula.Model(loss, formula.Param(param))
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	d := randomData(1, 2, 2)
	for name, m := range map[string]graph.Model{
		"nn":      lossOnly(func(s *graph.Scope) (*G.Node, error) { return array.Sum(nn.ReLU(s.Param("w", 1, 2))), nil }),
		"formula": typed("sum(relu(w))", "w:2"),
		"mlp":     graph.MLP(graph.ReLU, 1),
	} {
		g := build(t, m, d)
		clear(g.Weights[:2])
		if backward(t, g); g.Gradient[0] != 0 || g.Gradient[1] != 0 {
			t.Errorf("%s: ReLU's slope at 0 gives the gradient %v", name, g.Gradient)
		}
	}

	g := build(t, typed("sum(x**array([0, 1]))", "x:2"), d)
	g.Weights[0] = 10
	if h, err := g.Hessian(t.Context()); err != nil || mat.Norm(h, 1) != 0 {
		t.Errorf("the Hessian of x⁰ + y¹ is %v (%v)", h, err)
	}

	d.Y.Float64s()[0] = 1
	g = build(t, graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		return nn.CrossEntropy(s, array.Add(s.Param("z", 1, 3), array.Constant(s.X, []float64{0, 0, math.Inf(-1)})))
	}}, graph.Data{X: d.X, Y: d.Y})
	if loss, err := g.Backward(); err != nil || math.Abs(loss-math.Ln2) > 1e-15 || !floats.EqualApprox(g.Gradient, []float64{0.5, -0.5, 0}, 1e-15) {
		t.Errorf("with a logit of −∞ the cross-entropy is %v and its gradient %v (%v)", loss, g.Gradient, err)
	}
}
