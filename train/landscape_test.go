package train_test

import (
	"context"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// onRawFeatures keeps the path of weights that plain arithmetic can check.
func onRawFeatures(s train.Settings) train.Settings {
	s.KeepPath, s.NoStandardize, s.NoIntercept = true, true, true
	return s
}

func meanLoss(set *datasets.Set, w []float64, loss func(residual float64) float64) (mean float64) {
	for i, y := range set.Y.Float64s() {
		mean += loss(floats.Dot(set.X.Float64s()[i*len(w):][:len(w)], w)-y) / float64(set.Rows())
	}
	return mean
}

func squareLoss(r float64) float64 { return r * r }

func huberLoss(r float64) float64 {
	within := min(math.Abs(r), 1)
	return within * (math.Abs(r) - within/2)
}

func TestALandscapeHoldsTheLossOfItsPlane(t *testing.T) {
	twins := withRows(noisy(1, 30, 2, identity), func(row []float64) []float64 { return append(row, row[0]+1e-5*row[1]*row[1]) })
	for name, c := range map[string]struct {
		set    *datasets.Set
		model  graph.Model
		loss   func(float64) float64
		method train.Method
	}{
		"one weight":  {noisy(1, 30, 1, identity), graph.Linear(), squareLoss, train.Descent},
		"two weights": {noisy(1, 30, 2, identity), graph.Huber(1), huberLoss, train.LBFGS},
		"five":        {noisy(1, 30, 5, identity), graph.Linear(), squareLoss, train.Descent},
		"no steps":    {noisy(1, 30, 5, identity), graph.Linear(), squareLoss, train.Exact},
		"one step":    {noisy(1, 30, 5, identity), graph.Linear(), squareLoss, train.Newton},
		"whitened":    {twins, graph.Huber(1), huberLoss, train.Newton},
	} {
		run := ok(train.Fit(t.Context(), c.model, c.set, nil, onRawFeatures(train.Settings{Method: c.method})))
		l := ok(train.NewLandscape(t.Context(), run))
		for _, point := range run.Path {
			near(t, name+": a waypoint's loss", 1e-8, []float64{point.Loss}, meanLoss(c.set, point.Weights, c.loss))
			at := l.Project(point.Weights)
			if at[0] <= l.X[0] || at[0] >= l.X[len(l.X)-1] || at[1] < l.Y[0] || at[1] > l.Y[len(l.Y)-1] {
				t.Errorf("%s: step %d is out of view", name, point.Step)
			}
			if len(point.Weights) <= 2 && !slices.Equal(at[:len(point.Weights)], point.Weights) {
				t.Errorf("%s: %v is shown at %v", name, point.Weights, at)
			}
		}
		for i := 0; i < len(l.Y); i += 20 {
			for j := 0; j < len(l.X); j += 30 {
				w := slices.Clone(l.Origin)
				for k, axis := range l.Axes {
					floats.AddScaled(w, []float64{l.X[j], l.Y[i]}[k], axis)
				}
				near(t, name+": the grid", 1e-9, []float64{l.Loss[i][j]}, meanLoss(c.set, w, c.loss))
			}
		}
	}
}

func TestThePlaneIsThatOfAnSVD(t *testing.T) {
	run := fit(t, graph.Linear(), noisy(4, 50, 6, identity), onRawFeatures(train.Settings{Steps: 40, Solver: train.Momentum, Rate: 0.01}), train.StepLimit)
	l := ok(train.NewLandscape(t.Context(), run))
	offsets := mat.NewDense(2*run.Steps, 6, nil) // both ends of each step, weighted by its length
	for i := range run.Steps {
		length := floats.Distance(run.Path[i].Weights, run.Path[i+1].Weights, 2)
		for end := range 2 {
			floats.Scale(math.Sqrt(length), floats.SubTo(offsets.RawRowView(2*i+end), run.Path[i+end].Weights, l.Origin))
		}
	}
	var svd mat.SVD
	var directions mat.Dense
	svd.Factorize(offsets, mat.SVDThin)
	svd.VTo(&directions)
	sizes := svd.Values(nil)
	near(t, "share", 1e-9, []float64{l.Share}, floats.Dot(sizes[:2], sizes[:2])/floats.Dot(sizes, sizes))
	for k, axis := range l.Axes {
		near(t, "axis", 1e-9, []float64{math.Abs(floats.Dot(axis, mat.Col(nil, k, &directions)))}, 1)
	}
}

func TestKeepingThePathChangesNoResult(t *testing.T) {
	set := noisy(5, 40, 3, twoClasses)
	eachMethod(t, "logistic", func(t *testing.T, s train.Settings) {
		plain := fit(t, graph.Logistic(), set, s, train.Converged)
		s.KeepPath = true
		kept := fit(t, graph.Logistic(), set, s, train.Converged)
		if !slices.Equal(plain.Weights, kept.Weights) || plain.Path != nil || kept.Path[len(kept.Path)-1].Step != plain.Steps {
			t.Errorf("%+v became %+v", plain, kept)
		}
		if _, err := train.NewLandscape(t.Context(), plain); err == nil {
			t.Error("a run without a path has a landscape")
		}
	})
}

func TestALongPathIsThinnedAndStillZigzags(t *testing.T) {
	set := ok(datasets.New([]float64{1, 1}, []float64{1, 1})) // at a rate of 1, w leaps between 0 and 2
	run := ok(train.Fit(t.Context(), graph.Linear(), set, nil, onRawFeatures(train.Settings{Rate: 0.999999, Steps: 100_000, Tol: train.None})))
	if last := run.Path[len(run.Path)-1]; len(run.Path) > 2000 || last.Step != 100_000 {
		t.Fatalf("%d waypoints end at step %d", len(run.Path), last.Step)
	}
	for i, point := range run.Path[:len(run.Path)-1] {
		if point.Weights[0] > 1 != (i%2 == 1) {
			t.Fatalf("step %d is on the same side as the waypoint before", point.Step)
		}
	}
}

func TestOnlyAFineZigzagGetsACloseUp(t *testing.T) {
	// Two weights creep from 0 to 1. The other leaps across its height, at rates near the limit of 0.03.
	for _, c := range []struct {
		rate, height float64
		want         bool
	}{{0.0298, 1, false}, {0.0298, 0.005, true}, {0.005, 0.005, false}} {
		set := ok(datasets.New([]float64{1, 0, 0, 0, 10, 0, 0, 0, 4}, []float64{1, 10 * c.height, 4}))
		settings := onRawFeatures(train.Settings{Rate: c.rate})
		l := ok(train.NewLandscape(t.Context(), fit(t, graph.Linear(), set, settings, train.Converged)))
		if got := l.CloseUp != nil; got != c.want {
			t.Errorf("%+v: a close-up is %v", c, got)
		}
	}
}

func TestALandscapeOfLargeDataIsOfASampleAndCanBeInterrupted(t *testing.T) {
	set := noisy(6, 300_000, 1, identity)
	run := fit(t, graph.Huber(1), set, onRawFeatures(train.Settings{}), train.Converged)
	l := ok(train.NewLandscape(t.Context(), run))
	if l.Sample == 0 || l.Sample > set.Rows()/2 {
		t.Errorf("the sample has %d rows", l.Sample)
	}
	near(t, "the sample's loss", 0.01, l.Loss[0][:1], meanLoss(set, l.X[:1], huberLoss))

	// This model takes longer to build than an interrupted landscape may go on for.
	delay := time.Duration(0)
	slow := graph.Model{Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		time.Sleep(delay)
		return graph.Huber(1).Build(s)
	}}
	run = fit(t, slow, set.Head(20), onRawFeatures(train.Settings{}), train.Converged)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	delay = time.Second
	if l, err := train.NewLandscape(ctx, run); err != nil || l.Loss != nil || !(l.X[0] < l.X[1]) {
		t.Errorf("an interrupted landscape is %+v, with the error %v", l, err)
	}
}
