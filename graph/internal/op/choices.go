package op

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/kernel"
)

// The kinds that jump, and have no slope elsewhere. A comparison gives 1 or 0.
var (
	Less         = new(Kind)
	LessEqual    = new(Kind)
	Greater      = new(Kind)
	GreaterEqual = new(Kind)
	Equal        = new(Kind)
	NotEqual     = new(Kind)

	Sign  = new(Kind)
	Floor = new(Kind)
	Ceil  = new(Kind)

	// Above and Below are Greater and Less, but ½ at a tie or a NaN.
	Above = new(Kind)
	Below = new(Kind)
	// side is Sign, but 1 at 0.
	side = new(Kind)
)

// The kinds that choose between their operands, or between branches.
var (
	// At 0, the slopes of Abs and of ReLU are 0. A tie in Maximum or Minimum shares the gradient
	// evenly, so that a smooth loss such as maximum(z, 0) + log1p(exp(-abs(z))) has its true
	// gradient at zero, where training starts. All of that is as in PyTorch.
	Abs     = new(Kind)
	ReLU    = new(Kind)
	Maximum = new(Kind)
	Minimum = new(Kind)
	// SidedAbs is Abs with the slope 1 at 0. With a slope of 0, |x|² would have no curvature there.
	SidedAbs = new(Kind)

	// Keep is share·x, but 0 wherever share is 0, even if x is infinite or NaN.
	Keep = new(Kind)
	// Gate takes x and a share, and is x. Its gradient is that of Keep.
	Gate = new(Kind)
	// Detach is its operand, and passes no gradient.
	Detach = new(Kind)
)

func init() {
	Less.Define(Kind{Name: "<", Kernel: kernel.Less, Kinks: true})
	LessEqual.Define(Kind{Name: "<=", Kernel: kernel.LessEqual, Kinks: true})
	Greater.Define(Kind{Name: ">", Kernel: kernel.Greater, Kinks: true})
	GreaterEqual.Define(Kind{Name: ">=", Kernel: kernel.GreaterEqual, Kinks: true})
	Equal.Define(Kind{Name: "==", Kernel: kernel.Equal, Kinks: true})
	NotEqual.Define(Kind{Name: "!=", Kernel: kernel.NotEqual, Kinks: true})
	Sign.Define(Kind{Name: "sign", Signature: "x", Kernel: kernel.Sign, Kinks: true})
	Floor.Define(Kind{Name: "floor", Signature: "x", Kernel: kernel.Floor, Kinks: true})
	Ceil.Define(Kind{Name: "ceil", Signature: "x", Kernel: kernel.Ceil, Kinks: true})
	Above.Define(halfAtTies(">", 1))
	Below.Define(halfAtTies("<", -1))
	side.Define(Kind{
		Name: "side", Kinks: true,
		Kernel: kernel.Unary(func(x float64) float64 { return float64(basic.OneIf(x >= 0) - basic.OneIf(x < 0)) }),
		Lower: func(b *compiler.Builder, _ Op, x ...*compiler.Array) *compiler.Array {
			return b.Apply(kernel.Minus, b.Apply(kernel.GreaterEqual, x[0], b.Number(0)), b.Apply(kernel.Less, x[0], b.Number(0)))
		},
	})

	Abs.Define(Kind{Name: "abs", Kernel: kernel.Abs, Kinks: true, Finite: true, Derive: Slope(func(x, _ *G.Node) *G.Node { return Sign.Of(x) })})
	SidedAbs.Define(Kind{Name: "abs", Kernel: kernel.Abs, Kinks: true, Finite: true, Derive: Slope(func(x, _ *G.Node) *G.Node { return side.Of(x) })})
	ReLU.Define(Kind{
		Name: "relu", Kernel: kernel.Unary(func(x float64) float64 { return max(x, 0) }), Kinks: true, Finite: true,
		Derive: Slope(func(x, _ *G.Node) *G.Node { return Greater.Of(x, Number(x, 0)) }),
		Lower: func(b *compiler.Builder, _ Op, x ...*compiler.Array) *compiler.Array {
			return b.Apply(kernel.Max, x[0], b.Number(0))
		},
	})
	Maximum.Define(Kind{Name: "maximum", Kernel: kernel.Max, Kinks: true, Finite: true, Derive: toWinner(Above)})
	Minimum.Define(Kind{Name: "minimum", Kernel: kernel.Min, Kinks: true, Finite: true, Derive: toWinner(Below)})

	Keep.Define(Kind{Name: "keep", Kernel: kernel.Keep, Finite: true, Derive: func(o Op, i int, _, gradient *G.Node) *G.Node {
		if i == 0 {
			return Mul.Of(o.Operands[1], gradient)
		}
		return Keep.Of(o.Operands[0], gradient)
	}})
	Gate.Define(Kind{
		Name: "gate", Kernel: first, Lower: lowerFirst, Invisible: true, Finite: true, Flat: []int{1},
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node { return Keep.Of(o.Operands[1], gradient) },
	})
	Detach.Define(Kind{Name: "detach", Kernel: first, Lower: lowerFirst, Invisible: true})
}

// halfAtTies returns the kind that is 1 where a − b has the given sign, and 0 where it has the other.
func halfAtTies(name string, sign float64) Kind {
	return Kind{
		Name: name, Kinks: true,
		Kernel: kernel.Binary(func(a, b float64) float64 { return 0.5 + sign/2*float64(basic.OneIf(a > b)-basic.OneIf(a < b)) }),
		Lower: func(b *compiler.Builder, _ Op, x ...*compiler.Array) *compiler.Array {
			lead := b.Apply(kernel.Minus, b.Apply(kernel.Greater, x[0], x[1]), b.Apply(kernel.Less, x[0], x[1]))
			return b.Apply(kernel.Plus, b.Scale(lead, sign/2), b.Number(0.5))
		},
	}
}

// toWinner returns the derivative of a choice whose first operand gets the share that wins gives.
func toWinner(wins *Kind) Derivative {
	return func(o Op, i int, _, gradient *G.Node) *G.Node {
		share := wins.Of(o.Operands...)
		if i == 1 {
			share = oneMinus(share)
		}
		return Keep.Of(share, gradient)
	}
}

// Compares reports whether k is one of the six comparisons.
func (k *Kind) Compares() bool {
	return slices.Contains([]*Kind{Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual}, k)
}
