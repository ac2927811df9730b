// Package model holds a fitted model. A [Predictor] takes rows of features, and gives
// predictions and scores. [Predictor.Save] and [Load] keep it in a file.
//
// train.Fit makes one. Package train has the same names for the types here, so most
// programs need not import this package.
package model

import (
	"cmp"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/pipeline"
)

// A Predictor is a fitted model, with all that it takes to apply it to new rows.
// It is safe for concurrent use.
type Predictor struct {
	pipe    pipeline.Pipeline
	weights []float64 // as trained
	state   []float64 // see [graph.Scope.State]
	status  Status    // of the run that gave them

	blocks [mostBlockRows + 1]sync.Pool // compiled models for any goroutine to borrow, by their number of rows
	trial  func() (pipeline.Trial, error)
}

// Parts are what a [Predictor] is made of. Only package train has a use for them.
type Parts struct {
	pipeline.Pipeline
	Weights, State []float64
	Status         Status
}

// New returns the predictor that has these parts. It keeps their memory.
func New(parts Parts) *Predictor {
	p := &Predictor{pipe: parts.Pipeline, weights: parts.Weights, state: parts.State, status: parts.Status}
	p.trial = sync.OnceValues(p.tryRows)
	return p
}

// PartsOf is the inverse of [New].
func PartsOf(p *Predictor) Parts { return Parts{p.pipe, p.weights, p.state, p.status} }

// A Status says why training ended.
type Status string

// The statuses.
const (
	Converged   Status = "converged"   // the loss is within the tolerance of the least possible
	StepLimit   Status = "step-limit"  // the steps ran out, or more would not help, as when there is no minimum
	EarlyStop   Status = "early-stop"  // a network stopped improving on its validation set
	Diverged    Status = "diverged"    // the loss grew, and the weights mean nothing
	Interrupted Status = "interrupted" // the context was cancelled
	Solved      Status = "exact"       // least squares was solved without descent
)

// Schema says which columns the model needs. The table package reads a file to
// match it.
func (p *Predictor) Schema() datasets.Schema { return p.pipe.Schema }

// Unconverged reports whether training stopped before it was shown to have reached
// the optimum. A network has none, so it is enough that it took all its steps.
func (p *Predictor) Unconverged() bool {
	return p.status == Interrupted || p.status == StepLimit && !p.pipe.Structure.Network
}

// Estimates reports whether the model's prediction is one of its target. That of a
// typed loss may be a log or a score, or missing, unless it was told what to predict.
func (p *Predictor) Estimates() bool { return p.pipe.Structure.Estimates }

// Residuals returns the targets less their predictions. If the loss compares a function of the
// two, as a curve with log(y) on its left does, it applies that first, and reports so.
func (p *Predictor) Residuals(targets, predicted []float64) (residuals []float64, ofFunction bool) {
	return floats.SubTo(make([]float64, len(targets)), p.pipe.Response(targets), p.pipe.Response(predicted)), p.pipe.Structure.Response != nil
}

// Uses returns the inputs that the model looks at. A curve looks only at those that
// it names.
func (p *Predictor) Uses() []datasets.Column {
	return slices.DeleteFunc(slices.Clone(p.pipe.Schema.Inputs), func(c datasets.Column) bool {
		return p.pipe.Structure.ByColumns && !slices.ContainsFunc(c.Features(), func(name string) bool { return slices.Contains(p.pipe.Structure.Columns, name) })
	})
}

// build returns the fitted model's graph on data.
func (p *Predictor) build(data graph.Data, options ...fused.Option) (*graph.Graph, error) {
	g, err := graph.New(p.pipe.Unpenalised(), data, options...)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(g.SetWeights(p.weights), g.SetState(p.state)); err != nil {
		return nil, err
	}
	return g, nil
}
