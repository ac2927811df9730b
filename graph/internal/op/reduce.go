package op

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/tensors"
)

// The kinds that remove Axes, which are in ascending order, or put them back.
var (
	Sum = new(Kind)
	// Max shares the gradient evenly between ties.
	Max = new(Kind)
	// Broadcast is the transpose of Sum: it repeats its operand along the result's Axes. Its
	// Like, if it has one, has the result's shape.
	Broadcast = new(Kind)
)

func init() {
	Sum.Define(Kind{
		Name: "sum", Finite: true, Links: reducedLinks, Spell: SpellAlong,
		Value:  func(o Op, x ...[]float64) []float64 { return sumValue(x[0], o.from(), o.Axes) },
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node { return Restored(gradient, o.Operands[0], o.Axes) },
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Sum(x[0], o.from(), o.Axes)
		},
	})
	Max.Define(Kind{
		Name: "max", Kinks: true, Finite: true, Links: reducedLinks, Spell: SpellAlong,
		Value: func(o Op, x ...[]float64) []float64 { return maxValue(x[0], o.from(), o.Axes) },
		Derive: func(o Op, _ int, largest, gradient *G.Node) *G.Node {
			x := o.Operands[0]
			ties := Equal.Of(x, Restored(largest, x, o.Axes))
			return Mul.Of(ties, Restored(Div.Of(gradient, Sum.Along(ties, o.Axes)), x, o.Axes))
		},
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Max(x[0], o.from(), o.Axes)
		},
	})
	Broadcast.Define(Kind{
		Name: "broadcast_to", Finite: true,
		Value:  func(o Op, x ...[]float64) []float64 { return broadcastValue(x[0], o.Shape, o.Axes) },
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node { return Sum.Along(gradient, o.Axes) },
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Broadcast(x[0], o.Shape, o.Axes)
		},
		Links: func(o Op, _ int) []int { return tensors.Without(basic.Range(0, len(o.Shape)), o.Axes) },
	})
}

func sumValue(x []float64, shape, axes []int) []float64 {
	sums := make([]float64, tensors.Size(tensors.Without(shape, axes)))
	walk(shape, reducedStrides(shape, axes), func(i, place int) { sums[place] += x[i] })
	return sums
}

func maxValue(x []float64, shape, axes []int) []float64 {
	maxima := slices.Repeat([]float64{math.Inf(-1)}, tensors.Size(tensors.Without(shape, axes)))
	walk(shape, reducedStrides(shape, axes), func(i, place int) { maxima[place] = max(maxima[place], x[i]) })
	return maxima
}

func broadcastValue(x []float64, shape, axes []int) []float64 {
	return picked(x, shape, reducedStrides(shape, axes))
}

func reducedLinks(o Op, _ int) []int {
	links := unlinked(o, 0)
	for to, from := range tensors.Without(Same(o, 0), o.Axes) {
		links[from] = to
	}
	return links
}

// Along returns the node for a kind that removes some axes of x, which are in ascending order.
func (k *Kind) Along(x *G.Node, axes []int) *G.Node {
	if len(axes) == 0 {
		return x
	}
	return Op{Kind: k, Operands: G.Nodes{x}, Axes: axes, Shape: tensors.Without(x.Shape(), axes)}.Node()
}

// Total returns the sum of all of x's elements.
func Total(x *G.Node) *G.Node { return Sum.Along(x, basic.Range(0, x.Dims())) }

// Restored repeats the result of a reduction of x along the axes that it removed.
func Restored(reduced, x *G.Node, axes []int) *G.Node {
	if len(axes) == 0 {
		return reduced
	}
	reduced = Reshaped(reduced, tensors.Without(x.Shape(), axes))
	return Op{Kind: Broadcast, Operands: G.Nodes{reduced}, Like: x, Axes: axes, Shape: x.Shape()}.Node()
}

// BroadcastTo repeats x to fill a shape that it broadcasts to.
func BroadcastTo(x *G.Node, shape []int) *G.Node {
	from := x.Shape()
	var axes []int
	for axis, length := range shape {
		if own := axis - len(shape) + len(from); own < 0 || from[own] != length {
			axes = append(axes, axis)
		}
	}
	return Stretched(x, shape, axes)
}

// Stretched is like BroadcastTo, given the axes along which to repeat. Their lengths may be 1.
func Stretched(x *G.Node, shape, axes []int) *G.Node {
	if len(axes) == 0 {
		return x
	}
	return Op{Kind: Broadcast, Operands: G.Nodes{Reshaped(x, tensors.Without(shape, axes))}, Axes: axes, Shape: shape}.Node()
}
