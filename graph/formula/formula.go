// Package formula turns NumPy expressions into gorgonia graphs, and graphs back
// into NumPy.
//
// A formula is an expression in X (N×d), y (N), w (d), N and d, with Python's
// operators and precedence and NumPy's functions, indices and broadcasting:
//
//	mean((X @ w - y)**2) + 0.1 * sum(abs(w))
//
// It may begin with definitions, as in "r = X @ w - y; mean(r**2)", and may have
// other parameters than w: see [Param]. The whole language is described in
// docs/formulas.md.
//
// [Model] makes a model of a loss, and [ParseCurve] of an equation. [Explain] writes
// the loss and the gradient of any graph, and [DOT] draws them. An [Evaluator] works
// out further formulas beside a loss, such as a gradient derived by hand.
package formula

import (
	"errors"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/syntax"
)

// The limits of a formula.
const (
	// MaxLength is the most bytes of text.
	MaxLength = syntax.MaxLength

	maxOperations = 5_000      // primitives, before they are differentiated
	maxElements   = 25_000_000 // numbers in any stored array that is larger than X
	maxTiledWidth = 100_000    // columns of an array whose rows are never all stored
	maxOrder      = 1_000      // rows of a matrix to factor, in time that grows as the cube
	maxAxes       = 32         // of an array
	maxVariables  = 200        // parameters and givens
	maxDeclared   = 20_000_000 // numbers in all of those
)

// language is the version of the language that new models are typed in. In version
// 0, max(a, b) was maximum(a, b), and comparisons gave numbers.
const language = 1

// An Error is a fault at one place in a formula or a declaration.
type Error = syntax.Error

// ErrShape is matched by the errors that concern shapes.
var ErrShape = errors.New("the shapes do not fit")

// Model returns the model that has the given loss. Unless [Predict] says otherwise,
// one with a parameter w of d weights predicts X @ w. It is a classifier if it uses Y or K.
//
// Model reports faults of syntax and naming. Other faults need the data's sizes,
// and come from [graph.New]. Both kinds are an [*Error].
func Model(loss string, declarations ...Declaration) (graph.Model, error) {
	spec := newSpec(loss, declarations)
	keepNamed(&spec)
	return FromSpec(spec)
}

func newSpec(loss string, declarations []Declaration) graph.Spec {
	spec := graph.Spec{Kind: "formula", Loss: loss, Language: language}
	for _, declare := range declarations {
		declare(&spec)
	}
	return spec
}

// FromSpec is like [Model], for one that was saved.
func FromSpec(spec graph.Spec) (graph.Model, error) {
	t, err := parseLoss(spec)
	if err != nil {
		return graph.Model{}, err
	}
	var apart []string
	if t.usesFeatures() {
		apart = each(spec.Columns, unquoted)
	}
	return graph.Model{
		Name: "formula", Build: spec.Describes(t.build), Apart: apart,
		Classifier: t.uses(classNames), NoData: t.noData(),
		Hides: slices.DeleteFunc([]string{"X", "y"}, func(name string) bool {
			return !slices.ContainsFunc(t.variables, func(v variable) bool { return v.name == name })
		}),
	}, nil
}
