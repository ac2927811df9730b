package train

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/inference"
	"github.com/descent/descent/train/internal/interrupt"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minimize"
	"github.com/descent/descent/train/lstsq"
	"github.com/descent/descent/train/model"
)

// maxNamed is the most weights of a network that a run names one by one.
const maxNamed = 100_000

// newRun returns the run that ended with a fitted model.
func (j *job) newRun(ctx context.Context, method Method, fitted model.Parts, path []Waypoint) *Run {
	run := &Run{Method: method, Status: fitted.Status, Rate: math.NaN(), MaxRate: j.squares.MaxRate(), Rank: -1, Notes: j.allNotes(ctx)}
	run.Size = len(fitted.Weights)
	run.L1, run.L2 = fitted.Model.Penalties()
	run.Validations, run.Deviation, run.Network = j.validations, fitted.Deviation, fitted.Structure.Network
	if j.squares.Solution != nil {
		run.Rank = j.squares.Solution.Rank
	}
	if fitted.Status != Diverged {
		if !j.plan.onlyBatches { // or else nothing moves them again
			fitted.Weights = slices.Clone(fitted.Weights)
		}
		run.Predictor = model.New(fitted)
	}
	if j.plan.KeepPath {
		run.Path, run.surface = path, &surface{fitted.Pipeline, j.problem.Train, j.squares}
	}
	return run
}

// solve gives the exact solution of least squares as a run.
func solve(ctx context.Context, j *job) (_ *Run, err error) {
	p, solution := j.problem, j.squares.Solution
	if p.Relations, err = design.Relations(ctx, p, solution); err != nil {
		return nil, err
	}
	fitted := model.Parts{Pipeline: p.Pipeline, Weights: solution.Weights, Status: Solved}
	run := j.newRun(ctx, Exact, fitted, []Waypoint{{Loss: solution.Loss, Weights: solution.Weights}})
	run.OK, run.Weights = true, named(p.Names(), solution.Unscaled)
	run.Train = Score{Rows: p.Train.Rows(), Loss: solution.Loss, R2: solution.R2, Accuracy: math.NaN()}
	run.History = []Point{{Train: solution.Loss, Test: math.NaN(), HeldOut: math.NaN()}}
	if p.Test != nil {
		score, err := run.Predictor.Score(p.Test)
		if err != nil {
			return nil, err
		}
		run.Test, run.History[0].Test = &score, score.Loss
	}
	errs, err := inference.OfLeastSquares(ctx, &p, j.squares, solution.Unscaled, j.plan.inferenceOptions())
	run.addFindings(ctx, j.plan, &p, solution, errs)
	return run, err
}

// report describes a run of steps that has just ended.
func report(ctx context.Context, j *job, d *design.Design, o journal.Outcome) (*Run, error) {
	fitted := model.Parts{Pipeline: d.Pipeline, Weights: o.Weights, State: d.Direct.State(), Status: statusOf(o)}
	if o.Method != journal.Descent && !o.Diverged() {
		fitted.Weights = inference.CentreClasses(d, o)
	}
	run := j.newRun(ctx, Method(o.Method), fitted, o.Path)
	run.Steps, run.Rate, run.History, run.StepTime = o.State.Step, o.LastRate, o.History, o.Elapsed
	run.Kept, run.Batch, run.HeldOut = o.Kept, o.Batch, o.HeldOut
	if !run.Network || run.Size <= maxNamed {
		run.Weights = named(d.Direct.Names(), d.InOwnUnits(fitted.Weights))
	}

	if err := run.addScores(d, o, fitted); interrupt.Ignore(ctx, err) != nil {
		return nil, err
	} else if err != nil {
		run.Notes = append(run.Notes, "The run was interrupted before it was scored in full.")
	}
	ending{j.plan, d, o, run}.explain(ctx)
	return run, nil
}

func statusOf(o journal.Outcome) Status {
	switch {
	case o.Reason == minimize.Converged:
		return Converged
	case o.Diverged():
		return Diverged
	case o.Reason == minimize.Interrupted:
		return Interrupted
	case o.Reason == minimize.Settled && o.HeldOut > 0:
		return EarlyStop
	}
	return StepLimit
}

// addScores leaves NaN for what an error keeps it from finding.
func (r *Run) addScores(d *design.Design, o journal.Outcome, fitted model.Parts) error {
	predictor := model.New(fitted)
	score := func(g *graph.Graph, set *datasets.Set, loss float64) (Score, error) {
		if o.Batch != 0 && r.Network { // the history has only the losses of batches
			return model.ScoreMatched(predictor, set, d.Machine...)
		}
		var err error
		if o.Refined {
			loss, err = g.Forward()
		}
		s, scoreErr := model.ScoreGraph(d.Pipeline, g, set, loss)
		return s, cmp.Or(err, scoreErr)
	}
	var trainErr, testErr error
	last := o.History[len(o.History)-1]
	copy(o.Objective.Weights, o.Objective.FromDesign(o.Weights))
	if r.Train, trainErr = score(o.Objective.Graph, d.Train, last.Train); o.Batch != 0 && r.Network {
		r.Train.Loss += o.Objective.PenaltyValue()
	}
	if d.TestGraph != nil {
		copy(d.TestGraph.Weights, fitted.Weights)
	}
	if d.Test != nil {
		r.Test = new(Score)
		*r.Test, testErr = score(d.TestGraph, d.Test, last.Test)
	}
	return cmp.Or(trainErr, testErr)
}

// addFindings adds the standard errors, and notes on how to read the fit. The solution names any dependent columns.
func (r *Run) addFindings(ctx context.Context, plan plan, p *design.Problem, solution *lstsq.Solution, e inference.Errors) {
	notes := slices.Concat(readingNotes(p, r), countNotes(plan, p.Train), columnNotes(p, r, solution), e.Notes)
	r.Notes, r.Errors, r.errors = append(r.Notes, notes.In(ctx)...), ErrorKind(e.Kind), e
	for i, w := range e.Estimates {
		r.Weights[i] = Weight{r.Weights[i].Name, w.Value, w.StdError, w.Low, w.High, w.P}
	}
}

func named(names []string, values []float64) []Weight {
	weights := make([]Weight, len(values))
	for i, v := range values { // adding 0 turns -0 into 0
		weights[i] = Weight{Name: names[i], Value: v + 0, StdError: math.NaN(), Low: math.NaN(), High: math.NaN(), P: math.NaN()}
	}
	return weights
}
