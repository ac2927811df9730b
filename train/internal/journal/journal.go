// Package journal records a run. A [Journal] is shown the state after each step, keeps the
// losses and the weights that were asked for, and reports progress. It gives the run's [Outcome].
package journal

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/design"
	"github.com/descent/descent/train/internal/interrupt"
	"github.com/descent/descent/train/internal/minimize"
)

// Options say what to record.
type Options struct {
	History, Path bool
	// Runs is the number of runs that share the memory for those, as a sweep's do.
	Runs int
	// Progress may be nil. It is given Outlook, with the steps and the loss filled in.
	Progress func(Progress)
	Outlook  Progress
}

// Progress counts steps: a fit's, or those of all a sweep's runs.
type Progress struct {
	Done, Total int     // Total is a forecast for least squares, and otherwise a cap
	Loss        float64 // of a fit: on the training rows, or the mean of the last batches
	Warning     string  // says so if a fit is forecast not to converge
}

// A Point holds the losses after some number of updates.
type Point struct {
	Step        int
	Train, Test float64
	// HeldOut is the loss of a network's validation set. With one, Train is the mean over
	// the batches since the last point.
	HeldOut float64
}

// A Journal is the [minimize.Stopper] that stops a run only if the test set cannot be scored.
type Journal struct {
	Options
	// ReportEvery and TestEvery are the fewest steps between two reports of progress, and
	// between two scorings of the test set.
	ReportEvery, TestEvery int
	ValidationLoss         float64 // the latest, or NaN
	// TestLoss, if it is set, gives the test set's in place of the design's graph of that.
	TestLoss func() (float64, error)

	objective *design.Objective
	test      *graph.Graph
	began     time.Time
	history   []Point
	path      path
	err       error

	nextPoint, nextTest, nextReport int // steps
}

// New returns the journal of a run on one of a design's objectives.
func New(d *design.Design, objective *design.Objective, o Options) *Journal {
	const millisecond, overhead = 2e6, 1e4 // in multiply-adds
	j := &Journal{Options: o, ValidationLoss: math.NaN(), objective: objective, test: d.TestGraph, began: time.Now()}
	j.ReportEvery = int(max(1, millisecond/(d.StepCost()+overhead)))
	j.path = newPath(d.Size(), o.Runs)
	return j
}

// Check implements [minimize.Stopper].
func (j *Journal) Check(s *minimize.State) minimize.Reason {
	if j.History && s.Step >= j.nextPoint {
		j.record(s)
	}
	if j.Path && s.Step >= j.path.next {
		j.path.add(s.Step, s.Loss, j.objective.OnDesign(s.W))
	}
	if j.Progress != nil && s.Step >= j.nextReport {
		j.nextReport = s.Step + j.ReportEvery
		j.Outlook.Done, j.Outlook.Total, j.Outlook.Loss = s.Step, max(s.Step, j.Outlook.Total), s.Loss
		j.Progress(j.Outlook)
	}
	if j.err != nil {
		return minimize.Interrupted
	}
	return minimize.Continue
}

func (j *Journal) record(s *minimize.State) {
	point := Point{Step: s.Step, Train: s.Loss, Test: math.NaN(), HeldOut: j.ValidationLoss}
	if (j.test != nil || j.TestLoss != nil) && j.err == nil && s.Step >= j.nextTest {
		j.nextTest = s.Step + j.TestEvery
		if point.Test, j.err = j.testLoss(s); j.err != nil {
			point.Test = math.NaN()
		}
	}
	j.history, j.nextPoint = append(j.history, point), j.after(s.Step)
}

func (j *Journal) testLoss(s *minimize.State) (float64, error) {
	if j.TestLoss != nil {
		return j.TestLoss()
	}
	copy(j.test.Weights, j.objective.OnDesign(s.W))
	return j.test.Forward()
}

// after returns the step that the history keeps after this one.
func (j *Journal) after(step int) int {
	const mostFullHistories = 32 // each takes a quarter of a megabyte, and thrice that to plot
	switch {
	case j.Runs > mostFullHistories: // nearly 50 for each power of ten, which still draws a smooth curve
		return step + 1 + step/20
	case step < 10_000:
		return step + 1
	}
	return step + step/200
}

// Close completes the outcome of the run. A cancelled one is no error.
func (j *Journal) Close(ctx context.Context, o Outcome) (Outcome, error) {
	s := o.State
	if len(j.history) == 0 || j.history[len(j.history)-1].Step != s.Step {
		j.record(s)
	}
	if j.Path {
		j.path.add(s.Step, s.Loss, j.objective.OnDesign(s.W))
	}
	o.Objective, o.Kept, o.Weights = j.objective, s.Step, j.objective.OnDesign(s.W)
	o.History, o.Path, o.Elapsed = j.history, j.path.points, time.Since(j.began)
	return o, cmp.Or(interrupt.Ignore(ctx, s.Err()), interrupt.Ignore(ctx, j.err))
}
