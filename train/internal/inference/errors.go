// Package inference says how well the data determines a fit. [Of] takes a design and the outcome
// of a run, and finds the covariance of the weights. That gives their standard errors, and the
// confidence band of a fitted curve.
package inference

import (
	"context"
	"errors"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/start"
)

// The kinds of standard error.
const (
	Classical      = "classical"
	InverseHessian = "inverse Hessian"
	Sandwich       = "sandwich"
)

// A Weighting says what the weights of the rows mean.
type Weighting int

// The weightings.
const (
	Counts     Weighting = iota // a row stands for so many equal rows
	Precisions                  // a row is one observation, with so much precision, exposure or so many trials
	ErrorBars                   // a row is one observation, whose weight is 1/σ²
)

// Options say what the errors may assume.
type Options struct {
	// Kind is Classical to take the model's word for its noise, Sandwich not to, or empty for whichever suits it.
	Kind      string
	Weighting Weighting
}

// observations returns how many a set has.
func (o Options) observations(set *datasets.Set) float64 {
	if o.Weighting == Counts {
		return set.Count()
	}
	return float64(set.Rows())
}

// An Estimate is a weight as it is reported. What is unknown is NaN.
type Estimate struct {
	Value, StdError float64
	Low, High       float64 // of the 95% interval, which may be endless
	P               float64 // two-sided, for a weight of zero
}

// Errors are the standard errors of a fit. If it has none, only Notes is set, and may say why.
type Errors struct {
	Kind      string
	Estimates []Estimate
	Notes     message.Notes

	covariance covariance // of the weights as trained; nil if there can be no band
}

// estimate fills in the Estimates.
func (e *Errors) estimate(values []float64, spreads []spread) {
	var width float64
	for j, s := range spreads {
		if j == 0 || s.freedom != spreads[j-1].freedom {
			width = s.width()
		}
		margin := width * s.stdError
		e.Estimates = append(e.Estimates, Estimate{values[j] + 0, s.stdError, values[j] - margin, values[j] + margin, s.p(values[j])})
	}
}

// keep lets the errors give bands, if the fit may be a curve in one input. Any other is
// spared the memory that a covariance holds on to.
func (e *Errors) keep(p *design.Problem, c covariance) {
	if len(p.Train.Inputs) == 1 || p.Structure.ByColumns {
		e.covariance = c
	}
}

// Of returns the errors of a run that has converged, which began at from.
func Of(ctx context.Context, d *design.Design, run journal.Outcome, from start.Start, o Options) (e Errors, err error) {
	isCurve := d.Structure.ByColumns && d.HasJacobian() && !d.Model.HasPenalty()
	if run.Reason != minimize.Converged || d.Model.NoData {
		return e, nil
	}
	squares, err := d.Solved(ctx)
	switch {
	case err != nil:
	case squares.Solution != nil:
		return OfLeastSquares(ctx, &d.Problem, squares, d.InOwnUnits(run.Weights), o)
	case isCurve && o.Kind != Sandwich:
		e, err = ofCurve(ctx, d, run, from, o)
	default:
		e, err = ofHessian(ctx, d, run, o)
	}
	if err != nil && errors.Is(err, ctx.Err()) {
		return withheld(message.New("the work on them was interrupted")), nil
	}
	return e, err
}

// withheld returns no errors, with a note that gives the reason.
func withheld(reason message.Text) (e Errors) {
	e.Notes.Add("There are no standard errors, because %v.", reason)
	return e
}
