package op

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/tensors"
)

// The kinds that rearrange all of their operand's elements.
var (
	Reshape = new(Kind)
	// Transpose has the operand's axis Axes[i] for its own axis i.
	Transpose = new(Kind)
	// Repeat gives each place along Axes[0] several times in a row. Its Like says how often.
	Repeat = new(Kind)
)

func init() {
	Reshape.Define(Kind{
		Name: "reshape", Finite: true, Derive: unchanged, Links: wholeAxes,
		Value: func(_ Op, x ...[]float64) []float64 { return x[0] },
		Lower: func(b *compiler.Builder, _ Op, x ...*compiler.Array) *compiler.Array { return b.Same(x[0]) },
		Spell: func(_ Op, shape string) string { return "reshape(%s, " + shape + ")" },
	})
	Transpose.Define(Kind{
		Name: "transpose", Finite: true,
		Value:  func(o Op, x ...[]float64) []float64 { return transposedValue(x[0], o.from(), o.Axes) },
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node { return Transposed(gradient, inverse(o.Axes)) },
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Transpose(x[0], o.from(), o.Axes)
		},
		Links: func(o Op, _ int) []int { return inverse(o.Axes) },
		Spell: func(o Op, _ string) string { return "transpose(%s, " + tuple(o.Axes) + ")" },
	})
	copies := []int{1}
	Repeat.Define(Kind{
		Name: "repeat", Finite: true, Links: allBut,
		Value: func(o Op, x ...[]float64) []float64 { return broadcastValue(x[0], repeatedShape(o), copies) },
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node {
			if from := o.from(); o.Axes[0] < len(from) && from[o.Axes[0]] == 1 { // as gorgonia broadcasts
				return Sum.Along(gradient, o.Axes)
			}
			return Sum.Along(Reshaped(gradient, repeatedShape(o)), copies)
		},
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Broadcast(x[0], repeatedShape(o), copies)
		},
	})
}

// repeatedShape returns the result of a Repeat as three axes, with the copies along the middle one.
func repeatedShape(o Op) []int {
	outer, length, inner := tensors.Around(o.from(), o.Axes[0])
	return []int{outer * length, tensors.Size(o.Shape) / (outer * length * inner), inner}
}

// wholeAxes links the axes that a reshape neither splits nor joins.
func wholeAxes(o Op, _ int) []int {
	from, links := o.from(), unlinked(o, 0)
	for i, length := range from {
		for j, other := range o.Shape {
			if length == other && (length == 1 || tensors.Size(from[:i]) == tensors.Size(o.Shape[:j])) && !slices.Contains(links, j) {
				links[i] = j
				break
			}
		}
	}
	return links
}

// Reshaped returns x in a shape that has as many elements.
func Reshaped(x *G.Node, shape []int) *G.Node {
	if slices.Equal(x.Shape(), shape) {
		return x
	}
	if x.Dtype() == G.Int { // the table's ops compute in floats
		return G.Must(G.Reshape(x, shape))
	}
	return Op{Kind: Reshape, Operands: G.Nodes{x}, Shape: shape}.Node()
}

// Transposed returns x with its axes in another order.
func Transposed(x *G.Node, order []int) *G.Node {
	if slices.IsSorted(order) {
		return x
	}
	return Op{Kind: Transpose, Operands: G.Nodes{x}, Axes: order, Shape: ordered(x.Shape(), order)}.Node()
}
