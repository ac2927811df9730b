package minibatch

import (
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/kernel"
)

// A snapshot is a model's weights and running statistics, in the type that it is trained in.
type snapshot[T kernel.Float] struct{ weights, state []T }

// snapshotOf returns one in the given memory if that is of its type, and otherwise a copy.
func snapshotOf[T kernel.Float](weights, state []float64) snapshot[T] {
	if same, ok := any(weights).([]T); ok {
		return snapshot[T]{same, any(state).([]T)}
	}
	s := snapshot[T]{make([]T, len(weights)), make([]T, len(state))}
	kernel.Convert(s.weights, weights)
	kernel.Convert(s.state, state)
	return s
}

func (s snapshot[T]) params(seed uint64) *graph.Params {
	return graph.ParamsOf(s.weights, s.state, seed)
}

func (s snapshot[T]) clone() snapshot[T] {
	return snapshot[T]{slices.Clone(s.weights), slices.Clone(s.state)}
}

func (s snapshot[T]) set(other snapshot[T]) {
	copy(s.weights, other.weights)
	copy(s.state, other.state)
}

// blend makes s the mean of so many snapshots, given that of all but the last.
func (s snapshot[T]) blend(last snapshot[T], count int) {
	if count == 1 {
		s.set(last)
		return
	}
	share := 1 / T(count)
	for _, pair := range [][2][]T{{s.weights, last.weights}, {s.state, last.state}} {
		for i, x := range pair[1] {
			pair[0][i] += share * (x - pair[0][i])
		}
	}
}

// giveTo overwrites the numbers of any float64 graph of the model.
func (s snapshot[T]) giveTo(g *graph.Graph) error {
	state := make([]float64, len(s.state))
	kernel.Convert(state, s.state)
	kernel.Convert(g.Weights, s.weights)
	return g.SetState(state)
}
