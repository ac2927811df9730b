package train

import (
	"cmp"
	"context"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/fullbatch"
	"github.com/descent/descent/train/internal/start"
	"github.com/descent/descent/train/internal/tune"
)

// newProblem checks the caller's arguments, and decides how to fit and how to preprocess.
func newProblem(m graph.Model, train, test *datasets.Set, s Settings) (problem design.Problem, p plan, err error) {
	if err := s.Check(); err != nil {
		return problem, p, err
	}
	options := s.designOptions()
	if problem, err = design.NewProblem(m, train, test, options); err != nil {
		return problem, p, err
	}
	if p, err = newPlan(s, problem.Model, problem.Structure, problem.Train.Rows()); err != nil {
		return problem, p, err
	}
	return problem.Preprocessed(options, p.stopsEarly), p, nil
}

// A job is a problem whose penalties are fixed, with its factorisation and its final plan.
type job struct {
	problem     design.Problem
	validations []Validation
	squares     design.LeastSquares
	plan        plan
	notes       message.Notes // on what has been decided so far
}

// prepare does all that comes before the graphs of the whole data are built.
func prepare(ctx context.Context, problem design.Problem, p plan, notes message.Notes) (j *job, err error) {
	j = &job{problem: problem}
	if !p.refits {
		if j.problem, j.validations, err = tune.Settle(ctx, problem, p, p.Progress); err != nil {
			return nil, err
		}
	}
	if j.squares, err = design.Factorise(ctx, j.problem, p.wants); err != nil {
		return nil, err
	}
	j.plan, j.notes, err = p.after(&j.problem, &j.squares)
	j.notes = slices.Concat(notes, j.notes)
	return j, err
}

// build makes the job's graphs, and chooses the weights to start from. The caller must close the design.
func (j *job) build(ctx context.Context, machine ...fused.Option) (d *design.Design, from start.Start, err error) {
	p := j.plan
	use := design.Use{Descent: p.route != byCurvature, Refits: p.refits, NoConvergence: p.tol == None, Batches: p.onlyBatches}
	if d, err = design.Build(ctx, j.problem, j.squares, use, machine...); err != nil {
		return nil, from, err
	}
	if !p.refits {
		d.Relations, err = design.Relations(ctx, d.Problem, d.Dependences())
	}
	if err == nil {
		from, err = start.Choose(ctx, d, p.startOptions())
	}
	if err != nil {
		d.Close()
		return nil, from, err
	}
	j.notes = append(j.notes, from.Notes...)
	return d, from, nil
}

// buildForRefits returns the graphs and the start of a fit that serves the one which p plans.
func (p plan) buildForRefits(ctx context.Context, m graph.Model, train, test *datasets.Set, machine ...fused.Option) (*design.Design, []float64, error) {
	p = p.forRefits()
	problem, err := design.NewProblem(m, train, test, p.designOptions())
	if err != nil {
		return nil, nil, err
	}
	j, err := prepare(ctx, problem.Preprocessed(p.designOptions(), false), p, nil)
	if err != nil {
		return nil, nil, err
	}
	d, from, err := j.build(ctx, machine...)
	return d, from.Weights, err
}

// Refitter implements [tune.Fitter].
func (p plan) Refitter(ctx context.Context, m graph.Model, train, validation *datasets.Set, machine ...fused.Option) (*fullbatch.Refitter, error) {
	d, from, err := p.buildForRefits(ctx, m, train, validation, machine...)
	if err != nil {
		return nil, err
	}
	r, err := fullbatch.NewRefitter(ctx, d, from, p.forRefits().fullbatchOptions(d))
	if err != nil {
		d.Close()
		return nil, err
	}
	return r, nil
}

// ValidationLoss implements [tune.Fitter].
func (p plan) ValidationLoss(ctx context.Context, m graph.Model, train, validation *datasets.Set) (float64, error) {
	run, err := Fit(ctx, m, train, validation, p.quiet())
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return 0, err
	}
	return run.Test.Loss, nil
}
