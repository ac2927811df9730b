package design

import (
	"context"
	"errors"
	"math"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train/lstsq"
)

// LeastSquares is what one factorisation tells of a problem. It is empty for any other model.
type LeastSquares struct {
	Factor   *lstsq.Factor
	Solution *lstsq.Solution // the optimum, unless there is an L1 penalty
	Forecast *lstsq.Forecast // of plain descent
	// TooLarge is the error that says why the factor or the solution is missing, if that is why.
	TooLarge error

	compress bool
}

// Wants says what is wanted of a factorisation.
type Wants struct{ Solution, Forecast, Compression bool }

// Factorise factors the design matrix if the model is least squares.
func Factorise(ctx context.Context, p Problem, wants Wants) (s LeastSquares, err error) {
	if !p.Structure.LeastSquares {
		return s, nil
	}
	s.Factor, err = lstsq.New(ctx, p.Train, p.Scaler)
	s.compress = err == nil && wants.Compression
	if err == nil && wants.Solution {
		s.Solution, err = s.Factor.Solve(ctx, max(0, p.Model.L2))
	}
	if s.Solution != nil && wants.Forecast {
		s.Forecast, err = s.Solution.Forecast(ctx)
	}
	if errors.Is(err, lstsq.ErrTooLarge) {
		s.TooLarge, err = err, nil
	}
	return s, err
}

// Solved returns the factorisation of a design that is least squares. It makes one if the fit
// went without, for having started elsewhere than at zero: that must not change its errors.
func (d *Design) Solved(ctx context.Context) (LeastSquares, error) {
	if d.Structure.LeastSquares || !d.Direct.LeastSquares || d.Model.HasPenalty() {
		return d.Squares, nil
	}
	p := d.Problem
	p.Structure.LeastSquares = true
	return Factorise(ctx, p, Wants{Solution: true})
}

// Compresses reports whether a graph is given the triangle of a set in place of its rows.
func (s *LeastSquares) Compresses(set *datasets.Set) bool {
	return s.compress && set.Rows() > set.Cols()+2
}

// MaxRate returns the learning rate below which plain descent is stable, or NaN if that is unknown.
func (s *LeastSquares) MaxRate() float64 {
	if s.Forecast == nil {
		return math.NaN()
	}
	return s.Forecast.MaxRate()
}
