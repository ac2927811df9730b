package fused

import (
	"cmp"
	"slices"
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
	p.setup, p.run = schedule(invariant), schedule(varying)
	p.chooseStorage(outputs)
	repeats := map[*value]int{}
	for _, ps := range slices.Concat(p.setup, p.run) {
		ps.complete(repeats)
		ps.shareBuffers()
		ps.tile = ps.bestTile(lanes)
	}
	p.matchTiles()
	return p
}

// needed returns the outputs and all that they are computed from, operands first.
func needed(outputs []*value) (values []*value) {
	seen := map[*value]bool{}
	var visit func(v *value, _ bool)
	visit = func(v *value, _ bool) {
		if seen[v] {
			return
		}
		seen[v] = true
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
// comes after those that it waits for.
func inOrder(values []*value) (ordered []*term) {
	var terms []*term
	for _, v := range values {
		terms = append(terms, v.terms...)
	}
	slices.SortStableFunc(terms, func(a, b *term) int { return a.order - b.order })
	placed := make(map[*value]int, len(values)) // how many of its terms are
	var place func(v *value, last *term)
	place = func(v *value, last *term) {
		for placed[v] < len(v.terms) && (placed[v] == 0 || v.terms[placed[v]-1] != last) {
			t := v.terms[placed[v]]
			t.operands(func(operand *value, _ bool) { place(operand, nil) })
			placed[v]++
			ordered = append(ordered, t)
		}
	}
	for _, t := range terms {
		place(t.at[result].of, t)
	}
	for i, t := range ordered {
		t.order = i
	}
	return ordered
}

// schedule groups terms into passes. A term joins the open pass over its rows as soon
// as the tiles that it needs are to be had there. When none can, the cheapest pass is
// closed, so that the costly ones each do as much as possible at once.
func schedule(terms []*term) (passes []*pass) {
	w := newWaits(terms)
	var open []*pass
	for len(w.ready) > 0 || len(open) > 0 {
		var closed *pass
		if len(w.ready) == 0 {
			closed = slices.MinFunc(open, func(a, b *pass) int { return cmp.Compare(a.work, b.work) })
			open = slices.DeleteFunc(open, func(p *pass) bool { return p == closed })
		} else if t := w.next(); t.kind == host {
			closed = &pass{rows: 1}
			closed.add(t)
		} else {
			i := slices.IndexFunc(open, func(p *pass) bool { return p.rows == t.rows() })
			if i < 0 {
				i, open = len(open), append(open, &pass{rows: t.rows()})
			}
			open[i].add(t)
			w.release(w.forTile[t])
			continue
		}
		passes = append(passes, closed)
		for _, t := range closed.terms {
			w.release(w.forAll[t])
		}
	}
	return passes
}

// waits records which terms wait for which.
type waits struct {
	forTile, forAll map[*term][]*term // those that wait for one tile of a term, or all of it
	count           map[*term]int
	ready           []*term
}

func newWaits(terms []*term) *waits {
	w := &waits{forTile: map[*term][]*term{}, forAll: map[*term][]*term{}, count: make(map[*term]int, len(terms))}
	latest := make(map[*value]*term, len(terms))
	for _, t := range terms {
		wait := func(v *value, streamed bool) {
			switch earlier := latest[v]; {
			case earlier == nil:
				return
			case streamed:
				w.forTile[earlier] = append(w.forTile[earlier], t)
			default:
				w.forAll[earlier] = append(w.forAll[earlier], t)
			}
			w.count[t]++
		}
		t.operands(wait)
		v := t.at[result].of
		if earlier := latest[v]; earlier != nil {
			wait(v, v.period != 0 || t.reduces() && earlier.reduces() && t.rows() == earlier.rows())
		}
		if latest[v] = t; w.count[t] == 0 {
			w.ready = append(w.ready, t)
		}
	}
	return w
}

func (w *waits) next() *term {
	t := w.ready[0]
	w.ready = w.ready[1:]
	return t
}

func (w *waits) release(terms []*term) {
	for _, t := range terms {
		if w.count[t]--; w.count[t] == 0 {
			w.ready = append(w.ready, t)
		}
	}
}

// chooseStorage decides which values get memory of their own. Those of tall data are
// computed again by each pass that needs them, so that nothing of its size is stored.
func (p *plan) chooseStorage(outputs []*value) {
	const tall = 4096 // rows
	for _, v := range p.values {
		v.stored = v.period == 0 || slices.ContainsFunc(v.terms, func(t *term) bool { return t.pass != v.terms[0].pass })
		v.packed = v.invariant && v.period != 0 && v.period < v.size
		for _, t := range v.terms {
			t.operands(func(x *value, streamed bool) {
				elsewhere := streamed && t.pass != x.terms[0].pass
				x.stored = x.stored || !streamed || elsewhere && (t.rows() < tall || x.invariant != v.invariant)
				x.packed = x.packed && streamed
			})
		}
	}
	for _, v := range outputs {
		v.stored, v.packed = true, false
	}
	for _, v := range p.values {
		v.packed = v.packed && v.stored
	}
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
