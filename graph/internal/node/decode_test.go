package node_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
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
	check := func(n *G.Node, want op.Op, operands ...*G.Node) {
		t.Helper()
		want.Operands, want.Shape = operands, n.Shape()
		if diff := cmp.Diff(want, node.Decode(n), cmpopts.EquateEmpty(), cmpopts.EquateComparable(new(G.Node), new(op.Kind))); diff != "" {
			t.Errorf("%v:\n%s", n, diff)
		}
	}

	check(a, op.Op{Kind: node.Input})
	check(G.NewConstant(2.5), op.Op{Kind: node.Number, Numbers: []float64{2.5}})
	check(G.NewConstant(float32(2.5)), op.Op{Kind: node.Number, Numbers: []float64{2.5}})
	check(G.NewConstant(tensor.Ones(tensor.Float64, 2)), op.Op{Kind: node.Literal})

	for kind, f := range map[*op.Kind]func(*G.Node) (*G.Node, error){
		op.Abs: G.Abs, op.Sign: G.Sign, op.Ceil: G.Ceil, op.Floor: G.Floor, op.Sin: G.Sin, op.Cos: G.Cos, op.Exp: G.Exp,
		op.Log: G.Log, op.Log2: G.Log2, op.Neg: G.Neg, op.Square: G.Square, op.Sqrt: G.Sqrt, op.Reciprocal: G.Inverse,
		op.ReciprocalSqrt: G.InverseSqrt, op.Cube: G.Cube, op.Tanh: G.Tanh, op.Sigmoid: G.Sigmoid, op.Log1p: G.Log1p,
		op.Expm1: G.Expm1, op.Softplus: G.Softplus,
	} {
		check(G.Must(f(a)), op.Op{Kind: kind}, a)
		check(G.Must(f(s)), op.Op{Kind: kind}, s)
	}
	binaries := map[*op.Kind]func(a, b *G.Node) (*G.Node, error){op.Add: G.Add, op.Sub: G.Sub, op.Mul: G.HadamardProd, op.Div: G.HadamardDiv, op.Pow: G.Pow}
	for kind, f := range map[*op.Kind]func(a, b *G.Node, retSame bool) (*G.Node, error){
		op.Less: G.Lt, op.Greater: G.Gt, op.LessEqual: G.Lte, op.GreaterEqual: G.Gte, op.Equal: G.Eq, op.NotEqual: G.Ne,
	} {
		binaries[kind] = func(a, b *G.Node) (*G.Node, error) { return f(a, b, true) }
	}
	for kind, f := range binaries {
		for _, pair := range []G.Nodes{{a, a}, {a, s}, {s, a}, {s, s}} {
			check(G.Must(f(pair[0], pair[1])), op.Op{Kind: kind}, pair...)
		}
	}

	product := G.Must(G.Mul(a, b))
	slopes, err := product.Op().(G.SDOp).SymDiff(G.Nodes{a, b}, product, product)
	if err != nil {
		t.Fatal(err)
	}
	for want, n := range map[string]*G.Node{
		"ik,kj->ij": product, "ik,jk->ij": slopes[0], "ki,kj->ij": slopes[1], "ij,j->i": G.Must(G.Mul(a, v)), "ji,j->i": G.Must(G.Mul(u, a)),
		"i,i->": G.Must(G.Mul(u, u)), "i,j->ij": G.Must(G.OuterProd(u, v)), "ijl,ilk->ijk": G.Must(G.BatchedMatMul(c, c)),
	} {
		if o := node.Decode(n); o.Kind != op.Contract || !strings.Contains(op.SpellProduct(o.Labels, n.Dims()), "'"+want+"'") {
			t.Errorf("%v is decoded as %s, want %s", n, o.Spell(o, ""), want)
		}
	}

	check(G.Must(G.Sum(a)), op.Op{Kind: op.Sum, Axes: []int{0, 1}}, a)
	check(G.Must(G.Sum(a, 1)), op.Op{Kind: op.Sum, Axes: []int{1}}, a)
	check(G.Must(G.Max(a, 0)), op.Op{Kind: op.Max, Axes: []int{0}}, a)
	size := G.Must(G.SizeOf(1, a))
	check(size, op.Op{Kind: op.Size, Like: a, Axes: []int{1}, Numbers: []float64{3}})
	column := G.Must(G.Reshape(u, tensor.Shape{2, 1}))
	check(column, op.Op{Kind: op.Reshape}, u)
	repeated, _, err := G.Broadcast(u, a, G.NewBroadcastPattern([]byte{1}, nil))
	if err != nil {
		t.Fatal(err)
	}
	check(repeated, op.Op{Kind: op.Repeat, Like: size, Axes: []int{1}}, column)
	check(G.Must(G.Transpose(a)), op.Op{Kind: op.Transpose, Axes: []int{1, 0}}, a)
	check(G.Must(G.Transpose(c, 1, 2, 0)), op.Op{Kind: op.Transpose, Axes: []int{1, 2, 0}}, c)

	into := G.Value(G.NewF64(7))
	if read := G.Read(a, &into); node.Decode(read).Name != "read" || node.ReadInto(read) != &into {
		t.Errorf("Read is decoded as %+v", node.Decode(read))
	}
	for _, n := range []*G.Node{G.Must(G.Slice(a, G.S(0))), G.Must(G.ApplyOp(sumOp{}, a)), G.GaussianRandomNode(g, G.Float64, 0, 1, 2), G.Must(G.Dropout(a, 0.5))} {
		if !node.IsForeign(n) {
			t.Errorf("%v is taken for %s", n, node.Decode(n).Name)
		}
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
