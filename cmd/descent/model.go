package main

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

type modelFlags struct {
	Model      *string   `enum:"${models}" placeholder:"linear" xor:"model" help:"One of ${models}."`
	Loss       *string   `placeholder:"FORMULA" xor:"model" help:"A loss in X, y, w and columns by name, in NumPy's notation, in place of --model; or @FILE."`
	Curve      *string   `placeholder:"EQUATION" xor:"model" help:"Least squares on named columns, such as 'y = a * exp(-b * t)'; or @FILE."`
	Predict    *string   `placeholder:"FORMULA" help:"What a typed model predicts, such as exp(X @ w) (default: X @ w)."`
	Param      []string  `placeholder:"W:d,5" sep:"none" help:"A parameter of --loss, with sizes that are numbers, N, d or K; repeat it for more (default: w:d)."`
	Given      []string  `placeholder:"A:4,4" sep:"none" help:"A constant for --loss: seeded random numbers, or a value such as 'reg = 0.1'; repeat it for more."`
	Hidden     []int     `placeholder:"64" help:"Sizes of the mlp's hidden layers, such as 64,32."`
	Activation *string   `enum:"tanh,relu,sigmoid" placeholder:"tanh" help:"Or relu or sigmoid, for the mlp."`
	Classify   *bool     `negatable:"" help:"Whether the mlp classifies (default: if the target is text, or has two values)."`
	Delta      *strength `placeholder:"auto" help:"Residual at which the Huber loss turns straight."`
	L1         *strength `name:"l1" placeholder:"0" help:"Add this times the weights' sizes to the loss; or auto."`
	L2         *strength `name:"l2" placeholder:"λ" help:"Add this times the squared weights; or auto (default: 0, or auto for a classifier that has no optimum)."`

	typed func() (string, []formula.Declaration, error) // see loss
}

// model returns the one that the flags describe. A typed loss also gets the given declarations.
func (f *modelFlags) model(columns ...formula.Declaration) (graph.Model, error) {
	spec := graph.Spec{Kind: or(f.Model, "linear")}
	switch {
	case f.Loss != nil, f.Curve != nil:
		spec = graph.Spec{Kind: "formula"}
	case spec.Kind == "huber":
		spec.Delta = max(0, float64(or(f.Delta, auto)))
	case spec.Kind == "mlp":
		if spec.Hidden, spec.Activation = f.Hidden, graph.Activation(or(f.Activation, "tanh")); f.Hidden == nil {
			spec.Hidden = []int{64}
		}
	}
	var err error
	switch {
	case spec.Kind != "mlp" && (f.Hidden != nil || f.Activation != nil || f.Classify != nil):
		err = usagef("--hidden, --activation and --classify need --model mlp")
	case len(f.Hidden) > maxLayers || slices.ContainsFunc(f.Hidden, func(n int) bool { return n < 1 || n > maxWidth }):
		err = usagef("--hidden takes up to %d sizes, each from 1 to %d", maxLayers, maxWidth)
	case f.Loss == nil && len(f.Param)+len(f.Given) > 0:
		err = usagef("--param and --given need --loss")
	case spec.Kind != "formula" && f.Predict != nil:
		err = usagef("--predict needs --loss or --curve")
	case spec.Kind != "huber" && f.Delta != nil:
		err = usagef("--delta needs --model huber")
	}
	if err = cmp.Or(err, f.Delta.check("--delta", false), f.L1.check("--l1", true), f.L2.check("--l2", true)); err != nil {
		return graph.Model{}, err
	}
	var model graph.Model
	switch {
	case f.Curve != nil: // the rest of it needs the data's columns
	case f.Loss != nil:
		model, err = f.typedModel(columns)
	default:
		model, err = train.BuiltIn(spec)
	}
	if f.Classify != nil {
		model.Classifier, model.MayClassify = *f.Classify, false
	}
	return f.penalised(model), err
}

func (f *modelFlags) penalised(model graph.Model) graph.Model {
	model.L1 = float64(or(f.L1, 0))
	if f.L2 != nil {
		model.L2 = cmp.Or(float64(*f.L2), train.None)
	}
	return model
}

func (f *modelFlags) typedModel(columns []formula.Declaration) (graph.Model, error) {
	loss, declarations, err := f.loss()
	if err != nil {
		return graph.Model{}, err
	}
	return formula.Model(loss, append(declarations, columns...)...)
}

func (f *modelFlags) needs() (*formula.Needs, error) {
	loss, declarations, err := f.loss()
	if err != nil {
		return nil, err
	}
	needs, err := formula.NeedsOf(loss, declarations...)
	return &needs, err
}

// loss returns the text of a typed one, and its declarations. It reads any file only once, since that may be a pipe.
func (f *modelFlags) loss() (string, []formula.Declaration, error) {
	if f.typed == nil {
		loss, lossErr := readFormula(*f.Loss)
		declarations, err := f.declarations()
		f.typed = func() (string, []formula.Declaration, error) {
			return loss, slices.Clip(declarations), cmp.Or(lossErr, err)
		}
	}
	return f.typed()
}

func (f *modelFlags) declarations() (declarations []formula.Declaration, err error) {
	for _, text := range f.Param {
		declarations = append(declarations, formula.Param(text))
	}
	for _, text := range f.Given {
		declarations = append(declarations, formula.Given(text))
	}
	if f.Predict == nil {
		return declarations, nil
	}
	prediction, err := readFormula(*f.Predict)
	return append(declarations, formula.Predict(prediction)), err
}

// files returns those that the model's formulas, and any others, are read from.
func (f *modelFlags) files(others ...string) (paths []string) {
	for _, text := range []*string{f.Loss, f.Curve, f.Predict} {
		if text != nil {
			others = append(others, *text)
		}
	}
	for _, text := range others {
		if path, isFile := strings.CutPrefix(text, "@"); isFile {
			paths = append(paths, path)
		}
	}
	return paths
}

// readFormula returns a flag's text or, for @FILE, what that holds.
func readFormula(text string) (string, error) {
	path, isFile := strings.CutPrefix(text, "@")
	if !isFile {
		return text, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", usagef("cannot read the formula: %w", err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, formula.MaxLength+1))
	switch {
	case err != nil:
		return "", usagef("cannot read the formula: %w", err)
	case len(content) > formula.MaxLength:
		return "", usagef("%s is longer than a formula's limit of %d bytes: check that it is the right file", path, formula.MaxLength)
	}
	return string(content), nil
}

const maxLayers, maxWidth = 50, 100_000
