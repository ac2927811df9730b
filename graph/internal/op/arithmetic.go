package op

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// The kinds of arithmetic, on each element.
var (
	Add = new(Kind)
	Sub = new(Kind)
	Mul = new(Kind)
	Div = new(Kind)
	Neg = new(Kind)

	Pow            = new(Kind)
	Square         = new(Kind)
	Cube           = new(Kind)
	Sqrt           = new(Kind)
	Reciprocal     = new(Kind)
	ReciprocalSqrt = new(Kind)

	// Root is Sqrt for a sum of squares. Its slope at 0 is finite, so that of a norm is 0 there.
	Root = new(Kind)
	// oneIfZero is its first operand, but 1 where both are 0. It keeps 0·∞ out of derivatives.
	oneIfZero = new(Kind)
)

func init() {
	Add.Define(Kind{Name: "+", Kernel: kernel.Plus, Finite: true, Derive: unchanged})
	Sub.Define(Kind{Name: "-", Kernel: kernel.Minus, Finite: true, Derive: func(_ Op, i int, _, gradient *G.Node) *G.Node {
		if i == 0 {
			return gradient
		}
		return Neg.Of(gradient)
	}})
	Mul.Define(Kind{Name: "*", Kernel: kernel.Times, Finite: true, Derive: func(o Op, i int, _, gradient *G.Node) *G.Node {
		return Mul.Of(o.Operands[1-i], gradient)
	}})
	Div.Define(Kind{Name: "/", Kernel: kernel.Over, Derive: func(o Op, i int, quotient, gradient *G.Node) *G.Node {
		if i == 0 {
			return Div.Of(gradient, o.Operands[1])
		}
		return Mul.Of(Neg.Of(Div.Of(quotient, o.Operands[1])), gradient)
	}})
	Neg.Define(Kind{
		Name: "negative", Kernel: kernel.Unary(func(x float64) float64 { return -x }), Finite: true,
		Derive: func(_ Op, _ int, _, gradient *G.Node) *G.Node { return Neg.Of(gradient) },
		Lower:  func(b *compiler.Builder, _ Op, x ...*compiler.Array) *compiler.Array { return b.Scale(x[0], -1) },
	})
	Pow.Define(Kind{Name: "**", Kernel: kernel.Power, Derive: derivePow, Lower: lowerPow})
	Square.Define(Kind{
		Name: "square", Exponent: 2, Kernel: kernel.Unary(func(x float64) float64 { return x * x }),
		Derive: Slope(func(x, _ *G.Node) *G.Node { return scaled(x, 2) }),
	})
	Cube.Define(Kind{
		Name: "cube", Exponent: 3, Kernel: kernel.Unary(func(x float64) float64 { return x * x * x }),
		Derive: Slope(func(x, _ *G.Node) *G.Node { return scaled(Mul.Of(x, x), 3) }),
	})
	Reciprocal.Define(Kind{
		Name: "reciprocal", Exponent: -1, Kernel: kernel.Unary(func(x float64) float64 { return 1 / x }),
		Derive: Slope(func(_, y *G.Node) *G.Node { return Neg.Of(Mul.Of(y, y)) }),
	})
	ReciprocalSqrt.Define(Kind{
		Name: "rsqrt", Exponent: -0.5, Kernel: kernel.Unary(func(x float64) float64 { return 1 / math.Sqrt(x) }),
		Derive: Slope(func(_, y *G.Node) *G.Node { return scaled(Cube.Of(y), -0.5) }),
	})
	// A root has a kink where it is the norm of zero.
	Sqrt.Define(Kind{
		Name: "sqrt", Signature: "x", Exponent: 0.5, Kernel: kernel.Sqrt, Kinks: true,
		Derive: overRun(func(_, y *G.Node) *G.Node { return scaled(y, 2) }),
	})
	Root.Define(Kind{
		Name: "sqrt", Exponent: 0.5, Kernel: kernel.Sqrt, Kinks: true,
		Derive: overRun(func(_, y *G.Node) *G.Node { return scaled(oneIfZero.Of(y, Number(y, 0)), 2) }),
	})
	oneIfZero.Define(Kind{
		Name: "one_if_zero", Invisible: true, Derive: unchanged, Flat: []int{1},
		Kernel: kernel.Binary(func(x, y float64) float64 { return x + float64(basic.OneIf(x == 0 && y == 0)) }),
		Lower: func(b *compiler.Builder, _ Op, x ...*compiler.Array) *compiler.Array {
			isZero := func(x *compiler.Array) *compiler.Array { return b.Apply(kernel.Equal, x, b.Number(0)) }
			return b.Apply(kernel.Plus, x[0], b.Apply(kernel.Times, isZero(x[0]), isZero(x[1])))
		},
	})
}

// derivePow gives the slope 0 to x⁰ in x, and to 0ᵖ in p, where the usual formulas hold 0·∞.
func derivePow(o Op, i int, power, gradient *G.Node) *G.Node {
	x, p := o.Operands[0], o.Operands[1]
	if i == 1 {
		return Mul.Of(Mul.Of(gradient, power), Log.Of(oneIfZero.Of(x, Number(x, 0))))
	}
	if exponent, fixed := NumberOf(p); fixed && exponent != 0 {
		return Mul.Of(Mul.Of(gradient, p), Pow.Of(x, Number(x, exponent-1)))
	}
	return Mul.Of(Mul.Of(gradient, p), Pow.Of(oneIfZero.Of(x, p), Sub.Of(p, Number(p, 1))))
}

func lowerPow(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
	if p, ok := x[1].Known(); ok && compiler.ByMultiplying(p) {
		return b.Stretch(b.Power(x[0], p), tensors.Size(o.Shape))
	}
	return b.Apply(kernel.Power, x[0], x[1])
}
