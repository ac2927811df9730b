package train

import (
	"cmp"
	"context"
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

// Fit trains model on train, and scores it on test too unless that is nil. A model
// that has NoData needs neither.
//
// If ctx is cancelled while it steps, Fit returns the run so far with the status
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
		run, err = p.exact(ctx)
	} else {
		run, err = p.iterate(ctx)
	}
	if err != nil {
		return nil, err
	}
	run.Time = time.Since(start)
	return run, nil
}

// iterate fits by any method that takes steps.
func (p *problem) iterate(ctx context.Context) (*Run, error) {
	t, err := p.firstTrainer(ctx)
	if err != nil {
		return nil, err
	}
	defer t.close()

	b := bounds{tol: cmp.Or(p.Tol, fitTol), steps: p.stepCap(t.size())}
	var o outcome
	if p.descends() {
		o, err = t.descend(ctx, p.firstRate(), b, p.Progress)
	} else {
		o, err = t.optimize(ctx, b, p.Progress)
	}
	if err != nil {
		return nil, err
	}
	run, err := t.report(ctx, o)
	if err != nil {
		return nil, err
	}
	p.annotate(run)
	return run, t.addErrors(ctx, run, o)
}

// descends reports whether the method is descent, as asked for or as Auto's choice.
func (p *problem) descends() bool {
	if p.Method != Auto {
		return p.Method == Descent
	}
	if s := p.blank.structure; s.ByColumns && s.Squares > 0 {
		return p.Rate != 0 || p.Solver != nil
	}
	return p.steersDescent() || p.blank.structure.LeastSquares || p.blank.structure.Network
}

// firstRate returns the rate of a fit by descent, or zero for one that adapts.
func (p *problem) firstRate() float64 {
	if p.Rate == 0 && p.Solver == nil && p.forecast() != nil {
		return p.forecast().AutoRate()
	}
	return p.Rate
}
