package train

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/descent/descent/train/internal/minimize"
)

// A journal is the [minimize.Stopper] that never stops a run, but keeps its history
// and reports its progress.
type journal struct {
	*trainer
	objective *objective
	began     time.Time

	heldOutLoss         float64 // the latest loss of any rows that are held out
	history             []Point
	nextRecord          int
	testEvery, nextTest int // in steps, if scoring the test rows at every point would cost too much
	recorder            pathRecorder
	err                 error

	outlook              Progress
	progress             func(Progress)
	interval, nextReport int
}

func (t *trainer) newJournal(o *objective, outlook Progress, progress func(Progress)) *journal {
	const millisecond, overhead = 2e6, 1e4 // in multiply-adds
	interval := int(max(1, millisecond/(t.stepCost(t.size())+overhead)))
	return &journal{trainer: t, objective: o, began: time.Now(), heldOutLoss: math.NaN(), recorder: t.newPathRecorder(), outlook: outlook, progress: progress, interval: interval}
}

func (j *journal) Check(s *minimize.State) minimize.Reason {
	if s.Step >= j.nextRecord && !j.NoHistory {
		j.record(s)
	}
	if j.recorder.due(s.Step) {
		j.recorder.keep(s.Step, s.Loss, j.objective.onDesign(s.W))
	}
	if s.Step >= j.nextReport && j.progress != nil {
		j.nextReport = s.Step + j.interval
		j.outlook.Done, j.outlook.Total = s.Step, max(s.Step, j.outlook.Total)
		j.outlook.Loss = s.Loss
		j.progress(j.outlook)
	}
	if j.err != nil {
		return minimize.Interrupted
	}
	return minimize.Continue
}

func (j *journal) record(s *minimize.State) {
	point := Point{Step: s.Step, Train: s.Loss, Test: math.NaN(), HeldOut: j.heldOutLoss}
	if j.testGraph != nil && j.err == nil && s.Step >= j.nextTest {
		j.nextTest = s.Step + j.testEvery
		copy(j.testGraph.Weights, j.objective.onDesign(s.W))
		if point.Test, j.err = j.testGraph.Forward(); j.err != nil {
			point.Test = math.NaN()
		}
	}
	j.history, j.nextRecord = append(j.history, point), nextRecorded(s.Step, j.runs > maxFullHistories)
}

// close completes the outcome of a run. A cancelled one is no error.
func (j *journal) close(ctx context.Context, o outcome) (outcome, error) {
	if len(j.history) == 0 || j.history[len(j.history)-1].Step != o.state.Step {
		j.record(o.state)
	}
	if j.KeepPath {
		j.recorder.keep(o.state.Step, o.state.Loss, j.objective.onDesign(o.state.W))
	}
	o.kept = o.state.Step
	o.objective, o.history, o.path, o.elapsed = j.objective, j.history, j.recorder.path, time.Since(j.began)
	return o, cmp.Or(unlessInterrupted(ctx, o.state.Err()), unlessInterrupted(ctx, j.err))
}
