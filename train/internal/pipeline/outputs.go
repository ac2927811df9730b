package pipeline

import (
	"errors"
	"fmt"
	"slices"

	"github.com/descent/descent/graph"
)

// CheckShape reports a prediction that cannot be scored or served.
func (p *Pipeline) CheckShape(g *graph.Graph, rows int) error {
	shape, classes := append(g.Prediction.Shape(), 1, 1), len(p.Schema.Target.Levels)
	columns := shape[1]
	switch {
	case shape[0] != rows:
		return fmt.Errorf("the prediction has shape %v: its first axis must run over the %d rows", g.Prediction.Shape(), rows)
	case classes > 0 && (g.Prediction.Dims() > 2 || columns != classes && (columns != 1 || classes != 2)):
		return fmt.Errorf("the prediction has shape %v: a classifier needs one number for each row and class, or with two classes for each row", g.Prediction.Shape())
	}
	return nil
}

// HasR2 reports whether the model estimates one number for each of its targets.
func (p *Pipeline) HasR2() bool {
	s := p.Structure
	oneEach := len(s.Outputs) == 0 && p.Targets == 1 || slices.Equal(s.Outputs, []int{p.Targets})
	return s.Estimates && !p.Model.Classifier && oneEach
}

// Shifts reports whether the model can move all its predictions at once, so that R²
// is about the target's mean. A curve is taken to, and so is a network on a grid or raw inputs.
func (p *Pipeline) Shifts() bool {
	return p.Scaler.Intercept || p.Structure.ByColumns || p.Structure.Form != graph.Table
}

// ErrNotProbabilities is the error for a classifier that predicts something else.
var ErrNotProbabilities = errors.New("a classifier must predict probabilities, and these are not between 0 and 1: apply a sigmoid or a softmax")

// IsProbability allows for rounding, and for the NaN of a run that has diverged.
func IsProbability(p float64) bool { return !(p < 0 || p > 1+1e-9) }

// AreProbabilities reports whether [IsProbability] holds for all the numbers.
func AreProbabilities(numbers []float64) bool {
	return !slices.ContainsFunc(numbers, func(p float64) bool { return !IsProbability(p) })
}
