package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/housing"
	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train"
)

type dataFlags struct {
	Target      string   `placeholder:"NAME" help:"Column to predict (default: the last)."`
	Features    []string `placeholder:"A,B" help:"Columns to use (default: all that are usable)."`
	Drop        []string `placeholder:"A,B" help:"Columns to leave out."`
	Categorical []string `placeholder:"A,B" help:"Columns to treat as categories."`
	Classes     []string `placeholder:"A,B" help:"The target's classes in order; of two, the last is the positive one."`
	Weights     string   `placeholder:"NAME" xor:"weights" help:"Column of each row's precision, exposure (of a Poisson rate) or trials (of a proportion)."`
	Counts      string   `placeholder:"NAME" xor:"weights" help:"Column that says how many equal rows each row stands for."`
	Sigma       string   `placeholder:"NAME" xor:"weights" help:"Column of error bars, for a curve or the linear model."`
	Missing     string   `enum:"drop,fill" default:"drop" help:"Or fill: a missing number costs its row, or becomes the median."`
	Holdout     *float64 `placeholder:"SHARE" xor:"test" help:"Random share of rows to test on (default: 0.2 for housing, else 0)."`
	Test        string   `placeholder:"FILE" xor:"test" help:"File of rows to test on."`
	Rows        *count   `placeholder:"1000" help:"Training rows of synthetic."`
	TestRows    *count   `placeholder:"200" xor:"test" help:"Test rows of synthetic."`
	Standardize *bool    `negatable:"" help:"Standardise the features (default: on, but off for synthetic)."`
	Intercept   *bool    `negatable:"" help:"Add an intercept (default: on, but off for synthetic)."`
	seedFlag
	formatFlags `group:"File format (guessed unless given)"`

	pick func(columns []string) (target string, features []string, err error) // for a model that names columns
	rest bool                                                                 // it takes the other columns too
	from *train.Predictor                                                     // a saved model, which has settled the columns
}

type seedFlag struct {
	Seed uint64 `default:"1" help:"Seed of everything random."`
}

// A source is the data that the flags describe.
type source struct {
	train, test *datasets.Set
	notes       []string
}

func or[T any](flag *T, fallback T) T {
	if flag != nil {
		return *flag
	}
	return fallback
}

// given reports whether any flag but the seed has been set.
func (f dataFlags) given() bool {
	return !reflect.DeepEqual(f, dataFlags{Missing: "drop", seedFlag: f.seedFlag})
}

// prepare adds the settings that concern the named data to s.
func (f *dataFlags) prepare(name string, s train.Settings) train.Settings {
	usual := name != "synthetic" // which has its own column of ones
	s.Seed, s.NoStandardize, s.NoIntercept = f.Seed, !or(f.Standardize, usual), !or(f.Intercept, usual)
	_, _, s.Weighting = f.weighting()
	s.From = f.from
	return s
}

func (f *dataFlags) load(c *console, name string, model graph.Model) (s source, err error) {
	column, flag, _ := f.weighting()
	c.Context = message.WithWording(c.Context, func(format string) string { return inFlags(strings.ReplaceAll(format, "Options.Weights", flag)) })
	holdout := or(f.Holdout, 0)
	options := table.Options{
		Target: f.Target, Features: f.Features, Pick: f.pick, Rest: f.rest, Drop: f.Drop, Categorical: f.Categorical, Weights: column,
		Intercept: !f.prepare(name, train.Settings{}).NoIntercept, Labels: model.Classifier || model.MayClassify,
	}
	if f.Missing == "fill" {
		options.Missing = table.Fill
	}
	read := func(r io.Reader, format table.Format) (*datasets.Set, table.Report, error) {
		format.NA = f.NA // built-in data has no format, but may have codes
		options.Format = format
		switch {
		case s.train != nil:
			return table.ReadAs(c, r, s.train.Schema, format)
		case f.from != nil:
			return f.readAsSaved(c, r, format)
		}
		return table.Read(c, r, options)
	}

	var builtIn [2]*datasets.Set
	switch {
	case !(holdout >= 0 && holdout < 1):
		return s, usagef("--holdout is %v: it must be a share, at least 0 and below 1", holdout)
	case name != "synthetic" && (f.Rows != nil || f.TestRows != nil):
		return s, usagef("--rows and --test-rows are only for synthetic: use --holdout or --test")
	case (name == "synthetic" || name == "housing") && f.Test == "" && f.describeAFile():
		return s, usagef("%s is no file: leave out --sheet, --separator, --decimal, --header, --skip and --encoding", name)
	case name == "-" && f.Test == "-":
		return s, usagef("standard input cannot be both the data and --test: put one in a file")
	case name == "synthetic":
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
	}
	if err == nil && f.Weights+f.Counts != "" && s.train.Count() > 0 { // or training will say what is wrong
		s.train = s.train.Counted()
	}
	if err == nil && f.Classes != nil && f.from == nil {
		err = s.orderClasses(f.Classes, model)
	}
	if err == nil && f.Test == "" && holdout > 0 {
		err = s.split(holdout, f.Seed)
	}
	switch {
	case errors.Is(err, table.ErrErrorBars):
		return s, fmt.Errorf("%w, and give the second to --sigma", err)
	case f.Sigma == "" || err != nil:
		return s, err
	}
	return s, cmp.Or(weighByPrecision(s.train), weighByPrecision(s.test))
}

// split holds out test rows, and notes the levels that only they have.
func (s *source) split(holdout float64, seed uint64) (err error) {
	const mostNamed = 5
	whole := s.train.Inputs
	if s.train, s.test, err = s.train.Split(holdout, seed); err != nil {
		return err
	}
	tidy(s.train)
	var unseen []string
	for k, c := range s.train.Inputs {
		for _, level := range whole[k].Levels {
			if !slices.Contains(c.Levels, level) {
				unseen = append(unseen, c.Name+"="+level)
			}
		}
		if c.Baseline && c.Levels[0] != whole[k].Levels[0] {
			s.notes = append(s.notes, fmt.Sprintf("Without the held-out rows, the baseline of %q is %q.", c.Name, c.Levels[0]))
		}
	}
	if len(unseen) > mostNamed {
		unseen = append(unseen[:mostNamed], fmt.Sprintf("and %d more", len(unseen)-mostNamed))
	}
	if len(unseen) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("Only held-out rows have %s: they are scored as if they had the commonest level.", strings.Join(unseen, ", ")))
	}
	return nil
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
	if (model.Classifier || model.Name == "poisson") && f.Target == "" {
		cuts, into := []float64{-1, 1}, "classes"
		switch model.Name {
		case "logistic":
			cuts = []float64{0}
		case "poisson":
			into = "counts"
		}
		*notes = append(*notes, fmt.Sprintf("The synthetic target was cut into %s at %v.", into, cuts))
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

// choose applies the column flags to a built-in set, as they would to its file.
func (f *dataFlags) choose(set *datasets.Set, read reader) (*datasets.Set, error) {
	if f.Target+f.Weights+f.Counts+f.Sigma == "" && f.pick == nil && f.from == nil && len(f.Features)+len(f.Drop)+len(f.Categorical)+len(f.NA) == 0 && f.Missing != "fill" {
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
