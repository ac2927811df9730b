package train_test

import (
	"context"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/train"
)

// manyClasses returns one feature that says little of the classes, which take turns.
func manyClasses(rows, classes int) *datasets.Set {
	x, y := make([]float64, rows), make([]float64, rows)
	for i := range y {
		x[i], y[i] = float64(i/classes%2)+math.Sin(float64(i))/100, float64(i%classes)
	}
	return ok(datasets.New(x, y))
}

func TestNoFitStoresRowsTimesClasses(t *testing.T) {
	const rows, classes = 4000, 50
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each thread has tiles of its own
	for _, method := range []train.Method{train.Auto, train.Descent} {
		allocated := func(rows int) float64 {
			set := manyClasses(rows, classes)
			var run *train.Run
			bytes := memtest.Bytes(t, func() { run = ok(train.Fit(t.Context(), graph.Softmax(), set, set, train.Settings{Method: method})) })
			if run.Errors == "" {
				t.Fatalf("method %q: %s, with no standard errors", method, run.Status)
			}
			return float64(bytes)
		}
		if perRow := (allocated(3*rows) - allocated(rows)) / (2 * rows) / 8; perRow > classes/2 {
			t.Errorf("method %q: each further row takes %.0f numbers, with %d classes", method, perRow, classes)
		}
	}
}

func TestErrorsThatWouldTakeTooLongAreLeftOut(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a thousand classes")
	}
	run := fit(t, graph.Softmax(), manyClasses(10_000, 1000), train.Settings{}, train.Converged)
	says := func(note string) bool { return strings.Contains(note, "multiply-adds") }
	if run.Errors != "" || !slices.ContainsFunc(run.Notes, says) {
		t.Errorf("the errors are %q, with the notes %q", run.Errors, run.Notes)
	}
}

func TestSweepOfManyRatesThinsItsHistories(t *testing.T) {
	const steps = 2000
	set, s := manyClasses(20, 5), train.Settings{Steps: steps, Tol: train.None}
	for rates, thinned := range map[int]bool{32: false, 33: true} {
		c := ok(train.Sweep(t.Context(), graph.Linear(), set, nil, floats.Span(make([]float64, rates), 1e-4, 1e-3), s))
		h := c.Runs[0].History
		if h[0].Step != 0 || h[len(h)-1].Step != steps || thinned && len(h) > steps/10 || !thinned && len(h) != steps+1 {
			t.Errorf("with %d rates, the history has %d points from step %d to %d", rates, len(h), h[0].Step, h[len(h)-1].Step)
		}
	}
}

func TestInterruptCutsLongPassesShortAndKeepsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := train.Settings{Method: train.LBFGS, Progress: func(p train.Progress) {
		if p.Done == 1 {
			cancel()
			time.Sleep(time.Second) // as a long pass would outlast the grace
		}
	}}
	set := manyClasses(20_000, 50)
	run := ok(train.Fit(ctx, graph.Softmax(), set, set, s))
	if run.Status != train.Interrupted || !(run.Train.Loss < run.History[0].Train) || !math.IsNaN(run.Train.Accuracy) {
		t.Errorf("%s, with the score %+v: want the loss of step 1, and no pass for the accuracy", run.Status, run.Train)
	}
}

func TestWideDataHasTheOptimumThatDescentFindsOnAllItsColumns(t *testing.T) {
	for _, noIntercept := range []bool{false, true} {
		for _, m := range []graph.Model{graph.Huber(1), graph.Softmax()} {
			set, s := noisy(1, 20, 90, threeClasses), train.Settings{NoIntercept: noIntercept}
			got := fit(t, penalised(m, 0.05), set, s, train.Converged)
			s.Method = train.Descent
			want := fit(t, penalised(m, 0.05), set, s, train.Converged)
			near(t, "weights", 1e-4, values(got), values(want)...)
			near(t, "loss", 1e-10, []float64{got.Train.Loss}, want.Train.Loss)
		}
	}
}
