package table

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/message"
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

	opening   draft    // the notes on the layout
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
	copied, err := newDirectory(l).findAll(message.New("ScanOptions.Keep"), o.Keep...)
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

	report := draft{notes: slices.Clone(s.opening.notes)}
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

	size := max(1, batchValues/max(1, p.width))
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
	return report.in(ctx), s.work(ctx, p, spans)
}
