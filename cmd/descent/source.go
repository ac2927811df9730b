package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"unicode/utf8"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/housing"
	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

type dataFlags struct {
	Target      string   `placeholder:"NAME" help:"Column to predict (default: the last)."`
	Features    []string `placeholder:"A,B" help:"Columns to use (default: all that are usable)."`
	Drop        []string `placeholder:"A,B" help:"Columns to leave out."`
	Categorical []string `placeholder:"A,B" help:"Columns to treat as categories."`
	Holdout     *float64 `placeholder:"SHARE" xor:"test" help:"Random share of rows to test on (default: 0.2 for housing, else 0)."`
	Test        string   `placeholder:"FILE" xor:"test" help:"File of rows to test on."`
	Rows        *count   `placeholder:"1000" help:"Training rows of synthetic."`
	TestRows    *count   `placeholder:"200" xor:"test" help:"Test rows of synthetic."`
	Standardize *bool    `negatable:"" help:"Standardise the features (default: on, but off for synthetic)."`
	Intercept   *bool    `negatable:"" help:"Add an intercept (default: on, but off for synthetic)."`
	seedFlag
	formatFlags `group:"File format (guessed unless given)"`
}

type seedFlag struct {
	Seed uint64 `default:"1" help:"Seed of everything random."`
}

type formatFlags struct {
	Separator string `placeholder:"CHAR" help:"Between cells: a character, tab or space."`
	Decimal   string `placeholder:"CHAR" help:"Decimal mark: . or ,"`
	Header    *bool  `negatable:"" help:"The file has a line of column names."`
	Skip      int    `placeholder:"N" help:"Lines to ignore at the top."`
}

// A source is the data that the flags describe.
type source struct {
	train, test *datasets.Set
	settings    train.Settings // those that concern the data
	notes       []string
}

func or[T any](flag *T, fallback T) T {
	if flag != nil {
		return *flag
	}
	return fallback
}

func (f *dataFlags) load(c *console, name string, model graph.Model) (s source, err error) {
	prepared := name == "synthetic" // it has its own column of ones
	s.settings = train.Settings{Seed: f.Seed, NoStandardize: !or(f.Standardize, !prepared), NoIntercept: !or(f.Intercept, !prepared)}
	holdout := or(f.Holdout, 0)
	options := table.Options{
		Target: f.Target, Features: f.Features, Drop: f.Drop, Categorical: f.Categorical,
		Intercept: !s.settings.NoIntercept, Labels: model.Classifier,
	}
	read := func(r io.Reader, format table.Format) (*datasets.Set, table.Report, error) {
		if options.Format = format; s.train == nil {
			return table.Read(c, r, options)
		}
		return table.ReadAs(c, r, s.train.Schema, format)
	}

	var builtIn [2]*datasets.Set
	switch {
	case !(holdout >= 0 && holdout < 1):
		return s, usagef("--holdout is %v: it must be a share, at least 0 and below 1", holdout)
	case !prepared && (f.Rows != nil || f.TestRows != nil):
		return s, usagef("--rows and --test-rows are only for synthetic: use --holdout or --test")
	case name == "-" && f.Test == "-":
		return s, usagef("standard input cannot be both the data and --test: put one in a file")
	case prepared:
		builtIn, err = f.generate(model, &s.notes)
	case name == "housing":
		if builtIn[0], err = loadHousing(c); f.Test == "" {
			holdout = or(f.Holdout, 0.2)
		}
	default:
		s.train, _, err = f.readFile(name, "", &s.notes, read)
	}
	for i, to := range []**datasets.Set{&s.train, &s.test} {
		if err == nil && builtIn[i] != nil {
			*to, err = f.choose(builtIn[i], read)
		}
	}
	if err == nil && f.Test != "" {
		s.test, _, err = f.readFile(f.Test, "Test file: ", &s.notes, read)
	} else if err == nil && holdout > 0 {
		s.train, s.test, err = s.train.Split(holdout, f.Seed)
		tidy(s.train)
	}
	return s, err
}

// generate returns the synthetic training and test sets.
func (f *dataFlags) generate(model graph.Model, notes *[]string) (sets [2]*datasets.Set, err error) {
	testRows := int(or(f.TestRows, 200))
	if f.Holdout != nil || f.Test != "" {
		testRows = 0
	}
	if sets[0], sets[1], err = synthetic.Pair(int(or(f.Rows, 1000)), testRows, f.Seed); err != nil {
		return sets, usageError{err}
	}
	if model.Classifier && f.Target == "" {
		cuts := []float64{0}
		if model.Name == "softmax" {
			cuts = []float64{-1, 1}
		}
		*notes = append(*notes, fmt.Sprintf("The synthetic target was cut into classes at %v.", cuts))
		for i, set := range sets {
			if set != nil {
				sets[i] = set.Binned(cuts...)
			}
		}
	}
	return sets, nil
}

func loadHousing(ctx context.Context) (*datasets.Set, error) {
	bar := newProgress("downloading")
	defer bar.clear()
	return housing.Load(ctx, housing.Source{Progress: bar.set})
}

type reader func(io.Reader, table.Format) (*datasets.Set, table.Report, error)

// choose applies the column flags to a built-in set, as they would to its file.
func (f *dataFlags) choose(set *datasets.Set, read reader) (*datasets.Set, error) {
	if f.Target == "" && len(f.Features)+len(f.Drop)+len(f.Categorical) == 0 {
		return set, nil
	}
	set, _, err := reread(set, read)
	return set, err
}

func reread(set *datasets.Set, read reader) (*datasets.Set, table.Report, error) {
	text, writer := io.Pipe()
	defer text.Close()
	go func() { writer.CloseWithError(set.WriteCSV(writer)) }()
	return read(text, table.Format{})
}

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
	format := table.Format{Skip: f.Skip}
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
	case f.Skip < 0:
		return format, usagef("--skip is %d: it cannot be negative", f.Skip)
	}
	return format, nil
}
