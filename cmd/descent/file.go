package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"unicode/utf8"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
)

type formatFlags struct {
	Sheet     string   `placeholder:"NAME" help:"Sheet of a workbook (default: the first with a table)."`
	Separator string   `placeholder:"CHAR" help:"Between cells: a character, tab or space."`
	Decimal   string   `placeholder:"CHAR" help:"Decimal mark: . or ,"`
	Header    *bool    `negatable:"" help:"The file has a line of column names."`
	Skip      int      `placeholder:"N" help:"Lines to ignore at the top."`
	Encoding  string   `placeholder:"NAME" help:"Character set, such as windows-1252 (default: UTF-8)."`
	NA        []string `name:"na" placeholder:"TEXT" help:"Further codes for a missing value, such as --na=-200,n.d."`
}

// describeAFile reports whether a flag is set that built-in data has no use for.
func (f *formatFlags) describeAFile() bool {
	return f.Sheet+f.Separator+f.Decimal+f.Encoding != "" || f.Header != nil || f.Skip != 0
}

// A reader is one of the table package's ways to read.
type reader func(io.Reader, table.Format) (*datasets.Set, table.Report, error)

// readFile reads a file, or standard input for "-", and adds its notes,
// each after the prefix, to notes.
func (f *formatFlags) readFile(path, prefix string, notes *[]string, read reader) (set *datasets.Set, report table.Report, err error) {
	format, err := f.format()
	if err != nil {
		return nil, report, err
	}
	file, name := os.Stdin, "standard input"
	if path != "-" {
		if file, err = os.Open(path); errors.Is(err, fs.ErrNotExist) {
			return nil, report, fmt.Errorf("there is no file %s: check the path", path)
		} else if err != nil {
			return nil, report, err
		}
		defer file.Close()
		name = path
	}
	size := int64(-1)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		size = info.Size()
	}
	bar := newProgress("reading")
	defer bar.clear()
	format.Progress = func(done int64) { bar.set(done, size) }
	if set, report, err = read(file, format); err != nil {
		return nil, report, fmt.Errorf("%s: %w", name, err)
	}
	tidy(set)
	for _, note := range report.Notes {
		*notes = append(*notes, prefix+note)
	}
	return set, report, nil
}

// tidy returns to the system what it took to make a large set, and keeps later
// garbage small. The data has no pointers, so collecting costs next to nothing.
func tidy(set *datasets.Set) {
	if set != nil && set.X.Size() > 1<<22 {
		debug.SetGCPercent(10)
		debug.FreeOSMemory()
	}
}

func (f *formatFlags) format() (table.Format, error) {
	format := table.Format{Sheet: f.Sheet, Skip: f.Skip, Encoding: f.Encoding, NA: f.NA}
	if f.Header != nil {
		format.Header = map[bool]table.Header{true: table.WithHeader, false: table.NoHeader}[*f.Header]
	}
	format.Separator = map[string]rune{"tab": '\t', `\t`: '\t', "space": ' '}[f.Separator]
	if utf8.RuneCountInString(f.Separator) == 1 {
		format.Separator, _ = utf8.DecodeRuneInString(f.Separator)
	}
	format.Decimal = map[string]rune{".": '.', ",": ','}[f.Decimal]
	switch {
	case f.Separator != "" && format.Separator == 0:
		return format, usagef("--separator is %q: give one character, tab or space", f.Separator)
	case f.Decimal != "" && format.Decimal == 0:
		return format, usagef("--decimal is %q: give a point or a comma", f.Decimal)
	}
	if err := format.Check(); err != nil {
		return format, usageError{err}
	}
	return format, nil
}
