package train_test

import (
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// BenchmarkTuning is for profiling the fits that choose something by fitting again.
func BenchmarkTuning(b *testing.B) {
	numbers, classes := noisy(1, 100_000, 50, identity), noisy(1, 100_000, 50, twoClasses)
	for name, c := range map[string]struct {
		model graph.Model
		set   *datasets.Set
	}{
		"ridge":           {penalised(graph.Linear(), train.Validated), numbers},
		"lasso":           {sparse(graph.Linear(), train.Validated), numbers},
		"huber":           {graph.Huber(0), numbers},
		"logistic":        {penalised(graph.Logistic(), train.Validated), classes},
		"sparse logistic": {sparse(graph.Logistic(), train.Validated), classes},
		"softmax":         {graph.Softmax(), noisy(1, 400, 200, threeClasses)},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ok(train.Fit(b.Context(), c.model, c.set, nil, train.Settings{}))
			}
		})
	}
}
