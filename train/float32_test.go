package train_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/train"
)

func TestAPredictorInFloat32DoesAllThatItsOriginalDoes(t *testing.T) {
	const rows, rounding = 300, 1e-5
	for name, c := range map[string]struct {
		model graph.Model
		set   *datasets.Set
	}{
		"linear":     {graph.Linear(), noisy(1, rows, 3, identity)},
		"huber":      {graph.Huber(0), noisy(1, rows, 3, identity)},
		"logistic":   {graph.Logistic(), noisy(1, rows, 3, twoClasses)},
		"softmax":    {graph.Softmax(), noisy(1, rows, 3, threeClasses)},
		"typed":      {typed("mean(log1p((X @ w - y)**2))"), noisy(1, rows, 3, identity)},
		"classifier": {smallClassifier(), noisy(1, rows, 2, threeClasses)},
		"with state": {normalised, noisy(1, rows, 3, identity)},
		"sequences":  {nextID(), idSet(rows)},
	} {
		t.Run(name, func(t *testing.T) {
			wide := briefly(t, c.model, c.set, false).Predictor
			want, narrow := outputs(wide, c.set), wide.Float32()
			got := outputs(narrow, c.set)
			if near(t, "Predict", rounding, got, want...); slices.Equal(got, want) {
				t.Error("float32 gave every digit of float64")
			}
			near(t, "the original afterwards", 0, outputs(wide, c.set), want...)

			loss := ok(wide.Score(c.set)).Loss
			values, stream := streamed(t, narrow, c.set, 70)
			near(t, "Stream", rounding, values, ok(wide.Predict(c.set)).Values...)
			near(t, "the losses", rounding, []float64{ok(narrow.Score(c.set)).Loss, ok(stream.Score()).Loss}, loss, loss)
			near(t, "its file", 0, outputs(ok(train.Load(savedAsBinary(t, narrow), normalised, nextID())).Float32(), c.set), got...)
			run := ok(train.Fit(t.Context(), c.model, c.set, nil, train.Settings{From: narrow, Steps: train.None, Rate: 0.1}))
			near(t, "a run from it", rounding, outputs(run.Predictor, c.set), want...)

			var servers sync.WaitGroup
			for range 4 {
				servers.Go(func() {
					var got []float64
					for row := range slices.Chunk(c.set.X.Float64s(), c.set.Cols()) {
						got = ok(narrow.PredictRow(got, row))
					}
					near(t, "PredictRow", rounding, got, want...)
				})
			}
			servers.Wait()
			row := c.set.X.Float64s()[:c.set.Cols()]
			memtest.NoAllocations(t, "a row", func() { got, _ = narrow.PredictRow(got[:0], row) })
		})
	}
}

func TestAPredictorHasOneCopyOfItsWeights(t *testing.T) {
	const width = 2000
	set := noisy(1, 16, 3, identity)
	wide := ok(train.Fit(t.Context(), graph.MLP(graph.Tanh, width, width), set, nil, train.Settings{Steps: train.None})).Predictor
	for p, size := range map[*train.Predictor]uint64{wide: 8 * width * width, wide.Float32(): 4 * width * width} {
		bytes := memtest.Bytes(t, func() {
			var servers sync.WaitGroup
			for _, rows := range []int{1, 1, 1, 1, 2, 5, 5, 16} {
				servers.Go(func() { ok(p.Predict(set.Head(rows))) })
			}
			servers.Wait()
		})
		if bytes >= size {
			t.Errorf("eight servers take %d bytes, and the weights are %d", bytes, size)
		}
	}
}
