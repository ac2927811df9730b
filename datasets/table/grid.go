package table

import (
	"fmt"
	"iter"
	"runtime"
	"slices"
	"sync"

	"github.com/descent/descent/graph/basic"
)

// A grid is the cells of the columns that were asked for.
type grid struct {
	columns []*column
	chunks  []*chunk // in the order of the file
	rows    int
}

// A column is one column of a grid.
type column struct {
	name     string
	position int      // in the file
	text     bool     // its cells are words even if they look like numbers
	known    []string // words that must not be unlisted

	// The rest is set by readGrid.
	slot           int // in the grid
	numbers, words int // how many cells are each
	percents       int // how many of the numbers, other than zeros, have a percent sign
	vocab          vocabulary
	uses           []usage // for each word of vocab
	clues          clues
	mark           byte
	doubt          error    // why its numbers cannot be trusted
	remarks        []string // what to tell the user if its numbers are used
}

type usage struct{ count, firstLine int }

func (c *column) mostlyNumbers() bool { return c.numbers > 0 && c.numbers >= c.words }

func (c *column) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d, column %s: %s", line, quote(c.name), fmt.Sprintf(format, args...))
}

// cellsOf yields the cells of column c, from top to bottom.
func (g *grid) cellsOf(c *column) iter.Seq[*cell] {
	return func(yield func(*cell) bool) {
		for _, ch := range g.chunks {
			for i := range ch.lines {
				if !yield(&ch.cells[i*len(g.columns)+c.slot]) {
					return
				}
			}
		}
	}
}

// readGrid parses the rest of in.
func readGrid(in *stream, l *layout, columns []*column, keepTotals bool, report *Report) (*grid, error) {
	for k, c := range columns {
		c.slot = k
	}
	g := &grid{columns: columns}
	parsers := g.parseBlocks(in, l)
	var asides []int
	for _, ch := range g.chunks {
		if ch.err != nil {
			return nil, ch.err
		}
		asides = append(asides, ch.asides...)
	}
	if len(asides) > 0 {
		report.notef("Skipped %s: a caption or a repeated header, not data.", lineList(asides))
	}
	g.trim(keepTotals, report)
	for _, ch := range g.chunks {
		g.rows += len(ch.lines)
	}
	report.Rows = g.rows
	g.merge(parsers)
	g.settleNumbers(l.sep)
	g.decideNumbers()
	return g, nil
}

// trim removes the empty rows and the totals from the end of the grid.
func (g *grid) trim(keepTotals bool, report *Report) {
	for _, ch := range slices.Backward(g.chunks) {
		if ch.total = ch.total && !keepTotals; ch.total {
			report.notef("Skipped line %d, which looks like totals.", ch.lines[ch.solid-1])
		}
		if ch.lines = ch.lines[:ch.solid-oneIf(ch.total)]; ch.solid > 0 {
			break
		}
	}
	g.chunks = slices.DeleteFunc(g.chunks, func(ch *chunk) bool { return len(ch.lines) == 0 })
}

// parseBlocks fills g.chunks on all cores, which take turns to read a block.
// It stops soon after a chunk fails.
func (g *grid) parseBlocks(in *stream, l *layout) []*parser {
	var (
		turn    sync.Mutex
		stopped bool
		values  int
	)
	// take gives back a parsed chunk, and returns the next block and its chunk.
	take := func(buf []byte, parsed *chunk) (block, *chunk) {
		turn.Lock()
		defer turn.Unlock()
		if stopped = stopped || parsed.err != nil; stopped {
			return block{}, nil
		}
		b, err := in.next(buf, l.sep)
		if values += b.lines * len(g.columns); values > maxValues {
			b, err = block{}, errTooManyValues
		}
		ch := &chunk{err: err}
		g.chunks = append(g.chunks, ch)
		if stopped = len(b.text) == 0; stopped {
			return block{}, nil
		}
		return b, ch
	}

	// Past this many, cores would only queue for their turn.
	parsers := make([]*parser, min(runtime.GOMAXPROCS(0), 16))
	var wg sync.WaitGroup
	for i := range parsers {
		wg.Go(func() {
			parsers[i] = newParser(l, g.columns)
			for b, ch := take(nil, &chunk{}); ch != nil; b, ch = take(b.text, ch) {
				ch.err = parsers[i].parse(b, ch)
			}
		})
	}
	wg.Wait()
	return parsers
}

var errTooManyValues = fmt.Errorf("the table has more than %d million values: use fewer rows, or fewer columns with --features", maxValues/1_000_000)

// merge pools what the parsers learned. It counts each column's cells, and
// renumbers its words in one vocabulary, in the order of the file.
func (g *grid) merge(parsers []*parser) {
	renumbered := map[*columnReader][]cell{}
	for _, p := range parsers {
		for k, c := range g.columns {
			r := &p.readers[k]
			c.percents += r.percentsRead
			for _, cl := range r.clues {
				c.clues.add(cl.kind, cl.sign, cl.line, []byte(cl.text))
			}
			if r.irregular {
				renumbered[r] = make([]cell, len(r.vocab.words))
			}
		}
	}
	for _, ch := range g.chunks {
		for k, c := range g.columns {
			c.numbers += len(ch.lines)
			if r := &ch.parser.readers[k]; r.irregular {
				c.absorb(ch, len(g.columns), r.vocab.words, renumbered[r])
			}
		}
	}
}

// absorb accounts for the cells of c in ch that are not numbers. They refer to
// words, whose cells in the column's vocabulary are cached in renumbered.
func (c *column) absorb(ch *chunk, width int, words []string, renumbered []cell) {
	for i, line := range ch.lines {
		at := &ch.cells[i*width+c.slot]
		if at.isNumber() || at.isUndecided() {
			continue
		}
		c.numbers--
		if *at == missing {
			continue
		}
		to := &renumbered[at.word()]
		if *to == 0 {
			if *to = c.vocab.add(words[at.word()]); to.word() == len(c.uses) {
				c.uses = append(c.uses, usage{firstLine: int(line)})
			}
		}
		*at = *to
		c.uses[to.word()].count++
		c.words++
	}
}

// decideNumbers gives the undecided cells their values.
func (g *grid) decideNumbers() {
	waiting := slices.DeleteFunc(slices.Clone(g.columns), func(c *column) bool { return len(c.clues.of(undecidedClue)) == 0 })
	g.eachChunk(func(ch *chunk) {
		for _, c := range waiting {
			for i := c.slot; i < len(ch.cells); i += len(g.columns) {
				if ch.cells[i].isUndecided() {
					ch.cells[i] = ch.cells[i].decide(c.mark)
				}
			}
		}
	})
}

// eachChunk calls do on every chunk, in parallel.
func (g *grid) eachChunk(do func(*chunk)) {
	basic.InChunks(len(g.chunks), 1, func(n, _ int) { do(g.chunks[n]) })
}

// keptRows yields the rows of ch that have not been left out.
func (g *grid) keptRows(ch *chunk) iter.Seq[[]cell] {
	return func(yield func([]cell) bool) {
		for i, out := range ch.leftOut {
			if !out && !yield(ch.cells[i*len(g.columns):][:len(g.columns)]) {
				return
			}
		}
	}
}
