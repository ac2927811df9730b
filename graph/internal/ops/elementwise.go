package ops

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// A Function works on each element of one operand or two. Two must have the same
// shape, unless one is a scalar.
type Function struct {
	Name           string
	Kernel         *kernel.Op
	Differentiable []bool // for each operand, whether a gradient flows to it
	Derive         Derivative
}

// Apply returns the node for f's result.
func (f Function) Apply(operands ...*G.Node) *G.Node {
	shape := slices.MaxFunc(operands, func(a, b *G.Node) int { return a.Dims() - b.Dims() }).Shape()
	op := Op{Name: f.Name, Shape: shape, Kernel: f.Kernel, differentiable: f.Differentiable, derive: f.Derive}
	op.Compute = func(x ...[]float64) []float64 {
		result := make([]float64, max(len(x[0]), len(x[len(x)-1])))
		f.Kernel.Apply(kernel.Column(result), kernel.Column(x[0]), kernel.Column(x[len(x)-1]))
		return result
	}
	return op.Apply(operands...)
}

// Keep is share·x, but 0 wherever share is 0, even if x is infinite or NaN.
func Keep() Function { return Function{"keep", kernel.Lookup("keep"), []bool{false, true}, kept} }

// Gate takes a share and x, and is x. Its gradient is that of [Keep].
func Gate() Function { return Function{"gate", second, []bool{false, true}, kept} }

func kept(operands G.Nodes, _, gradient *G.Node) G.Nodes {
	return G.Nodes{nil, Keep().Apply(operands[0], gradient)}
}

// Offset is x as a finite constant: no gradient flows through it, and it is 0
// where x is not finite.
func Offset() Function { return Function{"offset", finite, []bool{false}, nil} }

var (
	second = kernel.Binary(func(_, x float64) float64 { return x })
	finite = kernel.Unary(func(x float64) float64 {
		if basic.Finite(x) {
			return x
		}
		return 0
	})
)
