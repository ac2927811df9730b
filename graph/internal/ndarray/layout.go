package ndarray

import (
	"slices"

	"github.com/descent/descent/graph/basic"
)

// A new array's axes lie in memory as those of its operands do. That decides whether a
// later reshape is a view, and so whether a write through it is lost.

// LaidOutAs returns a, or a copy whose axes lie in memory as those of the model do.
func (a *Array) LaidOutAs(model *Array) *Array { return a.laidOut(order(model)) }

// laidOut returns a, or a copy whose axes lie in memory in an order, the outermost first.
func (a *Array) laidOut(order []int) *Array {
	if slices.IsSorted(order) {
		return a
	}
	back := make([]int, len(order))
	for i, axis := range order {
		back[axis] = i
	}
	return a.Transpose(order).Copy().Transpose(back)
}

// order sorts the axes of some arrays of one rank as NumPy's iterator does, the outermost first.
func order(arrays ...*Array) []int {
	axes := basic.Range(0, len(arrays[0].Shape))
	for i, axis := range slices.Backward(axes) {
		place := i
		for j := i + 1; j < len(axes); j++ {
			inside, known := liesInside(arrays, axis, axes[j])
			if known && !inside {
				break
			}
			if known {
				place = j
			}
		}
		copy(axes[i:place], axes[i+1:])
		axes[place] = axis
	}
	return axes
}

// liesInside reports whether an axis has a shorter stride than another, and whether any array
// can tell. In NumPy all that can must agree, and in PyTorch the first decides.
func liesInside(arrays []*Array, axis, other int) (inside, known bool) {
	for _, a := range arrays {
		own, others := a.step(axis), a.step(other)
		if own == 0 || others == 0 {
			continue
		}
		if own >= others || a.Torch || a.Lent {
			return own < others, true
		}
		known = true
	}
	return known, known
}

// step returns the distance between neighbours along an axis, which is 0 if there are none.
func (a *Array) step(axis int) int {
	return max(a.strides[axis], -a.strides[axis]) * basic.OneIf(a.Shape[axis] > 1)
}

// pickedOrder returns the order for what arrays pick from a, as count axes that begin at
// first. NumPy puts those outermost, and PyTorch leaves them where they are.
func (a *Array) pickedOrder(first, count int) []int {
	if a.Torch {
		return order(a)
	}
	picked := basic.Range(first, first+count)
	return slices.Concat(picked, slices.DeleteFunc(order(a), func(axis int) bool { return slices.Contains(picked, axis) }))
}
