package op

import (
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// The kinds that have no operands. Each needs a Like, which gives it a graph and a type.
var (
	// Constant holds Numbers. gorgonia would merge its own constants if they looked alike.
	Constant = new(Kind)
	// Eye is a matrix of zeros with ones on its diagonal.
	Eye = new(Kind)
	// Size is the number of elements that its Like has along Axes, which is Numbers[0].
	Size = new(Kind)
)

func init() {
	Constant.Define(Kind{
		Name:  "array",
		Value: func(o Op, _ ...[]float64) []float64 { return o.Numbers },
		Lower: func(b *compiler.Builder, o Op, _ ...*compiler.Array) *compiler.Array {
			return b.Constant(len(o.Numbers), func(i int) float64 { return o.Numbers[i] })
		},
		Links: unlinked,
		Spell: func(o Op, shape string) string {
			if slices.Equal(o.Numbers, tensors.Counting(len(o.Numbers))) && len(o.Shape) == 1 {
				return fmt.Sprintf("arange(%d)", len(o.Numbers))
			}
			list := "array(" + strings.ReplaceAll(fmt.Sprint(o.Numbers), " ", ", ") + ")"
			if len(o.Shape) == 1 {
				return list
			}
			return "reshape(" + list + ", " + shape + ")"
		},
	})
	Eye.Define(Kind{
		Name: "eye",
		Value: func(o Op, _ ...[]float64) []float64 {
			eye := make([]float64, tensors.Size(o.Shape))
			for i := range slices.Min(o.Shape) {
				eye[i*o.Shape[1]+i] = 1
			}
			return eye
		},
		Lower: func(b *compiler.Builder, o Op, _ ...*compiler.Array) *compiler.Array {
			places := func(axis int) *compiler.Array {
				return b.Broadcast(b.Constant(o.Shape[axis], func(i int) float64 { return float64(i) }), o.Shape, []int{1 - axis})
			}
			return b.Apply(kernel.Equal, places(0), places(1))
		},
		Links: unlinked,
		Spell: func(o Op, _ string) string { return "eye" + tuple(o.Shape) },
	})
	Size.Define(Kind{
		Name:  "size",
		Value: func(o Op, _ ...[]float64) []float64 { return o.Numbers },
		Lower: func(b *compiler.Builder, o Op, _ ...*compiler.Array) *compiler.Array { return b.Number(o.Numbers[0]) },
		Links: unlinked,
	})
}

// Number returns a scalar with the type, and in the graph, of another node.
func Number(like *G.Node, x float64) *G.Node {
	if like.Dtype() == G.Float32 {
		return moved(G.NewConstant(float32(x)), like.Graph())
	}
	return moved(G.NewConstant(x), like.Graph())
}

// NumberOf returns the value of a scalar constant of either type of float.
func NumberOf(n *G.Node) (x float64, ok bool) {
	if constant, ok := n.Op().(interface{ Value() G.Value }); ok && n.Op().Arity() == 0 {
		switch x := constant.Value().(type) {
		case *G.F64:
			return float64(*x), true
		case *G.F32:
			return float64(*x), true
		}
	}
	return 0, false
}

// Count returns the number of elements that x has along some axes. Unlike a plain number,
// it can be explained as N or d.
func Count(x *G.Node, axes []int) *G.Node {
	shape := x.Shape()
	count := tensors.Size(shape) / tensors.Size(tensors.Without(shape, axes))
	return Op{Kind: Size, Like: x, Axes: axes, Numbers: []float64{float64(count)}}.Node()
}
