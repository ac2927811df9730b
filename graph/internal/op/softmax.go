package op

import (
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/kernel"
)

// The kinds that add up exponentials along Axes, which are in ascending order. Each first
// subtracts the largest element, so that nothing overflows.
var (
	Softmax    = new(Kind)
	LogSoftmax = new(Kind)
	LogSumExp  = new(Kind)
)

func init() {
	Softmax.Define(Kind{
		Name: "softmax", Finite: true, Mixes: true, Links: Same, Spell: SpellAlong,
		Value: func(o Op, x ...[]float64) []float64 {
			shifted, _, totals := exponentialsValue(o, x[0])
			for i, total := range broadcastValue(totals, o.from(), o.Axes) {
				shifted[i] = math.Exp(shifted[i]) / total
			}
			return shifted
		},
		Derive: func(o Op, _ int, y, gradient *G.Node) *G.Node {
			mean := Sum.Along(Mul.Of(y, gradient), o.Axes)
			return Mul.Of(y, Sub.Of(gradient, Restored(mean, y, o.Axes)))
		},
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			e := lowerExponentials(b, o, x[0])
			return b.Apply(kernel.Times, e.odds, b.Broadcast(b.Power(e.totals, -1), o.from(), o.Axes))
		},
	})
	LogSoftmax.Define(Kind{
		Name: "log_softmax", Finite: true, Mixes: true, Links: Same, Spell: SpellAlong,
		Value: func(o Op, x ...[]float64) []float64 {
			shifted, _, totals := exponentialsValue(o, x[0])
			for i, total := range broadcastValue(totals, o.from(), o.Axes) {
				shifted[i] -= math.Log(total)
			}
			return shifted
		},
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node {
			x := o.Operands[0]
			return Sub.Of(gradient, Mul.Of(Softmax.Within(x, o.Axes), Restored(Sum.Along(gradient, o.Axes), x, o.Axes)))
		},
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			e := lowerExponentials(b, o, x[0])
			return b.Apply(kernel.Minus, e.shifted, b.Broadcast(b.Unary(kernel.Log, e.totals), o.from(), o.Axes))
		},
	})
	LogSumExp.Define(Kind{
		Name: "logsumexp", Finite: true, Links: reducedLinks, Spell: SpellAlong,
		Value: func(o Op, x ...[]float64) []float64 {
			_, shifts, totals := exponentialsValue(o, x[0])
			for i, total := range totals {
				shifts[i] += math.Log(total)
			}
			return shifts
		},
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node {
			x := o.Operands[0]
			return Mul.Of(Softmax.Within(x, o.Axes), Restored(gradient, x, o.Axes))
		},
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			e := lowerExponentials(b, o, x[0])
			return b.Apply(kernel.Plus, e.shifts, b.Unary(kernel.Log, e.totals))
		},
	})
}

// Within returns the node for a kind that works along some axes of x, and keeps its shape.
func (k *Kind) Within(x *G.Node, axes []int) *G.Node {
	return Op{Kind: k, Operands: G.Nodes{x}, Axes: axes, Shape: x.Shape()}.Node()
}

// exponentialsValue returns x less a shift for each line along the axes, those shifts, and
// each line's sum of exponentials. A shift is finite, so an infinity gives no ∞ − ∞.
func exponentialsValue(o Op, x []float64) (shifted, shifts, totals []float64) {
	shape := o.from()
	shifts = maxValue(x, shape, o.Axes)
	for i, shift := range shifts {
		shifts[i] = max(-math.MaxFloat64, min(shift, math.MaxFloat64))
	}
	shifted, totals = make([]float64, len(x)), make([]float64, len(shifts))
	walk(shape, reducedStrides(shape, o.Axes), func(i, line int) {
		shifted[i] = x[i] - shifts[line]
		totals[line] += math.Exp(shifted[i])
	})
	return shifted, shifts, totals
}

// exponentials is the same on the machine, where the three kinds share it.
type exponentials struct{ shifted, odds, shifts, totals *compiler.Array }

func lowerExponentials(b *compiler.Builder, o Op, x *compiler.Array) exponentials {
	type key struct {
		x    *compiler.Array
		axes string
	}
	return compiler.Share(b, key{x, fmt.Sprint(o.Axes)}, func() (e exponentials) {
		shape, largest := o.from(), math.MaxFloat64
		if b.Dtype() == G.Float32 {
			largest = math.MaxFloat32
		}
		e.shifts = b.Apply(kernel.Max, b.Apply(kernel.Min, b.Max(x, shape, o.Axes), b.Number(largest)), b.Number(-largest))
		e.shifted = b.Apply(kernel.Minus, x, b.Broadcast(e.shifts, shape, o.Axes))
		e.odds = b.Unary(kernel.Exp, e.shifted)
		e.totals = b.Sum(e.odds, shape, o.Axes)
		return e
	})
}
