package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/train/chart"
)

type gradcheckCommand struct {
	Inputs []string `arg:"" optional:"" name:"data-or-code" help:"Data: synthetic (the default), housing, a file, or - for standard input. Or else Python files, notebooks, or folders of them."`

	runFlag    `group:"Check"`
	Hand       *string `group:"Check" placeholder:"FORMULA" help:"Your gradient, in NumPy's notation; for several parameters, define dNAME for each (default: the model's own)."`
	Hessian    *string `group:"Check" placeholder:"FORMULA" help:"Your Hessian, for one vector or scalar parameter."`
	At         string  `group:"Check" default:"random" help:"Or zero, or values such as 'x = [-1.2, 1]; s = 3': where to check."`
	modelFlags `group:"Model"`
	dataFlags  `group:"Data"`

	Plot string `group:"Output" placeholder:"FILE" help:"Draw the error against the difference step: .png, .svg or .pdf."`
	JSON bool   `group:"Output" help:"Print the result as JSON."`
}

func (*gradcheckCommand) Help() string {
	return `Exits with status 1 if the gradients disagree. Examples:

	descent gradcheck --hand '2/N * X.T @ (X @ w - y)'
	descent gradcheck --loss 'sum(exp(X @ w))' --hand 'X.T @ exp(X @ w)'
	descent gradcheck --param x:3 --loss 'x @ x' --hessian '2 * eye(3)'
	descent gradcheck housing --model huber

A network of two layers. X is N×d, and the hand sees the loss's definitions:

	descent gradcheck --param W1:d,5 --param b1:5 --param w2:5 \
	  --loss 'H = tanh(X @ W1 + b1); r = H @ w2 - y; mean(r**2)' \
	  --hand 'dr = 2/N * r; dw2 = H.T @ dr
	    dZ = outer(dr, w2) * (1 - H**2)
	    dW1 = X.T @ dZ; db1 = sum(dZ, axis=0)'

A Python file as it is, or a folder of them. Each dNAME is checked against NAME:

	descent gradcheck layers.py --run 'x = np.random.randn(4, 5)
	out, cache = relu_forward(x); dout = np.random.randn(*out.shape)
	dx = relu_backward(dout, cache)'
	descent gradcheck submissions --run @check.py`
}

func (g *gradcheckCommand) Run(c *console, command *kong.Context) error {
	if len(g.Inputs) > 1 || g.Code != nil || slices.ContainsFunc(g.Inputs, isCode) {
		return g.checkFiles(c, command)
	}
	report, notes, err := g.check(c, strings.Join(g.Inputs, ""))
	defer c.note(notes...)
	if err != nil {
		if g.JSON && c.Err() == nil {
			err = cmp.Or(c.json(faultJSON{Error: message.ErrorIn(c, err)}), err)
		}
		return err
	}
	if g.Plot != "" {
		err = chart.Differences(report).Save(g.Plot)
	}
	if g.JSON {
		err = cmp.Or(err, c.json(gradcheckJSON(report)))
	} else {
		c.printf("%s", printableLines(report.String()))
	}
	if !report.OK {
		err = cmp.Or(err, errReported)
	}
	return err
}

func (g *gradcheckCommand) check(c *console, name string) (report *gradcheck.Report, notes []string, err error) {
	settings, err := g.settings()
	inputs := append(g.files(or(g.Hand, ""), or(g.Hessian, ""), g.At), name, g.Test)
	if err := cmp.Or(err, checkOutputs(inputs, []string{g.Plot})); err != nil {
		return nil, nil, err
	}
	j, data, err := newInspection(c, name, &g.modelFlags, &g.dataFlags)
	if err != nil {
		return nil, j.notes, err
	}
	if settings.Hand != "" {
		data.Units = graph.Units{} // so that a network is the one that explain prints
	}
	report, err = gradcheck.Check(c, j.model, data, settings)
	if errors.Is(err, formula.ErrShape) || err == nil && report.Misshapen {
		notes = j.describeX(name, data)
	}
	if errors.Is(err, gradcheck.ErrNoHessian) {
		err = usageError{err}
	}
	return report, append(notes, j.notes...), err
}

func (g *gradcheckCommand) settings() (gradcheck.Settings, error) {
	s := gradcheck.Settings{AtZero: g.At == "zero", Seed: g.Seed, Steps: g.Plot != ""}
	var faults [3]error
	s.Hand, faults[0] = optionalFormula("--hand", g.Hand)
	s.Hessian, faults[1] = optionalFormula("--hessian", g.Hessian)
	if g.At != "zero" && g.At != "random" {
		s.At, faults[2] = optionalFormula("--at", &g.At)
	}
	return s, cmp.Or(faults[:]...)
}

func optionalFormula(flag string, value *string) (string, error) {
	if value == nil {
		return "", nil
	}
	text, err := readFormula(*value)
	if err == nil && strings.TrimSpace(text) == "" {
		err = usagef("%s is empty: give a formula, or leave it out", flag)
	}
	return text, err
}
