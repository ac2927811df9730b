package compiler

import (
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// A call says which of a term's loops a kernel takes over. The rest go around it.
type call struct {
	routine           routine
	form              kernel.Form
	swapped           bool // the kernel takes the right operand first
	rows, cols, depth int  // each is a loop, or none
	cost              float64
}

type routine uint8

const (
	applying    routine = iota // c = op(a, b)
	combining                  // c = op(c, a)
	copying                    // c = a
	striding                   // c = a or c += a, for one row of numbers that lie apart, or where ids say
	transposing                // c = aᵀ
	maximising                 // c = max(c, the largest of each of a's columns)
	multiplying                // c = a·b, with vectors down the rows
	dotting                    // c = aᵀ·b, with vectors down the depth
	folding
)

// Rough costs, in cycles.
const (
	perCall       = 40
	perVector     = 2   // of a copy
	perColumn     = 2   // likewise
	perTransposed = 0.7 // each number of a transposition that vectors can do
	perScalar     = 2   // each number that they cannot
	perMulAdd     = 0.5 // of vectors, if each is loaded for several
	mulAddLatency = 4
	perDot        = 5 // to add up the lanes of a vector
)

func callFor(t *term, loops nest, lanes int) call {
	switch t.kind {
	case product:
		return productCall(t, loops, lanes)
	case move:
		return moveCall(t, loops, lanes)
	case fold:
		return call{routine: folding, depth: 0, rows: 1, cols: 2}
	}
	rows := loops.find(func(l loop) bool { return l.stride[result] == 1 && max(l.stride[left], l.stride[right]) <= 1 })
	return call{routine: applying, rows: rows, cols: loops.other(rows, always), depth: none}
}

// other is like find, but passes over one loop.
func (n nest) other(taken int, suits func(loop) bool) int {
	return n.find(func(l loop) bool { return (taken == none || l != n[taken]) && suits(l) })
}

// at returns a loop, or one that runs once for none.
func (n nest) at(i int) loop {
	if i == none {
		return loop{size: 1}
	}
	return n[i]
}

func moveCall(t *term, loops nest, lanes int) call {
	free := func(l loop) bool { return l.stride[right] == 0 } // it does not step through ids
	run := func(slot int) int { return loops.find(func(l loop) bool { return free(l) && l.stride[slot] == 1 }) }
	written, read := run(result), run(left)
	c := call{routine: copying, rows: written, cols: none, depth: none}
	if t.adds {
		c.routine = combining
	}
	switch aligned := written != none && loops[written].stride[left] <= 1; {
	case t.op == kernel.Max && read != none && loops[read].stride[result] == 0:
		c.routine, c.depth = maximising, read
		return c
	case !aligned && !t.adds && written != none && read != none:
		c.routine, c.cols = transposing, read
		each := float64(perScalar)
		if min(loops[written].size, loops[read].size) >= lanes/2 {
			each = perTransposed
		}
		return c.priced(loops, each*float64(loops[written].size*loops[read].size))
	case !aligned && (!t.adds || t.op == kernel.Plus):
		return stridingCall(loops, lanes)
	case !aligned:
		c.rows = none
	}
	c.cols = loops.other(c.rows, free)
	return c.priced(loops, float64(loops.at(c.cols).size*(perColumn+perVector*basic.CeilDiv(loops.at(c.rows).size, lanes))))
}

// stridingCall moves one number at a time, along the loop that jumps the least far of
// those that are long enough to be worth a call.
func stridingCall(loops nest, lanes int) call {
	c := call{routine: striding, rows: none, cols: loops.find(always), depth: loops.indexed()}
	for i, l := range loops {
		if !l.indexed && l.size >= 2*lanes && l.jump() < loops[c.cols].jump() {
			c.cols = i
		}
	}
	size := loops.at(c.cols).size
	c.cost = float64(loops.volume()/size) * (perCall + perScalar*float64(size))
	return c
}

// priced returns c with the cost of all its calls, given that of the work in one.
func (c call) priced(loops nest, each float64) call {
	calls := loops.volume() / (loops.at(c.rows).size * loops.at(c.cols).size * loops.at(c.depth).size)
	c.cost = float64(calls) * (perCall + each)
	return c
}

// productCall returns the cheapest way to multiply. A right operand that is a number
// stands for as many of it as the kernel needs, side by side.
func productCall(t *term, loops nest, lanes int) call {
	constant := t.at[right].of.isNumber()
	best := cheaper(multiplyCall(loops, left, right, constant, lanes), dotCall(loops, left, right, constant, lanes))
	if constant {
		return best
	}
	swapped := cheaper(multiplyCall(loops, right, left, false, lanes), dotCall(loops, right, left, false, lanes))
	swapped.swapped = true
	return cheaper(best, swapped)
}

func cheaper(a, b call) call {
	if b.cost < a.cost {
		return b
	}
	return a
}

// columns returns the longest loop of a product that slot a ignores, that suits, and
// whose columns of the result do not overlap.
func (n nest) columns(a, rows int, suits func(loop) bool) int {
	return n.nearest(func(l loop) bool { return l.stride[a] == 0 && l.stride[result] >= n.at(rows).size && suits(l) })
}

// nearest is like find, but of loops that are nearly the longest it takes the one that jumps the
// least. Long jumps, as from image to image, fall on a few sets of the cache.
func (n nest) nearest(suits func(loop) bool) int {
	best := n.find(suits)
	longest := n.at(best).size
	for i, l := range n {
		if !l.indexed && suits(l) && 2*l.size > longest && l.jump() < n[best].jump() {
			best = i
		}
	}
	return best
}

func (l loop) jump() int { return l.stride[result] + l.stride[left] + l.stride[right] }

func always(loop) bool { return true }

// multiplyCall takes vectors from slot a and single numbers from slot b.
func multiplyCall(loops nest, a, b int, constant bool, lanes int) call {
	c := call{
		routine: multiplying,
		rows:    loops.find(func(l loop) bool { return l.stride[result] == 1 && l.stride[a] == 1 && l.stride[b] == 0 }),
		depth:   loops.nearest(func(l loop) bool { return l.stride[result] == 0 }),
	}
	c.cols = loops.columns(a, c.rows, always)
	if !constant && loops.at(c.depth).stride[b] > 1 && loops.at(c.cols).stride[b] > 1 { // one of them must be 1
		if run := loops.innermost(b); run != none && loops[run].stride[result] == 0 {
			c.depth = run
		} else {
			c.cols = loops.columns(a, c.rows, func(l loop) bool { return l.stride[b] == 1 })
		}
	}
	if loops.at(c.depth).stride[b] > 1 {
		c.form = kernel.TransposeB
	}
	vectors, cols := float64(basic.CeilDiv(loops.at(c.rows).size, lanes)), float64(loops.at(c.cols).size)
	loads := vectors*(1+cols/6) + cols*(1+vectors/6) // a block of sums is some six registers each way
	if c.rows == none {                              // no vectors at all
		loads = perScalar * cols / perMulAdd
	}
	each := max(perMulAdd*vectors*cols, perMulAdd*loads, mulAddLatency)
	return c.priced(loops, each*float64(loops.at(c.depth).size)+vectors*cols)
}

func dotCall(loops nest, a, b int, constant bool, lanes int) call {
	c := call{
		routine: dotting,
		rows:    loops.find(func(l loop) bool { return l.stride[result] == 1 && l.stride[b] == 0 }),
		depth: loops.find(func(l loop) bool {
			return l.stride[result] == 0 && l.stride[a] == 1 && (l.stride[b] == 1 || constant)
		}),
	}
	c.cols = loops.columns(a, c.rows, always)
	rows, cols, depth := loops.at(c.rows).size, loops.at(c.cols).size, loops.at(c.depth).size
	each := perMulAdd * float64(basic.CeilDiv(depth, lanes))
	if min(rows, cols) == 1 { // each vector is loaded for one use
		each *= 2
	}
	if depth < lanes { // and under a mask
		each += perDot
	}
	return c.priced(loops, float64(rows*cols)*(each+perDot))
}

// around returns the loops that c leaves over, with an indexed one innermost.
func (c call) around(loops nest) (outer nest) {
	for i, l := range loops {
		if i != c.rows && i != c.cols && i != c.depth && !l.indexed {
			outer = append(outer, l)
		}
	}
	if i := loops.indexed(); i != none && i != c.depth {
		outer = append(outer, loops[i])
	}
	return outer
}
