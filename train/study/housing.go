package study

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/train"
)

// derivedGradient is the result of the report's derivation.
const derivedGradient = "2/N * X.T @ (X @ w - y)"

// A housingStudy holds the findings, in the order of the exercise.
type housingStudy struct {
	Seed                      uint64
	TrainRows, ValidationRows int
	Features                  []string
	Target                    string
	Gradient                  gradientCheck
	Normal                    normalFit
	Rates                     []outcome // a few, to draw
	Scan                      []outcome // many, to find the fastest
	Fastest                   outcome
	Ties                      []float64 // the rates that took as few steps, its own included
	Agreement                 float64   // the fastest run's distance from the exact weights, over their length
	Raw, Standardised         scaling

	steps int
}

// A scaling is descent on the features in one choice of units.
type scaling struct {
	Spectrum spectrum
	Run      outcome
	Stopping stops

	problem *problem
}

// Housing fits a linear model to set, which package housing loads, first by the
// normal equations and then by gradient descent at many rates.
func Housing(ctx context.Context, set *datasets.Set, o Options) (*Report, error) {
	if err := cmp.Or(o.check(), set.Check()); err != nil {
		return nil, err
	}
	training, validation, err := set.Split(0.2, o.Seed)
	if err != nil {
		return nil, err
	}
	s := &housingStudy{
		Seed: o.Seed, TrainRows: training.Rows(), ValidationRows: validation.Rows(),
		Features: set.Features(), Target: set.Target.Name, steps: cmp.Or(o.Steps, 100_000),
	}
	if s.Raw.problem, err = newProblem(ctx, training, validation, train.Settings{NoStandardize: true}); err != nil {
		return nil, err
	}
	if s.Standardised.problem, err = newProblem(ctx, training, validation, train.Settings{}); err != nil {
		return nil, err
	}
	if s.Raw.problem.solution.Rank <= set.Cols() {
		return nil, errSingular
	}
	raw := func(ctx context.Context) error { return s.Raw.measure(ctx, s.steps) }
	standardised := func(ctx context.Context) error { return s.Standardised.measure(ctx, s.steps) }
	if err := o.run(ctx, raw, standardised, s.compareRates, s.checkGradient, s.solveNormalEquations); err != nil {
		return nil, err
	}
	return newReport("housing", s, s.figures())
}

var errSingular = errors.New("the normal equations have no single solution: the study needs independent features, and more rows than features")

type gradientCheck struct {
	Formula      string
	OK           bool
	Diagnosis    string
	Coordinates  []gradcheck.Coordinate
	LargestError float64 // of the derived gradient, relative to autodiff
}

func (s *housingStudy) checkGradient(ctx context.Context) error {
	p := s.Raw.problem
	data, err := train.Data(graph.Linear(), p.training, p.settings)
	if err != nil {
		return err
	}
	report, err := gradcheck.Check(ctx, graph.Linear(), data, gradcheck.Settings{Hand: derivedGradient, Seed: s.Seed})
	if err != nil {
		return err
	}
	s.Gradient = gradientCheck{Formula: derivedGradient, OK: report.OK, Diagnosis: report.Diagnosis, Coordinates: report.Coordinates}
	for _, c := range report.Coordinates {
		s.Gradient.LargestError = max(s.Gradient.LargestError, math.Abs(c.Hand-c.Autodiff)/math.Abs(c.Autodiff))
	}
	return nil
}

// A normalFit is the solution of the normal equations.
type normalFit struct {
	Weights           []coefficient
	Train, Validation score
	DistanceFromQR    float64 // over the length of the weights

	predictions []float64 // for the validation rows
}

type coefficient struct {
	Name                string
	Value, PerDeviation float64
}

type score struct {
	MSE, RMSE, R2 float64
	Baseline      float64 // the MSE of always guessing the training mean
	StdError      float64 // of MSE, as a mean over rows
	WorstRow      float64 // its share of all the squared error
}

func (s *housingStudy) solveNormalEquations(context.Context) error {
	p := s.Raw.problem
	x, y := p.design(p.training), mat.NewVecDense(s.TrainRows, p.training.Y.Float64s())

	var xtx mat.SymDense
	var xty, beta mat.VecDense
	var cholesky mat.Cholesky
	xtx.SymOuterK(1, x.T())
	xty.MulVec(x.T(), y)
	if !cholesky.Factorize(&xtx) || cholesky.SolveVecTo(&beta, &xty) != nil {
		return errSingular
	}

	w := beta.RawVector().Data
	s.Normal = normalFit{
		Train: p.score(p.training, w), Validation: p.score(p.test, w),
		DistanceFromQR: relativeDistance(w, p.solution.Unscaled), predictions: p.predict(p.test, w),
	}
	deviations := append([]float64{math.NaN()}, s.Standardised.problem.scaler.Scale...)
	for i, name := range p.scaler.Names(s.Features) {
		s.Normal.Weights = append(s.Normal.Weights, coefficient{name, w[i], w[i] * deviations[i]})
	}
	return nil
}

func (p *problem) score(set *datasets.Set, w []float64) score {
	y, predictions := set.Y.Float64s(), p.predict(set, w)
	squares := floats.SubTo(make([]float64, len(y)), predictions, y)
	floats.Mul(squares, squares)
	mse, deviation := stat.MeanStdDev(squares, nil)
	return score{
		MSE: mse, RMSE: math.Sqrt(mse), R2: stat.RSquaredFrom(predictions, y, nil),
		Baseline: stat.MomentAbout(2, y, stat.Mean(p.training.Y.Float64s(), nil), nil),
		StdError: stat.StdErr(deviation, float64(len(y))), WorstRow: floats.Max(squares) / floats.Sum(squares),
	}
}

func relativeDistance(w, from []float64) float64 {
	return floats.Distance(w, from, 2) / floats.Norm(from, 2)
}

func (s *housingStudy) compareRates(ctx context.Context) error {
	p := s.Standardised.problem
	shown := p.rates(0.02, 0.2, 0.6, 0.997, 1.02, 1.5)
	scan := p.rates(0.05, 0.1, 0.15, 0.3, 0.4, 0.5, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.96, 0.97, 0.98, 0.985, 0.99, 0.994, 0.999)
	rates := slices.Concat(shown, scan, p.rates(p.forecast.FastestRate(tolerance)/p.forecast.MaxRate()))
	slices.Sort(rates)
	comparison, err := p.sweep(ctx, slices.Compact(rates), s.steps)
	if err != nil {
		return err
	}
	for _, run := range comparison.Runs {
		s.Scan = append(s.Scan, p.outcome(run))
		if run.Status == train.Converged && run.Steps == comparison.Best.Steps {
			s.Ties = append(s.Ties, run.Rate)
		}
		if slices.Contains(shown, run.Rate) || run == comparison.Best {
			s.Rates = append(s.Rates, p.outcome(run))
		}
	}
	s.Fastest, s.Agreement = p.outcome(comparison.Best), relativeDistance(weights(comparison.Best), p.solution.Unscaled)
	return nil
}

func (s *scaling) measure(ctx context.Context, steps int) error {
	p := s.problem
	run, err := p.descend(ctx, p.rates(0.9)[0], steps)
	if err != nil {
		return err
	}
	s.Spectrum, s.Run, s.Stopping = p.spectrum(), p.outcome(run), p.stops(run.Rate)
	return nil
}
