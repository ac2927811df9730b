package train

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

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
	}
	if o.reason == minimize.Settled && o.heldOut > 0 {
		return EarlyStop
	}
	return StepLimit
}

// report describes the run that has just ended.
func (t *trainer) report(ctx context.Context, o outcome) (run *Run, err error) {
	last, weights := o.end, o.objective.onDesign(o.state.W)
	if o.method != Descent && o.status() != Diverged {
		weights = t.centreClasses(o, weights)
	}
	run = t.newRun(o.method, o.status(), weights, t.plain.State())
	run.Steps, run.Rate, run.History, run.StepTime = o.state.Step, o.lastRate, o.history, o.elapsed
	run.Kept, run.Batch, run.HeldOut = o.kept, o.batch, o.heldOut
	run.Weights = named(t.names, t.blank.reported(weights))
	t.keepPath(run, o.path)

	copy(o.objective.Weights, o.state.W)
	if run.Train, err = t.blank.score(o.objective.Graph, t.train, last.Train); unlessInterrupted(ctx, err) != nil {
		return nil, err
	}
	if t.testGraph != nil {
		copy(t.testGraph.Weights, weights)
		score, err := t.blank.score(t.testGraph, t.test, last.Test)
		if unlessInterrupted(ctx, err) != nil {
			return nil, err
		}
		run.Test = &score
	}
	t.explain(run, o)
	return run, nil
}

// explain says whether the run did what was asked and, if not, why.
func (t *trainer) explain(run *Run, o outcome) {
	network := t.blank.structure.Network
	asked := t.Steps != 0 || o.tol == None || network || o.batch > 0
	run.OK = run.Status == Converged || run.Status == EarlyStop || run.Status == StepLimit && asked
	switch {
	case run.Status == Converged:
	case !run.OK:
		run.Advice = t.advice(run, o)
		if t.mayPenalise() && o.verdict.Escape != nil && run.Status == StepLimit {
			run.unbounded, _ = t.separation(o.verdict.Escape, run.Train.Accuracy)
		}
	case o.heldOut > 0 && o.kept == 0:
		run.note("Nothing was learnt: no step did better than step 0 on the %d training rows that were held out. Try a linear model, or more rows.", o.heldOut)
	case o.heldOut > 0:
		run.note("%d of the training rows were held out. The model has the weights of step %d, which did best on them.", o.heldOut, o.kept)
	case o.batch == t.train.Rows() && !network:
		run.note("Steps in float32 have too few digits to show that a run has converged. To reach the optimum, take them in float64.")
	case o.batch > 0 && !network && t.mayPenalise() && t.Steps == 0 && run.Train.Accuracy == 1:
		run.unbounded = "The classes are perfectly separable, so the loss has no minimum."
	case o.batch > 0 && !network:
		run.note("The noise of batches keeps a run from settling on the optimum. To reach that, leave out Settings.Batch.")
	case o.verdict.Escape != nil || t.unstable(o.lastRate) || !network && o.tol != None:
		run.note("%s", t.advice(run, o))
	case network:
		run.note("A network has no optimum to reach, so the run ends where it was told to. No rows were held out to say when it began to overfit.")
	}
	if network && t.Method == Auto && !t.steersDescent() && o.heldOut == 0 && !t.blank.model.NoData {
		run.note("With under %d rows none is held out, so the network may only have memorised them.", leastToHoldOut)
	}
	if o.method == Descent && o.lastRate != o.firstRate {
		run.note("The automatic rate began at %.3g and adapted on the way.", o.firstRate)
	}
}

// mayPenalise reports whether the model is to get a penalty if it has no minimum.
func (p *problem) mayPenalise() bool {
	m := p.blank.model
	return m.Classifier && m.L2 == 0 && !m.HasL1()
}

func (r *Run) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// annotate adds how to read a fit, and what it shows of the data.
func (p *problem) annotate(run *Run) {
	p.notePrediction(run)
	if !p.blank.structure.Linear && !p.NoStandardize {
		run.note("The weights are as trained, on standardised features.")
	}
	if levels := p.train.Target.Levels; len(levels) == 2 && !run.Network && len(run.Weights) == len(p.blank.names()) {
		run.note("A positive weight favours %q over %q.", levels[1], levels[0])
	}
	if p.blank.model.HasPenalty() && !p.blank.model.NoData {
		run.note("The training loss includes the penalty. A test loss never does.")
	}
	if p.train.Weights != nil {
		run.note("By their weights, the %d training rows count as %.6g.", p.train.Rows(), p.train.Count())
	}
	if run.Status == Diverged {
		return
	}
	if p.blank.hasR2() && math.IsNaN(run.Train.R2) {
		run.note("R² is undefined, because the target does not vary.")
	}
	s := p.columns.solution
	if s == nil {
		return
	}
	constants := s.Constants()
	if len(constants) > 0 {
		run.note("Constant, and so adding nothing: %s.", strings.Join(constants, ", "))
	}
	if p.dependent() && !p.blank.model.HasPenalty() && p.blank.structure.Invariant {
		run.note("The %d columns have rank %d, so many weights fit equally well. The fit tends to the smallest.", len(s.Weights), s.Rank)
	}
	if relations := s.Relations(); len(relations) > 0 {
		run.note("Dependent columns: %s.", strings.Join(relations, "; "))
	}
	if relations := s.NearRelations(); len(relations) > 0 {
		run.note("Nearly dependent columns, whose weights are very sensitive to the data: %s.", strings.Join(relations, "; "))
	}
}

// tuningNotes says what was chosen from the data.
func (p *problem) tuningNotes() (notes []string) {
	for _, v := range p.validations {
		notes = append(notes, fmt.Sprintf("Cross-validation on %d folds of the training rows chose Model.%s = %.6g.", v.Folds, v.Penalty, v.Chosen))
	}
	if deviation := p.blank.deviation; p.blank.structure.Spec.Kind == "huber" && deviation > 0 {
		notes = append(notes, fmt.Sprintf("Delta is %.6g, from the spread of the residuals.", graph.HuberDeviations*deviation))
	}
	return notes
}

// notePrediction says what a typed model predicts, if it was not told.
func (p *problem) notePrediction(run *Run) {
	switch s := p.blank.structure; {
	case s.Spec.Kind != "formula", s.Spec.Predict != "", p.blank.model.NoData:
	case !s.Predicts:
		run.note("The model predicts nothing, so it has no score but its loss. Use formula.Predict to say what it predicts.")
	case s.Estimates:
		run.note("The model predicts X @ w.")
	default:
		run.note("The model predicts X @ w. Its loss does not make that an estimate of y, so there is no R². Use formula.Predict to say what is.")
	}
}

// dependent reports whether some column that varies is a combination of others.
func (p *problem) dependent() bool {
	s := p.columns.solution
	return s != nil && s.Rank+len(s.Constants()) < len(s.Weights)
}

func named(names []string, values []float64) []Weight {
	weights := make([]Weight, len(values))
	for i, v := range values { // adding 0 turns -0 into 0
		weights[i] = Weight{Name: names[i], Value: v + 0, StdError: math.NaN(), Low: math.NaN(), High: math.NaN(), P: math.NaN()}
	}
	return weights
}
