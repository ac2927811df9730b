package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
	"github.com/descent/descent/train/model"
)

// resume returns the job that goes on from the model of --from. It sets the data flags as that model needs them.
func (f *fitCommand) resume(c *console, line *kong.Context) (j job, err error) {
	switch {
	case len(f.Start) > 0:
		return j, usagef("--from starts at the saved weights: leave out --start")
	case f.CV != nil:
		return j, usagef("the model of --from may have seen the rows of every fold: leave out --cv, and use --test")
	case f.Method == "exact":
		return j, usagef("the exact method has no start: leave out --from, or --method")
	}
	// Only --save may replace the model.
	err = checkOutputs([]string{f.From}, []string{f.Plot, f.PlotFit, f.PlotPath}, f.History)
	if err = cmp.Or(err, f.L1.check("--l1", true), f.L2.check("--l2", true)); err != nil {
		return j, err
	}
	if f.from, err = loadModel(f.From); err != nil {
		return j, err
	}
	saved := savedModel{model.PartsOf(f.from)}
	given := givenFlags(line)
	for _, flag := range given {
		if agrees, has := saved.agrees(flag, f); !agrees {
			return j, usagef("--%s does not match %s, which has %s: leave it out, or leave out --from to fit a new model", flag, f.From, has)
		}
	}
	if name := saved.Model.Name; f.Sigma != "" && name != "linear" && name != "curve" {
		return j, errNoErrorBars
	}
	// The same seed holds out the same rows, so the model is not tested on rows that it has seen. Format 1 has none.
	if !slices.Contains(given, "seed") && saved.Status != "unknown" {
		f.Seed = saved.Seed
	}
	f.Standardize, f.Intercept = new(saved.standardizes()), &saved.Scaler.Intercept
	j.model = f.penalised(saved.Model)
	return j, j.readData(c, f.Data, &f.modelFlags, &f.dataFlags)
}

// readAsSaved reads training rows as the saved model encodes them, with any column that weighs them.
func (f *dataFlags) readAsSaved(c *console, r io.Reader, format table.Format) (*datasets.Set, table.Report, error) {
	schema := f.from.Schema()
	column, flag, _ := f.weighting()
	if column != "" {
		if hasName(append(columnNames(schema.Inputs), schema.Target.Name), column) {
			return nil, table.Report{}, usagef("the saved model uses the column %q, so it cannot be %s too: name another", column, flag)
		}
		schema.WeightsFrom = &datasets.Column{Name: column}
	}
	set, report, err := table.ReadAs(c, r, schema, format)
	switch {
	case err != nil:
		return nil, report, err
	case column != "" && set.Weights == nil: // only a test file may lack them
		return nil, report, fmt.Errorf("%s: no column is named %q: give its name as the header has it", flag, column)
	}
	set.Fixed = true
	return set, report, nil
}
