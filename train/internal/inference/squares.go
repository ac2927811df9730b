package inference

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/lstsq"
)

// OfLeastSquares returns the errors of an exact solution, about some values that are as good as its own.
func OfLeastSquares(ctx context.Context, p *design.Problem, squares design.LeastSquares, values []float64, o Options) (e Errors, err error) {
	solution := squares.Solution
	switch {
	case p.Model.HasPenalty():
		e.Notes.Add("A ridge penalty biases the weights, which leaves their standard errors undefined.")
		return e, nil
	case o.Kind == Sandwich:
		return robustLeastSquares(ctx, p, solution, o)
	}
	noise, ok := e.noise(p.Train, solution.MSE, solution.Rank, o)
	if !ok {
		return e, nil
	}
	var spreads []spread
	for _, stdError := range solution.StdErrors(noise.stdError) {
		spreads = append(spreads, spread{stdError, noise.freedom})
	}
	if slices.ContainsFunc(spreads, func(s spread) bool { return math.IsNaN(s.stdError) }) {
		e.Notes.Add("Standard errors are undefined for the weights that the data does not determine.")
	}
	e.Kind = Classical
	e.estimate(values, spreads)
	// The covariance is σ²(XᵀX)⁻¹, and the matrix that whitens X is a root of that inverse.
	e.keep(p, rootCovariance(noise, sync.OnceValue(solution.Whitening)))
	return e, nil
}

// noise returns the spread of a plain mean of the rows, given the mean squared residual of a fit of
// some rank. It notes why if that cannot be known, and how it compares with any error bars.
func (e *Errors) noise(set *datasets.Set, meanSquare float64, rank int, o Options) (_ spread, ok bool) {
	const rounding = 1e-12 // of the variance that the error bars stand for
	freedom, chiSquared := o.observations(set)-float64(rank), meanSquare*set.Count()
	scatters := set.Rows() > rank && freedom > 0
	switch {
	case o.Weighting == ErrorBars && (!scatters || chiSquared < rounding*freedom):
		e.Notes.Add("The fit passes through every row, so the standard errors go by the error bars alone.")
		return spread{1 / math.Sqrt(set.Count()), math.Inf(1)}, true
	case o.Weighting == ErrorBars:
		e.Notes.Add("χ² is %.4g on %.0f degrees of freedom. The standard errors go by the scatter of the residuals; "+
			"to go by the error bars alone, multiply them by %.3g.", chiSquared, freedom, math.Sqrt(freedom/chiSquared))
	case !scatters:
		e.Notes = append(e.Notes, withheld(tooFewRows(set, rank)).Notes...)
	}
	return spread{math.Sqrt(meanSquare) / math.Sqrt(freedom), freedom}, scatters
}

// tooFewRows says why a set has too few observations for so many weights.
func tooFewRows(set *datasets.Set, weights int) message.Text {
	if set.Rows() > weights {
		return message.New("the rows' counts add up to too few: if they are precisions, use Settings.Weighting = Precisions")
	}
	return message.New("they need more rows than weights")
}

// robustLeastSquares builds graphs of all the rows, which the fit itself may have done without.
func robustLeastSquares(ctx context.Context, p *design.Problem, solution *lstsq.Solution, o Options) (Errors, error) {
	whole := *p
	whole.Test = nil
	d, err := design.Build(ctx, whole, design.LeastSquares{Solution: solution}, design.Use{})
	if err != nil {
		return Errors{}, err
	}
	defer d.Close()
	g := d.Conditioned
	state := minimize.NewState(ctx, g.Function(ctx, false), g.FromDesign(solution.Weights))
	return ofHessian(ctx, d, journal.Outcome{Objective: g, State: state, Weights: solution.Weights}, o)
}
