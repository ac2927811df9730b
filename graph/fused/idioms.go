package fused

import (
	"cmp"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/kernel"
)

// idiom returns the result of o if there is a quicker way to it, through its operands' own
// operands, and otherwise nil.
func (l *lowering) idiom(o op.Op) *compiler.Array {
	switch x := o.Operands; {
	case o.Kind == op.Mul && size(x[0]) == size(x[1]):
		if product := l.timesSlope(x[0], x[1]); product != nil {
			return product
		}
		return l.timesSlope(x[1], x[0])
	case o.Kind == op.Pool && x[0] == x[1]:
		if z := l.operandOf(x[0], op.ReLU); z != nil { // there are fewer maxima to rectify
			return l.rectifiedMaxima(z, o)
		}
	}
	return nil
}

// timesSlope returns factor·x if one kernel computes both the factor and the product.
func (l *lowering) timesSlope(factor, x *G.Node) *compiler.Array {
	o := l.nodes[factor]
	if o.Kernel == nil || len(o.Operands) != 2 || l.substitutes[factor] != nil {
		return nil
	}
	switch a, b := o.Operands[0], o.Operands[1]; {
	case a.Dtype() != l.Dtype():
	case o.Kind == op.Greater && isNumber(b, 0):
		return l.wherePositive(a, x)
	case o.Kind == op.GreaterEqual && isNumber(b, 0):
		return l.Apply(kernel.IfNotNegative, l.array(a), l.array(x))
	case o.Kind == op.Sub && isNumber(a, 1):
		if y := l.operandOf(b, op.Mul); y != nil && y == l.nodes[b].Operands[1] {
			return l.Apply(kernel.TanhSlope, l.array(y), l.array(x))
		}
	case o.Kind == op.Mul && l.Dtype() == G.Float32:
		// σ(−z) is 1 − σ(z), to within the rounding of 1. A float64 keeps its tail.
		if z := l.operandOf(a, op.Sigmoid); z != nil && z == l.operandOf(l.operandOf(b, op.Sigmoid), op.Neg) {
			return l.Apply(kernel.SigmoidSlope, l.array(a), l.array(x))
		}
	}
	return nil
}

// wherePositive returns (z > 0)·x. If there is a ReLU of z, it serves for z, which then
// need not be kept.
func (l *lowering) wherePositive(z, x *G.Node) *compiler.Array {
	if l.operandOf(l.operandOf(x, op.Unpool), op.ReLU) == z { // there are fewer maxima to test
		o := l.nodes[x].Op
		gradient := l.Apply(kernel.IfPositive, l.rectifiedMaxima(z, o), l.array(o.Operands[1]))
		return l.Unpool(l.array(z), gradient, node.Shape(z), o.Windows)
	}
	return l.Apply(kernel.IfPositive, cmp.Or(l.nodes[z].gated, l.array(z)), l.array(x))
}

// rectifiedMaxima returns the ReLU of the maxima of z under the windows of a pooling.
func (l *lowering) rectifiedMaxima(z *G.Node, pooling op.Op) *compiler.Array {
	return op.ReLU.Lower(l.Builder, pooling, l.Pool(l.array(z), l.array(z), node.Shape(z), pooling.Windows))
}

func isNumber(n *G.Node, x float64) bool {
	number, ok := op.NumberOf(n)
	return ok && number == x
}

// operandOf returns n's first operand if n is of the given kind, and otherwise nil.
func (l *lowering) operandOf(n *G.Node, kind *op.Kind) *G.Node {
	if n == nil || l.nodes[n].Kind != kind || l.substitutes[n] != nil {
		return nil
	}
	return l.nodes[n].Operands[0]
}
