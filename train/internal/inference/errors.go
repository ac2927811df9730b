// Package inference says how well the data determines a fit. [Of] takes a design and the outcome
// of a run, and finds the covariance of the weights. That gives their standard errors, and the
// confidence band of a fitted curve.
package inference

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/interrupt"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/internal/start"
	"github.com/descent/descent/train/lstsq"
)

// The kinds of standard error.
const (
	Classical      = "classical"
	InverseHessian = "inverse Hessian"
	Sandwich       = "sandwich"
)

// Errors are the standard errors of a fit. If it has none, only Notes is set, and may say why.
type Errors struct {
	Kind      string
	StdErrors []float64
	// Weights is set if the errors are those of other weights than the fit's, which predict the same.
	Weights []float64
	Notes   message.Notes

	// distribution is that of a weight's error over its standard error.
	distribution interface {
		Quantile(p float64) float64
		CDF(x float64) float64
	}
	covariance covariance // of the weights as trained; nil if there can be no band
}

// Margin returns half the width of a 95% interval, in standard errors.
func (e *Errors) Margin() float64 { return e.distribution.Quantile(0.975) }

// P returns the two-sided p-value of a weight of zero, given an estimate and its standard error.
func (e *Errors) P(value, stdError float64) float64 {
	ratio := math.Abs(value / stdError)
	if math.IsNaN(ratio) {
		return ratio
	}
	return 2 * e.distribution.CDF(-ratio)
}

// keep lets the errors give bands, if the fit may be a curve in one input. Any other is
// spared the memory that a covariance holds on to.
func (e *Errors) keep(p *design.Problem, c covariance) {
	if len(p.Train.Inputs) == 1 || p.Structure.ByColumns {
		e.covariance = c
	}
}

// Of returns the errors of a run that has converged, which began at from.
func Of(ctx context.Context, d *design.Design, o journal.Outcome, from start.Start) (e Errors, err error) {
	switch {
	case o.Reason != minimize.Converged, d.Model.NoData:
		return e, nil
	case d.Squares.Solution != nil:
		return OfLeastSquares(&d.Problem, d.Squares.Solution), nil
	case d.Structure.ByColumns && d.HasJacobian() && !d.Model.HasPenalty() && !o.Verdict.AtKink:
		return ofCurve(d, o.State, from), nil
	}
	if reason := obstacle(d, o); reason != "" {
		return withheld(reason), nil
	}
	e, err = ofHessian(ctx, d, o)
	switch {
	case err != nil && errors.Is(err, ctx.Err()):
		return withheld("the work on them was interrupted"), nil
	case err == nil && e.Kind != "" && d.Structure.Spec.Kind == "poisson":
		err = interrupt.Ignore(ctx, e.noteDispersion(d, o))
	}
	return e, err
}

// withheld returns no errors, with a note that gives the reason.
func withheld(reason string) (e Errors) {
	e.Notes.Add("There are no standard errors, because %s.", reason)
	return e
}

// OfLeastSquares returns the classical errors of an exact solution.
func OfLeastSquares(p *design.Problem, solution *lstsq.Solution) (e Errors) {
	var err error
	if e.StdErrors, err = solution.StdErrors(); err != nil {
		reason := err.Error()
		e.Notes.Add("%s%s.", strings.ToUpper(reason[:1]), reason[1:])
		return Errors{Notes: e.Notes}
	}
	if slices.ContainsFunc(e.StdErrors, math.IsNaN) {
		e.Notes.Add("Standard errors are undefined for the weights that the data does not determine.")
	}
	freedom := p.Train.Count() - float64(solution.Rank)
	e.Kind, e.distribution = Classical, distuv.StudentsT{Sigma: 1, Nu: freedom}
	// The covariance is σ²(XᵀX)⁻¹, and the matrix that whitens X is a root of that inverse.
	e.keep(p, rootCovariance(math.Sqrt(solution.MSE/freedom), sync.OnceValue(solution.Whitening)))
	return e
}
