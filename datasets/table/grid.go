package table

import (
	"iter"
	"runtime"
	"sync"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
)

// A grid is the values of the columns that were asked for. It holds all of a
// file's rows, or for [Scan] some at a time. Its counts are of all so far.
type grid struct {
	in      *stream
	layout  *layout
	columns []*column
	copied  []int // the positions of the columns whose cells are kept as text
	parsers []*parser
	blocks  []*block // in the order of the file
	spare   []*block

	rows             int
	captions, merged lineList  // as in a block
	laterTables      int       // those after the first
	headings         []heading // of as many of those as a note names
}

// mostCores is the number past which cores would only queue for their turn.
const mostCores = 16

func newGrid(in *stream, l *layout, columns []*column, copied []int) *grid {
	g := &grid{in: in, layout: l, columns: columns, copied: copied}
	for k, c := range columns {
		c.slot = k
	}
	for range min(runtime.GOMAXPROCS(0), mostCores) {
		g.parsers = append(g.parsers, newParser(l, columns, copied))
	}
	return g
}

// row returns the values of row i of b.
func (g *grid) row(b *block, i int) []value { return b.values[i*len(g.columns):][:len(g.columns)] }

// valuesOf yields the line and the value of each cell of c, from top to bottom.
func (g *grid) valuesOf(c *column) iter.Seq2[int, *value] {
	return func(yield func(int, *value) bool) {
		for _, b := range g.blocks {
			for i := range b.rows() {
				if !yield(b.line(i), &b.values[i*len(g.columns)+c.slot]) {
					return
				}
			}
		}
	}
}

// eachBlock calls do on every block, in parallel.
func (g *grid) eachBlock(do func(*block)) {
	basic.InChunks(len(g.blocks), 1, func(n, _ int) { do(g.blocks[n]) })
}

var errTooManyValues = message.Errorf("the table has more than %d million values: use fewer rows, or fewer columns with Options.Features", maxValues/1_000_000)

// parse adds up to n blocks to the grid. All cores take turns to read one.
func (g *grid) parse(n int) error {
	var (
		turn   sync.Mutex
		failed bool
		values int
	)
	// take returns the next block, with its text in buf, or nil if there is none to parse.
	take := func(buf []byte, lastError error) (b *block, text []byte) {
		turn.Lock()
		defer turn.Unlock()
		failed = failed || lastError != nil
		if failed || n == 0 || g.in.done() {
			return nil, buf
		}
		n--
		b = g.addBlock()
		text, b.err = g.in.next(buf, g.layout.sep)
		if g.in.paused {
			n = 0
		}
		b.lineCount = g.in.line - b.firstLine
		values += b.lineCount * len(g.columns)
		if values > maxValues {
			b.err = errTooManyValues
		}
		return b, text
	}
	var wg sync.WaitGroup
	for _, p := range g.parsers {
		wg.Go(func() {
			var b *block
			for b, p.text = take(p.text, nil); b != nil; b, p.text = take(p.text, b.err) {
				if b.err == nil {
					b.err = p.parse(b)
				}
			}
		})
	}
	wg.Wait()
	for _, b := range g.blocks {
		if b.err != nil {
			return b.err
		}
	}
	g.poolClues()
	return nil
}

// addBlock appends an empty block, with the memory of a spare one if there is any.
func (g *grid) addBlock() *block {
	b := &block{firstLine: g.in.line}
	if last := len(g.spare) - 1; last >= 0 {
		old := g.spare[last]
		g.spare = g.spare[:last]
		b.values, b.offsets, b.leftOut = old.values[:0], old.offsets[:0], old.leftOut[:0]
		b.copies, b.copyEnds = old.copies[:0], old.copyEnds[:0]
	}
	g.blocks = append(g.blocks, b)
	return b
}

// zeroed returns n zeros, in the memory of old if they fit.
func zeroed[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, n)
	}
	clear(old[:n])
	return old[:n]
}

// release forgets the rows, and keeps their memory for the next.
func (g *grid) release() { g.spare, g.blocks = append(g.spare, g.blocks...), g.blocks[:0] }

func (g *grid) poolClues() {
	for _, c := range g.columns {
		c.percents = 0
		for _, p := range g.parsers {
			r := &p.readers[c.slot]
			c.percents += r.percents
			c.paddedWidth = max(c.paddedWidth, r.paddedWidth)
			for _, found := range r.clues {
				c.clues.add(found.kind, found.sign, found.line, []byte(found.text))
			}
		}
	}
}
