package array

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// Detach returns x as a constant: no gradient flows through it. Package gradcheck knows that this
// is meant, and holds the result still while it takes differences.
func Detach(x *G.Node) *G.Node { return op.Detach.Of(x) }

// Grad returns the gradient in x of the sum of y's elements, which gorgonia derives. x may be any
// node but a constant or a detached one, and the result has its shape. It is a node like any other, so a loss may use it, and Grad
// may be applied to it. If each row of y depends only on the same row of x, as in a network, each
// row of the result is the gradient for that row alone.
func Grad(y, x *G.Node) *G.Node {
	if op.CheckTogether(y, x); op.IsFlat(x) {
		op.Refuse("x is a constant, or detached, so nothing that was built on it has a slope in it: make it an input, and detach only y's other operands")
	}
	gradient, err := node.Gradient(y, x)
	if err != nil {
		op.Refuse("%w", err)
	}
	return gradient
}

// Custom returns an op whose gradient was derived by hand. forward builds its result from the
// operands. backward is given those, the result y and the gradient dy of the loss in that, and
// returns the gradient of each operand, or nil for one that has none.
//
// Training uses backward, and package gradcheck compares it with autodiff through forward.
// Neither function may use any input of the graph that is not given to it.
func Custom(name string, forward func(x ...*G.Node) *G.Node, backward func(x G.Nodes, y, dy *G.Node) G.Nodes) func(x ...*G.Node) *G.Node {
	kind := op.Custom(name, backward)
	return func(x ...*G.Node) *G.Node {
		y := forward(slices.Clone(x)...)
		for _, n := range node.SortedAbove(x, y) {
			if n.Op() == nil {
				op.Refuse("the op %q uses the input %s, which would get no gradient: pass it as an operand", name, n.Name())
			}
		}
		return op.Op{Kind: kind, Operands: append(G.Nodes{y}, x...), Shape: y.Shape()}.Node()
	}
}
