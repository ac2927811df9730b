package op

import (
	"slices"

	G "gorgonia.org/gorgonia"
)

// Custom returns the kind of an op whose gradient was derived by hand. Its operands are a
// result, which was built from other ops, and then the nodes that this was built from.
func Custom(name string, backward func(x G.Nodes, result, gradient *G.Node) G.Nodes) *Kind {
	return Unlisted(Kind{
		Name: name, Invisible: true, HandDerived: true, Flat: []int{0}, Lower: lowerFirst,
		Value: func(_ Op, x ...[]float64) []float64 { return x[0] },
		Derive: func(o Op, i int, result, gradient *G.Node) *G.Node {
			x := o.Operands[1:]
			gradients := backward(slices.Clone(x), result, gradient)
			if len(gradients) != len(x) {
				Refuse("the op %q has %d operands, and its backward function returns %d gradients: return one for each, or nil for none", name, len(x), len(gradients))
			}
			g, shape := gradients[i-1], x[i-1].Shape()
			if g == nil {
				return BroadcastTo(Number(result, 0), shape)
			}
			if g.Dtype() != result.Dtype() {
				Refuse("the op %q computes in %v, and its backward function returns %v: make that of the nodes that it is given", name, result.Dtype(), g.Dtype())
			}
			if !slices.Equal(g.Shape(), shape) {
				Refuse("operand %d of the op %q has shape %v, and its gradient %v: sum that over the axes along which the operand was broadcast", i, name, shape, g.Shape())
			}
			return g
		},
		Links: func(o Op, i int) []int {
			if i > 0 {
				return nil // the result was built from it
			}
			return Same(o, i)
		},
	})
}
