package main

import (
	"cmp"
	"strings"

	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/train"
	"github.com/descent/descent/train/chart"
)

type gradcheckCommand struct {
	Data string `arg:"" default:"synthetic" help:"synthetic (the default), housing, a file, or - for standard input."`

	Hand       *string `group:"Check" placeholder:"FORMULA" help:"Your gradient, in NumPy's notation (default: the model's own)."`
	At         string  `group:"Check" enum:"zero,random" default:"random" help:"Or zero: the weights to check at."`
	modelFlags `group:"Model"`
	dataFlags  `group:"Data"`

	Plot string `group:"Output" placeholder:"FILE" help:"Draw the error against the difference step: .png, .svg or .pdf."`
	JSON bool   `group:"Output" help:"Print the result as JSON."`
}

func (*gradcheckCommand) Help() string {
	return `Exits with status 1 if the gradients disagree. Examples:

	descent gradcheck --hand '2/N * X.T @ (X @ w - y)'
	descent gradcheck --loss 'sum(exp(X @ w))' --hand 'X.T @ exp(X @ w)'
	descent gradcheck housing --model huber`
}

func (g *gradcheckCommand) Run(c *console) error {
	model, err := g.model()
	if g.Hand != nil && strings.TrimSpace(*g.Hand) == "" {
		err = usagef("--hand is empty: give a formula, or leave it out to check the model's own")
	}
	if err := cmp.Or(err, checkOutputs([]string{g.Data, g.Test}, []string{g.Plot})); err != nil {
		return err
	}
	source, err := g.load(c, g.Data, model)
	if err != nil {
		return err
	}
	defer c.note(source.notes...)
	data, err := train.Data(model, source.train, g.prepare(g.Data, train.Settings{}))
	if err != nil {
		return err
	}
	report, err := gradcheck.Check(c, model, data, gradcheck.Settings{Hand: or(g.Hand, ""), AtZero: g.At == "zero", Seed: g.Seed, Steps: g.Plot != ""})
	if err != nil {
		return err
	}
	if g.Plot != "" {
		err = chart.Differences(report).Save(g.Plot)
	}
	if g.JSON {
		err = cmp.Or(err, c.json(gradcheckJSON(report)))
	} else {
		for line := range strings.Lines(report.String()) {
			c.printf("%s\n", printable(strings.TrimSuffix(line, "\n")))
		}
	}
	if !report.OK {
		err = cmp.Or(err, errReported)
	}
	return err
}
