package array

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// CumSum returns the running totals of x along an axis.
func CumSum(x *G.Node, axis int) *G.Node { return cumSum.Within(x, []int{axisOf(x, axis)}) }

var cumSum = new(op.Kind)

func init() {
	cumSum.Define(op.Kind{
		Name: "cumsum", Signature: "x, axis=None", Spell: op.SpellAlong, Finite: true, Links: op.Same, Mixes: true,
		Value: func(o op.Op, x ...[]float64) []float64 {
			_, length, inner := tensors.Around(o.Shape, o.Axes[0])
			totals := slices.Clone(x[0])
			for i := range totals {
				if i/inner%length > 0 {
					totals[i] += totals[i-inner]
				}
			}
			return totals
		},
		Derive: func(o op.Op, _ int, _, gradient *G.Node) *G.Node {
			axis := o.Axes[0]
			return Flip(CumSum(Flip(gradient, axis), axis), axis)
		},
		Lower: func(b *compiler.Builder, o op.Op, x ...*compiler.Array) *compiler.Array {
			return runningTotals(b, x[0], o.Shape, o.Axes[0])
		},
	})
}

// runningTotals halves the problem by adding up pairs of neighbours. So its work grows in step
// with the length, and none of its loops waits for the element before.
func runningTotals(b *compiler.Builder, x *compiler.Array, shape []int, axis int) *compiler.Array {
	length := shape[axis]
	if length == 1 {
		return b.Same(x)
	}
	pairs, half := length/2, tensors.With(shape, axis, length/2)
	everyOther := func(start, count int) compiler.Selection { return compiler.Along(shape, axis, start, count, 2) }
	ofPairs := runningTotals(b, b.Apply(kernel.Plus, b.Take(x, everyOther(0, pairs)), b.Take(x, everyOther(1, pairs))), half, axis)

	// The totals of the pairs are those at the odd places. Each even place adds to the one before it.
	parts := []*compiler.Array{b.Take(x, everyOther(0, length-pairs)), ofPairs}
	places := []compiler.Selection{everyOther(0, length-pairs), everyOther(1, pairs)}
	if later := length - pairs - 1; later > 0 {
		parts, places = append(parts, b.Take(ofPairs, compiler.Along(half, axis, 0, later, 1))), append(places, everyOther(2, later))
	}
	return b.Join(parts, places)
}
