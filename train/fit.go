package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
)

// The default tolerances. A fit's gives weights that match the exact ones to
// about five digits of the largest.
const (
	fitTol   = 1e-12
	sweepTol = 1e-6
)

// Fit trains model on train, and scores it on test too unless that is nil.
//
// If ctx is cancelled during descent, Fit returns the run so far with the status
// [Interrupted]; if before, it returns ctx's error.
func Fit(ctx context.Context, model graph.Model, train, test *datasets.Set, s Settings) (run *Run, err error) {
	start := time.Now()
	p, err := newProblem(model, train, test, s)
	if err != nil {
		return nil, err
	}
	if err := p.solve(ctx); err != nil {
		return nil, err
	}
	if s.Method == Exact || p.outOfReach() {
		run, err = p.exact()
	} else {
		run, err = p.descend(ctx)
	}
	if err != nil {
		return nil, err
	}
	run.Time = time.Since(start)
	return run, nil
}

// outOfReach reports whether Auto should give descent's limit in place of
// descent, and if so notes why.
func (p *problem) outOfReach() bool {
	if p.Method != Auto || p.steersDescent() || p.forecast == nil {
		return false
	}
	needed, limit := p.stepsNeeded(p.forecast.AutoRate(), fitTol), p.stepCap(len(p.solution.Weights))
	if needed <= float64(limit) {
		return false
	}
	p.notes = append(p.notes, fmt.Sprintf("Descent is forecast to need %s, and the cap is %d, so this is "+
		"the exact solution, which descent tends to. Use --method descent to watch it try.", countSteps(needed), limit))
	return true
}

func (p *problem) exact() (*Run, error) {
	run := p.newRun(Solved, p.solution.Weights)
	run.OK = true
	run.Train = Score{Rows: p.train.Rows(), Loss: p.solution.Loss, R2: p.solution.R2, Accuracy: math.NaN()}
	last := Point{Train: run.Train.Loss, Test: math.NaN()}
	if p.test != nil {
		score, err := run.Predictor.Score(p.test)
		if err != nil {
			return nil, err
		}
		run.Test, last.Test = &score, score.Loss
	}
	run.History = []Point{last}
	run.Weights = named(p.blank.names(), p.solution.Unscaled)
	p.annotate(run)
	return run, nil
}

func (p *problem) descend(ctx context.Context) (*Run, error) {
	if err := p.prepareData(ctx); err != nil {
		return nil, err
	}
	d, err := newDescent(p)
	if err != nil {
		return nil, err
	}
	defer d.close()
	if err := d.verify(ctx); err != nil {
		return nil, err
	}
	rate := p.Rate
	if rate == 0 && p.forecast != nil && p.Solver == nil {
		rate = p.forecast.AutoRate()
	}
	run, err := d.run(ctx, rate, cmp.Or(p.Tol, fitTol), p.stepCap(len(d.Weights)), p.Progress)
	if err != nil {
		return nil, err
	}
	p.annotate(run)
	return run, nil
}
