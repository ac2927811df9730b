package study

import (
	"context"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
	"github.com/descent/descent/train/lstsq"
)

// tolerance is the share of the least loss within which a run has converged.
const tolerance = 1e-6

// A problem is least squares on some data, with what theory says of it.
type problem struct {
	training, test *datasets.Set
	settings       train.Settings
	scaler         datasets.Scaler
	solution       *lstsq.Solution
	forecast       *lstsq.Forecast
}

func newProblem(ctx context.Context, training, test *datasets.Set, s train.Settings) (*problem, error) {
	s.Tol = tolerance
	p := &problem{training: training, test: test, settings: s}
	p.scaler = datasets.NewScaler(training, !s.NoStandardize, !s.NoIntercept)
	factor, err := lstsq.New(ctx, training, p.scaler)
	if err != nil {
		return nil, err
	}
	if p.solution, err = factor.Solve(ctx, 0); err != nil {
		return nil, err
	}
	p.forecast, err = p.solution.Forecast(ctx)
	return p, err
}

// descend really runs gradient descent, for at most so many steps.
func (p *problem) descend(ctx context.Context, rate float64, steps int) (*train.Run, error) {
	s := p.settings
	s.Rate, s.Steps = rate, steps
	return train.Fit(ctx, graph.Linear(), p.training, p.test, s)
}

// sweep is like descend for many rates.
func (p *problem) sweep(ctx context.Context, rates []float64, steps int) (*train.Comparison, error) {
	s := p.settings
	s.Steps = steps
	return train.Sweep(ctx, graph.Linear(), p.training, p.test, rates, s)
}

// rates returns shares of the stable limit, rounded so that a reader can type them.
func (p *problem) rates(shares ...float64) (rates []float64) {
	for _, share := range shares {
		rate, _ := strconv.ParseFloat(strconv.FormatFloat(share*p.forecast.MaxRate(), 'e', 3, 64), 64)
		rates = append(rates, rate)
	}
	return rates
}

// safeRate is nearly the fastest rate, with room to spare below the limit.
func (p *problem) safeRate() float64 { return p.rates(0.9)[0] }

func targets(set *datasets.Set) *mat.VecDense { return mat.NewVecDense(set.Rows(), set.Y.Float64s()) }

// design returns the matrix X for the rows of set.
func (p *problem) design(set *datasets.Set) *mat.Dense {
	x := p.scaler.Design(set.X)
	return mat.NewDense(x.Shape()[0], x.Shape()[1], x.Float64s())
}

func (p *problem) predict(set *datasets.Set, w []float64) []float64 {
	var prediction mat.VecDense
	prediction.MulVec(p.design(set), mat.NewVecDense(len(w), w))
	return prediction.RawVector().Data
}

func (p *problem) loss(set *datasets.Set, w []float64) float64 {
	distance := floats.Distance(p.predict(set, w), set.Y.Float64s(), 2)
	return distance * distance / float64(set.Rows())
}

// A spectrum sums up the eigenvalues of the Hessian, and what follows from them.
type spectrum struct {
	Rank                   int
	Largest, Smallest      float64 // of those that are not zero
	Condition, StableLimit float64
	FastestRate            float64
	FewestSteps            float64
}

func (p *problem) spectrum() spectrum {
	f, rank := p.forecast, p.solution.Rank
	s := spectrum{Rank: rank, Largest: f.Eigenvalues[0], Smallest: f.Eigenvalues[rank-1], StableLimit: f.MaxRate()}
	s.Condition, s.FastestRate = s.Largest/s.Smallest, f.FastestRate(tolerance)
	s.FewestSteps = f.Steps(s.FastestRate, tolerance)
	return s
}
