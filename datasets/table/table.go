// Package table reads delimited text files and .xlsx workbooks as people really have them.
//
// It works out the separator, the header and the decimal mark, turns text
// columns into categories, and leaves out what cannot be a feature. Every guess
// can be overridden. What it leaves out is in the [Report], and what it cannot
// settle is an error that names its cure.
package table

// The words used here, from the file to the set:
//
//	line     text up to a line break
//	record   the text of one row: a line, or several if a quoted cell has breaks
//	cell     the text between two separators
//	value    a parsed cell: a number, or a word
//	block    the rows that one core parses at a time
//	grid     blocks, and what each column has shown of itself
//	encoder  a column with its meaning decided: numbers, or a category
//	plan     the encoders that make a set
//
// Reading goes through four stages:
//
//	bytes to records    open.go, workbook.go, stream.go, pause.go, split.go
//	the layout          layout.go, preamble.go, sample.go, header.go
//	records to a grid   grid.go, parse.go, review.go, reader.go, marks.go
//	a grid to a set     choose.go for training or match.go for a schema, then plan.go
//
// Scan repeats the last two on a few blocks at a time.

import (
	"context"
	"io"
	"math"

	"github.com/descent/descent/datasets"
)

// Limits turn input that would exhaust memory into a quick refusal.
const (
	maxLineBytes = 4 << 20
	maxFileBytes = 8 << 30 // after decompression
	maxColumns   = 100_000
	maxFeatures  = 10_000      // after encoding
	maxValues    = 500_000_000 // rows × columns, before and after encoding
	maxLevels    = 1000
)

// Read reads a training set, leaving out rows that lack a value it needs.
func Read(ctx context.Context, r io.Reader, o Options) (*datasets.Set, Report, error) {
	return readWhole(ctx, r, o.Format, (&chooser{Options: o}).read)
}

// ReadAs reads a test set, encoded as the training set with the given schema
// was. Columns are matched by name, in any order, and others are ignored. Rows
// with a missing value or a level that the schema lacks are left out, unless
// the schema has a fill for them. If the training rows had weights, these do too,
// provided that the file has the column.
func ReadAs(ctx context.Context, r io.Reader, schema datasets.Schema, f Format) (*datasets.Set, Report, error) {
	return readWhole(ctx, r, f, (&matcher{schema: schema}).read)
}

// ReadInputs reads rows to make predictions for. It is like [ReadAs], except
// that the target is optional: Y is NaN wherever the file does not give it.
// If no row is usable the set is nil, which is not an error. [Scan] does the
// same without holding all of the rows.
func ReadInputs(ctx context.Context, r io.Reader, schema datasets.Schema, f Format) (*datasets.Set, Report, error) {
	return readWhole(ctx, r, f, (&matcher{schema: schema, optionalTarget: true}).read)
}

type readFunc func(context.Context, io.Reader, Format, *draft) (*datasets.Set, error)

func readWhole(ctx context.Context, r io.Reader, f Format, read readFunc) (*datasets.Set, Report, error) {
	var (
		set    *datasets.Set
		report draft
	)
	err := interruptible(ctx, func() (err error) {
		set, err = read(ctx, r, f, &report)
		return err
	})
	if err != nil {
		return nil, Report{}, err
	}
	return set, report.in(ctx), nil
}

// interruptible returns as soon as ctx ends, even if do is blocked, as reading
// a terminal can be. After an error, do may still be at work on what it was given.
func interruptible(ctx context.Context, do func() error) error {
	done := make(chan error, 1)
	go func() { done <- do() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// open returns the text of r from its first row of data on, and its layout.
// The expected names would mark a line as the header.
func open(ctx context.Context, r io.Reader, f Format, expected []string, report *draft) (*stream, *layout, error) {
	if err := f.Check(); err != nil {
		return nil, nil, err
	}
	in, err := openStream(ctx, r, f, report)
	if err != nil {
		return nil, nil, err
	}
	if in.isSheet {
		f.Separator = ','
	}
	l, err := findLayout(in, f, newNameSet(expected), report)
	return in, l, err
}

// readGrid parses all that is left of in.
func readGrid(in *stream, l *layout, columns []*column, keepTotals bool, report *draft) (*grid, error) {
	g := newGrid(in, l, columns, nil)
	if err := g.parse(math.MaxInt); err != nil {
		return nil, err
	}
	g.trimEmptyRows()
	if !keepTotals {
		g.trimTotals(report)
	}
	g.settle()
	g.describe(report)
	return g, nil
}
