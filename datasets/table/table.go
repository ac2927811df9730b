// Package table reads delimited text files as people really have them.
//
// It works out the separator, the header and the decimal mark, turns text
// columns into categories, and leaves out what cannot be a feature. Every guess
// can be overridden. What it leaves out is in the [Report], and what it cannot
// settle is an error. Errors name their cure as a flag of the descent command;
// each flag is the field of [Options] or [Format] with the same name.
package table

// Reading goes through four stages:
//
//	stream    bytes to blocks of whole records (stream.go, split.go)
//	layout    the separator, the header and where the data starts (layout.go, header.go)
//	grid      blocks to cells, in parallel (grid.go, parse.go, reader.go, number.go)
//	plan      what each column is, and cells to a Set (choose.go or match.go, then encode.go)

import (
	"context"
	"fmt"
	"io"
	"strings"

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

// Header says whether a file has a line of column names.
type Header int

// A file without a header has columns named "1", "2", …
const (
	GuessHeader Header = iota
	WithHeader
	NoHeader
)

// Format says how a file is written. A zero field is guessed.
type Format struct {
	// Separator stands between cells. A space means any run of spaces and tabs.
	Separator rune
	// Decimal is '.' or ','. The other one may then group thousands.
	Decimal rune
	Header  Header
	// Skip is a number of lines to ignore at the top.
	Skip int
	// Progress, if set, is told the bytes taken from the reader so far.
	// Calls do not overlap, but may come from any goroutine.
	Progress func(bytesRead int64)
}

func (f Format) check() error {
	const separators = "\t ,;|:^~/\\!@#&*=_\x01\x1f"
	switch {
	case f.Separator != 0 && !strings.ContainsRune(separators, f.Separator):
		return fmt.Errorf("%q cannot separate cells: give --separator a character such as a comma, semicolon, tab or space", f.Separator)
	case f.Decimal != 0 && f.Decimal != '.' && f.Decimal != ',':
		return fmt.Errorf("%q is not a decimal mark: give --decimal a point or a comma", f.Decimal)
	case f.Skip < 0:
		return fmt.Errorf("cannot skip %d lines: give --skip 0 or more", f.Skip)
	}
	return nil
}

// Options says which columns to use, and how. A column is given by its name,
// whatever the letter case and spaces, or by its position counted from 1.
type Options struct {
	Format
	// Target is the column to predict. The default is the last.
	Target string
	// Features are the inputs. The default is every other usable column.
	Features []string
	// Drop lists columns to leave out.
	Drop []string
	// Categorical lists columns to treat as categories, whatever they hold.
	Categorical []string
	// Intercept makes each category's first level a baseline with no feature.
	Intercept bool
	// Labels allows a target of text, whose sorted values become its levels.
	Labels bool
}

// Read reads a training set, leaving out rows that lack a value it needs.
func Read(ctx context.Context, r io.Reader, o Options) (*datasets.Set, Report, error) {
	return read(ctx, r, o.Format, &chooser{Options: o})
}

// ReadAs reads a test set, encoded as the training set with the given schema
// was. Columns are matched by name, in any order, and others are ignored. Rows
// with a missing value or a category that the schema lacks are left out.
func ReadAs(ctx context.Context, r io.Reader, schema datasets.Schema, f Format) (*datasets.Set, Report, error) {
	return read(ctx, r, f, &matcher{schema: schema})
}

// ReadInputs reads rows to make predictions for. It is like [ReadAs], except
// that the target is optional: Y is NaN wherever the file does not give it.
// If no row is usable the set is nil, which is not an error.
func ReadInputs(ctx context.Context, r io.Reader, schema datasets.Schema, f Format) (*datasets.Set, Report, error) {
	return read(ctx, r, f, &matcher{schema: schema, optionalTarget: true})
}

// A planner decides what becomes of a file's columns.
type planner interface {
	// expected lists names that would mark a line as the header.
	expected() []string
	// columns picks, from the names alone, the columns to parse.
	columns(l *layout) ([]*column, error)
	// plan says how to encode those columns, now that their cells are known.
	plan(g *grid, report *Report) (plan, error)
}

// read returns as soon as ctx ends, even if r is blocked, as a terminal can be.
func read(ctx context.Context, r io.Reader, f Format, p planner) (*datasets.Set, Report, error) {
	var (
		set    *datasets.Set
		report Report
	)
	done := make(chan error, 1)
	go func() {
		var err error
		set, err = runStages(ctx, r, f, p, &report)
		done <- err
	}()
	select {
	case err := <-done:
		return set, report, err
	case <-ctx.Done():
		return nil, Report{}, ctx.Err()
	}
}

func runStages(ctx context.Context, r io.Reader, f Format, p planner, report *Report) (*datasets.Set, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	in, err := openStream(ctx, r, f.Progress)
	if err != nil {
		return nil, err
	}
	l, err := findLayout(in, f, newNameSet(p.expected()), report)
	if err != nil {
		return nil, err
	}
	columns, err := p.columns(l)
	if err != nil {
		return nil, err
	}
	// A needless prediction does no harm, and a missing one might.
	m, _ := p.(*matcher)
	g, err := readGrid(in, l, columns, m != nil && m.optionalTarget, report)
	if err != nil {
		return nil, err
	}
	encoding, err := p.plan(g, report)
	if err != nil {
		return nil, err
	}
	return encoding.apply(g, report)
}
