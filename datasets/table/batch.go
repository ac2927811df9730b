package table

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/descent/descent/datasets"
)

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
