package compiler

import (
	"cmp"
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
)

// A loop moves through each slot's numbers by a stride.
type loop struct {
	size    int
	stride  [slots]int
	indexed bool // it does not count up to size, but takes the one step that an id names
}

// A nest is loops within loops, the outermost first.
type nest []loop

const (
	none       = -1 // the index of a loop that does not exist
	usualLoops = 8  // so many fit on the stack
)

// grid returns the loops over a shape, with every stride 0.
func grid(shape ...int) nest {
	loops := make(nest, len(shape))
	for i, size := range shape {
		loops[i].size = size
	}
	return loops
}

// spanning gives a slot the strides of an array that is stored row by row, and
// whose axes are the given loops.
func (n nest) spanning(slot int, loops ...int) nest {
	stride := 1
	for _, i := range slices.Backward(loops) {
		n[i].stride[slot] = stride
		stride *= n[i].size
	}
	return n
}

// spanningAll is like spanning, for all of the loops.
func (n nest) spanningAll(slot int) nest {
	stride := 1
	for i := range slices.Backward(n) {
		n[i].stride[slot] = stride
		stride *= n[i].size
	}
	return n
}

// volume returns how often the innermost body runs.
func (n nest) volume() int {
	volume := 1
	for _, l := range n {
		if !l.indexed {
			volume *= l.size
		}
	}
	return volume
}

// touched returns how many of a slot's numbers the loops may visit, counting twice
// those that windows share.
func (n nest) touched(slot int) int {
	count := 1
	for _, l := range n {
		if l.stride[slot] != 0 {
			count *= l.size
		}
	}
	return count
}

// ignore reports whether any of the loops comes back to the same numbers of a slot.
func (n nest) ignore(slot int) bool {
	return slices.ContainsFunc(n, func(l loop) bool { return l.stride[slot] == 0 && l.size > 1 && !l.indexed })
}

// split returns l as two loops, the inner of the given size.
func (l loop) split(size int) (outer, inner loop) {
	outer, inner = l, l
	outer.size, inner.size = l.size/size, size
	for slot := range slots {
		outer.stride[slot] *= size
	}
	return outer, inner
}

// through takes loops whose offset and strides, in one slot, count the elements of
// v in order. It returns loops that count in the memory of v's value, split where
// they cross from one of v's axes to the next. That fails if they do so unevenly.
func (n nest) through(slot, offset int, v view) (loops nest, start int, ok bool) {
	reach := append(make([]int, 0, usualLoops), make([]int, len(v.axes))...) // the furthest that the loops go along each axis
	start = v.offset
	for i, a := range slices.Backward(v.axes) {
		reach[i], offset = offset%a.size, offset/a.size
		start += reach[i] * a.stride
	}
	loops = make(nest, 0, len(n))
	for _, l := range n {
		first := len(loops)
		for l.size > 1 && l.stride[slot] != 0 {
			i, step := len(v.axes)-1, l.stride[slot]
			for i > 0 && step%v.axes[i].size == 0 {
				i, step = i-1, step/v.axes[i].size
			}
			size := min(l.size, basic.CeilDiv(v.axes[i].size, step))
			if size < l.size && (l.indexed || size*step != v.axes[i].size || l.size%size != 0) {
				return nil, 0, false
			}
			if reach[i] += (size - 1) * step; reach[i] >= v.axes[i].size {
				return nil, 0, false
			}
			var inner loop
			l, inner = l.split(size)
			l.indexed, inner.stride[slot] = false, step*v.axes[i].stride
			loops = slices.Insert(loops, first, inner)
		}
		if l.size > 1 || l.indexed {
			loops = append(loops, l)
		}
	}
	return loops, start, true
}

// axes returns the order in which the loops visit a slot.
func (n nest) axes(slot int) []axis {
	axes := make([]axis, 0, len(n))
	for _, l := range n {
		switch last := len(axes) - 1; {
		case l.size == 1:
		case last >= 0 && axes[last].stride == l.size*l.stride[slot]:
			axes[last] = axis{axes[last].size * l.size, l.stride[slot]}
		default:
			axes = append(axes, axis{l.size, l.stride[slot]})
		}
	}
	return axes
}

// writing returns the loops that move through the result.
func (n nest) writing() nest {
	return slices.DeleteFunc(slices.Clone(n), func(l loop) bool { return l.stride[result] == 0 })
}

// A rank orders loops in memory: the lowest lies innermost.
type rank func(loop) [2]int

// like ranks loops as a slot's memory does. Those that it ignores come last.
func like(slot int) rank {
	return func(l loop) [2]int { return [2]int{cmp.Or(l.stride[slot], math.MaxInt)} }
}

// packed returns the loops with the strides that a slot would have if the numbers
// that they visit there lay side by side.
func (n nest) packed(slot int, by rank) nest {
	loops, ranks := slices.Clone(n), make([][2]int, 0, usualLoops)
	for _, l := range n {
		ranks = append(ranks, by(l))
	}
	for i := range n {
		stride := min(n[i].stride[slot], 1)
		for j, other := range n {
			if other.stride[slot] != 0 && cmp.Or(ranks[j][0]-ranks[i][0], cmp.Compare(ranks[j][1], ranks[i][1]), i-j) < 0 {
				stride *= other.size
			}
		}
		loops[i].stride[slot] = stride
	}
	return loops
}

// covers reports whether the loops that move through a slot visit each of so many
// numbers once.
func (n nest) covers(slot, size int) bool {
	dense := n.packed(slot, like(slot))
	return n.touched(slot) == size && slices.Equal(n, dense) && !slices.ContainsFunc(n, func(l loop) bool { return l.indexed })
}

// merged returns as few loops as do the same, in the order of the result's memory.
func (n nest) merged() nest { return slices.Clone(n).merge() }

// merge is like merged, but reuses n's memory.
func (n nest) merge() nest {
	loops := slices.DeleteFunc(n, func(l loop) bool { return l.size == 1 && !l.indexed })
	slices.SortStableFunc(loops, func(a, b loop) int { return slices.Compare(b.stride[:], a.stride[:]) })
	for i := range slices.Backward(loops) {
		for j := i + 1; j < len(loops); j++ {
			if next, _ := loops[j].split(loops[j].size); next.stride == loops[i].stride && !next.indexed && !loops[i].indexed {
				loops[j].size *= loops[i].size
				loops = slices.Delete(loops, i, i+1)
				break
			}
		}
	}
	return loops
}

// find returns the longest loop that suits, or none.
func (n nest) find(suits func(loop) bool) int {
	best := none
	for i, l := range n {
		if !l.indexed && suits(l) && (best == none || l.size > n[best].size) {
			best = i
		}
	}
	return best
}

// indexed returns the loop that ids steer, or none.
func (n nest) indexed() int { return slices.IndexFunc(n, func(l loop) bool { return l.indexed }) }

// innermost returns the longest loop that visits neighbours in a slot, or none.
func (n nest) innermost(slot int) int {
	return n.find(func(l loop) bool { return l.stride[slot] == 1 })
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func roundUp(a, unit int) int { return basic.CeilDiv(a, unit) * unit }
