package fused

import (
	"context"
	"math/bits"
	"slices"

	"github.com/descent/descent/graph/kernel"
)

// A pass walks once over some number of rows and computes all its values on one
// tile of them before it goes on to the next.
//
// Runs of tiles form chunks, each with partial sums of its own. The chunks
// depend on the graph alone and are added up in order, so the result is the
// same whichever thread takes which.
type pass struct {
	rows, tile int
	invariant  bool
	values     []*value // operands first
	targets    []*value
	partials   map[*value][]kernel.Matrix // of a reduction, for each chunk
	buffers    map[*value]int             // an index into widths, for each value that lives for one tile
	widths     []int

	ctx    context.Context // nil unless the pass may be cut short
	crew   *crew
	job    job
	merges []instruction
}

const (
	tileUnit    = 16        // rows: a whole number of vectors and of cache lines
	tileFloats  = 3500      // what a tile may use of the first-level cache
	chunkWork   = 40_000    // multiply-adds worth handing to another thread
	briefWork   = 2_000_000 // multiply-adds that take about a tenth of a millisecond
	maxPartials = 8 << 20   // floats
	maxChunks   = 64
)

// add appends v, after the operands that must be computed tile by tile for it.
func (p *pass) add(v *value, done map[*value]bool) {
	if done[v] || v.pass == p {
		return
	}
	v.pass = p
	v.operands(func(operand *value, _ bool) { p.add(operand, done) })
	p.values = append(p.values, v)
}

// work estimates the pass's cost in multiply-adds.
func (p *pass) work() (work int) {
	for _, v := range p.values {
		switch v.kind {
		case mul, dots:
			work += v.a.cols * v.b.cols
		case fold:
			work += v.folder.work
		default:
			work += 2 * v.cols
		}
	}
	return work * p.rows
}

// bestTile returns as many rows as stay in the first-level cache. A large
// matrix product cannot stay there, and does better to read its other operand
// less often.
func (p *pass) bestTile() int {
	width, least := 0, tileUnit
	for _, w := range p.widths {
		width += w
	}
	counted := map[*value]bool{}
	for _, v := range p.values {
		counted[v] = true // it has a buffer, or is a target
		v.operands(func(operand *value, streamed bool) {
			if streamed && !counted[operand] {
				counted[operand] = true
				width += operand.cols
			}
		})
		switch {
		case v.kind == fold: // its caller pays for each call, and for each sum in it
			least = 17 * tileUnit // odd, or all the columns would compete for a few sets of the cache
		case v.kind != mul && v.kind != dots:
		case min(v.a.cols, v.b.cols) >= 16:
			least = max(least, 6*tileUnit)
		case v.a.cols < 512: // beyond that, such a tile would not fit the second level either
			least = max(least, 2*tileUnit)
		}
	}
	return max(least, tileFloats/max(width, 1)&^(2*tileUnit-1))
}

// shareBuffers gives each value that lives for one tile a buffer, reusing those
// whose values are no longer needed.
func (p *pass) shareBuffers() {
	lastUse := map[*value]*value{}
	for _, v := range p.values {
		v.operands(func(operand *value, _ bool) { lastUse[operand] = v })
	}
	buffers := map[*value]int{}
	var widths, free []int
	for _, v := range p.values {
		release := func(operand *value, _ bool) {
			if b, ok := buffers[operand]; ok && lastUse[operand] == v && operand.kind != ones && !slices.Contains(free, b) {
				free = append(free, b)
			}
		}
		if v.kind == apply { // it may overwrite its operand
			v.operands(release)
		}
		if !slices.Contains(p.targets, v) {
			buffers[v] = len(widths)
			for i, b := range slices.Backward(free) {
				if widths[b] == v.cols && v.kind != ones {
					buffers[v], free = b, slices.Delete(free, i, i+1)
					break
				}
			}
			if buffers[v] == len(widths) {
				widths = append(widths, v.cols)
			}
		}
		if v.kind != apply {
			v.operands(release)
		}
	}
	p.buffers, p.widths = buffers, widths
}

// prepare allocates all that the pass will ever need.
func (p *pass) prepare(tile int, packed map[*value]bool) {
	p.tile = min(tile, p.rows)
	tiles, sums := (p.rows+p.tile-1)/p.tile, 1
	for _, v := range p.targets {
		if v.reduces() {
			sums += v.rows * v.cols
		}
		if packed[v] {
			v.whole = kernel.New(p.stride(), tiles*v.cols)
		}
	}
	work := p.work()
	chunks := countChunks(tiles, work, sums, p.roomForSums())
	if work < briefWork { // it will end sooner than anyone could notice
		p.ctx = nil
	}

	p.partials = map[*value][]kernel.Matrix{}
	for _, v := range p.targets {
		if !v.reduces() {
			continue
		}
		partials := make([]kernel.Matrix, chunks)
		partials[0] = v.whole
		for c := 1; c < chunks; c++ {
			partials[c] = kernel.New(v.rows, v.cols)
			merge := map[kind]*kernel.Op{dots: plus, fold: plus, maxima: largest}[v.kind]
			p.merges = append(p.merges, instruction{kind: apply, op: merge, c: &v.whole, a: &v.whole, b: &partials[c]})
		}
		p.partials[v] = partials
	}
	frames := make([]*frame, min(chunks, p.crew.size()))
	for i := range frames {
		frames[i] = newFrame(p, packed)
	}
	p.job.workers, p.job.claims, p.job.brief = len(frames), make([]claim, chunks), work < briefWork
	p.job.do = func(worker, chunk int) {
		frames[worker].run(p.ctx, chunk, chunk*tiles/chunks, (chunk+1)*tiles/chunks)
	}
}

// roomForSums returns how many floats all the chunks' sums may take. A fold's can
// be as many as the square of the data's width, and must stay small beside the data.
func (p *pass) roomForSums() int {
	const share = 16
	for _, v := range p.targets {
		if v.kind == fold {
			return min(maxPartials, p.rows*v.a.cols/share)
		}
	}
	return maxPartials
}

// countChunks returns a power of two, which shares out evenly between cores.
func countChunks(tiles, work, sums, room int) int {
	// Each chunk has sums of its own, to keep and to add up. These are the
	// multiply-adds that it must do for each: far fewer for the first two, since
	// they keep a second core from idling.
	const perSum, perSumOfTwo = 1000, 32
	affordable := min(work/(perSum*sums), room/sums)
	affordable = max(affordable, min(2, work/(perSumOfTwo*sums)))
	chunks := max(1, min(tiles, maxChunks, work/chunkWork, affordable))
	return 1 << (bits.Len(uint(chunks)) - 1)
}

// stride keeps the columns of a tile aligned.
func (p *pass) stride() int {
	if p.tile < 8 {
		return p.tile
	}
	return (p.tile + 7) &^ 7
}

func (p *pass) run() error {
	p.crew.run(&p.job)
	execute(p.merges)
	if p.ctx != nil {
		return context.Cause(p.ctx)
	}
	return nil
}
