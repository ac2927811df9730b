package op

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/compiler"
	"github.com/descent/descent/graph/internal/tensors"
)

// The kinds that move Windows over an array. The second of each pair is the transpose of the first.
var (
	// Windows gives what they cover in each of their places. Its axes are the operand's, and
	// then one for each window. The padding is zeros.
	Windows   = new(Kind)
	Unwindows = new(Kind)
	// Pool takes x and y of one shape. For each place of the windows, it gives y where x has its
	// first maximum. So of x and x it is max pooling, in which a tie goes to the first.
	Pool   = new(Kind)
	Unpool = new(Kind)
)

func init() {
	Windows.Define(Kind{
		Name: "windows", Finite: true, Links: unwindowed,
		Value: func(o Op, x ...[]float64) []float64 {
			patches := make([]float64, tensors.Size(o.Shape))
			eachCovered(o.from(), o.Windows, func(i, place int) { patches[i] = x[0][place] })
			return patches
		},
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node { return o.as(Unwindows, o.from(), gradient) },
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Windows(x[0], o.from(), o.Windows)
		},
	})
	Unwindows.Define(Kind{
		Name: "unwindows", Finite: true, Links: unwindowed,
		Value: func(o Op, x ...[]float64) []float64 {
			whole := make([]float64, tensors.Size(o.Shape))
			eachCovered(o.Shape, o.Windows, func(i, place int) { whole[place] += x[0][i] })
			return whole
		},
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node { return o.as(Windows, o.from(), gradient) },
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Unwindows(x[0], o.Shape, o.Windows, nil)
		},
	})
	Pool.Define(Kind{
		Name: "pool", Kinks: true, Finite: true, Flat: []int{0}, Links: unwindowed,
		Value:  func(o Op, x ...[]float64) []float64 { return ordered(x[1], firstMaxima(o, x[0])) },
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node { return o.as(Unpool, o.from(), o.Operands[0], gradient) },
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Pool(x[0], x[1], o.from(), o.Windows)
		},
	})
	Unpool.Define(Kind{
		Name: "unpool", Kinks: true, Finite: true, Flat: []int{0}, Links: unwindowed,
		Value: func(o Op, x ...[]float64) []float64 {
			whole := make([]float64, len(x[0]))
			for i, place := range firstMaxima(o, x[0]) {
				whole[place] += x[1][i]
			}
			return whole
		},
		Derive: func(o Op, _ int, _, gradient *G.Node) *G.Node {
			return o.as(Pool, o.Operands[1].Shape(), o.Operands[0], gradient)
		},
		Lower: func(b *compiler.Builder, o Op, x ...*compiler.Array) *compiler.Array {
			return b.Unpool(x[0], x[1], o.from(), o.Windows)
		},
	})
}

// Covered returns the shape of what some windows cover of an array, in all their places.
func Covered(shape []int, windows []compiler.Window) []int {
	shape = slices.Clone(shape)
	for _, w := range windows {
		shape[w.Axis] = w.Places
		shape = append(shape, w.Size)
	}
	return shape
}

// unwindowed links the axes that have no window.
func unwindowed(o Op, i int) []int {
	links := Same(o, i)
	for axis := range links {
		if axis >= len(o.Shape) || slices.ContainsFunc(o.Windows, func(w compiler.Window) bool { return w.Axis == axis }) {
			links[axis] = Unlinked
		}
	}
	return links
}

// eachCovered visits the elements that windows cover of an array of the given shape, without
// the padding. It gives the number of each in the [Covered] shape, and its place in the array.
func eachCovered(shape []int, windows []compiler.Window, visit func(i, place int)) {
	covered, strides := Covered(shape, windows), stridesOf(shape)
	index := make([]int, len(covered))
	for i := range tensors.Size(covered) {
		rest := i
		for axis, length := range slices.Backward(covered) {
			index[axis], rest = rest%length, rest/length
		}
		inside, place := true, 0
		for j, w := range windows {
			index[w.Axis] = index[w.Axis]*w.Stride + index[len(shape)+j]*w.Dilation - w.Pad
			inside = inside && 0 <= index[w.Axis] && index[w.Axis] < shape[w.Axis]
		}
		for axis, stride := range strides {
			place += index[axis] * stride
		}
		if inside {
			visit(i, place)
		}
	}
}

// firstMaxima returns the place in x of the first maximum of each patch. A NaN counts as one,
// so that it is not lost.
func firstMaxima(o Op, x []float64) (best []int) {
	shape := o.from()
	patch := tensors.Size(Covered(shape, o.Windows)[len(shape):])
	eachCovered(shape, o.Windows, func(i, place int) {
		switch i /= patch; {
		case i == len(best):
			best = append(best, place)
		case x[place] > x[best[i]] || math.IsNaN(x[place]):
			best[i] = place
		}
	})
	return best
}
