package graph_test

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/internal/tensors"
)

// narrowRounding allows for a few hundred operations in float32.
const narrowRounding = 1e-5

func narrowed(t *tensor.Dense) *tensor.Dense {
	return tensors.Value(t.Float64s(), t.Shape(), tensor.Float32).(*tensor.Dense)
}

// agreesInFloat32 compares the loss and the gradient with those of a new float64 graph.
func agreesInFloat32(t *testing.T, narrow *graph.Graph, d graph.Data, tuning graph.Tuning) {
	t.Helper()
	wide := build(t, narrow.Model(), d)
	copy(wide.Weights, narrow.CopyWeights())
	wide.Tune(tuning)
	narrow.Tune(tuning)
	got, want := []float64{backward(t, narrow)}, append([]float64{backward(t, wide)}, wide.Gradient...)
	for _, slope := range narrow.Gradient32 {
		got = append(got, float64(slope))
	}
	if !floats.EqualApprox(got, want, narrowRounding) {
		t.Errorf("%s: the loss and the gradient are %v, and in float64 %v", narrow.Model().Name, got, want)
	}
}

func TestFloat32AgreesWithFloat64(t *testing.T) {
	const rows = 30
	tuning := graph.Tuning{L1: 0.3, Deviation: 0.5}
	for _, m := range []graph.Model{
		graph.Linear(), graph.Huber(0), graph.Poisson(), graph.Logistic(), graph.Softmax(), graph.MLP(graph.ReLU, 4, 3),
		typed("mean(where(y > 0, log1p((X @ w - y)**2), sigmoid(X @ w) / N)) + sum(w[1:]**2)"),
	} {
		m.L1, m.L2 = graph.Validated, 0.1
		d := randomData(rows, 3, 2)
		d.Intercept, d.Weights, d.Units = true, slices.Repeat([]float64{0.5, 1.5}, rows/2), graph.Units{Center: 1, Scale: 2}
		inFloat32 := d
		inFloat32.Float32 = true
		g := build(t, m, inFloat32)
		if g.Weights != nil || g.Gradient != nil || len(g.Weights32) != g.Size() {
			t.Fatalf("%s: the weights are %v and %v", m.Name, g.Weights, g.Weights32)
		}
		for i := range g.Weights32 {
			g.Weights32[i] += float32(i%3) - 0.7
		}
		agreesInFloat32(t, g, d, tuning)

		change := func() {
			slices.Reverse(d.X.Float64s())
			slices.Reverse(d.Weights)
		}
		for _, bind := range []func() error{
			func() error { return g.Bind(d.X, d.Y) },
			func() error { return g.Bind(narrowed(d.X), narrowed(d.Y)) },
			func() error { return g.Bind(d.X, d.Y) },
			func() error { return g.Bind(d.X, d.Y) },
		} {
			change()
			if err := bind(); err != nil {
				t.Fatal(err)
			}
			agreesInFloat32(t, g, d, tuning)
		}
		for _, x := range []*tensor.Dense{d.X, narrowed(d.X)} {
			memtest.NoAllocations(t, m.Name+": binding "+x.Dtype().String()+" again", func() { _ = g.Bind(x, d.Y) })
		}
	}
}

func TestMistakesOfTypeAndTargets(t *testing.T) {
	d := randomData(5, 2, 2)
	narrow, unlabelled, several := d, d, d
	narrow.Float32, unlabelled.Y, several.Y = true, nil, d.X
	wideConstant := onProduct(func(_ *graph.Scope, z *G.Node) *G.Node { return G.Must(G.Mean(G.Must(G.Mul(z, G.NewConstant(0.5))))) })
	unsupervised := onProduct(func(_ *graph.Scope, z *G.Node) *G.Node { return G.Must(G.Mean(z)) })
	failure := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"make constants with Scope.Constant": failure(graph.New(wideConstant, narrow)),
		"the data has none":                  failure(graph.New(graph.Linear(), unlabelled)),
		"give them the same shape":           failure(graph.New(graph.Linear(), several)),
		"a formula has one target":           failure(graph.New(typed("mean((X @ w - y)**2)"), several)),
		"without Data.Float32":               failure(build(t, graph.Linear(), narrow).Gram(t.Context())),
		"row-major float64 matrix":           build(t, graph.Linear(), d).Bind(narrowed(d.X), d.Y),
		"Y must be a row-major":              build(t, graph.Linear(), d).Bind(d.X, nil),
		"bind nil for Y":                     build(t, unsupervised, unlabelled).Bind(d.X, d.Y),
		"needs 2 weights":                    build(t, graph.Linear(), narrow).SetWeights(nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
	if g := build(t, unsupervised, unlabelled); g.Supervised || g.Bind(d.X, nil) != nil {
		t.Error("a model that uses no targets needs some")
	}
}
