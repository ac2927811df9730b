// Package model holds a fitted model. A [Predictor] takes rows of features, and gives
// predictions and scores. [Predictor.Save] and [Load] keep it in a file.
//
// train.Fit makes one. Package train has the same names for the types here, so most
// programs need not import this package.
package model

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/pipeline"
)

// A Predictor is a fitted model, with all that it takes to apply it to new rows.
// It is safe for concurrent use.
type Predictor struct {
	pipe    pipeline.Pipeline
	weights []float64 // as trained; nil if the predictor is in float32
	state   []float64 // see [graph.Scope.State]
	narrow  *narrow   // or else nil
	status  Status    // of the run that gave them

	params *graph.Params // in the same memory
	serve  *graph.Func
	trial  func() (pipeline.Trial, error)
}

type narrow struct{ weights, state []float32 }

// Parts are what a [Predictor] is made of. Only package train and the command have a use for them.
type Parts struct {
	pipeline.Pipeline
	Weights, State []float64
	Status         Status
}

// New returns the predictor that has these parts. It keeps their memory.
func New(parts Parts) *Predictor {
	p := &Predictor{pipe: parts.Pipeline, weights: parts.Weights, state: parts.State, status: parts.Status}
	p.pipe.Structure = p.pipe.Structure.Alone()
	p.params = graph.ParamsOf(p.weights, p.state, p.pipe.Seed)
	p.serve, p.trial = p.function(withoutLosses), sync.OnceValues(p.tryRows)
	return p
}

// PartsOf is the inverse of [New].
func PartsOf(p *Predictor) Parts {
	if p.narrow != nil {
		return Parts{p.pipe, converted[float64](p.narrow.weights), converted[float64](p.narrow.state), p.status}
	}
	return Parts{p.pipe, p.weights, p.state, p.status}
}

// Float32 returns the model with its weights in that type, which halves their memory and makes a
// network's predictions about twice as fast. They then have about seven digits. [Predictor.Score]
// still computes in float64, on a copy.
func (p *Predictor) Float32() *Predictor {
	if p.narrow != nil {
		return p
	}
	trial, err := p.trial()
	n := &Predictor{pipe: p.pipe, narrow: &narrow{converted[float32](p.weights), converted[float32](p.state)}, status: p.status}
	n.params = graph.ParamsOf(n.narrow.weights, n.narrow.state, p.pipe.Seed)
	n.serve, n.trial = n.function(withoutLosses), func() (pipeline.Trial, error) { return trial, err }
	return n
}

// wide returns p, or its copy in float64.
func (p *Predictor) wide() *Predictor {
	if p.narrow == nil {
		return p
	}
	return New(PartsOf(p))
}

func converted[To, From kernel.Float](numbers []From) []To {
	return kernel.Convert(make([]To, len(numbers)), numbers)
}

// Tensors returns the weights and the running statistics, as trained, under the names that the
// model gave them. They are the predictor's own memory, and only to be read.
func (p *Predictor) Tensors() ([]*graph.Tensor, error) {
	g, err := p.build(p.pipe.ZeroData(fewestRows))
	if err != nil {
		return nil, err
	}
	return g.Tensors(), nil
}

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
	return graph.NewOn(p.params, p.pipe.Unpenalised(), data, options...)
}
