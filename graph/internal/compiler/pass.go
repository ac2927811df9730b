package compiler

import (
	"math/bits"
	"slices"

	"github.com/descent/descent/graph/basic"
)

// A pass walks once over some number of rows and computes all its terms on one
// tile of them before it goes on to the next.
//
// Runs of tiles form chunks, each with partial sums of its own. The chunks
// depend on the graph alone and are added up in order, so the result is the
// same whichever thread takes which.
type pass struct {
	rows, tile int
	terms      []*term
	work       int // multiply-adds

	local   map[*value]int // an index into buffers, for each value that lives for one tile
	buffers []extent
}

// An extent is the size of a value's tile: so many runs, of so many numbers for each row.
type extent struct{ runs, perRow int }

const (
	chunkWork   = 40_000    // multiply-adds worth handing to another thread
	briefWork   = 2_000_000 // multiply-adds that take about a tenth of a millisecond
	maxPartials = 8 << 20   // numbers
	maxChunks   = 64
)

func (p *pass) add(t *term) {
	t.pass, p.terms, p.work = p, append(p.terms, t), p.work+t.work()
}

func (p *pass) tiles() int { return basic.CeilDiv(p.rows, p.tile) }

func (p *pass) extent(v *value) extent { return extent{v.size / v.period, v.period / p.rows} }

// span returns how far apart the runs of a tile lie, which keeps them aligned.
func (p *pass) span(e extent, lanes int) int {
	if span := e.perRow * p.tile; span < lanes || e.runs == 1 {
		return span
	}
	return roundUp(e.perRow*p.tile, lanes)
}

func (p *pass) usesPacked() bool {
	return slices.ContainsFunc(p.terms, func(t *term) bool {
		return slices.ContainsFunc(t.at[:], func(at place) bool { return at.of != nil && at.of.packed })
	})
}

// complete keeps the terms whose results are stored, and adds all that those need.
// repeats counts the passes that have computed each other value.
func (p *pass) complete(repeats map[*value]int) {
	// A value is stored after all once so many passes have computed it. Otherwise a
	// long chain of sums would take time as its square.
	const maxRepeats = 5
	stored := slices.DeleteFunc(p.terms, func(t *term) bool { return !t.at[result].of.stored })
	p.terms, p.work, p.local = make([]*term, 0, len(p.terms)), 0, make(map[*value]int, len(p.terms)-len(stored))
	var take func(t *term)
	take = func(t *term) {
		p.add(t)
		t.operands(func(v *value, _ bool) {
			if _, taken := p.local[v]; taken || v.stored {
				return
			}
			if repeats[v]++; repeats[v] == maxRepeats {
				v.stored = true
			} else {
				p.local[v] = none
			}
			for _, t := range v.terms {
				take(t)
			}
		})
	}
	for _, t := range stored {
		take(t)
	}
	slices.SortFunc(p.terms, func(a, b *term) int { return a.order - b.order })
}

// shareBuffers gives each local value a buffer, reusing those whose values are no
// longer needed.
func (p *pass) shareBuffers() {
	lastUse := make(map[*value]*term, len(p.local))
	for _, t := range p.terms {
		t.operands(func(v *value, _ bool) { lastUse[v] = t })
	}
	free := map[extent][]int{}
	for _, t := range p.terms {
		release := func(v *value, _ bool) {
			if b, ok := p.local[v]; ok && lastUse[v] == t {
				free[p.buffers[b]], lastUse[v] = append(free[p.buffers[b]], b), nil
			}
		}
		t.operands(func(v *value, streamed bool) {
			if t.mayOverwrite(v) {
				release(v, streamed)
			}
		})
		if v := t.at[result].of; p.local[v] == none {
			e := p.extent(v)
			if last := len(free[e]) - 1; last >= 0 {
				p.local[v], free[e] = free[e][last], free[e][:last]
			} else {
				p.local[v], p.buffers = len(p.buffers), append(p.buffers, e)
			}
		}
		t.operands(release)
	}
}

// mayOverwrite reports whether t reads each number of v just where it writes.
func (t *term) mayOverwrite(v *value) bool {
	for slot := left; slot < slots; slot++ {
		elsewhere := func(l loop) bool { return l.stride[slot] != l.stride[result] }
		if at := t.at[slot]; at.of == v && (at.offset != t.at[result].offset || slices.ContainsFunc(t.loops, elsewhere)) {
			return false
		}
	}
	return t.kind == apply && !t.at[result].of.cleared
}

// sums returns the values that the pass adds up over its rows, each by its first term.
func (p *pass) sums() (first []*term) {
	seen := map[*value]bool{}
	for _, t := range p.terms {
		if v := t.at[result].of; t.reduces() && !seen[v] {
			seen[v], first = true, append(first, t)
		}
	}
	return first
}

// chunks returns into how many the given tiles go: a power of two, which shares out
// evenly between cores.
func (p *pass) chunks(tiles int) int {
	// Each chunk has sums of its own, to keep and to add up. These are the
	// multiply-adds that it must do for each: far fewer for the first two, since
	// they keep a second core from idling.
	const perSum, perSumOfTwo = 1000, 32
	// A fold's sums can be as many as the square of the data's width, and must stay
	// this many times smaller than the data.
	const foldShare = 16
	if p.work < 2*chunkWork {
		return 1
	}
	sums, room := 1, maxPartials
	for _, t := range p.sums() {
		sums += t.at[result].of.size
		if t.kind == fold {
			room = min(room, t.loops.touched(left)/foldShare)
		}
	}
	affordable := min(p.work/perSum/sums, room/sums)
	affordable = max(affordable, min(2, p.work/perSumOfTwo/sums))
	chunks := max(1, min(tiles, maxChunks, p.work/chunkWork, affordable))
	return 1 << (bits.Len(uint(chunks)) - 1)
}
