package train

import (
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/fullbatch"
	"github.com/descent/descent/train/internal/inference"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minibatch"
	"github.com/descent/descent/train/internal/start"
	"github.com/descent/descent/train/model"
)

// These give each stage its own part of a plan.

func (s Settings) designOptions() design.Options {
	o := design.Options{Standardize: !s.NoStandardize, Intercept: !s.NoIntercept, Seed: s.Seed}
	o.FromZero = !s.RandomStart && s.From == nil && !s.Float32
	if s.From != nil {
		o.From = new(model.PartsOf(s.From).Pipeline)
	}
	return o
}

func (p plan) startOptions() start.Options {
	o := start.Options{Random: p.RandomStart, Search: p.route != byDescent}
	if p.From != nil {
		fitted := model.PartsOf(p.From)
		o.Weights, o.State = fitted.Weights, fitted.State
	}
	return o
}

func (p plan) journalOptions() journal.Options {
	return journal.Options{History: !p.NoHistory, Path: p.KeepPath, Progress: p.Progress}
}

func (p plan) fullbatchOptions(d *design.Design) fullbatch.Options {
	o := fullbatch.Options{Method: string(p.Method), Solver: p.Solver, Steps: p.stepCap(d.StepCost()), Tol: p.tol}
	o.Polish, o.Errors = p.Tol == 0 && !p.refits, !p.refits
	if p.route != byCurvature {
		o.Method, o.AllSteps = journal.Descent, p.Steps != 0
	}
	return o
}

func (p plan) minibatchOptions(d *design.Design, from []float64) minibatch.Options {
	o := minibatch.Options{
		Solver: p.Solver, Rate: p.Rate, Batch: p.Batch, Steps: p.Steps, Float32: p.Float32,
		EarlyStop: p.stopsEarly, Fitted: p.From != nil, AllSteps: p.Steps != 0 || p.tol == None,
	}
	if p.Tol > 0 && !d.Structure.HasTrainingMode { // noisy steps seldom meet the default tolerance
		o.HasConverged = fullbatch.New(d, from, p.fullbatchOptions(d)).HasConverged
	}
	return o
}

func (p plan) inferenceOptions() inference.Options {
	return inference.Options{Kind: string(p.Errors), Weighting: p.Weighting}
}

// quiet returns the settings for a run of which only the score is wanted.
func (s Settings) quiet() Settings {
	s.Folds, s.NoHistory, s.KeepPath, s.Progress = 0, true, false, nil
	return s
}
