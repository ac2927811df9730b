package graph_test

import (
	"context"
	"fmt"
	"hash"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/memtest"
)

// One step of Newton's method solves a least-squares problem.
func ExampleGraph_Hessian() {
	set, err := datasets.New([]float64{1, 0, 1, 1, 1, 2, 1, 3}, []float64{1, 3, 5, 7})
	if err != nil {
		log.Fatal(err)
	}
	g, err := graph.New(graph.Linear(), graph.Data{X: set.X, Y: set.Y})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := g.Backward(); err != nil {
		log.Fatal(err)
	}
	hessian, err := g.Hessian(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	g.Close()

	var step mat.VecDense
	if err := step.SolveVec(hessian, mat.NewVecDense(2, g.Gradient)); err != nil {
		log.Fatal(err)
	}
	floats.Sub(g.Weights, step.RawVector().Data)
	fmt.Printf("%v\n%.4f\n", mat.Formatted(hessian), g.Weights)
	// Output:
	// ⎡2  3⎤
	// ⎣3  7⎦
	// [1.0000 2.0000]
}

// hessianRows returns every row of the Hessian as HessianTimes gives it.
func hessianRows(t *testing.T, g *graph.Graph) *mat.Dense {
	t.Helper()
	n := len(g.Weights)
	rows := mat.NewDense(n, n, nil)
	for i := range n {
		unit := make([]float64, n)
		unit[i] = 1
		if err := g.HessianTimes(rows.RawRowView(i), unit); err != nil {
			t.Fatal(err)
		}
	}
	return rows
}

// checkHessian compares the Hessian at a random point with differences of the gradient.
func checkHessian(t *testing.T, g *graph.Graph) {
	t.Helper()
	random := rand.New(rand.NewPCG(3, 4))
	for i := range g.Weights {
		g.Weights[i] = random.NormFloat64()
	}
	got := hessianRows(t, g)
	if !mat.EqualApprox(got, got.T(), 1e-12) {
		t.Errorf("the Hessian is not symmetric:\n%v", mat.Formatted(got))
	}
	const step = 1e-6
	for i, w := range g.Weights {
		g.Weights[i] = w - step
		backward(t, g)
		behind := slices.Clone(g.Gradient)
		g.Weights[i] = w + step
		backward(t, g)
		g.Weights[i] = w
		want := floats.SubTo(behind, g.Gradient, behind)
		floats.Scale(1/(2*step), want)
		if !floats.EqualApprox(got.RawRowView(i), want, 1e-7) {
			t.Fatalf("row %d is %v, and differences give %v", i, got.RawRowView(i), want)
		}
	}
}

func TestHessiansOfTheBuiltInModels(t *testing.T) {
	for _, m := range []graph.Model{
		graph.Linear(), graph.Huber(0.5), graph.Logistic(), graph.Softmax(),
		graph.MLP(graph.Tanh, 3, 2), graph.MLP(graph.ReLU, 4), graph.MLP(graph.Tanh, 1, 1),
	} {
		for _, size := range [][2]int{{1, 1}, {1, 4}, {5, 1}, {2, 2}, {300, 7}} {
			for _, m.L2 = range []float64{0, 0.3} {
				t.Run(fmt.Sprint(m.Name, size, m.L2), func(t *testing.T) {
					d := randomData(size[0], size[1], 2)
					d.Intercept = true
					checkHessian(t, build(t, m, d))
				})
			}
		}
	}
}

func TestHessianOfLeastSquares(t *testing.T) {
	d := randomData(5000, 9, 2)
	got, err := build(t, graph.Linear(), d).Hessian(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var want mat.SymDense
	want.SymOuterK(2.0/5000, mat.NewDense(5000, 9, d.X.Float64s()).T())
	if !mat.EqualApprox(got, &want, 1e-13) {
		t.Errorf("got\n%v\nwant\n%v", mat.Formatted(got), mat.Formatted(&want))
	}
}

// lossOnly returns the model whose loss is the sum of what f returns.
func lossOnly(f func(s *graph.Scope) (*G.Node, error)) graph.Model {
	return graph.Model{Build: func(s *graph.Scope) (_, _ *G.Node) { return s.Y, G.Must(G.Sum(G.Must(f(s)))) }}
}

func TestHessiansOfOtherOps(t *testing.T) {
	must := G.Must
	for name, f := range map[string]func(s *graph.Scope) (*G.Node, error){
		"linear":   func(s *graph.Scope) (*G.Node, error) { return G.Mul(s.X, s.Param("w", 3)) },
		"identity": func(s *graph.Scope) (*G.Node, error) { return s.Param("a"), nil },
		"absolute": func(s *graph.Scope) (*G.Node, error) { return G.Abs(must(G.Mul(s.X, s.Param("w", 3)))) },
		"linear in one": func(s *graph.Scope) (*G.Node, error) {
			return G.Add(s.Param("a"), must(G.Exp(s.Param("w", 2))))
		},
		"bilinear": func(s *graph.Scope) (*G.Node, error) { return G.Mul(s.Param("a"), s.Param("b")) },
		"one gradient for two": func(s *graph.Scope) (*G.Node, error) {
			return G.Exp(must(G.Add(s.Param("a", 1, 1), s.Param("b", 1, 1))))
		},
		"matrix times a moving vector": func(s *graph.Scope) (*G.Node, error) {
			a := s.Param("A", 2, 3)
			return G.Sin(must(G.Mul(must(G.Mul(a, s.Param("v", 3))), a)))
		},
		"max": func(s *graph.Scope) (*G.Node, error) { return G.Cube(must(G.Max(s.Param("A", 2, 3), 0))) },
		"max between": func(s *graph.Scope) (*G.Node, error) {
			return G.Cube(must(G.MaxBetween(s.Param("a", 4), s.Param("b", 4))))
		},
		"slices": func(s *graph.Scope) (*G.Node, error) {
			w := s.Param("w", 4)
			return G.Sin(must(G.Mul(must(G.Slice(w, G.S(0))), must(G.Slice(w, G.S(1, 4))))))
		},
		"column":  func(s *graph.Scope) (*G.Node, error) { return G.Cube(must(G.Slice(s.Param("A", 2, 3), nil, G.S(1)))) },
		"softmax": func(s *graph.Scope) (*G.Node, error) { return G.Cube(must(G.SoftMax(s.Param("A", 2, 3)))) },
		"log softmax": func(s *graph.Scope) (*G.Node, error) {
			return G.Square(must(G.Log(must(G.SoftMax(s.Param("w", 3))))))
		},
		"batched product": func(s *graph.Scope) (*G.Node, error) {
			return G.Sin(must(G.BatchedMatMul(s.Param("A", 2, 2, 3), s.Param("B", 2, 3, 2))))
		},
		"tensor constant": func(s *graph.Scope) (*G.Node, error) {
			return G.Sin(must(G.HadamardProd(s.Param("w", 2), G.NewConstant(tensor.New(tensor.WithBacking([]float64{2, 3}))))))
		},
		"colliding hashes": func(s *graph.Scope) (*G.Node, error) {
			w := s.Param("w", 3)
			return G.Square(must(G.Sub(must(G.Mul(G.NewConstant(84.008), w)), must(G.Mul(G.NewConstant(64.631), w)))))
		},
	} {
		t.Run(name, func(t *testing.T) { checkHessian(t, build(t, lossOnly(f), randomData(4, 3, 2))) })
	}
}

func TestCurvatureAtZeroAndInTheTails(t *testing.T) {
	of := func(f func(*G.Node) (*G.Node, error)) graph.Model {
		return lossOnly(func(s *graph.Scope) (*G.Node, error) { return f(s.Param("w", 1)) })
	}
	hinge := func(p float64) graph.Model {
		return of(func(w *G.Node) (*G.Node, error) { return G.Pow(G.Must(G.Rectify(w)), G.NewConstant(p)) })
	}
	bell := func(z float64) float64 { return 1 / (2 + 2*math.Cosh(z)) } // the slope of the sigmoid
	for name, c := range map[string]struct {
		model graph.Model
		want  func(z float64) float64
	}{
		"softplus":  {of(G.Softplus), bell},
		"logistic":  {graph.Logistic(), bell},
		"softmax":   {graph.Softmax(), bell},
		"sigmoid":   {of(G.Sigmoid), func(z float64) float64 { return -bell(z) * math.Tanh(z/2) }},
		"tanh":      {of(G.Tanh), func(z float64) float64 { return -8 * bell(2*z) * math.Tanh(z) }},
		"huber":     {graph.Huber(1), func(z float64) float64 { return map[bool]float64{true: 1}[math.Abs(z) < 1] }},
		"hinge":     {hinge(1), func(float64) float64 { return 0 }},
		"hinge^1.5": {hinge(1.5), func(z float64) float64 { return map[bool]float64{true: 0.75 / math.Sqrt(z)}[z > 0] }},
	} {
		one := func(x float64) *tensor.Dense {
			return tensor.New(tensor.WithShape(1, 1), tensor.WithBacking([]float64{x}))
		}
		g := build(t, c.model, graph.Data{X: one(1), Y: one(0), Classes: []string{"a", "b"}})
		for _, z := range []float64{-800, -30, -0.5, 0, 0.5, 30, 800} {
			g.Weights[0] = z
			got, want := hessianRows(t, g).At(0, 0), c.want(z)
			if !(math.Abs(got-want) <= 1e-15) {
				t.Errorf("%s at %v has curvature %v, want %v", name, z, got, want)
			}
		}
	}
}

// A customOp is the identity, with a gradient that passes through another op.
type customOp struct {
	G.Iop
	name     string
	gradient G.Op
}

func (op customOp) String() string        { return op.name }
func (op customOp) WriteHash(h hash.Hash) { fmt.Fprint(h, op.name) }
func (op customOp) Hashcode() uint32      { return uint32(len(op.name)) }
func (op customOp) DiffWRT(int) []bool    { return []bool{op.gradient != nil} }

func (op customOp) SymDiff(_ G.Nodes, _, gradient *G.Node) (G.Nodes, error) {
	n, err := G.ApplyOp(op.gradient, gradient)
	return G.Nodes{n}, err
}

func TestHessiansOfCustomOps(t *testing.T) {
	through := func(gradient G.Op) graph.Model {
		return lossOnly(func(s *graph.Scope) (*G.Node, error) {
			return G.Cube(G.Must(G.ApplyOp(customOp{name: "custom", gradient: gradient}, s.Param("w", 3))))
		})
	}
	checkHessian(t, build(t, through(customOp{name: "once more", gradient: G.Iop{}}), randomData(4, 3, 2)))

	for want, m := range map[string]graph.Model{
		`"I", which has no derivative`:    through(G.Iop{}),
		`"stub", which has no derivative`: through(customOp{name: "stub"}),
		"which has no derivative": lossOnly(func(s *graph.Scope) (*G.Node, error) {
			return G.Cube(G.Must(G.Im2Col(s.Param("w", 1, 1, 4, 4), tensor.Shape{2, 2}, []int{0, 0}, []int{2, 2}, []int{1, 1})))
		}),
	} {
		g := build(t, m, randomData(4, 3, 2))
		backward(t, g)
		if _, err := g.Hessian(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %s", err, want)
		}
	}
}

func TestHessianRefusesWrongSizes(t *testing.T) {
	g := build(t, graph.Linear(), randomData(2, 5001, 2))
	if _, err := g.Hessian(t.Context()); err == nil || !strings.Contains(err.Error(), "HessianTimes") {
		t.Errorf("a Hessian of 5,001 weights gave the error %v", err)
	}
	if g.HessianTimes(g.Gradient, g.Weights[1:]) == nil || g.HessianTimes(nil, g.Weights) == nil {
		t.Error("a short vector was accepted")
	}
}

func TestHessianTimesAllocatesNothingAndLeavesNothing(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for _, m := range []graph.Model{graph.Huber(1), graph.Softmax(), graph.MLP(graph.Tanh, 8, 4)} {
		g := build(t, m, randomData(5000, 9, 3))
		backward(t, g)
		weights, gradient := slices.Clone(g.Weights), slices.Clone(g.Gradient)
		product := make([]float64, len(weights))
		memtest.NoAllocations(t, m.Name+": a product", func() {
			if err := g.HessianTimes(product, g.Gradient); err != nil {
				t.Fatal(err)
			}
		})
		if !slices.Equal(g.Weights, weights) || !slices.Equal(g.Gradient, gradient) {
			t.Errorf("%s: the weights or the gradient changed", m.Name)
		}
		g.Close()
	}
}
