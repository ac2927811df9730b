package study

import (
	"cmp"
	"context"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// A housingStudy holds the findings, in the order of the exercise.
type housingStudy struct {
	Seed                      uint64
	TrainRows, ValidationRows int
	Features                  []string
	Target                    string
	Gradient                  gradientCheck
	Normal                    normalFit
	Splits                    splits
	Loop                      loopRun
	Rates                     []outcome // a few, to draw
	Scan                      []outcome // many, to find the fastest
	Fastest                   outcome
	Ties                      []float64 // the rates that took as few steps, its own included
	Agreement                 float64   // the fastest run's distance from the exact weights, over their length
	Raw, Standardised         scaling
	Command                   commandFit // on the standardised features

	steps int
}

// A scaling is descent on the features in one choice of units.
type scaling struct {
	Spectrum spectrum
	Run      outcome
	Stopping stops

	problem   *problem
	landscape *train.Landscape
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
	loop := func(ctx context.Context) (err error) {
		s.Loop, err = s.Standardised.problem.runLoop(ctx, s.steps)
		return err
	}
	if err := o.run(ctx, s.measureSplits, raw, standardised, loop, s.compareRates, s.checkGradient, s.solveNormalEquations); err != nil {
		return nil, err
	}
	s.Command = s.Standardised.problem.commandFit()
	return newReport("housing", s, s.figures())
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
	settings := p.settings
	settings.Rate, settings.Steps, settings.KeepPath = p.safeRate(), steps, true
	run, err := train.Fit(ctx, graph.Linear(), p.training, p.test, settings)
	if err != nil {
		return err
	}
	s.Spectrum, s.Run, s.Stopping = p.spectrum(), p.outcome(run), p.stops(run.Rate)
	s.landscape, err = train.NewLandscape(ctx, run)
	return err
}
