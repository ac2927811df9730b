package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/lstsq"
)

// A problem is all that the runs of one model on one data set share.
type problem struct {
	Settings
	blank       Predictor // the model and its preprocessing, without weights
	train, test *datasets.Set
	notes       []string

	// These are nil unless the model is least squares.
	factor   *lstsq.Factor
	solution *lstsq.Solution
	forecast *lstsq.Forecast

	trainData, testData graph.Data // what descent steps on
}

// Data returns set as a graph of model sees it when [Fit] trains with the same
// settings and no compression. Use it to check or explain that graph.
func Data(model graph.Model, set *datasets.Set, s Settings) (graph.Data, error) {
	p, err := newProblem(model, set, nil, s)
	if err != nil {
		return graph.Data{}, err
	}
	return p.blank.data(p.train), nil
}

func newProblem(model graph.Model, train, test *datasets.Set, s Settings) (p *problem, err error) {
	if err := s.Check(model); err != nil {
		return nil, err
	}
	p = &problem{Settings: s}
	if p.train, err = suit(model, train, nil); err != nil {
		return nil, fmt.Errorf("training set: %w", err)
	}
	if test != nil {
		if p.test, err = suit(model, test, p.train); err != nil {
			return nil, fmt.Errorf("test set: %w", err)
		}
	}
	p.blank = Predictor{
		model: model, seed: s.Seed, schema: p.train.Schema,
		scaler: datasets.NewScaler(p.train, !s.NoStandardize, !s.NoIntercept),
	}
	if !s.NoStandardize && !model.Linear && !model.Classifier {
		center, scale := stat.PopMeanStdDev(p.train.Y.Float64s(), nil)
		if !basic.Positive(scale) {
			scale = 1
		}
		p.blank.units = graph.Units{Center: center, Scale: scale}
	}
	return p, nil
}

// suit checks set, and for a classifier numbers its classes as like does.
func suit(model graph.Model, set, like *datasets.Set) (*datasets.Set, error) {
	if err := set.Check(); err != nil {
		return nil, err
	}
	var classes []string
	if like != nil {
		if !slices.Equal(set.Features(), like.Features()) {
			return nil, errors.New("its features differ from the training set's: give it the same, in the same order")
		}
		classes = like.Target.Levels
	}
	if model.Classifier {
		return set.Classes(classes)
	}
	if set.Target.Levels != nil {
		return nil, fmt.Errorf("the target %q holds labels, not numbers: use --model logistic or softmax", set.Target.Name)
	}
	return set, nil
}

// solve finds the optimum if the model is least squares of a size that allows it.
func (p *problem) solve(ctx context.Context) (err error) {
	if !p.blank.model.LeastSquares {
		return nil
	}
	if p.factor, err = lstsq.New(ctx, p.train, p.blank.scaler); err == nil {
		p.solution, err = p.factor.Solve(ctx, p.blank.model.L2)
	}
	switch {
	case p.Method == Exact:
	case errors.Is(err, lstsq.ErrTooLarge):
		p.notes = append(p.notes, "The data is too large to factor, so descent ran without a forecast or a known optimum.")
		p.factor, err = nil, nil
	case err == nil:
		p.forecast, err = p.solution.Forecast(ctx)
	}
	return err
}

// prepareData makes the data that descent steps on: for least squares, a
// triangle with the same loss and gradient as all the rows.
func (p *problem) prepareData(ctx context.Context) error {
	p.trainData = p.dataFrom(p.train, p.factor)
	if p.test == nil {
		return nil
	}
	var factor *lstsq.Factor
	if p.compresses(p.test) {
		var err error
		if factor, err = lstsq.New(ctx, p.test, p.blank.scaler); err != nil {
			return err
		}
	}
	p.testData = p.dataFrom(p.test, factor)
	return nil
}

func (p *problem) compresses(set *datasets.Set) bool {
	return p.factor != nil && !p.NoCompress && set.Rows() > set.Cols()+2
}

func (p *problem) dataFrom(set *datasets.Set, factor *lstsq.Factor) graph.Data {
	if !p.compresses(set) {
		return p.blank.data(set)
	}
	return p.blank.dataOf(factor.Compressed())
}

// stepCost estimates the multiply-adds in a step of a model with so many weights.
func (p *problem) stepCost(weights int) float64 {
	rows := p.train.Rows()
	if p.compresses(p.train) {
		rows = weights + 1
	}
	if !p.blank.model.LeastSquares {
		weights += 20 // for what the loss does with each row
	}
	return float64(rows) * float64(weights)
}

// stepCap returns the most steps that a run may take. The default counts
// arithmetic, never time, so that results are the same on any machine.
func (p *problem) stepCap(weights int) int {
	if p.Steps != 0 {
		return max(p.Steps, 0)
	}
	budget, least, most := 2.1e11, 1000.0, 2e7
	if p.blank.model.NoOptimum {
		budget, least, most = 2e10, 100, 2000 // such a run uses them all, and more would overfit small data
	} else if p.forecast == nil {
		budget, most = 5e10, 2e5
	}
	return int(max(least, min(most, budget/p.stepCost(weights))))
}

// maxRate returns the stable limit of plain descent, or NaN if it is unknown.
func (p *problem) maxRate() float64 {
	if p.forecast == nil {
		return math.NaN()
	}
	return p.forecast.MaxRate()
}

// unstable reports whether a rate is known to make plain descent diverge.
func (p *problem) unstable(rate float64) bool { return p.Solver == nil && rate > p.maxRate() }

// outlook returns the progress of a run that has yet to start.
func (p *problem) outlook(rate, tol float64, limit int) Progress {
	switch needed := p.stepsNeeded(rate, tol); {
	case needed <= float64(limit):
		return Progress{Total: int(needed)}
	case p.unstable(rate):
		return Progress{} // it will soon diverge
	case needed > float64(limit) && p.Steps == 0:
		return Progress{Total: limit, Warning: fmt.Sprintf("This run is forecast to need %s, and will stop at %d.", countSteps(needed), limit)}
	}
	return Progress{Total: limit}
}

// stepsNeeded forecasts plain descent at a rate, or returns NaN if it cannot.
func (p *problem) stepsNeeded(rate, tol float64) float64 {
	if p.forecast == nil || p.Solver != nil || tol == None {
		return math.NaN()
	}
	return p.forecast.Steps(rate, tol)
}
