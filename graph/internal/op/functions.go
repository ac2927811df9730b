package op

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/kernel"
)

// The smooth functions of each element that gorgonia has too.
var (
	Exp   = new(Kind)
	Expm1 = new(Kind)
	Log   = new(Kind)
	Log1p = new(Kind)
	Log2  = new(Kind)

	Sin      = new(Kind)
	Cos      = new(Kind)
	Tanh     = new(Kind)
	Sigmoid  = new(Kind)
	Softplus = new(Kind)
)

func init() {
	Exp.Define(Kind{Name: "exp", Signature: "x", Kernel: kernel.Exp, Derive: Slope(func(_, y *G.Node) *G.Node { return y })})
	Expm1.Define(Kind{Name: "expm1", Signature: "x", Kernel: kernel.Expm1, Derive: Slope(func(x, _ *G.Node) *G.Node { return Exp.Of(x) })})
	Log.Define(Kind{Name: "log", Signature: "x", Kernel: kernel.Log, Derive: overRun(func(x, _ *G.Node) *G.Node { return x })})
	Log1p.Define(Kind{
		Name: "log1p", Signature: "x", Kernel: kernel.Log1p,
		Derive: overRun(func(x, _ *G.Node) *G.Node { return Add.Of(x, Number(x, 1)) }),
	})
	Log2.Define(Kind{
		Name: "log2", Signature: "x", Kernel: kernel.Log2,
		Derive: overRun(func(x, _ *G.Node) *G.Node { return Mul.Of(x, Log.Of(Number(x, 2))) }),
	})
	Sin.Define(Kind{
		Name: "sin", Signature: "x", Kernel: kernel.Sin, Finite: true,
		Derive: Slope(func(x, _ *G.Node) *G.Node { return Cos.Of(x) }),
	})
	Cos.Define(Kind{
		Name: "cos", Signature: "x", Kernel: kernel.Cos, Finite: true,
		Derive: Slope(func(x, _ *G.Node) *G.Node { return Neg.Of(Sin.Of(x)) }),
	})
	Tanh.Define(Kind{
		Name: "tanh", Signature: "x", Kernel: kernel.Tanh, Finite: true,
		Derive: Slope(func(_, y *G.Node) *G.Node { return oneMinus(Mul.Of(y, y)) }),
	})
	Sigmoid.Define(Kind{
		Name: "sigmoid", Signature: "x", Kernel: kernel.Sigmoid, Finite: true,
		// 1 − y would lose the tail.
		Derive: Slope(func(x, y *G.Node) *G.Node { return Mul.Of(y, Sigmoid.Of(Neg.Of(x))) }),
	})
	Softplus.Define(Kind{
		Name: "softplus", Signature: "x", Kernel: kernel.Softplus, Finite: true,
		Derive: Slope(func(x, _ *G.Node) *G.Node { return Sigmoid.Of(x) }),
	})
}
