package graph

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/kernel"
)

// response returns the function of the target that a residual is measured from. It is nil if
// that is the target itself, or if there is none.
func (v *survey) response(residual *facts) func([]float64) []float64 {
	if residual.Kind != op.Sub {
		return nil
	}
	for _, side := range residual.Operands {
		if f := v.facts[side]; f.peeks && !f.learned && side != v.scope.y {
			return v.ofTarget(side)
		}
	}
	return nil
}

// ofTarget returns a node as a function of the targets, or nil if it is not just arithmetic on each of them.
func (v *survey) ofTarget(n *G.Node) func([]float64) []float64 {
	f := v.facts[n]
	switch number := f.number; {
	case n == v.scope.y:
		return slices.Clone
	case !math.IsNaN(number):
		return func([]float64) []float64 { return []float64{number} }
	case f.Kernel == nil:
		return nil
	}
	apply, first, last := f.Kernel.Apply, v.ofTarget(f.Operands[0]), v.ofTarget(f.Operands[len(f.Operands)-1])
	if first == nil || last == nil {
		return nil
	}
	if len(f.Operands) == 1 {
		last = slices.Clone // it is ignored, and need not be computed twice
	}
	return func(targets []float64) []float64 {
		result := make([]float64, len(targets))
		apply(kernel.Column(result), kernel.Column(first(targets)), kernel.Column(last(targets)))
		return result
	}
}
