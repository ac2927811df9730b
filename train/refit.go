package train

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/train/internal/minimize"
)

// A refitter fits one set of graphs again and again under different tunings, each
// time from where the last fit ended.
type refitter struct {
	*trainer
	state  *minimize.State // nil before the first fit
	method minimize.QuasiNewton
}

// newRefitter sets a problem on other rows, which is to be solved by any means, quietly.
func (p *problem) newRefitter(ctx context.Context, model graph.Model, train, test *datasets.Set, options ...fused.Option) (*refitter, error) {
	s := Settings{NoStandardize: p.NoStandardize, NoIntercept: p.NoIntercept, RandomStart: p.RandomStart, Seed: p.Seed, NoHistory: true}
	derived, err := newProblem(model, train, test, s)
	if err != nil {
		return nil, err
	}
	derived.blank.deviation, derived.derived = p.blank.deviation, true
	if err := derived.factorise(ctx); err != nil {
		return nil, err
	}
	t, err := derived.firstTrainer(ctx, options...)
	return &refitter{trainer: t}, err
}

func (r *refitter) retune(tuning graph.Tuning) {
	if tuning.L2 != r.tuning.L2 {
		r.columns.shift(tuning.L2)
	}
	r.tuning = tuning
	r.better.Tune(tuning)
	r.better.lastHessian = nil
}

// refit returns the weights, on the design, at about the optimum under a tuning. Warm
// starts leave so little to do that a proof of convergence would be most of the cost,
// so it is sought only if L-BFGS is slow to arrive.
func (r *refitter) refit(ctx context.Context, tuning graph.Tuning, tol float64) ([]float64, error) {
	const quickSteps = 300
	r.retune(tuning)
	if f := r.function(ctx, r.better); r.state == nil {
		r.state = minimize.NewState(ctx, f, r.better.start)
	} else {
		r.state.Restart(f, r.better.start)
	}
	s := r.state
	o := outcome{state: s, reason: s.Run(&r.method, &minimize.Slowing{Tol: tol}, &minimize.Limits{Steps: quickSteps})}
	err := s.Err()
	if err == nil && o.outOfSteps() {
		r.better.start = s.W
		o, err = r.optimize(ctx, bounds{tol: tol, steps: r.stepCap(r.size())}, nil)
	}
	if err != nil {
		return nil, err
	}
	if o.status() != Diverged {
		r.better.start = slices.Clone(o.state.W)
	}
	return r.better.onDesign(r.better.start), ctx.Err()
}

// overwhelming returns strengths of each penalty that leave the weights which it
// covers at zero, or nearly so. They go by the loss's slope and curvature there.
func (r *refitter) overwhelming(ctx context.Context) (graph.Tuning, error) {
	const margin = 10 // times the curvature, which then moves a weight a twentieth of the way
	r.better.Tune(graph.Tuning{Deviation: r.blank.deviation})
	free, penalised := r.function(ctx, r.better), r.better.Penalised()
	free.Corners = nil
	start := slices.Clone(r.better.start)
	for j := range start {
		if penalised[j] && r.blank.structure.Linear {
			start[j] = 0
		}
	}
	s := minimize.NewState(ctx, free, r.fitAroundZeros(ctx, start))
	covered := corners(penalised, 1)
	slopes := floats.MulTo(make([]float64, len(start)), s.Gradient, covered)
	curvature := s.HighestCurvature()
	if curvature == 0 { // a parabola with this slope that touches zero has some
		curvature = floats.Dot(slopes, slopes) / math.Abs(s.Loss)
	}
	floats.Mul(start, covered)
	steepest := max(floats.Norm(slopes, math.Inf(1)), curvature*floats.Norm(start, math.Inf(1)))
	return graph.Tuning{L1: steepest, L2: margin * curvature}, s.Err()
}

// fitAroundZeros roughly fits the weights, but for the penalised ones that start at zero.
func (r *refitter) fitAroundZeros(ctx context.Context, start []float64) []float64 {
	const steps = 30
	penalised := r.better.Penalised()
	held := minimize.Function{Scales: r.better.Scales(), Eval: func(gradient, w []float64) (float64, error) {
		loss, err := r.better.eval(gradient, w)
		for j := range gradient {
			if penalised[j] && start[j] == 0 {
				gradient[j] = 0
			}
		}
		return loss, err
	}}
	s := minimize.NewState(ctx, held, start)
	s.Run(new(minimize.QuasiNewton), &minimize.Slowing{Tol: foldTol}, &minimize.Limits{Steps: steps})
	return s.W
}

// corners returns a strength for each weight that is penalised, and 0 for the rest.
func corners(penalised []bool, strength float64) []float64 {
	all := make([]float64, len(penalised))
	for j := range all {
		if penalised[j] {
			all[j] = strength
		}
	}
	return all
}
