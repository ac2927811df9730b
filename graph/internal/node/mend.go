package node

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/ops"
)

// mend returns a node with the value of op whose derivatives gorgonia gets
// right, or nil if it has no trouble with the original.
func mend(original G.Op, op Op) *G.Node {
	x := op.Operands[0]
	switch {
	case op.Kind == Outer: // gorgonia swaps the two gradients
		y := op.Operands[1]
		return G.Must(G.Mul(reshape(x, x.DataSize(), 1), reshape(y, 1, y.DataSize())))
	case op.Kind == Repeat: // its gradient lacks the axis, which only a reshape's puts back
		return G.Must(G.ApplyOp(original, reshape(x, x.Shape()...), op.Operands[1]))
	case op.Function == "invSqrt":
		return G.Must(G.Inverse(G.Must(G.Sqrt(x))))
	case op.Function == "log2":
		return G.Must(G.Mul(G.Must(G.Log(x)), constant(x, math.Log2E)))
	case op.Function == "abs":
		return abs(x)
	case op.Function == "^":
		return power(x, op.Operands[1])
	}
	switch name, fields := private(original); name {
	case "softmaxOp":
		return softmax(x, int(fields.FieldByName("axis").Int()), fields.FieldByName("isLog").Bool())
	case "sliceIncrOp":
		return G.Must(G.ApplyOp(sliceGradient{original.(G.SDOp)}, op.Operands...))
	}
	return nil
}

// abs takes the slope at 0 from the right. With gorgonia's slope of 0 there,
// |x|² would have no curvature.
func abs(x *G.Node) *G.Node {
	zero := constant(x, 0)
	side := G.Must(G.Sub(G.Must(G.Gte(x, zero, true)), G.Must(G.Lt(x, zero, true))))
	return G.Must(G.HadamardProd(x, side))
}

// SideOf returns x if n is the slope that a replayed abs(x) has, and otherwise nil.
func SideOf(n *G.Node) *G.Node {
	op := Decode(n)
	if op.Function != "-" {
		return nil
	}
	right, left := Decode(op.Operands[0]), Decode(op.Operands[1])
	if right.Function != ">=" || left.Function != "<" || !slices.Equal(right.Operands, left.Operands) {
		return nil
	}
	if zero := Decode(right.Operands[1]); zero.Kind != Number || zero.Number != 0 {
		return nil
	}
	return right.Operands[0]
}

// power mends xᵖ for 1 ≤ p < 2, whose second derivative holds 0ᵖ⁻². That is
// infinite, and would make a NaN of every row that a hinge has set to 0.
func power(x, exponent *G.Node) *G.Node {
	switch p := Decode(exponent); {
	case p.Kind != Number || !(1 <= p.Number && p.Number < 2):
		return nil
	case p.Number == 1:
		return x
	}
	zero := constant(x, 0)
	base := G.Must(G.Add(x, G.Must(G.Eq(x, zero, true))))
	return G.Must(G.HadamardProd(G.Must(G.Pow(base, exponent)), G.Must(G.Ne(x, zero, true))))
}

// softmax spells out an op whose gradient gorgonia cannot differentiate. It
// returns nil for more than two axes, which gorgonia cannot reduce.
func softmax(x *G.Node, axis int, logarithm bool) *G.Node {
	if x.Dims() > 2 {
		return nil
	}
	axis = (axis + x.Dims()) % x.Dims()
	spread := func(reduced *G.Node, err error) *G.Node {
		_, repeated, err := G.Broadcast(x, G.Must(reduced, err), G.NewBroadcastPattern(nil, []byte{byte(axis)}))
		return G.Must(repeated, err)
	}
	shifted := G.Must(G.Sub(x, spread(G.Max(x, axis))))
	odds := G.Must(G.Exp(shifted))
	if logarithm {
		return G.Must(G.Sub(shifted, spread(G.Log(G.Must(G.Sum(odds, axis))))))
	}
	return G.Must(G.HadamardDiv(odds, spread(G.Sum(odds, axis))))
}

// sliceGradient is the op that puts a slice's gradient among zeros. It takes only
// a shape from its first operand, though gorgonia says that it depends on no other.
type sliceGradient struct{ G.SDOp }

func (sliceGradient) DiffWRT(int) []bool { return []bool{false, true} }

func reshape(x *G.Node, shape ...int) *G.Node { return G.Must(G.Reshape(x, shape)) }

// constant returns c in the precision of like.
func constant(like *G.Node, c float64) *G.Node { return ops.Constant(c, like.Dtype()) }
