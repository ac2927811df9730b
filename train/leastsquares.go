package train

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/lstsq"
)

// leastSquares is what one factorisation tells of a least-squares problem.
type leastSquares struct {
	solution *lstsq.Solution
	forecast *lstsq.Forecast // nil if no descent is wanted
}

// isRidge reports whether the model is least squares with no penalty but L2.
func (p *problem) isRidge() bool { return p.blank.structure.LeastSquares && !p.blank.model.HasL1() }

// hasClosedForm reports whether the factors give the optimum, without any steps.
func (p *problem) hasClosedForm() bool { return p.factor != nil && p.isRidge() }

// factorise factors the data if the model is least squares of a size that allows it.
func (p *problem) factorise(ctx context.Context) (err error) {
	if p.blank.structure.LeastSquares {
		p.factor, err = lstsq.New(ctx, p.train, p.blank.scaler)
	}
	return p.unlessTooLarge(err)
}

func (p *problem) unlessTooLarge(err error) error {
	if !errors.Is(err, lstsq.ErrTooLarge) || p.Method == Exact {
		return err
	}
	p.notes = append(p.notes, "The data is too large to factor, so there is no forecast and no known optimum.")
	return nil
}

// solve finds the optimum if the factors give it.
func (p *problem) solve(ctx context.Context) (err error) {
	if !p.hasClosedForm() {
		return nil
	}
	s := new(leastSquares)
	if s.solution, err = p.factor.Solve(ctx, p.l2()); err != nil {
		return p.unlessTooLarge(err)
	}
	if (p.Method == Auto || p.Method == Descent) && !p.inBatches() && !p.endsAPath() {
		s.forecast, err = s.solution.Forecast(ctx)
	}
	p.squares, p.columns.solution = s, s.solution
	return err
}

// endsAPath reports whether a ridge penalty has been chosen from exact solutions, and
// nothing asks for descent. The fit is then one more of those.
func (p *problem) endsAPath() bool { return p.validations != nil && p.leftToAuto() }

func (p *problem) solvesAtOnce() bool { return p.Method == Exact || p.squares != nil && p.endsAPath() }

func (p *problem) compresses(set *datasets.Set) bool {
	return p.factor != nil && !p.NoCompress && !p.inBatches() && set.Rows() > set.Cols()+2
}

func (p *problem) compress(ctx context.Context, set *datasets.Set) (graph.Data, error) {
	factor, err := lstsq.New(ctx, set, p.blank.scaler)
	if err != nil {
		return graph.Data{}, err
	}
	return p.blank.dataOf(factor.Compressed()), nil
}

// forecast returns that of descent, or nil if there is none.
func (p *problem) forecast() *lstsq.Forecast {
	if p.squares == nil {
		return nil
	}
	return p.squares.forecast
}

// maxRate returns the stable limit of plain descent, or NaN if it is unknown.
func (p *problem) maxRate() float64 {
	if p.forecast() == nil {
		return math.NaN()
	}
	return p.forecast().MaxRate()
}

// unstable reports whether a rate is known to make plain descent diverge.
func (p *problem) unstable(rate float64) bool { return p.Solver == nil && rate > p.maxRate() }

// stepsNeeded forecasts plain descent at a rate, or returns NaN if it cannot.
func (p *problem) stepsNeeded(rate, tol float64) float64 {
	if p.forecast() == nil || p.Solver != nil || tol == None {
		return math.NaN()
	}
	return p.forecast().Steps(rate, tol)
}

// outOfReach reports whether Auto should give descent's limit in place of
// descent, and if so notes why.
func (p *problem) outOfReach() bool {
	if !p.leftToAuto() || p.forecast() == nil {
		return false
	}
	needed, limit := p.stepsNeeded(p.forecast().AutoRate(), fitTol), p.stepCap(len(p.squares.solution.Weights))
	if needed <= float64(limit) {
		return false
	}
	p.notes = append(p.notes, fmt.Sprintf("Descent is forecast to need %s, and the cap is %d, so this is the exact "+
		"solution, which descent tends to. Use Settings.Method = Descent to watch it try.", countSteps(needed), limit))
	return true
}

func (p *problem) exact(ctx context.Context) (*Run, error) {
	if err := p.learnRelations(ctx); err != nil {
		return nil, err
	}
	solution := p.squares.solution
	run := p.newRun(Exact, Solved, solution.Weights, nil)
	run.OK = true
	run.Train = Score{Rows: p.train.Rows(), Loss: solution.Loss, R2: solution.R2, Accuracy: math.NaN()}
	last := Point{Train: run.Train.Loss, Test: math.NaN(), HeldOut: math.NaN()}
	if p.test != nil {
		score, err := run.Predictor.Score(p.test)
		if err != nil {
			return nil, err
		}
		run.Test, last.Test = &score, score.Loss
	}
	run.History = []Point{last}
	p.keepPath(run, []Waypoint{{Loss: solution.Loss, Weights: solution.Weights}})
	run.Weights = named(p.blank.names(), solution.Unscaled)
	p.annotate(run)
	p.classicalErrors(run)
	return run, nil
}

func countSteps(steps float64) string {
	switch {
	case math.IsInf(steps, 0):
		return "endless steps"
	case steps < 1e7:
		return fmt.Sprintf("%.0f steps", steps)
	}
	return fmt.Sprintf("about %.2g steps", steps)
}
