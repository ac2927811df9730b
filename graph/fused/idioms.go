package fused

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/kernel"
)

// These kernels each multiply by a short expression in another operand.
var (
	ifPositive    = kernel.Lookup("if>0")
	ifNotNegative = kernel.Lookup("if>=0")
	oneLessSquare = kernel.Lookup("dtanh")
	timesOneLess  = kernel.Lookup("dsigmoid")
)

// idiom returns factor·x if one kernel computes both the factor and the product, and
// otherwise nil.
func (l *lowering) idiom(factor, x *G.Node) *view {
	op := node.Decode(factor)
	if op.Kind != node.Binary {
		return nil
	}
	switch a, b := op.Operands[0], op.Operands[1]; {
	case a.Dtype() != l.dtype():
	case op.Function == ">" && isNumber(b, 0):
		return new(l.wherePositive(a, x))
	case op.Function == ">=" && isNumber(b, 0):
		return new(l.apply(ifNotNegative, l.view(a), l.view(x)))
	case op.Function == "-" && isNumber(a, 1):
		if square := node.Decode(b); square.Function == "⊙" && square.Operands[0] == square.Operands[1] {
			return new(l.apply(oneLessSquare, l.view(square.Operands[0]), l.view(x)))
		}
	case op.Function == "⊙" && l.dtype() == G.Float32:
		// σ(−z) is 1 − σ(z), to within the rounding of 1. A float64 keeps its tail.
		z, negated := operandOf(a, "sigmoid"), operandOf(operandOf(b, "sigmoid"), "neg")
		if z != nil && z == negated {
			return new(l.apply(timesOneLess, l.view(a), l.view(x)))
		}
	}
	return nil
}

// wherePositive returns (z > 0)·x. Once there is a z·(z > 0), it serves for z, which
// then need not be kept.
func (l *lowering) wherePositive(z, x *G.Node) view {
	if op := node.DecodeLayer(x); op.Name == "unpool" && rectified(op.Operands[0]) == z { // there are fewer maxima to test
		p := l.pooling(z, op.Window)
		return l.unpool(p, l.apply(ifPositive, l.apply(ifPositive, p.maxima, p.maxima), l.view(op.Operands[1])))
	}
	test, ok := l.gated[z]
	if !ok {
		test = l.view(z)
	}
	product := l.apply(ifPositive, test, l.view(x))
	if z == x {
		l.gated[z] = product
	}
	return product
}

// rectified returns z if n is z·(z > 0), and otherwise nil.
func rectified(n *G.Node) *G.Node {
	op := node.Decode(n)
	if op.Function != "⊙" {
		return nil
	}
	for i, z := range op.Operands {
		if test := node.Decode(op.Operands[1-i]); test.Function == ">" && test.Operands[0] == z && isNumber(test.Operands[1], 0) {
			return z
		}
	}
	return nil
}

func isNumber(n *G.Node, x float64) bool {
	op := node.Decode(n)
	return op.Kind == node.Number && op.Number == x
}

// operandOf returns x if n is the given function of x, and otherwise nil.
func operandOf(n *G.Node, function string) *G.Node {
	if n == nil {
		return nil
	}
	if op := node.Decode(n); op.Kind == node.Unary && op.Function == function {
		return op.Operands[0]
	}
	return nil
}
