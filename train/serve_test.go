package train_test

import (
	"math"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/graph/nn"
	"github.com/descent/descent/train"
)

func smallClassifier() graph.Model {
	m := graph.MLP(graph.ReLU, 32, 32)
	m.Classifier = true
	return m
}

// nextID predicts, at each of three steps, which of four ids the target is.
func nextID() graph.Model {
	return graph.Model{Name: "next id", Build: func(s *graph.Scope) (prediction, loss *G.Node) {
		h := nn.LSTM(s, "lstm", nn.Embedding(s, "embed", s.X, 4, 2), 4)
		logits := nn.Dense(s, "out", nn.Add(h, nn.CausalAttention(s, "attention", h, 2)), 4)
		_, loss = nn.CrossEntropy(s, nn.Step(logits, -1))
		return nn.Softmax(logits), loss
	}}
}

func idSet(rows int) *datasets.Set {
	x, y := make([]float64, 3*rows), make([]float64, rows)
	for i := range x {
		x[i], y[i/3] = float64(i*i/5%4), float64(i%4)
	}
	return ok(datasets.New(x, y))
}

func briefly(t testing.TB, m graph.Model, set *datasets.Set, raw bool) *train.Run {
	return ok(train.Fit(t.Context(), m, set, nil, train.Settings{Steps: 5, Rate: 0.1, NoStandardize: raw, NoIntercept: raw}))
}

// onOneGraph returns a run's predictions from its model on all the rows at once.
func onOneGraph(m graph.Model, run *train.Run, set *datasets.Set) []float64 {
	g := ok(graph.New(m, graph.Data{X: set.X, Y: set.Y, Classes: run.Predictor.Schema().Target.Levels}))
	defer g.Close()
	copy(g.Weights, values(run))
	return ok(g.Eval(g.Prediction))
}

func TestEveryWayToPredictAgrees(t *testing.T) {
	const rows = 300 // two blocks and a part
	for name, c := range map[string]struct {
		model graph.Model
		set   *datasets.Set
		shape []int
	}{
		"linear":     {graph.Linear(), noisy(1, rows, 3, identity), nil},
		"logistic":   {graph.Logistic(), noisy(1, rows, 3, twoClasses), nil},
		"classifier": {smallClassifier(), noisy(1, rows, 2, threeClasses), nil},
		"sequences":  {nextID(), idSet(rows), []int{3, 4}},
	} {
		t.Run(name, func(t *testing.T) {
			run := briefly(t, c.model, c.set, true)
			want := onOneGraph(c.model, run, c.set)
			if name == "logistic" {
				var both []float64
				for _, second := range want {
					both = append(both, 1-second, second)
				}
				want = both
			}
			path := filepath.Join(t.TempDir(), "model.json")
			if err := run.Predictor.Save(path); err != nil {
				t.Fatal(err)
			}
			p := ok(train.Load(path, nextID()))
			for _, head := range []int{1, 7, rows, 7} {
				predictions := ok(p.Predict(c.set.Head(head)))
				got := predictions.Values
				if c.model.Classifier {
					got = predictions.Probabilities.RawMatrix().Data
				}
				near(t, "Predict", 1e-12, got, want[:len(want)/rows*head]...)
				if !slices.Equal(predictions.Shape, c.shape) {
					t.Errorf("the shape is %v, want %v", predictions.Shape, c.shape)
				}
			}
			if !c.model.Classifier {
				got, stream := streamed(t, p, c.set, 70)
				near(t, "Stream", 1e-12, got, want...)
				near(t, "its loss", 1e-12, []float64{ok(stream.Score()).Loss}, ok(p.Score(c.set)).Loss)
			}

			results := make([][]float64, 4)
			var servers sync.WaitGroup
			for i := range results {
				servers.Go(func() {
					for row := range slices.Chunk(c.set.X.Float64s(), c.set.Cols()) {
						results[i] = ok(p.PredictRow(results[i], row))
					}
				})
			}
			servers.Wait()
			for _, got := range results {
				near(t, "PredictRow", 1e-12, got, want...)
			}
		})
	}
}

func TestPredictRowScalesAndAllocatesNothing(t *testing.T) {
	set := noisy(1, 50, 2, threeClasses)
	p := briefly(t, smallClassifier(), set, false).Predictor
	row := set.X.Float64s()[2:4]
	got := ok(p.PredictRow(nil, row))
	near(t, "the probabilities", 1e-12, got, ok(p.Predict(set)).Probabilities.RawRowView(1)...)
	memtest.NoAllocations(t, "a row", func() { got, _ = p.PredictRow(got[:0], row) })
}

func TestPredictRowRefusesBadRows(t *testing.T) {
	p := briefly(t, nextID(), idSet(10), true).Predictor
	for want, row := range map[string][]float64{
		"the model needs 3":        {1, 2},
		`"x1" is NaN`:              {1, math.NaN(), 2},
		"whole number from 0 to 3": {1, 4, 2},
	} {
		got, err := p.PredictRow([]float64{7}, row)
		if err == nil || !slices.Equal(got, []float64{7}) {
			t.Fatalf("%v gave %v and the error %v", row, got, err)
		}
		mentions(t, err.Error(), want)
	}
	if got := ok(p.PredictRow(nil, []float64{1, 3, 2})); len(got) != 12 {
		t.Errorf("after those, a good row gives %v", got)
	}
}

func BenchmarkPredictRow(b *testing.B) {
	p := briefly(b, smallClassifier(), noisy(1, 50, 2, threeClasses), false).Predictor
	b.ReportAllocs()
	b.RunParallel(func(pb *testing.PB) {
		row, probabilities := []float64{0.3, -1}, make([]float64, 0, 3)
		for pb.Next() {
			ok(p.PredictRow(probabilities, row))
		}
	})
}
