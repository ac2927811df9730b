package table

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/descent/descent/datasets"
)

// ScanOptions says how to read a file with [Scan].
type ScanOptions struct {
	Format
	// Keep lists columns, by name or position, whose cells [Batch.Cell] returns.
	Keep []string
	// MaxRows, if set, bounds the rows of a batch, for a worker that makes much of each.
	MaxRows int
	// Patience, if set, is how long a row that has come waits for others to join its
	// batch. Set it for a pipe, whose rows would otherwise wait for a whole block.
	Patience time.Duration
}

// A Batch is some consecutive rows of a file. All of its memory is used again
// once its worker's Flush has returned.
type Batch struct {
	// Rows counts the rows, usable or not.
	Rows int
	// Skipped lists those that are not in Set, in order, counted from 0.
	Skipped []int
	// Set holds the others, and is nil if there are none. Its Y is NaN wherever
	// the file does not give the target.
	Set *datasets.Set
	// Kept has the file's own names for the columns of [ScanOptions.Keep].
	Kept []string

	block *block // nil if the rows are empty
	first int    // the row of the block at which the batch starts
	x, y  []float64
}

// Cell returns the text that a row has in the k-th kept column, without its
// padding and quoting.
func (b *Batch) Cell(row, k int) []byte {
	if b.block == nil {
		return nil
	}
	i := (b.first+row)*len(b.Kept) + k
	return b.block.copies[b.block.copyEnds[i]:b.block.copyEnds[i+1]]
}

// A Worker does the caller's work on one batch at a time. [Scan] calls Process
// and then Flush for each, on one goroutine.
type Worker interface {
	// Process runs while other workers have other batches.
	Process(*Batch) error
	// Flush hands on the result. Batches are flushed one at a time, in the order of the file.
	Flush() error
}

const (
	// A round is the blocks that Scan holds at once. The first has one, so that a pipe
	// soon shows results, and they double up to roundBlocks, enough to keep all cores busy.
	roundBlocks = 32
	// A round grows up to lookAheadBlocks while a number such as 1,234 awaits its decimal mark.
	lookAheadBlocks = 128
	// batchValues bounds the features of a batch, so that they stay in cache.
	batchValues = 1 << 16
)

// Scan reads what [ReadInputs] does, on all cores and in memory that does not
// grow with the rows. It calls newWorker once for each core, and gives the
// workers at least one batch, even if the file has no rows. The report lists no
// skipped rows: the batches do.
//
// A fault far down the file is found after earlier batches have been flushed.
// When ctx ends, Scan returns as soon as the workers do, even if r is blocked.
func Scan(ctx context.Context, r io.Reader, schema datasets.Schema, o ScanOptions, newWorker func() Worker) (Report, error) {
	s := &scanner{matcher: matcher{schema: schema, optionalTarget: true}, maxRows: o.MaxRows}
	if err := interruptible(ctx, func() error { return s.open(ctx, r, o) }); err != nil {
		return Report{}, err
	}
	for range s.grid.parsers {
		s.workers = append(s.workers, newWorker())
		s.batches = append(s.batches, &Batch{Kept: s.kept})
	}
	for blocks := 1; ; blocks = min(2*blocks, roundBlocks) {
		if err := interruptible(ctx, func() error { return s.parse(blocks) }); err != nil {
			return Report{}, err
		}
		report, err := s.finishRound(ctx)
		if err != nil || s.grid.in.done() {
			return report, err
		}
		s.grid.release()
		s.grid.in.resume()
	}
}

type scanner struct {
	matcher
	grid    *grid
	kept    []string
	maxRows int
	workers []Worker
	batches []*Batch // one for each worker

	opening   Report   // the notes on the layout
	leftOut   lineList // so far
	emptyRows lineList // held back, since they are data only if more follows
	started   bool     // a batch has been flushed
}

func (s *scanner) open(ctx context.Context, r io.Reader, o ScanOptions) error {
	o.patience = o.Patience
	in, l, err := s.matcher.open(ctx, r, o.Format, &s.opening)
	if err != nil {
		return err
	}
	in.unlimited = true
	copied, err := newDirectory(l).findAll("ScanOptions.Keep", o.Keep...)
	for _, j := range copied {
		s.kept = append(s.kept, l.names[j])
	}
	s.grid = newGrid(in, l, s.columns, copied)
	return err
}

func (s *scanner) parse(blocks int) error {
	g := s.grid
	err := g.parse(blocks)
	for err == nil && g.awaitsMark() && len(g.blocks) < lookAheadBlocks && !g.in.done() {
		g.in.resume()
		err = g.parse(blocks)
	}
	return err
}

// finishRound hands the grid's rows to the workers, and reports on all rows so far.
func (s *scanner) finishRound(ctx context.Context) (Report, error) {
	g := s.grid
	trailing := g.trimEmptyRows()
	var leading lineList
	if slices.ContainsFunc(g.blocks, func(b *block) bool { return b.rows() > 0 }) {
		leading, s.emptyRows = s.emptyRows, lineList{}
	}
	s.emptyRows.join(trailing)
	g.rows += leading.count
	g.settle()

	report := Report{Notes: slices.Clone(s.opening.Notes)}
	g.describe(&report)
	p, err := s.plan(&report)
	if err == nil {
		err = p.arrange(g.layout.na)
	}
	if err != nil {
		return Report{}, err
	}
	s.leftOut.join(leading)
	s.leftOut.join(p.leaveOutRows(g))
	p.describeGaps(s.leftOut, &report)

	size := max(1, batchValues/p.width)
	if s.maxRows > 0 {
		size = min(size, s.maxRows)
	}
	spans := appendSpans(nil, nil, leading.count, size)
	for _, b := range g.blocks {
		spans = appendSpans(spans, b, b.rows(), size)
	}
	if len(spans) == 0 && !s.started {
		spans = []span{{}}
	}
	s.started = true
	return report, s.work(ctx, p, spans)
}

// A span is the rows of a block that make a batch. Without a block they are empty.
type span struct {
	block  *block
	lo, hi int
}

func appendSpans(spans []span, b *block, rows, size int) []span {
	for lo := 0; lo < rows; lo += size {
		spans = append(spans, span{b, lo, min(lo+size, rows)})
	}
	return spans
}

// work has the workers process the spans side by side, and flush them in order.
func (s *scanner) work(ctx context.Context, p *plan, spans []span) error {
	// The turn to flush passes from each span to the next, with the first error.
	turns := make([]chan error, len(spans)+1)
	for i := range turns {
		turns[i] = make(chan error, 1)
	}
	turns[0] <- nil
	var (
		taken atomic.Int64
		wg    sync.WaitGroup
	)
	failures := make([]error, len(s.workers))
	for k, w := range s.workers {
		wg.Go(func() {
			for failures[k] == nil {
				i := int(taken.Add(1)) - 1
				if i >= len(spans) {
					return
				}
				s.batches[k].fill(p, s.grid, spans[i])
				err := w.Process(s.batches[k])
				err = cmp.Or(<-turns[i], ctx.Err(), err)
				if err == nil {
					err = w.Flush()
				}
				failures[k] = err
				turns[i+1] <- err
			}
		})
	}
	wg.Wait()
	return cmp.Or(failures...)
}

func (b *Batch) fill(p *plan, g *grid, s span) {
	b.block, b.first = s.block, s.lo
	b.Rows, b.Skipped, b.Set = s.hi-s.lo, b.Skipped[:0], nil
	for i := range b.Rows {
		if s.block == nil || s.block.leftOut[s.lo+i] {
			b.Skipped = append(b.Skipped, i)
		}
	}
	rows := b.Rows - len(b.Skipped)
	if rows == 0 {
		return
	}
	b.x, b.y = zeroed(b.x, rows*p.width), zeroed(b.y, rows)
	p.encode(b.x, b.y, g, s.block, s.lo, s.hi)
	b.Set = p.set(b.x, b.y)
}
