package compiler

import (
	"cmp"
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
)

// This file chooses how values lie in memory. Vectors want long runs of neighbours,
// so tall data is best kept column by column and wide data row by row. Costs are
// rough counts of cycles, the same on every processor.

// layout returns the axes that s will have.
func (b *Builder) layout(s *sum) []axis {
	t := leading(s.terms)
	multiplies := t.kind == product && !t.at[right].of.isNumber()
	model := s.model
	if axes := t.loops.writing(); len(axes) <= 1 && axes.touched(result) == s.size && model.of == nil {
		return []axis{{s.size, 1}} // a vector lies one way
	}
	if model.of == nil || model.repeats() {
		if multiplies {
			axes, _ := b.productLayout(t, t.loops)
			return axes
		}
		return t.loops.digits(s.size).packed(result, like(t.source())).axes(result)
	}
	modelled := toward(model.axes).packed(result, like(result)).axes(result)
	if !multiplies {
		return modelled
	}
	if s.size > model.of.size { // windows that overlap have no layout, but an order within one
		if ordered, _, ok := t.loops.through(result, 0, model); ok {
			modelled, _ = b.productLayout(t, ordered)
		}
		return modelled
	}
	return b.unlessWasteful(t, modelled)
}

// unlessWasteful returns a product's layout, or another if its rows are so short that
// vectors would waste more than a transposition costs.
func (b *Builder) unlessWasteful(t *term, layout []axis) []axis {
	const manyMulAdds = 200_000
	trial, ok := *t, t.work() > manyMulAdds
	if ok {
		trial.loops, _, ok = t.loops.through(result, 0, view{axes: layout})
	}
	if !ok || trial.loops.at(trial.loops.innermost(result)).size >= b.lanes() {
		return layout
	}
	_, cost := b.bestCopies(&trial, false)
	if other, least := b.productLayout(t, t.loops); least+perTransposed*float64(t.loops.touched(result)) < cost {
		return other
	}
	return layout
}

// source returns the slot that t takes most of its numbers from.
func (t *term) source() int {
	if t.kind == apply {
		return t.leader()
	}
	return left
}

// digits returns loops over all of a result of the given size, which n may write
// only in part. Each stands for one of n's, and keeps its other strides.
func (n nest) digits(size int) (digits nest) {
	loops := n.writing()
	slices.SortStableFunc(loops, func(a, b loop) int { return cmp.Or(b.stride[result]-a.stride[result], b.size-a.size) })
	for _, l := range append(loops, loop{stride: [slots]int{result: 1}}) {
		if stride := l.stride[result]; stride < size && size%stride == 0 {
			l.size, size = size/stride, stride
			digits = append(digits, l)
		}
	}
	return digits
}

// The loops of a product fall into groups by the slot that ignores them. Those that
// none ignores are its batch.
func (l loop) group() int {
	if slot := slices.Index(l.stride[:], 0); slot >= 0 {
		return slot
	}
	return slots
}

// run returns how often the loops of a group go round.
func (n nest) run(group int) int {
	run := 1
	for _, l := range n {
		if l.group() == group {
			run *= l.size
		}
	}
	return run
}

// grouped ranks one group of a product's loops innermost, and its batch outermost.
// The loops that it sums over are ordered as in the given slot, and the rest as in
// the result.
func grouped(inner, summed int) rank {
	return func(l loop) [2]int {
		within := cmp.Or(l.stride[result], l.stride[summed])
		switch l.group() {
		case inner:
			return [2]int{0, within}
		case slots:
			return [2]int{2, within}
		}
		return [2]int{1, within}
	}
}

// productLayout lays a product out by rows or by columns, whichever costs less.
func (b *Builder) productLayout(t *term, loops nest) (axes []axis, least float64) {
	const manyChannels = 8
	groups := []int{left, right}
	if x := t.at[left].of; loops.touched(left) > x.size && loops.volume() >= manyChannels*loops.touched(left) {
		groups = groups[:1] // a convolution, after which a window may skip pixels
	}
	var best nest
	least = math.Inf(1)
	for _, inner := range groups {
		trial := *t
		trial.loops = loops.packed(result, grouped(inner, left))
		_, cost := b.bestCopies(&trial, false)
		if cost += b.costOfUse(trial.loops, inner); cost < least {
			best, least = trial.loops, cost
		}
	}
	return best.writing().axes(result), least
}

// costOfUse prices the few ops on elements that tend to follow a product.
func (b *Builder) costOfUse(loops nest, inner int) float64 {
	const perVector, perShortRun = 4, 40
	run := loops.run(inner)
	cost := 1 + perVector*basic.CeilDiv(run, b.lanes())
	if run < 2*b.lanes() && run != b.lanes() {
		cost += perShortRun
	}
	return float64(cost) * float64(loops.touched(result)/run)
}

// chooseCopies makes a product read copies of its operands, where that pays.
func (b *Builder) chooseCopies(t *term) {
	copies, _ := b.bestCopies(t, true)
	for slot := left; slot < slots; slot++ {
		if copies[slot].isCopy {
			b.readCopy(t, slot, copies[slot].loops)
		}
	}
}

// A candidate is one way for a product to read an operand.
type candidate struct {
	loops  nest // with the operand's strides
	isCopy bool
	cost   float64
}

// bestCopies returns how a product had best read its operands, and what it then costs.
func (b *Builder) bestCopies(t *term, inEarnest bool) (best [slots]candidate, least float64) {
	loops := t.loops.merged()
	least = productCall(t, loops, b.lanes()).cost
	if least < 4*perCall || t.at[right].of.isNumber() && least < perVector*float64(loops.volume()/b.lanes()) {
		return best, least // no copy costs less than that
	}
	lefts, rights := b.copies(t, left, inEarnest), b.copies(t, right, inEarnest)
	least += lefts[0].cost + rights[0].cost
	arithmetic := perMulAdd * float64(loops.volume()/b.lanes())
	for _, x := range lefts {
		for _, y := range rights {
			if !x.isCopy && !y.isCopy || x.cost+y.cost+arithmetic >= least {
				continue
			}
			loops = append(loops[:0], t.loops...)
			for i := range loops {
				loops[i].stride[left], loops[i].stride[right] = x.loops[i].stride[left], y.loops[i].stride[right]
			}
			if cost := x.cost + y.cost + productCall(t, loops.merge(), b.lanes()).cost; cost < least {
				best, least = [slots]candidate{left: x, right: y}, cost
			}
		}
	}
	return best, least
}

// copies returns the candidates for an operand, the first being no copy. The more
// products have asked in earnest for the same copy, the less each is taken to pay for it.
func (b *Builder) copies(t *term, slot int, inEarnest bool) []candidate {
	const (
		once      = 0.02 // the share of its cost that each run bears, for a copy of what never changes
		coldCache = 0.3  // for each number read from the original, when its copy is being read anyway
	)
	operand, candidates := t.at[slot].of, append(make([]candidate, 0, 3), candidate{loops: t.loops})
	if t.loops.touched(slot) == 1 {
		return candidates
	}
	larger := left
	if t.loops.touched(right) > t.loops.touched(left) {
		larger = right
	}
	for _, inner := range [...]int{result, left + right - slot} {
		loops := t.loops.packed(slot, grouped(inner, larger))
		if slices.ContainsFunc(candidates, func(c candidate) bool { return slices.Equal(c.loops, loops) }) {
			continue
		}
		copying := t.relayout(slot, loops)
		recipe, cost := copying.recipe(), moveCall(copying, copying.loops, b.lanes()).cost
		switch {
		case b.values[recipe] != nil:
			cost, candidates[0].cost = 0, coldCache*float64(min(operand.size, loops.touched(slot)))
		case operand.invariant:
			cost *= once
		default:
			cost /= float64(1 + b.wanted[recipe])
			if inEarnest {
				b.wanted[recipe]++
			}
		}
		candidates = append(candidates, candidate{loops, true, cost})
	}
	return candidates
}
