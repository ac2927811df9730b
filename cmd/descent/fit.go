package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/alecthomas/kong"

	"github.com/descent/descent/graph/basic/atomicfile"
	"github.com/descent/descent/train"
	"github.com/descent/descent/train/chart"
)

type fitCommand struct {
	Data string `arg:"" optional:"" help:"synthetic, housing, a file, or - for standard input; none for a plain function."`

	dataFlags    `group:"Data"`
	modelFlags   `group:"Model"`
	From         string  `group:"Model" placeholder:"MODEL" help:"Go on from a saved model, which supplies the model, its columns and its scaling."`
	Method       string  `group:"Training" enum:"auto, ${methods}" default:"auto" help:"Or ${methods}. Auto picks what suits the model."`
	Rate         *string `group:"Training" placeholder:"auto" help:"Learning rate of descent."`
	Batch        *count  `group:"Training" placeholder:"N" help:"Rows in each step of descent (default: all, or 64 to 256 for a network)."`
	EarlyStop    bool    `group:"Training" help:"Let a network stop early even with --rate or --method descent."`
	descentFlags `group:"Training"`
	Errors       *string `group:"Output" enum:"classical,robust" placeholder:"KIND" help:"Standard errors: classical, which for --loss says that it is a negative log-likelihood, or robust."`
	CV           *count  `group:"Output" name:"cv" placeholder:"K" help:"Also score the fit by K-fold cross-validation."`

	Plot     string `group:"Output" placeholder:"FILE" help:"Draw the losses, and how auto chose a penalty: .png, .svg or .pdf."`
	PlotFit  string `group:"Output" placeholder:"FILE" help:"Draw the data, the fit and the residuals."`
	PlotPath string `group:"Output" placeholder:"FILE" help:"Draw the path over the contours of the loss."`
	History  string `group:"Output" placeholder:"FILE" help:"Write the losses as CSV."`
	Save     string `group:"Output" placeholder:"FILE" help:"Write the model, for predict: as JSON or, if FILE ends in .safetensors, in binary."`
	JSON     bool   `group:"Output" help:"Print the result as JSON."`
}

func (*fitCommand) Help() string {
	return `Examples:

	descent fit synthetic --plot loss.png
	descent fit my.csv --target price --holdout 0.2 --save model.json
	descent fit my.csv --target sold --model logistic --l1 auto --cv 5
	descent fit housing --model mlp --hidden 64,32 --save net.safetensors
	descent fit housing --from net.safetensors --save net.safetensors
	descent fit housing --loss 'mean(log1p((X @ w - y)**2))'
	descent fit assay.csv --curve 'rate = top * dose / (half + dose)'
	descent fit --param x:2 --loss '(1 - x[0])**2 + 100*(x[1] - x[0]**2)**2'`
}

func (f *fitCommand) Run(c *console, line *kong.Context) error {
	start, err := f.start()
	bar := newProgress("training")
	settings, settingsErr := f.settings(c, bar)
	if err := cmp.Or(err, settingsErr, checkOutputs(append(f.files(f.Start...), f.Data, f.Test), []string{f.Plot, f.PlotFit, f.PlotPath}, f.History, f.Save)); err != nil {
		return err
	}
	var j job
	if f.From != "" {
		j, err = f.resume(c, line)
	} else {
		j, err = newJob(c, f.Data, &f.modelFlags, &f.dataFlags)
	}
	if err != nil {
		return err
	}
	if j.model.NoData && f.PlotFit != "" {
		return usagef("--plot-fit draws data, and this loss uses none: use --plot-path")
	}
	if f.Method == "exact" && len(f.Start) > 0 {
		return usagef("the exact method has no start: leave out --start")
	}
	j.model.Start = start
	settings = f.prepare(f.Data, settings)
	run, err := train.Fit(c, j.model, j.train, j.test, settings)
	if err != nil {
		bar.clear()
		j.noteFailure(c, f.Data, settings, err)
		return err
	}

	run.Notes = slices.Concat(j.notes, run.Notes)
	failure := f.writeFiles(run, c.Err() != nil) // before any printing, since the terminal may be gone
	bar.clear()
	failure = cmp.Or(failure, c.drawFit(f.PlotFit, run, j.train, j.test), c.drawPaths(f.PlotPath, run))
	cards, scoreErr := scorecards(run, j.source)
	if f.JSON {
		if run.Weights == nil {
			run.Notes = append(run.Notes, fmt.Sprintf("The %d weights are too many to list: --save FILE.safetensors writes each tensor under its name.", run.Size))
		}
		tensors, tensorsErr := tensorsJSON(run)
		err = cmp.Or(c.json(fitJSON(run, cards, tensors)), tensorsErr)
	} else {
		c.summarize(j.model.Name, run, cards)
	}
	if c.note(run.Notes...); !run.OK {
		c.complain(errors.New(run.Advice))
		err = cmp.Or(err, errReported)
	}
	return cmp.Or(failure, scoreErr, err)
}

func (f *fitCommand) settings(c *console, bar *progress) (train.Settings, error) {
	s, err := f.descentFlags.settings(c, bar)
	s.NoHistory, s.KeepPath = f.Plot+f.History == "", f.PlotPath != ""
	s.EarlyStop = f.EarlyStop
	s.Errors = map[string]train.ErrorKind{"classical": train.Classical, "robust": train.Sandwich}[or(f.Errors, "")]
	s.Batch, s.Folds = int(or(f.Batch, 0)), int(or(f.CV, 0))
	err = cmp.Or(err, checkNumber("--batch", float64(or(f.Batch, 1)), false))
	if f.CV != nil && s.Folds == 0 {
		err = cmp.Or(err, usagef("--cv is 0: give 2 or more folds, or leave it out"))
	}
	if f.Method != "auto" {
		s.Method = train.Method(f.Method)
	} else if f.Rate != nil { // even as "auto", it asks for descent
		s.Method = train.Descent
	}
	if text := or(f.Rate, "auto"); text != "auto" && err == nil {
		if s.Rate, err = strconv.ParseFloat(text, 64); err != nil {
			return s, usagef("--rate is %q: give a number, or auto", text)
		}
		err = checkNumber("--rate", s.Rate, false)
	}
	if err := cmp.Or(err, s.Check()); err != nil {
		return s, usageError{err}
	}
	return s, nil
}

func (f *fitCommand) writeFiles(run *train.Run, interrupted bool) (err error) {
	if f.Save != "" {
		err = saveModel(run, f.Save, interrupted)
	}
	if f.History != "" {
		var text bytes.Buffer
		err = cmp.Or(err, run.WriteHistory(&text), atomicfile.Write(f.History, text.Bytes()))
	}
	if f.Plot != "" {
		err = cmp.Or(err, chart.Losses(run).Save(f.Plot))
	}
	return err
}
