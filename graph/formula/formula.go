// Package formula turns NumPy expressions into gorgonia graphs, and graphs back
// into NumPy.
//
// A formula is an expression in X (N×d), y (N), w (d), N and d, with Python's
// operators and precedence and NumPy's functions and broadcasting:
//
//	mean((X @ w - y)**2) + 0.1 * sum(abs(w))
//
// It may begin with definitions, as in "r = X @ w - y; mean(r**2)". The whole
// language is described in docs/gradients.md.
package formula

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
)

// The limits of a formula.
const (
	maxLength     = 10_000     // bytes of text
	maxNesting    = 100        // brackets, signs and powers inside one another
	maxOperations = 5_000      // nodes of the graph, before it is differentiated
	maxElements   = 25_000_000 // numbers in any matrix that is larger than X
)

// Model returns the model that predicts X @ w and has the given loss. It
// reports faults of syntax and naming. Faults of shape need the data's sizes,
// and come from [graph.New]. Both kinds are an [*Error].
func Model(loss string) (graph.Model, error) {
	e, err := parse(loss)
	if err != nil {
		return graph.Model{}, err
	}
	if !e.sloped {
		return graph.Model{}, e.errorf("the loss has no slope in w: use w, and not only inside a comparison or sign")
	}
	build := func(s *graph.Scope) (prediction, loss *G.Node) {
		b := newBuilder(s)
		v := b.build(e, nil)
		if len(v.shape) > 0 {
			panic(e.shapeErrorf("the loss has shape %s, but must be one number: put it inside mean() or sum()", b.describe(v.shape)))
		}
		return G.Must(graph.Predict(s.X, b.w)), v.node
	}
	return graph.Model{Name: "formula", Build: graph.Spec{Kind: "formula", Loss: loss}.Describes(build)}, nil
}

// Gradient evaluates a gradient that was derived by hand, at the weights w.
// If the formula's shapes do not fit together, or the result's is not that of
// w, the error matches [ErrShape].
func Gradient(gradient string, d graph.Data, w []float64) ([]float64, error) {
	e, err := parse(gradient)
	if err != nil {
		return nil, err
	}
	build := func(s *graph.Scope) (prediction, loss *G.Node) {
		b := newBuilder(s)
		v := b.build(e, nil)
		if !slices.Equal(v.shape, shape{features}) {
			panic(e.shapeErrorf("the gradient %s, but must be a vector of %d like w: %s",
				b.predicate(v.shape), s.Features(), gradientHint(v.shape)))
		}
		return v.node, G.Must(G.Sum(b.w)) // a graph must have some loss
	}
	g, err := graph.New(graph.Model{Build: build}, d)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	if len(w) != len(g.Weights) {
		return nil, fmt.Errorf("there are %d weights for the %d columns of X: give one for each", len(w), len(g.Weights))
	}
	copy(g.Weights, w)
	return g.Eval(g.Prediction)
}

func gradientHint(s shape) string {
	switch {
	case !slices.Contains(s, features) && slices.Contains(s, rows):
		return "is X.T @ missing in front?"
	case !slices.Contains(s, features):
		return "it needs a slope for each weight"
	case slices.Contains(s, unit):
		return "flatten it with .ravel()"
	case slices.Contains(s, rows):
		return "sum it over the rows"
	}
	return "is @ w missing?"
}

// ErrShape is matched by the errors that concern shapes.
var ErrShape = errors.New("the shapes do not fit")
