package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/minimize"
)

func (p *problem) newRun(method Method, status Status, weights, state []float64) *Run {
	run := &Run{Method: method, Status: status, Rate: math.NaN(), MaxRate: p.maxRate(), Rank: -1, Notes: slices.Concat(p.notes, p.tuningNotes())}
	run.L1, run.L2 = p.blank.model.Penalties()
	run.Validations, run.Deviation = p.validations, p.blank.deviation
	run.Network = p.blank.structure.Network
	if p.squares != nil {
		run.Rank = p.squares.solution.Rank
	}
	if status != Diverged {
		run.Predictor = p.blank.with(slices.Clone(weights), state)
		run.Predictor.status = status
	}
	return run
}

func (o outcome) status() Status {
	switch o.reason {
	case minimize.Converged:
		return Converged
	case minimize.Diverged, minimize.Unbounded:
		return Diverged
	case minimize.Interrupted:
		return Interrupted
	case minimize.Settled:
		if o.heldOut > 0 {
			return EarlyStop
		}
	}
	return StepLimit
}

// report describes the run that has just ended.
func (t *trainer) report(ctx context.Context, o outcome) (run *Run, err error) {
	weights := o.objective.onDesign(o.state.W)
	if o.method != Descent && o.status() != Diverged {
		weights = t.centreClasses(o, weights)
	}
	run = t.newRun(o.method, o.status(), weights, t.plain.State())
	run.Steps, run.Rate, run.History, run.StepTime = o.state.Step, o.lastRate, o.history, o.elapsed
	run.Kept, run.Batch, run.HeldOut = o.kept, o.batch, o.heldOut
	run.Weights = named(t.names, t.blank.reported(weights))
	t.keepPath(run, o.path)

	if err := t.addScores(run, o, weights); unlessInterrupted(ctx, err) != nil {
		return nil, err
	} else if err != nil {
		run.note("The run was interrupted before it was scored in full.")
	}
	t.explain(run, o)
	return run, nil
}

// addScores leaves NaN for what an error keeps it from finding.
func (t *trainer) addScores(run *Run, o outcome, weights []float64) error {
	copy(o.objective.Weights, o.state.W)
	last := o.history[len(o.history)-1]
	score := t.blank.score
	if o.batch > 0 && run.Network { // its history has only the losses of batches
		fitted := t.blank.with(weights, t.plain.State())
		score = func(g *graph.Graph, set *datasets.Set, _ float64) (Score, error) {
			s, err := fitted.scoreMatched(set, t.options...)
			s.Loss += penaltyOf(g)
			return s, err
		}
	}
	var trainErr, testErr error
	run.Train, trainErr = score(o.objective.Graph, t.train, last.Train)
	if t.testGraph != nil {
		copy(t.testGraph.Weights, weights)
		run.Test = new(Score)
		*run.Test, testErr = score(t.testGraph, t.test, last.Test)
	}
	return cmp.Or(trainErr, testErr)
}

func (r *Run) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func named(names []string, values []float64) []Weight {
	weights := make([]Weight, len(values))
	for i, v := range values { // adding 0 turns -0 into 0
		weights[i] = Weight{Name: names[i], Value: v + 0, StdError: math.NaN(), Low: math.NaN(), High: math.NaN(), P: math.NaN()}
	}
	return weights
}
