package array

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/kernel"
)

// Exp returns eˣ.
func Exp(x *G.Node) *G.Node { return op.Exp.Of(x) }

// Expm1 returns eˣ − 1, with all its digits where x is small.
func Expm1(x *G.Node) *G.Node { return op.Expm1.Of(x) }

// Log returns the natural logarithm of x.
func Log(x *G.Node) *G.Node { return op.Log.Of(x) }

// Log1p returns log(1 + x), with all its digits where x is small.
func Log1p(x *G.Node) *G.Node { return op.Log1p.Of(x) }

// Log2 returns the logarithm of x to the base 2.
func Log2(x *G.Node) *G.Node { return op.Log2.Of(x) }

// Log10 returns the logarithm of x to the base 10.
func Log10(x *G.Node) *G.Node { return Div(Log(x), Log(op.Number(x, 10))) }

// Sigmoid returns 1/(1 + e⁻ˣ).
func Sigmoid(x *G.Node) *G.Node { return op.Sigmoid.Of(x) }

// Softplus returns log(1 + eˣ), without overflow.
func Softplus(x *G.Node) *G.Node { return op.Softplus.Of(x) }

// LogSigmoid returns the logarithm of [Sigmoid], even where that would underflow.
func LogSigmoid(x *G.Node) *G.Node { return Neg(Softplus(Neg(x))) }

// LogAddExp returns log(eᵃ + eᵇ), without overflow.
func LogAddExp[A, B Operand](a A, b B) *G.Node { return logAddExp.Of(pair(a, b)) }

// Softmax turns x into probabilities that add up to 1 along an axis.
func Softmax(x *G.Node, axis int) *G.Node { return op.Softmax.Within(x, []int{axisOf(x, axis)}) }

// LogSoftmax returns the logarithm of [Softmax], even where that would underflow.
func LogSoftmax(x *G.Node, axis int) *G.Node { return op.LogSoftmax.Within(x, []int{axisOf(x, axis)}) }

var logAddExp = new(op.Kind)

func init() {
	logAddExp.Define(op.Kind{
		Name: "logaddexp", Signature: "a, b",
		Kernel: kernel.Binary(func(a, b float64) float64 {
			if a == b { // both may be infinite
				return a + math.Ln2
			}
			return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))
		}),
		Derive: func(o op.Op, i int, _, gradient *G.Node) *G.Node {
			return Mul(Sigmoid(Sub(o.Operands[i], o.Operands[1-i])), gradient)
		},
	})
}
