package main

import (
	"errors"

	"github.com/alecthomas/kong"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/atomicfile"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/graph/gradcheck/homework"
)

type explainCommand struct {
	Data string `arg:"" optional:"" name:"data-or-code" help:"Data, for its sizes or a curve's columns (default: synthetic). Or else a Python file or a notebook."`

	runFlag    `group:"Model"`
	modelFlags `group:"Model"`
	Intercept  *bool `group:"Model" negatable:"" help:"X has an intercept, which penalties spare (default: yes, unless DATA is synthetic)."`

	Hessian bool    `group:"Output" help:"Print the Hessian too: as a matrix if it has a formula, or else its product with v."`
	LaTeX   bool    `group:"Output" name:"latex" help:"Print the formulas as LaTeX."`
	Dot     dotFlag `group:"Output" help:"Print the graph for Graphviz or, given a FILE, write it there."`
	JSON    bool    `group:"Output" help:"Print the result as JSON."`
}

// A dotFlag is a file's name, or "-" if the flag came without one.
type dotFlag string

func (*dotFlag) IsBool() bool { return true }

func (d *dotFlag) Decode(ctx *kong.DecodeContext) error {
	if *d = "-"; ctx.Scan.Peek().IsValue() {
		return ctx.Scan.PopValueInto("file", (*string)(d))
	}
	return nil
}

func (*explainCommand) Help() string {
	return `Examples:

	descent explain --model logistic --l2 0.1
	descent explain --loss 'mean(log1p((X @ w - y)**2))'
	descent explain --model logistic --hessian --latex
	descent explain --curve 'y = a * exp(-b * t)'
	descent explain losses.py --run @check.py
	descent explain --dot | dot -Tsvg > graph.svg`
}

func (e *explainCommand) Run(c *console, command *kong.Context) error {
	var err error
	if e.Dot != "-" {
		err = checkOutputs(append(e.files(or(e.Code, "")), e.Data), nil, string(e.Dot))
	} else if e.JSON || e.LaTeX || e.Hessian {
		err = usagef("--dot cannot be printed together with --json, --latex or --hessian: give --dot a file")
	}
	if err != nil {
		return err
	}
	g, err := e.graph(c, command)
	if err != nil {
		return err
	}
	if e.Dot != "" {
		text, err := formula.DOT(g)
		if err == nil && e.Dot == "-" {
			c.printf("%s", text)
			return nil
		} else if err == nil {
			err = atomicfile.Write(string(e.Dot), []byte(text))
		}
		if err != nil {
			return err
		}
	}
	return e.print(c, g)
}

func (e *explainCommand) graph(c *console, command *kong.Context) (*graph.Graph, error) {
	if homework.IsFile(e.Data) || e.Code != nil {
		return e.graphOfFile(command)
	}
	flags := dataFlags{seedFlag: seedFlag{1}, Intercept: e.Intercept}
	j, data, err := newInspection(c, e.Data, &e.modelFlags, &flags)
	if err != nil {
		return nil, err
	}
	data.Units = graph.Units{} // a formula is for any data, and gradcheck takes it so
	g, err := graph.New(j.model, data)
	if errors.Is(err, formula.ErrShape) {
		c.note(j.describeX(e.Data, data)...)
	}
	if err == nil {
		c.note(j.notes...)
	}
	return g, err
}

func (e *explainCommand) print(c *console, g *graph.Graph) error {
	explain := formula.Explain
	if e.Hessian {
		explain = formula.ExplainHessian
	}
	explanation, err := explain(g)
	switch {
	case err != nil:
		return err
	case e.JSON:
		return c.json(e.json(g, explanation))
	case e.LaTeX:
		c.printf("%s", explanation.LaTeX)
	default:
		c.printf("%s", explanation.Text)
	}
	return nil
}

func (e *explainCommand) json(g *graph.Graph, explanation formula.Explanation) any {
	gradient := map[string]string{}
	for i, param := range g.Params {
		gradient[param.Name()] = explanation.Gradients[i]
	}
	out := map[string]any{"loss": explanation.Loss, "gradient": gradient, "shared": append([]string{}, explanation.Shared...)}
	if e.Hessian {
		out["hessian"], out["directions"] = explanation.Hessian, append([]string{}, explanation.Directions...)
	}
	if e.LaTeX {
		out["latex"] = explanation.LaTeX
	}
	return out
}
