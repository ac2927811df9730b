package fullbatch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
)

// A Refitter fits one design again and again under different tunings, quickly and only roughly.
type Refitter struct {
	trainer   *Trainer
	start     []float64                  // on the design
	ridgePath func(l2 float64) []float64 // nil unless that gives the weights without any steps

	state  *minimize.State // nil before the first fit
	method minimize.QuasiNewton
}

// NewRefitter takes over a design. The options bound each fit.
func NewRefitter(ctx context.Context, d *design.Design, start []float64, o Options) (r *Refitter, err error) {
	r = &Refitter{trainer: New(d, start, o), start: start}
	if d.Squares.Factor != nil && !d.Model.HasL1() && d.Model.L2 == graph.Validated {
		r.ridgePath, err = d.Squares.Factor.RidgePath(ctx)
		return r, err
	}
	return r, design.VerifyStart(ctx, d.Conditioned.Graph, r.trainer.Begin(ctx))
}

// Design returns the one that r fits.
func (r *Refitter) Design() *design.Design { return r.trainer.design }

// Refit returns the weights at about the optimum under a tuning. It begins with the given
// weights, or with the design's start if they are nil.
//
// Warm starts leave so little to do that a proof of convergence would be most of the cost,
// so it is sought only if L-BFGS is slow to arrive.
func (r *Refitter) Refit(ctx context.Context, tuning graph.Tuning, from []float64, tol float64) ([]float64, error) {
	const quickSteps = 300
	t := r.trainer
	if r.ridgePath != nil {
		return r.ridgePath(tuning.L2), nil
	}
	if from == nil {
		from = r.start
	}
	t.design.Tune(tuning)
	t.start, t.options.Tol = t.objective.FromDesign(from), tol
	if f := t.function(ctx, t.objective); r.state == nil {
		r.state = minimize.NewState(ctx, f, t.start)
	} else {
		r.state.Restart(f, t.start)
	}
	o := journal.Outcome{State: r.state}
	solved, err := t.tryInteriorPoint(ctx, &o, journal.New(t.design, t.objective, journal.Options{}))
	if !solved {
		o.Reason = r.state.Run(&r.method, &minimize.Slowing{Tol: tol}, &minimize.Limits{Steps: r.state.Step + quickSteps})
	}
	if err = cmp.Or(err, r.state.Err()); err == nil && o.OutOfSteps() {
		t.start = r.state.W
		o, err = t.Optimize(ctx, journal.Options{})
	}
	if err != nil {
		return nil, err
	}
	if !o.Diverged() {
		t.start = o.State.W
	}
	return t.objective.OnDesign(slices.Clone(t.start)), ctx.Err()
}

// Strongest returns strengths of each penalty that leave the weights which it
// covers at zero, or nearly so. They go by the loss's slope and curvature there.
func (r *Refitter) Strongest(ctx context.Context, deviation float64) (graph.Tuning, error) {
	const margin = 10 // times the curvature, which then moves a weight a twentieth of the way
	d := r.trainer.design
	d.Tune(graph.Tuning{Deviation: deviation})
	free, penalised := r.trainer.function(ctx, d.Conditioned), d.Conditioned.Penalised()
	free.Corners = nil
	start := slices.Clone(d.Conditioned.FromDesign(r.start))
	for j := range start {
		if penalised[j] && d.Structure.Linear {
			start[j] = 0
		}
	}
	s := minimize.NewState(ctx, free, fitAroundZeros(ctx, d.Conditioned, start))
	covered := onPenalised(penalised, 1)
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
func fitAroundZeros(ctx context.Context, o *design.Objective, start []float64) []float64 {
	const steps, tol = 30, 1e-6
	penalised := o.Penalised()
	held := minimize.Function{Scales: o.Scales(), Eval: func(gradient, w []float64) (float64, error) {
		loss, err := o.LossAt(gradient, w)
		for j := range gradient {
			if penalised[j] && start[j] == 0 {
				gradient[j] = 0
			}
		}
		return loss, err
	}}
	s := minimize.NewState(ctx, held, start)
	s.Run(new(minimize.QuasiNewton), &minimize.Slowing{Tol: tol}, &minimize.Limits{Steps: steps})
	return s.W
}
