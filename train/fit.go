package train

import (
	"cmp"
	"context"
	"fmt"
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
	if err = p.foreseeSeparation(ctx); err == nil && p.separated == "" {
		run, err = p.fit(ctx)
	}
	if err == nil && p.separated != "" {
		run, err = p.fitWithPenalty(ctx, p.separated)
	}
	if err != nil {
		return nil, err
	}
	if s.Folds > 0 && run.Predictor != nil {
		if err := p.crossValidate(ctx, model, run); err != nil {
			return nil, err
		}
	}
	run.Time = time.Since(start)
	return run, nil
}

func (p *problem) fit(ctx context.Context) (*Run, error) {
	if err := p.prepare(ctx); err != nil {
		return nil, err
	}
	if p.solvesAtOnce() || p.outOfReach() {
		return p.exact(ctx)
	}
	return p.iterate(ctx)
}

// prepare does what comes before the graphs of the whole data.
func (p *problem) prepare(ctx context.Context) error {
	if err := p.tune(ctx); err != nil {
		return err
	}
	if err := p.factorise(ctx); err != nil {
		return err
	}
	return p.solve(ctx)
}

// iterate fits by any method that takes steps.
func (p *problem) iterate(ctx context.Context) (*Run, error) {
	t, err := p.firstTrainer(ctx)
	if err != nil {
		return nil, err
	}
	defer t.close()

	o, err := t.run(ctx, bounds{tol: cmp.Or(p.Tol, fitTol), steps: p.stepCap(t.size())})
	if err != nil {
		return nil, err
	}
	run, err := t.report(ctx, o)
	if err != nil {
		return nil, err
	}
	p.separated = t.separable(run, o)
	p.annotate(run)
	if err := t.addErrors(ctx, run, o); err != nil {
		return nil, err
	}
	return run, unlessInterrupted(ctx, t.noteDispersion(run, o))
}

func (t *trainer) run(ctx context.Context, b bounds) (o outcome, err error) {
	var s schedule
	switch {
	case t.EarlyStop && !t.stopsEarly():
		return o, fmt.Errorf("only a network stops early, and on %d rows or more: leave out Settings.EarlyStop", leastToHoldOut)
	case t.stopsEarly():
		s, err = t.earlySchedule(ctx)
	case t.inRounds():
		s, err = t.askedSchedule(ctx, b)
	case t.descends():
		return t.descend(ctx, t.firstRate(), b, t.Progress)
	default:
		return t.optimize(ctx, b, t.Progress)
	}
	if err != nil {
		return o, err
	}
	return t.follow(ctx, s, t.Progress)
}

// descends reports whether the method is descent, as asked for or as Auto's choice.
func (p *problem) descends() bool {
	switch s := p.blank.structure; {
	case p.Method != Auto:
		return p.Method == Descent
	case p.Rate != 0 || p.Solver != nil || p.Batch != 0 || p.inRounds():
		return true
	case s.Detaches: // the other methods rely on the gradient's being the slope of the loss
		return true
	case s.ByColumns && s.Squares > 0: // for a curve, Steps and Tol only bound Newton
		return false
	default:
		return p.steersDescent() || s.Network || p.isRidge() && !p.derived
	}
}

// firstRate returns the rate of a fit by descent, or zero for one that adapts.
func (p *problem) firstRate() float64 {
	if p.Rate == 0 && p.Solver == nil && p.forecast() != nil {
		return p.forecast().AutoRate()
	}
	return p.Rate
}
