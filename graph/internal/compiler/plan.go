package compiler

import (
	"cmp"
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A plan orders the work into passes. Only the outputs, and what one pass leaves for
// another, get memory of their own. Everything else lives for one tile.
type plan struct {
	values     []*value // all that the outputs need, operands first
	setup, run []*pass  // what is done once, and what is done in every run
}

func newPlan(outputs []*value, lanes int) *plan {
	p := &plan{values: needed(outputs)}
	var invariant, varying []*term
	for _, v := range p.values {
		cutValue(v)
	}
	for _, t := range inOrder(p.values) {
		if t.at[result].of.invariant {
			invariant = append(invariant, t)
		} else {
			varying = append(varying, t)
		}
	}
	p.setup = schedule(invariant)
	p.run = schedule(varying)
	p.chooseStorage(outputs)
	repeats := map[*value]int{}
	for _, ps := range slices.Concat(p.setup, p.run) {
		if ps.terms[0].kind == host {
			continue
		}
		ps.complete(repeats)
		ps.shareBuffers()
		ps.tile = ps.bestTile(lanes)
	}
	p.matchTiles()
	return p
}

// needed returns the outputs and all that they are computed from, operands first.
func needed(outputs []*value) (values []*value) {
	var visit func(v *value, _ bool)
	visit = func(v *value, _ bool) {
		if v.needed {
			return
		}
		v.needed = true
		for _, t := range v.terms {
			t.operands(visit)
		}
		values = append(values, v)
	}
	for _, v := range outputs {
		visit(v, false)
	}
	return values
}

// inOrder numbers the values' terms in the order of their making, except that each
// comes after those that it needs.
func inOrder(values []*value) []*term {
	var terms []*term
	for _, v := range values {
		terms = append(terms, v.terms...)
	}
	slices.SortStableFunc(terms, func(a, b *term) int { return a.order - b.order })
	for _, t := range terms {
		t.order = none
	}
	ordered := make([]*term, 0, len(terms))
	var place func(t *term)
	place = func(t *term) {
		if t == nil || t.order != none {
			return
		}
		place(t.previous)
		t.operands(func(v *value, _ bool) { place(v.last()) })
		t.order, ordered = len(ordered), append(ordered, t)
	}
	for _, t := range terms {
		place(t)
	}
	return ordered
}

// chooseStorage decides which values get memory of their own. Those of tall data are
// computed again by each pass that needs them, so that nothing of its size is stored.
func (p *plan) chooseStorage(outputs []*value) {
	const mostOps = 5           // as from a convolution, through batch norm and ReLU, to the next one's padding
	shared := map[*value]bool{} // between passes
	for _, v := range p.values {
		v.stored = v.period == 0 || slices.ContainsFunc(v.terms, func(t *term) bool { return t.pass != v.terms[0].pass })
		v.packed = v.invariant && v.period != 0 && v.period < v.size
		for _, t := range v.terms {
			t.operands(func(x *value, streamed bool) {
				elsewhere := streamed && t.pass != x.terms[0].pass
				x.stored = x.stored || !streamed || elsewhere && x.invariant != v.invariant
				shared[x] = shared[x] || elsewhere && t.rows() < tall
				x.packed = x.packed && streamed
			})
		}
	}
	for _, v := range outputs {
		v.stored, v.packed = true, false
	}
	for _, v := range p.values {
		v.stored = v.stored || shared[v] && !v.isCheaperAgain(mostOps)
		v.packed = v.packed && v.stored
	}
}

// isCheaperAgain reports whether v is too large for the cache, and at most so many quick ops
// away from one stored value. To do those again is then faster than to write v and read it.
func (v *value) isCheaperAgain(ops int) bool {
	const large = 128 << 10 // numbers
	if ops == 0 || v.size < large || v.invariant || len(v.terms) != 1 {
		return false
	}
	t := v.terms[0]
	x, other := t.at[t.source()].of, t.at[left+right-t.source()].of
	quick := t.kind == apply && slices.Contains([]*kernel.Op{kernel.Plus, kernel.Minus, kernel.Times, kernel.Max}, t.op) && other.size < large
	return (quick || t.kind == move && other == nil) && (x.stored || x.isCheaperAgain(ops-1))
}

// matchTiles makes passes that may share packed values cut their rows alike.
func (p *plan) matchTiles() {
	tiles := map[int]int{}
	for _, ps := range p.run {
		if ps.usesPacked() {
			tiles[ps.rows] = min(ps.tile, cmp.Or(tiles[ps.rows], ps.tile))
		}
	}
	for _, ps := range slices.Concat(p.run, p.setup) {
		if ps.usesPacked() {
			tiles[ps.rows] = cmp.Or(tiles[ps.rows], ps.tile)
			ps.tile = tiles[ps.rows]
		}
	}
}
