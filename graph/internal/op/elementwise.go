package op

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// Of returns the node for a kind that works on each element. It broadcasts the operands
// as NumPy does.
func (k *Kind) Of(operands ...*G.Node) *G.Node {
	x, y := operands[0], operands[len(operands)-1]
	checkPresent(x, y)
	shape, ok := tensors.Broadcast(x.Shape(), y.Shape())
	if !ok {
		Refuse("the shapes %v and %v do not broadcast: counting from the last axis, each pair of lengths must be equal, or one of them 1", x.Shape(), y.Shape())
	}
	stretched := make(G.Nodes, len(operands))
	for i, n := range operands {
		if stretched[i] = n; !n.IsScalar() { // a scalar is repeated as it is
			stretched[i] = BroadcastTo(n, shape)
		}
	}
	return Op{Kind: k, Operands: stretched, Shape: shape}.Node()
}

// completeElementwise gives a kind what follows from its Kernel.
func (k *Kind) completeElementwise() {
	k.Links = Same
	k.Value = func(o Op, x ...[]float64) []float64 {
		result := make([]float64, tensors.Size(o.Shape))
		o.Kernel.Apply(kernel.Column(result), kernel.Column(x[0]), kernel.Column(x[len(x)-1]))
		return result
	}
	if k.Lower != nil {
		return
	}
	k.Lower = func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
		if o.Exponent != 0 {
			return b.Power(x[0], o.Exponent)
		}
		return b.Apply(o.Kernel, x[0], x[len(x)-1])
	}
}

// A Derivative is the type of [Kind.Derive].
type Derivative = func(o Op, i int, result, gradient *G.Node) *G.Node

// Slope returns the derivative of a function of one number, given its slope at x, where its value is y.
func Slope(slope func(x, y *G.Node) *G.Node) Derivative {
	return func(o Op, _ int, y, gradient *G.Node) *G.Node { return Mul.Of(slope(o.Operands[0], y), gradient) }
}

// overRun is like Slope, given the reciprocal of the slope.
func overRun(run func(x, y *G.Node) *G.Node) Derivative {
	return func(o Op, _ int, y, gradient *G.Node) *G.Node { return Div.Of(gradient, run(o.Operands[0], y)) }
}

// unchanged is the derivative of an op that hands the gradient on.
func unchanged(_ Op, _ int, _, gradient *G.Node) *G.Node { return gradient }

// first is the kernel of an op that returns its first operand.
var first = kernel.Binary(func(x, _ float64) float64 { return x })

// lowerFirst is the Lower of such an op.
func lowerFirst(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
	return b.Stretch(x[0], tensors.Size(o.Shape))
}

func scaled(x *G.Node, factor float64) *G.Node { return Mul.Of(x, Number(x, factor)) }

func oneMinus(x *G.Node) *G.Node { return Sub.Of(Number(x, 1), x) }
