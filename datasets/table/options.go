package table

import (
	"strings"
	"time"

	"github.com/descent/descent/graph/basic/message"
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
	// Sheet names the sheet of an .xlsx workbook. The default is the first visible one
	// that holds a table. Separator and Encoding have no effect on a workbook.
	Sheet string
	// Separator stands between cells. A space means any run of spaces and tabs.
	Separator rune
	// Decimal is '.' or ','. The other one may then group thousands.
	Decimal rune
	Header  Header
	// Skip is a number of lines to ignore at the top.
	Skip int
	// Encoding names the character set, such as "windows-1252". The default is
	// UTF-8. A byte-order mark overrides either.
	Encoding string
	// NA lists further codes that mean "no value", such as "-200" or "n.d.".
	// Those of a training file are kept in its schema, and need not be given again.
	NA []string
	// Progress, if set, is told the bytes taken from the reader so far.
	// Calls do not overlap, but may come from any goroutine.
	Progress func(bytesRead int64)

	patience time.Duration // see [ScanOptions.Patience]
}

// Check reports a field of f that no file could satisfy.
func (f Format) Check() error {
	const separators = "\t ,;|:^~/\\!@#&*=_\x01\x1f"
	switch {
	case f.Separator != 0 && !strings.ContainsRune(separators, f.Separator):
		return message.Errorf("%q cannot separate cells: give Format.Separator a character such as a comma, semicolon, tab or space", f.Separator)
	case f.Decimal != 0 && f.Decimal != '.' && f.Decimal != ',':
		return message.Errorf("%q is not a decimal mark: give Format.Decimal a point or a comma", f.Decimal)
	case f.Skip < 0:
		return message.Errorf("cannot skip %d lines: give Format.Skip 0 or more", f.Skip)
	}
	_, err := f.charset()
	return err
}

// Missing says what becomes of a row that lacks a number among its inputs.
type Missing int

const (
	// DropRows leaves the row out.
	DropRows Missing = iota
	// Fill puts the column's median in the gap, and adds a feature that marks where.
	// In a later file, a level that training never saw is read as the commonest.
	Fill
)

// Options says which columns to use, and how. A column is given by its name,
// whatever the letter case and spaces, or by its position counted from 1.
type Options struct {
	Format
	// Target is the column to predict. The default is the last.
	Target string
	// Features are the inputs. The default is every other usable column.
	Features []string
	// Pick, if set, is given the names of the file's columns. It returns the inputs, which
	// must hold numbers and may be none, and a target. If that is empty, Target
	// applies, and its default passes over these inputs. Where such a column has the
	// name of another, its position is its name in the set.
	Pick func(columns []string) (target string, features []string, err error)
	// Rest adds to Pick's inputs all that there would be without Pick, if any. They
	// then come in their usual order, followed by any that only Pick names.
	Rest bool
	// Weights is a column that says how many times each row counts. It is no input.
	Weights string
	// Drop lists columns to leave out.
	Drop []string
	// Categorical lists columns to treat as categories, whatever they hold.
	Categorical []string
	// Intercept makes each category's first level a baseline with no feature.
	Intercept bool
	// Labels allows a target of text, whose sorted values become its levels. Of two,
	// a word such as yes or true comes second.
	Labels bool
	// Missing says what a missing number costs. In a category, a blank is a level.
	Missing Missing
}
