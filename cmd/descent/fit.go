package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/google/renameio/v2/maybe"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
	"github.com/descent/descent/train/chart"
)

type fitCommand struct {
	Data string `arg:"" help:"synthetic, housing, a file, or - for standard input."`

	dataFlags    `group:"Data"`
	modelFlags   `group:"Model"`
	Method       string  `group:"Training" enum:"auto,descent,exact" default:"auto" help:"Or descent, exact. Auto descends unless that is forecast not to converge."`
	Rate         *string `group:"Training" placeholder:"auto" help:"Step size."`
	descentFlags `group:"Training"`

	Plot    string `group:"Output" placeholder:"FILE" help:"Draw the losses: .png, .svg or .pdf."`
	History string `group:"Output" placeholder:"FILE" help:"Write the losses as CSV."`
	Save    string `group:"Output" placeholder:"FILE" help:"Write the model, for predict."`
	JSON    bool   `group:"Output" help:"Print the result as JSON."`
}

func (*fitCommand) Help() string {
	return `Examples:

	descent fit synthetic --plot loss.png
	descent fit my.csv --target price --holdout 0.2 --save model.json
	descent fit housing --model mlp --hidden 64,32
	descent fit housing --loss 'mean(log1p((X @ w - y)**2))'`
}

func (f *fitCommand) Run(c *console) error {
	model, modelErr := f.model()
	rate, method, planErr := f.plan(model)
	if err := cmp.Or(modelErr, planErr, f.check(), checkOutputs([]string{f.Data, f.Test}, &f.Plot, &f.History, &f.Save)); err != nil {
		return err
	}
	data, err := f.load(c, f.Data, model)
	if err != nil {
		return err
	}
	bar := newProgress("training")
	settings := f.apply(c, data.settings, bar)
	settings.Rate, settings.Method, settings.NoHistory = rate, method, f.Plot+f.History == ""
	run, err := train.Fit(c, model, data.train, data.test, settings)
	if bar.clear(); err != nil {
		c.note(data.notes...)
		return err
	}

	run.Notes = append(data.notes, run.Notes...)
	failure := f.writeFiles(run) // the result is still printed
	if f.JSON {
		err = c.json(fitJSON(run))
	} else {
		c.summarize(model, run)
	}
	if c.note(run.Notes...); !run.OK {
		c.complain(errors.New(run.Advice))
		err = cmp.Or(err, errReported)
	}
	return cmp.Or(failure, err)
}

// plan reads the flags that say how to fit.
func (f *fitCommand) plan(model graph.Model) (rate float64, method train.Method, err error) {
	steered := f.Rate != nil || f.Steps != nil || f.Tol != nil || f.Solver != nil
	switch {
	case f.Method == "exact" && steered:
		return 0, "", usagef("--method exact takes no steps: leave out --rate, --steps, --tol and --solver")
	case f.Method == "exact" && !model.LeastSquares:
		return 0, "", usagef("only the linear model has an exact solution: leave out --method exact")
	case f.Method == "exact":
		method = train.Exact
	case f.Method == "descent" || steered:
		method = train.Descent
	}
	if text := or(f.Rate, "auto"); text != "auto" {
		if rate, err = strconv.ParseFloat(text, 64); err != nil {
			return 0, "", usagef("--rate is %q: give a number, or auto", text)
		}
		err = checkNumber("--rate", rate, false)
	}
	return rate, method, err
}

func (f *fitCommand) writeFiles(run *train.Run) (err error) {
	if f.Save != "" && (run.Status == train.Diverged || run.Status == train.Interrupted) {
		run.Notes = append(run.Notes, fmt.Sprintf("The model was not saved to %s, because the run did not finish well.", f.Save))
	} else if f.Save != "" {
		err = run.Predictor.Save(f.Save)
	}
	if f.History != "" {
		var text bytes.Buffer
		err = cmp.Or(err, run.WriteHistory(&text), maybe.WriteFile(f.History, text.Bytes(), 0o666))
	}
	if f.Plot != "" {
		err = cmp.Or(err, chart.Losses(run).Save(f.Plot))
	}
	return err
}

func (c *console) summarize(model graph.Model, run *train.Run) {
	outcome := string(run.Status)
	if run.Status == train.StepLimit {
		outcome = "stopped, not converged,"
	}
	headline := fmt.Sprintf("%s at step %d with rate %.4g", outcome, run.Steps, run.Rate)
	if run.Status == train.Solved {
		headline = fmt.Sprintf("solved exactly; rank %d of %d", run.Rank, len(run.Weights))
	} else if !math.IsNaN(run.MaxRate) {
		headline += fmt.Sprintf(" (stable below %.4g)", run.MaxRate)
	}
	c.printf("%s\n\n", wrap("", model.Name+" model: "+headline))

	rows := [][]string{{"", "rows", "loss", ""}}
	for i, s := range []*train.Score{&run.Train, run.Test} {
		if s != nil {
			name, value := quality(*s)
			rows[0][3] = name
			rows = append(rows, []string{[]string{"train", "test"}[i], strconv.Itoa(s.Rows), short(s.Loss), short(value)})
		}
	}
	if c.table(rows); run.Status != train.Diverged {
		c.printf("\n")
		c.weights(model, run.Weights)
	}
}

func quality(s train.Score) (name string, value float64) {
	if math.IsNaN(s.Accuracy) {
		return "R²", s.R2
	}
	return "accuracy", s.Accuracy
}

func (c *console) weights(model graph.Model, weights []train.Weight) {
	const most, few = 40, 10
	if model.NoOptimum { // a network's weights say nothing one by one
		c.printf("%d weights; --json lists them\n", len(weights))
		return
	}
	shown := weights
	if len(weights) > most {
		shown = weights[:few]
	}
	rows := [][]string{{"weight", "value", "std error"}}
	for _, w := range shown {
		name := []rune(w.Name)
		if len(name) > 48 {
			name = append(name[:47], '…')
		}
		rows = append(rows, []string{string(name), short(w.Value), short(w.StdError)})
	}
	if !slices.ContainsFunc(shown, func(w train.Weight) bool { return !math.IsNaN(w.StdError) }) {
		for i := range rows {
			rows[i] = rows[i][:2]
		}
	}
	if c.table(rows); len(shown) < len(weights) {
		c.printf("and %d more; --json lists them all\n", len(weights)-len(shown))
	}
}
