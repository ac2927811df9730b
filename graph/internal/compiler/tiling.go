package compiler

import "slices"

// This file chooses the loop of each term that tiles cut: usually the one over the
// rows of the batch. A tile is the same share of each such loop, so the loops of a
// pass need only have a common divisor: 64 images, 64·784 pixels, 64·784·16 numbers.

// Data with so many rows is tall: nothing that is computed from it may be stored whole.
const tall = 4096

// A class is a set of terms that hand each other tiles.
type class struct {
	parent *class
	rows   int // divides the cut loop of each
	work   int // of them all
}

func (c *class) root() *class {
	for c.parent != nil {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
		c = c.parent
	}
	return c
}

// join unites two classes, unless that would leave too few rows to cut.
func (c *class) join(other *class) bool {
	const enough = 8
	a, b := c.root(), other.root()
	rows := gcd(a.rows, b.rows)
	if rows < min(a.rows, b.rows, enough) {
		return false
	}
	if a != b {
		a.rows, a.work, b.parent = rows, a.work+b.work, a
	}
	return true
}

// rows returns into how many parts t can be cut.
func (t *term) rows() int { return t.class.root().rows }

// reduces reports whether every tile of t writes the same numbers.
func (t *term) reduces() bool { return t.cut != none && t.loops[t.cut].stride[result] == 0 }

// cutValue chooses the tiles of v's terms, having done so for their operands.
func cutValue(v *value) {
	if v.isNumber() {
		return
	}
	lead := leading(v.terms)
	lead.cutUp()
	v.period = lead.period(result)
	for _, t := range v.terms {
		if t == lead {
			continue
		}
		if t.cutUp(); t.period(result) != v.period || v.period != 0 && !t.class.join(&lead.class) {
			v.period = 0
		}
	}
}

// cutUp chooses t's cut, and which of its operands it can take a tile at a time.
func (t *term) cutUp() {
	t.cut = none
	if t.kind != host {
		t.chooseCut(t.at[result].of)
	}
	t.class = class{rows: t.loops.at(t.cut).size, work: t.work()}
	for slot := left; slot < slots; slot++ {
		x := t.at[slot].of
		t.streams[slot] = x != nil && x.period != 0 && x.period == t.period(slot) && t.class.join(&x.terms[0].class)
	}
}

// period returns the length of the runs that tiles cut a slot's value into, or 0 if
// one tile's numbers are not the same share of each run.
func (t *term) period(slot int) int {
	cut := t.loops.at(t.cut)
	period := cut.size * cut.stride[slot]
	if period == 0 || t.at[slot].of.size%period != 0 {
		return 0
	}
	reach := t.at[slot].offset % period
	for i, l := range t.loops {
		if i != t.cut {
			reach += (l.size - 1) * (l.stride[slot] % period)
		}
	}
	if reach >= cut.stride[slot] {
		return 0
	}
	return period
}

func (t *term) chooseCut(v *value) {
	if t.kind == fold {
		t.cut = 0
		return
	}
	if v.period != 0 && t.follow(result, v.period) && t.period(result) == v.period {
		return
	}
	slot := t.source()
	if t.kind == move && t.loops.touched(right) > 1 { // ids come a row at a time, and a table does not
		slot = right
	}
	if !t.follow(slot, t.at[slot].of.period) {
		t.cut = t.loops.outermost(slot)
	}
	// Rows that only repeat an operand are rows all the same.
	repeating := t.loops.find(func(l loop) bool { return l.stride[slot] == 0 })
	if t.cut == none || t.kind != product && t.loops.at(repeating).size >= tall && t.loops[t.cut].size < tall {
		t.cut = repeating
	}
	t.spareLargeOperands(len(v.terms))
	if t.cut != none && !t.reduces() && t.period(result) == 0 { // tiles would write over each other
		t.cut = none
	}
}

// follow cuts the loop that goes through one period of a slot, if there is one.
func (t *term) follow(slot, period int) bool {
	for i, l := range t.loops {
		stride := l.stride[slot]
		if l.indexed || stride == 0 || stride >= period || period%stride != 0 || l.size*stride%period != 0 {
			continue
		}
		t.cut = i
		if outer, inner := l.split(period / stride); outer.size > 1 {
			t.loops, t.cut = slices.Replace(t.loops, i, i+1, outer, inner), i+1
		}
		return true
	}
	return false
}

// outermost returns the loop that goes furthest through a slot, or none.
func (n nest) outermost(slot int) int {
	best, reach := none, 0
	for i, l := range n {
		if !l.indexed && l.size*l.stride[slot] > reach {
			best, reach = i, l.size*l.stride[slot]
		}
	}
	return best
}

// spareLargeOperands cuts another loop where every tile would otherwise go through
// large weights or their gradient, as it would with a small batch. The result has the
// given number of terms, which share the cost of its partial sums.
func (t *term) spareLargeOperands(terms int) {
	const (
		large    = 96 << 10 // numbers: more than the second-level cache holds beside a tile
		small    = 8 << 10
		fewRows  = 16 // too few to cut, for anything that is not small
		manyRows = 64 // enough to hide the wait for any operand
	)
	if t.cut == none {
		return
	}
	cut := t.loops[t.cut]
	if x := t.at[left].of; cut.size >= manyRows && !t.reduces() && !x.invariant && x.period != 0 && x.period == cut.size*cut.stride[left] {
		return // its operand comes in such tiles, and to change them would end the pass
	}
	now := t.uncut(cut, terms)
	if now < small || now < large && cut.size >= fewRows {
		return
	}
	for slot := range slots {
		if i := t.loops.outermost(slot); i != none && t.loops[i].size >= fewRows && 3*t.uncut(t.loops[i], terms) < 2*now {
			t.cut, now = i, t.uncut(t.loops[i], terms)
		}
	}
}

// uncut returns how many numbers every tile goes through, if tiles cut the given loop.
func (t *term) uncut(l loop, terms int) (numbers int) {
	for slot, stride := range l.stride {
		switch {
		case stride != 0:
		case slot == result:
			numbers += 2 * t.loops.touched(slot) / terms // read and written
		case t.kind == product:
			numbers += t.loops.touched(slot)
		}
	}
	return numbers
}
