package compiler

import (
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
)

// tileUnit rows are a whole number of vectors and of cache lines.
const tileUnit = 16

// tileLines returns how many lines of the first-level cache a tile may use. That has
// 32 KB, or mostly 48 KB on processors with the widest vectors.
func tileLines() int {
	if kernel.VectorBytes() == 64 {
		return 680
	}
	return 440
}

// bestTile returns as many rows as stay in the first-level cache. A large matrix
// product cannot stay there, and does better to go through what its tiles share less
// often.
func (p *pass) bestTile(lanes int) int {
	least, heavy := p.leastTile(lanes)
	tile := min(tileLines()*lanes/p.width(), p.rows/p.chunks(p.rows))
	if tile >= 2*tileUnit && tile < p.rows {
		tile = (tile + tileUnit/2) &^ (2*tileUnit - 1) // a kernel's blocks are that tall
	}
	tile = min(max(tile, least), p.rows)
	// A few tiles must be alike, and share out evenly, to keep all threads busy.
	if tiles := basic.CeilDiv(p.rows, tile); tiles < maxChunks/4 {
		tile = basic.CeilDiv(p.rows, roundUp(tiles, p.chunks(tiles+1)))
	}
	for _, t := range p.terms {
		if !heavy && t.vertical(lanes) && (tile > 4*tileUnit || t.loops.volume() > p.rows) {
			return min(roundUp(tile, tileUnit), p.rows)
		}
	}
	return tile
}

// width returns how many numbers each row keeps in cache from one term to another.
func (p *pass) width() int {
	width := 1
	for _, e := range p.buffers {
		width += e.runs * e.perRow
	}
	uses := map[*value]int{}
	for _, t := range p.terms {
		for slot, at := range t.at {
			if _, local := p.local[at.of]; local || t.loops.at(t.cut).stride[slot] == 0 {
				continue
			}
			if uses[at.of]++; uses[at.of] == 2 || uses[at.of] == 1 && t.kind == fold {
				width += min(at.of.size, t.loops.touched(slot)) / p.rows
			}
		}
	}
	return width
}

// vertical reports whether t's vectors run down the rows, one row to a lane.
func (t *term) vertical(lanes int) bool {
	if t.cut == none || t.loops[t.cut].size != t.rows() || !slices.Contains(t.loops[t.cut].stride[:], 1) {
		return false
	}
	c := callFor(t, t.loops, lanes)
	if c.routine == dotting || c.routine == folding {
		return c.depth == t.cut
	}
	return c.rows == t.cut || c.routine == transposing
}

// leastTile returns the fewest rows on which the pass's kernels work well, and whether
// one row is so much work, as an image is, that lesser products must make do with few.
func (p *pass) leastTile(lanes int) (least int, heavy bool) {
	const manyUses = 16 // of each number that tiles share, by one row
	least, shared := 1, 0
	for _, t := range p.terms {
		switch group := t.loops.at(t.cut).group(); {
		case t.kind == fold: // its caller pays for each call, and for each sum in it
			return 17 * tileUnit, false // odd, or all the columns would compete for a few sets of the cache
		case t.kind == product && t.cut != none && group != slots:
			least, shared = max(least, t.leastTile(lanes)), shared+t.loops.touched(group)
		}
	}
	if uses := p.work / p.rows / max(shared, 1); shared > 1 && uses >= manyUses && p.work/p.rows >= chunkWork {
		return min(least, basic.CeilDiv(4*tileUnit, uses)), true
	}
	return least, false
}

// leastTile returns the fewest rows that repay a product for going through the operand,
// or the result, that all of them share.
func (t *term) leastTile(lanes int) int {
	const (
		wide    = 16  // columns, from which a product is bound by arithmetic and not by loads
		tooWide = 512 // for more than a few rows to fit the second-level cache
	)
	shared := t.loops[t.cut].group()
	matrixRows, first, second := t.loops.run(shared), t.loops.run((shared+1)%slots), t.loops.run((shared+2)%slots)
	least := tileUnit
	switch {
	case kernel.VectorBytes() == 0 && max(first, second) < tooWide: // scalar code does not wait for the cache
		least = 8 * tileUnit
	case min(first, second) >= wide && t.vertical(lanes):
		least = max(6*tileUnit, 8*lanes)
	case min(first, second) >= wide:
		least = 4 * tileUnit
	case max(first, second) < tooWide:
		least = 2 * tileUnit
	}
	return basic.CeilDiv(least, max(1, matrixRows/t.rows()))
}
