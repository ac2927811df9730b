package node_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/node"
)

func input(g *G.ExprGraph, name string, shape ...int) *G.Node {
	if len(shape) == 0 {
		return G.NewScalar(g, G.Float64, G.WithName(name))
	}
	return G.NewTensor(g, G.Float64, len(shape), G.WithName(name), G.WithShape(shape...))
}

// sumOp is a custom op with the name of one of gorgonia's.
type sumOp struct{ G.Iop }

func TestDecode(t *testing.T) {
	g := G.NewGraph()
	s, u, v := input(g, "s"), input(g, "u", 2), input(g, "v", 3)
	a, b, c := input(g, "A", 2, 3), input(g, "B", 3, 4), input(g, "C", 2, 3, 3)
	check := func(n *G.Node, want node.Op, operands ...*G.Node) {
		t.Helper()
		want.Operands = operands
		if diff := cmp.Diff(want, node.Decode(n), cmp.Comparer(func(a, b *G.Node) bool { return a == b })); diff != "" {
			t.Errorf("%v:\n%s", n, diff)
		}
	}

	check(a, node.Op{Kind: node.Input})
	check(G.NewConstant(2.5), node.Op{Kind: node.Number, Number: 2.5})
	check(G.NewConstant(float32(2.5)), node.Op{Kind: node.Number, Number: 2.5})
	check(G.NewConstant(tensor.Ones(tensor.Float64, 2)), node.Op{Kind: node.Constant})

	for name, f := range map[string]func(*G.Node) (*G.Node, error){
		"abs": G.Abs, "sign": G.Sign, "ceil": G.Ceil, "floor": G.Floor, "sin": G.Sin, "cos": G.Cos, "exp": G.Exp,
		"ln": G.Log, "log2": G.Log2, "neg": G.Neg, "square": G.Square, "sqrt": G.Sqrt, "inv": G.Inverse,
		"invSqrt": G.InverseSqrt, "cube": G.Cube, "tanh": G.Tanh, "sigmoid": G.Sigmoid, "log1p": G.Log1p,
		"expm1": G.Expm1, "softplus": G.Softplus,
	} {
		check(G.Must(f(a)), node.Op{Kind: node.Unary, Function: name}, a)
		check(G.Must(f(s)), node.Op{Kind: node.Unary, Function: name}, s)
	}
	binaries := map[string]func(a, b *G.Node) (*G.Node, error){"+": G.Add, "-": G.Sub, "⊙": G.HadamardProd, "÷": G.HadamardDiv, "^": G.Pow}
	for name, f := range map[string]func(a, b *G.Node, retSame bool) (*G.Node, error){
		"<": G.Lt, ">": G.Gt, "<=": G.Lte, ">=": G.Gte, "==": G.Eq, "!=": G.Ne,
	} {
		binaries[name] = func(a, b *G.Node) (*G.Node, error) { return f(a, b, true) }
	}
	for name, f := range binaries {
		for _, pair := range []G.Nodes{{a, a}, {a, s}, {s, a}, {s, s}} {
			check(G.Must(f(pair[0], pair[1])), node.Op{Kind: node.Binary, Function: name}, pair...)
		}
	}

	product := G.Must(G.Mul(a, b))
	check(product, node.Op{Kind: node.MatMul}, a, b)
	check(G.Must(G.Mul(a, v)), node.Op{Kind: node.MatMul}, a, v)
	check(G.Must(G.Mul(u, a)), node.Op{Kind: node.MatMul, Transposed: [2]bool{true, false}}, a, u)
	slopes, err := product.Op().(G.SDOp).SymDiff(G.Nodes{a, b}, product, product)
	if err != nil {
		t.Fatal(err)
	}
	check(slopes[0], node.Op{Kind: node.MatMul, Transposed: [2]bool{false, true}}, product, b)
	check(G.Must(G.Mul(u, u)), node.Op{Kind: node.Dot}, u, u)
	check(G.Must(G.OuterProd(u, v)), node.Op{Kind: node.Outer}, u, v)
	check(G.Must(G.BatchedMatMul(c, c)), node.Op{Kind: node.BatchedMatMul}, c, c)

	check(G.Must(G.Sum(a)), node.Op{Kind: node.Sum, Axes: []int{0, 1}}, a)
	check(G.Must(G.Sum(a, 1)), node.Op{Kind: node.Sum, Axes: []int{1}}, a)
	check(G.Must(G.Max(a, 0)), node.Op{Kind: node.Max, Axes: []int{0}}, a)
	size := G.Must(G.SizeOf(1, a))
	check(size, node.Op{Kind: node.Size, Axes: []int{1}, Number: 3}, a)
	column := G.Must(G.Reshape(u, tensor.Shape{2, 1}))
	check(column, node.Op{Kind: node.Reshape}, u)
	repeated, _, err := G.Broadcast(u, a, G.NewBroadcastPattern([]byte{1}, nil))
	if err != nil {
		t.Fatal(err)
	}
	check(repeated, node.Op{Kind: node.Repeat, Axes: []int{1}}, column, size)
	check(G.Must(G.Transpose(a)), node.Op{Kind: node.Transpose, Axes: []int{1, 0}}, a)
	check(G.Must(G.Transpose(c, 1, 2, 0)), node.Op{Kind: node.Transpose, Axes: []int{1, 2, 0}}, c)

	into := G.Value(G.NewF64(7))
	if op := node.Decode(G.Read(a, &into)); op.Kind != node.Read || op.Into != &into {
		t.Errorf("Read is decoded as %+v", op)
	}
	check(G.Must(G.Slice(a, G.S(0))), node.Op{}, a)
	check(G.Must(G.ApplyOp(sumOp{}, a)), node.Op{}, a)
	check(G.GaussianRandomNode(g, G.Float64, 0, 1, 2), node.Op{Random: true})
	check(G.Must(G.Dropout(a, 0.5)), node.Op{Random: true, TrainMode: true}, a)
	normal, _, _, _, err := G.BatchNorm(a, nil, nil, 0.9, 1e-5)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(node.Sorted(normal), func(n *G.Node) bool { return node.Decode(n).TrainMode }) {
		t.Error("batch norm is not seen to have a training mode")
	}
}

func TestSorted(t *testing.T) {
	g := G.NewGraph()
	x, _, y := input(g, "x"), input(g, "unused"), input(g, "y")
	sum := G.Must(G.Add(y, x))
	square := G.Must(G.Mul(sum, sum))
	exp := G.Must(G.Exp(x))
	if got, want := node.Sorted(square, exp, sum), (G.Nodes{y, x, sum, square, exp}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
