package array

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// Less returns the condition a < b.
func Less[A, B Operand](a A, b B) *G.Node { return op.Less.Of(pair(a, b)) }

// LessEqual returns the condition a ≤ b.
func LessEqual[A, B Operand](a A, b B) *G.Node { return op.LessEqual.Of(pair(a, b)) }

// Greater returns the condition a > b.
func Greater[A, B Operand](a A, b B) *G.Node { return op.Greater.Of(pair(a, b)) }

// GreaterEqual returns the condition a ≥ b.
func GreaterEqual[A, B Operand](a A, b B) *G.Node { return op.GreaterEqual.Of(pair(a, b)) }

// Equal returns the condition a = b.
func Equal[A, B Operand](a A, b B) *G.Node { return op.Equal.Of(pair(a, b)) }

// NotEqual returns the condition a ≠ b.
func NotEqual[A, B Operand](a A, b B) *G.Node { return op.NotEqual.Of(pair(a, b)) }

// And returns the condition that neither a nor b is 0.
func And(a, b *G.Node) *G.Node { return Mul(truth(a), truth(b)) }

// Or returns the condition that a or b is not 0.
func Or(a, b *G.Node) *G.Node { return Greater(truth(a), Neg(truth(b))) }

// Not returns the condition that x is 0.
func Not(x *G.Node) *G.Node { return Sub(1, truth(x)) }

// truth returns the condition that x is not 0.
func truth(x *G.Node) *G.Node {
	o := node.Decode(x)
	for o.Kind == op.Broadcast || o.Kind == op.Reshape {
		o = node.Decode(o.Operands[0])
	}
	if o.Compares() {
		return x
	}
	return NotEqual(x, 0)
}

// Where returns a where the condition is not 0, and b elsewhere. A NaN in the other does no harm
// to the result. As in PyTorch, it still spoils the gradient if a slope on the way to it is not finite.
func Where[A, B Operand](condition *G.Node, a A, b B) *G.Node {
	condition = truth(condition)
	return Add(op.Keep.Of(condition, nodeOf(a, condition)), op.Keep.Of(Sub(1, condition), nodeOf(b, condition)))
}

// Maximum returns the larger of each pair of elements. A tie shares the gradient evenly.
func Maximum[A, B Operand](a A, b B) *G.Node { return op.Maximum.Of(pair(a, b)) }

// Minimum returns the smaller of each pair of elements. A tie shares the gradient evenly.
func Minimum[A, B Operand](a A, b B) *G.Node { return op.Minimum.Of(pair(a, b)) }

// Clip returns Minimum(Maximum(x, low), high).
func Clip[L, H Operand](x *G.Node, low L, high H) *G.Node { return Minimum(Maximum(x, low), high) }

// ReLU returns x where it is positive, and otherwise 0. Its slope at 0 is 0.
func ReLU(x *G.Node) *G.Node { return op.ReLU.Of(x) }
