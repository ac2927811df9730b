package train

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/gradcheck"
)

// A descent holds the graphs of a problem. It makes one run at a time.
type descent struct {
	*graph.Graph
	problem *problem
	test    *graph.Graph // nil without a test set
	start   []float64    // the weights that every run begins with
}

func newDescent(p *problem, options ...fused.Option) (d *descent, err error) {
	d = &descent{problem: p}
	if d.Graph, err = graph.New(p.blank.model, p.trainData, options...); err != nil {
		return nil, err
	}
	if p.test != nil {
		if d.test, err = graph.New(p.blank.unpenalised(), p.testData, options...); err != nil {
			return nil, err
		}
		if len(d.test.Weights) != len(d.Weights) {
			return nil, errors.New("the model's parameters depend on the number of rows, so it cannot have a test set")
		}
	}
	d.start = slices.Clone(d.Weights)
	return d, nil
}

func (d *descent) close() {
	d.Close()
	if d.test != nil {
		d.test.Close()
	}
}

// verify refuses a model that descent would lead astray.
func (d *descent) verify(ctx context.Context) error {
	loss, err := d.Backward()
	if err != nil {
		return err
	}
	if !basic.Finite(loss) || slices.ContainsFunc(d.Gradient, func(g float64) bool { return !basic.Finite(g) }) {
		return errors.New("the loss or its gradient is not finite at the starting weights: " +
			"look for a log, root or norm of zero, a division by zero, or data too large to square")
	}
	return gradcheck.Verify(ctx, d.Graph, d.problem.Seed)
}

// run descends from the start, at an automatic rate if rate is zero.
func (d *descent) run(ctx context.Context, rate, tol float64, limit int, progress func(Progress)) (*Run, error) {
	copy(d.Weights, d.start)
	loss, err := d.Backward()
	if err != nil {
		return nil, err
	}
	pace, err := newPacer(ctx, d, rate, loss)
	if err != nil {
		return nil, err
	}
	stop := newStopper(d, pace, tol, limit, loss)
	report := d.problem.outlook(rate, tol, limit)
	interval := int(max(1, 2e6/(d.problem.stepCost(len(d.Weights))+1e4))) // about a millisecond

	var history []Point
	began := time.Now()
	for step, nextRecord, nextReport := 0, 0, 0; ; step++ {
		status := stop.check(ctx, step, loss)
		if step == nextReport && status == "" {
			if nextReport += interval; progress != nil {
				report.Done, report.Total = step, max(step, report.Total)
				progress(report)
			}
			if ctx.Err() != nil {
				status = Interrupted
			}
		}
		if status != "" || step == nextRecord && !d.problem.NoHistory {
			testLoss, err := d.testLoss()
			if err != nil {
				return nil, err
			}
			history, nextRecord = append(history, Point{step, loss, testLoss}), nextRecorded(step)
		}
		if status != "" {
			return d.report(status, history, stop, time.Since(began))
		}
		if loss, err = pace.advance(loss); err != nil {
			return nil, err
		}
	}
}

// step lets solver update the weights, and returns the loss at the new ones.
func (d *descent) step(solver G.Solver) (loss float64, err error) {
	if err := d.Step(solver); err != nil {
		return 0, err
	}
	return d.Backward()
}

func (d *descent) testLoss() (float64, error) {
	if d.test == nil {
		return math.NaN(), nil
	}
	copy(d.test.Weights, d.Weights)
	return d.test.Forward()
}

// A snapshot is a place that descent can return to.
type snapshot struct {
	weights, gradient []float64
	loss              float64
}

func (s *snapshot) take(d *descent, loss float64) {
	s.weights, s.gradient, s.loss = append(s.weights[:0], d.Weights...), append(s.gradient[:0], d.Gradient...), loss
}

func (s *snapshot) restore(d *descent) (loss float64) {
	copy(d.Weights, s.weights)
	copy(d.Gradient, s.gradient)
	return s.loss
}
