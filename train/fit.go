package train

import (
	"context"
	"errors"
	"time"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/message"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/fullbatch"
	"github.com/descent/descent/train/internal/inference"
	"github.com/descent/descent/train/internal/journal"
	"github.com/descent/descent/train/internal/minibatch"
	"github.com/descent/descent/train/internal/minimize"
)

// Fit trains m on train, and scores it on test too unless that is nil. A model
// that has NoData needs neither.
//
// If ctx is cancelled while it steps, Fit returns the run so far with the status
// [Interrupted]; if before, it returns ctx's error.
func Fit(ctx context.Context, m graph.Model, train, test *datasets.Set, s Settings) (*Run, error) {
	began := time.Now()
	problem, p, err := newProblem(m, train, test, s)
	if err != nil {
		return nil, err
	}
	run, err := fit(ctx, problem, p, nil)
	if finding, ok := errors.AsType[separable](err); ok {
		run, err = fitWithPenalty(ctx, problem, s, finding)
	}
	if err == nil && s.Folds > 0 && run.Predictor != nil {
		err = crossValidate(ctx, problem, s, run)
	}
	if err != nil {
		return nil, err
	}
	run.Time = time.Since(began)
	return run, nil
}

// fit runs the stages. The run's notes begin with those that are given.
func fit(ctx context.Context, problem design.Problem, p plan, notes message.Notes) (*Run, error) {
	if err := foreseeSeparation(ctx, problem, p); err != nil {
		return nil, err
	}
	j, err := prepare(ctx, problem, p, notes) // tune, and factor
	if err != nil {
		return nil, err
	}
	if j.plan.route == exactly {
		return solve(ctx, j)
	}
	d, from, err := j.build(ctx) // design, and start
	if err != nil {
		return nil, err
	}
	defer d.Close()
	o, err := takeSteps(ctx, d, from.Weights, j.plan) // fullbatch or minibatch
	if err == nil && j.plan.mayRestrain {
		o, err = restrainRareLevels(ctx, j, d, from.Weights, o)
	}
	if err != nil {
		return nil, err
	}
	run, err := report(ctx, j, d, o) // model
	if err == nil {
		err = findSeparation(d, j.plan, o, run)
	}
	if err != nil {
		return nil, err
	}
	errs, err := inference.Of(ctx, d, o, from, j.plan.inferenceOptions())
	run.addFindings(ctx, j.plan, &d.Problem, d.Dependences(), errs)
	return run, err
}

// takeSteps makes the run that the plan describes, from the given weights.
func takeSteps(ctx context.Context, d *design.Design, from []float64, p plan) (journal.Outcome, error) {
	record := p.journalOptions()
	if p.route == inBatches {
		return minibatch.Train(ctx, d, from, p.minibatchOptions(d, from), record)
	}
	options := p.fullbatchOptions(d)
	trainer := fullbatch.New(d, from, options)
	if err := trainer.Verify(ctx); err != nil {
		return journal.Outcome{}, err
	}
	if p.route == byCurvature {
		return trainer.Optimize(ctx, record)
	}
	rate := p.firstRate()
	record.Outlook = p.outlook(rate, options.Steps)
	o, err := trainer.Descend(ctx, rate, p.unstable(rate), record)
	if p.maySolve && o.Reason == minimize.Converged && d.Squares.Solution != nil {
		o.Weights, o.Refined = d.Squares.Solution.Weights, true // the limit of the steps has the digits that the tolerance leaves
	}
	return o, err
}

// Data returns set as a graph of m sees it when [Fit] trains with the same
// settings and no compression. Use it to check or explain that graph.
func Data(m graph.Model, set *datasets.Set, s Settings) (graph.Data, error) {
	problem, _, err := newProblem(m, set, nil, s)
	if err != nil {
		return graph.Data{}, err
	}
	data := problem.Data(problem.Train)
	data.Shared = false // the caller may go on to change it
	return data, nil
}
