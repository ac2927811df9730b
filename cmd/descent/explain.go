package main

import (
	"cmp"

	"github.com/alecthomas/kong"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/atomicfile"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

type explainCommand struct {
	modelFlags `group:"Model"`
	Intercept  bool `group:"Model" negatable:"" help:"X has an intercept, which --l2 spares."`

	Dot  dotFlag `group:"Output" help:"Print the graph for Graphviz or, given a FILE, write it there."`
	JSON bool    `group:"Output" help:"Print the result as JSON."`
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
	descent explain --dot | dot -Tsvg > graph.svg`
}

func (e *explainCommand) Run(c *console) error {
	model, err := e.model()
	if e.Dot != "-" {
		err = cmp.Or(err, checkOutputs(nil, "", string(e.Dot)))
	} else if e.JSON {
		err = usagef("--dot and --json cannot both be printed: give --dot a file")
	}
	if err != nil {
		return err
	}
	flags := dataFlags{Intercept: &e.Intercept}
	source, err := flags.load(c, "synthetic", model)
	if err != nil {
		return err
	}
	data, err := train.Data(model, source.train, flags.prepare("synthetic", train.Settings{}))
	if err != nil {
		return err
	}
	g, err := graph.New(model, data)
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

func (e *explainCommand) print(c *console, g *graph.Graph) error {
	explanation, err := formula.Explain(g)
	if err != nil {
		return err
	}
	if e.JSON {
		gradient := map[string]string{}
		for i, param := range g.Params {
			gradient[param.Name()] = explanation.Gradients[i]
		}
		return c.json(map[string]any{"loss": explanation.Loss, "gradient": gradient, "shared": append([]string{}, explanation.Shared...)})
	}
	if len(explanation.Shared) > 0 {
		c.printf("with\n")
	}
	for _, definition := range explanation.Shared {
		c.printf("  %s\n", definition)
	}
	c.printf("loss\n  %s\n", explanation.Loss)
	for i, param := range g.Params {
		c.printf("gradient for %s\n  %s\n", param.Name(), explanation.Gradients[i])
	}
	return nil
}
