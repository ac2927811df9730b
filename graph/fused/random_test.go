package fused_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
)

// A grower adds random ops to a graph, keeping those that gorgonia accepts.
type grower struct {
	*rand.Rand
	g     *G.ExprGraph
	sizes []int
	nodes G.Nodes
	data  G.Nodes
	free  G.Nodes // the parameters
}

func (w *grower) input(shape ...int) *G.Node {
	n := randomInput(w.g, w.Rand, fmt.Sprint("in", len(w.data)+len(w.free)), shape...)
	if w.IntN(3) == 0 {
		w.data = append(w.data, n)
	} else {
		w.free = append(w.free, n)
	}
	return n
}

func randomInput(g *G.ExprGraph, r *rand.Rand, name string, shape ...int) *G.Node {
	if len(shape) == 0 {
		return G.NewScalar(g, G.Float64, G.WithName(name), G.WithValue(r.NormFloat64()))
	}
	values := make([]float64, tensor.Shape(shape).TotalSize())
	for i := range values {
		values[i] = r.Float64()*2 - 1
	}
	return G.NewTensor(g, G.Float64, len(shape), G.WithName(name), G.WithShape(shape...),
		G.WithValue(tensor.New(tensor.WithShape(shape...), tensor.WithBacking(values))))
}

// like returns an old node of the given shape if there is one, or a new input.
func (w *grower) like(shape ...int) *G.Node {
	for _, i := range w.Perm(len(w.nodes)) {
		if slices.Equal(w.nodes[i].Shape(), shape) && w.IntN(4) > 0 {
			return w.nodes[i]
		}
	}
	return w.input(shape...)
}

func pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

func (w *grower) op(a *G.Node) (*G.Node, error) {
	shape, small := a.Shape(), pick(w.Rand, w.sizes[1:]...)
	positive := func(n *G.Node) *G.Node { return G.Must(G.Add(G.Must(G.Square(n)), G.NewConstant(0.5))) }
	switch choice := w.IntN(15); {
	case choice == 0:
		return pick(w.Rand, G.Neg, G.Square, G.Cube, G.Abs, G.Tanh, G.Sigmoid, G.Softplus, G.Rectify)(a)
	case choice == 1:
		return pick(w.Rand, G.Exp, G.Expm1, G.Sin, G.Cos)(G.Must(G.Tanh(a)))
	case choice == 2:
		return pick(w.Rand, G.Log, G.Log1p, G.Log2, G.Sqrt, G.Inverse, G.InverseSqrt)(positive(a))
	case choice == 3:
		return G.Pow(positive(a), G.NewConstant(pick(w.Rand, -1.5, 0.5, 1, 1.3, 2, 3)))
	case choice == 4:
		return pick(w.Rand, G.Add, G.Sub, G.HadamardProd)(pick(w.Rand, w.like(), G.NewConstant(w.Float64())), a)
	case choice == 5:
		return G.HadamardDiv(a, positive(pick(w.Rand, w.like(), w.like(shape...))))
	case choice == 6:
		return G.HadamardProd(a, G.Must(pick(w.Rand, G.Lt, G.Lte, G.Gt, G.Gte, G.Ne)(a, w.input(shape...), true)))
	case choice == 7 || len(shape) == 0:
		return pick(w.Rand, G.Add, G.Sub, G.HadamardProd)(a, w.like(shape...))
	case choice == 8:
		return pick(w.Rand, G.Sum, G.Mean, G.Max)(a, pick(w.Rand, nil, []int{0}, []int{len(shape) - 1})...)
	case choice <= 10 && len(shape) == 1:
		return G.Mul(a, pick(w.Rand, w.like(shape[0]), w.like(shape[0], small)))
	case len(shape) == 1:
		return G.Reshape(a, pick(w.Rand, tensor.Shape{1, shape[0]}, tensor.Shape{shape[0], 1}))
	case choice == 9:
		return G.Mul(a, w.like(shape[1]))
	case choice == 10:
		return G.Mul(a, w.like(shape[1], small))
	case choice == 11:
		return G.Mul(G.Must(G.Transpose(a)), w.like(shape[0], small))
	case choice == 12:
		axis := w.IntN(2)
		return pick(w.Rand, G.BroadcastAdd, G.BroadcastSub, G.BroadcastHadamardProd)(a, w.like(shape[1-axis]), nil, []byte{byte(axis)})
	case choice == 13:
		return G.Transpose(a)
	case w.IntN(2) == 0: // these two have no kernel
		return G.Reshape(a, tensor.Shape{shape[1], shape[0]})
	}
	return G.Concat(1, a, w.like(shape...))
}

// randomGraph returns a differentiated loss, or nil if gorgonia cannot build it.
func randomGraph(seed uint64) (loss *G.Node, params, data G.Nodes) {
	defer func() {
		if recover() != nil {
			loss = nil
		}
	}()
	w := &grower{Rand: rand.New(rand.NewPCG(seed, 0)), g: G.NewGraph()}
	w.sizes = []int{pick(w.Rand, 1, 2, 7, 33, 100, 257), pick(w.Rand, 1, 2, 3, 9), pick(w.Rand, 1, 4, 7, 17)}
	if seed%40 == 0 {
		w.sizes[0] = 3001 // enough for several threads
	}
	w.nodes = G.Nodes{w.input(w.sizes[0], w.sizes[1])}
	for range 2 + w.IntN(9) {
		from := w.nodes[max(0, len(w.nodes)-1-w.IntN(3)/2)]
		if n := G.Must(w.op(from)); n.Shape().TotalSize() < 60_000 {
			w.nodes = append(w.nodes, n)
		}
	}
	loss = G.Must(G.Mean(w.nodes[len(w.nodes)-1]))
	for _, p := range w.free {
		if reaches(loss, p, map[*G.Node]bool{}) {
			params = append(params, p)
		}
	}
	if len(params) > 0 {
		if _, err := G.Grad(loss, params...); err != nil {
			return nil, nil, nil
		}
	}
	return loss, params, w.data
}

// reaches reports whether a gradient flows from n to param.
func reaches(n, param *G.Node, seen map[*G.Node]bool) bool {
	if n == param || seen[n] || n.Op() == nil {
		return n == param
	}
	seen[n] = true
	args := node.Operands(n)
	for i, flows := range n.Op().(G.SDOp).DiffWRT(len(args)) {
		if flows && reaches(args[i], param, seen) {
			return true
		}
	}
	return false
}

// inexact replaces the ops whose Do cuts corners.
var inexact = map[string]func(float64) float64{
	"sigmoid":  func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	"softplus": func(x float64) float64 { return max(x, 0) + math.Log(1+math.Exp(-math.Abs(x))) },
	"sign":     func(x float64) float64 { return map[bool]float64{true: math.Copysign(1, x)}[x != 0] },
}

// interpret is the reference: op.Do on whole values, one node at a time.
func interpret(n *G.Node, known map[*G.Node]G.Value) G.Value {
	if known[n] != nil {
		return known[n]
	}
	var args []G.Value
	for _, arg := range node.Operands(n) {
		args = append(args, interpret(arg, known))
	}
	if len(args) == 0 {
		return n.Value()
	}
	v, err := n.Op().Do(args...)
	if err != nil {
		panic(err)
	}
	if t, ok := v.(*tensor.Dense); ok {
		v = t.Materialize()
	}
	if f := inexact[n.Op().String()]; f != nil {
		for i, x := range numbers(args[0]) {
			if t, ok := v.(*tensor.Dense); ok {
				t.Float64s()[i] = f(x)
			} else {
				v = G.NewF64(f(x))
			}
		}
	}
	if len(numbers(v)) != max(1, n.Shape().TotalSize()) {
		panic("op.Do contradicts the node's shape")
	}
	known[n] = v
	return v
}

func numbers(v G.Value) []float64 {
	if t, ok := v.(*tensor.Dense); ok {
		return t.Float64s()
	}
	return []float64{v.Data().(float64)}
}

// reference returns the loss and gradients, or nil where gorgonia itself fails.
func reference(loss *G.Node, params G.Nodes) (all []float64) {
	defer func() {
		if recover() != nil {
			all = nil
		}
	}()
	known := map[*G.Node]G.Value{}
	all = slices.Clone(numbers(interpret(loss, known)))
	for _, p := range params {
		all = append(all, numbers(interpret(p.Deriv(), known))...)
	}
	return all
}

// results runs a new machine twice and returns the loss and gradients.
func results(t *testing.T, loss *G.Node, params G.Nodes, options ...fused.Option) []float64 {
	t.Helper()
	m, err := fused.New(loss, params, options...)
	must(t, err)
	defer m.Close()
	must(t, m.RunAll())
	must(t, m.RunAll())
	all := slices.Clone(numbers(loss.Value()))
	for _, p := range params {
		gradient, err := p.Grad()
		must(t, err)
		all = append(all, numbers(gradient)...)
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func agree(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d numbers, want %d", len(got), len(want))
	}
	scale := max(slices.Max(want), -slices.Min(want), 1e-3)
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance*scale) {
			t.Fatalf("number %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func TestRandomGraphsAgreeWithAnInterpreter(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	graphs := 2400
	if testing.Short() {
		graphs = 400
	}
	compared := 0
	for seed := range uint64(graphs) {
		loss, params, data := randomGraph(seed)
		if loss == nil {
			continue
		}
		want := reference(loss, params)
		if want == nil {
			continue
		}
		compared++
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			fixed := fused.Fixed(data[:len(data)*int(seed%3)/2]...)
			got := results(t, loss, params, fixed, fused.Threads(1))
			agree(t, got, want, 1e-10)
			agree(t, results(t, loss, params, fixed, fused.Threads(2+int(seed/40%4))), got, 0)
		})
	}
	if t.Log("compared", compared); compared < graphs*2/3 {
		t.Errorf("gorgonia could run only %d of %d graphs", compared, graphs)
	}
}
