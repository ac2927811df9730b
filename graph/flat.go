package graph

import (
	"fmt"
	"sync"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// flat is the memory of Params that are laid out as a [Graph]'s weights and state are.
type flat struct {
	weights, state vector
	gradient       func() G.Value
}

// A vector is memory that tensors are cut from, one after another.
type vector struct {
	G.Value   // nil if it is empty
	size, cut int
}

func vectorOf[T kernel.Float](numbers []T) vector {
	if len(numbers) == 0 {
		return vector{}
	}
	return vector{Value: tensors.View(numbers, []int{len(numbers)}), size: len(numbers)}
}

// ParamsOf returns Params in the memory of one model's weights and state, which are laid out
// as [Graph.Weights] and [Graph.State] are. [NewOn] and [FuncOf] build that model on them.
func ParamsOf[T kernel.Float](weights, state []T, seed uint64) *Params {
	p := NewParams(Float64, seed)
	if _, narrow := any(weights).([]float32); narrow {
		p.dtype = Float32
	}
	p.flat = &flat{weights: vectorOf(weights), state: vectorOf(state)}
	p.flat.gradient = sync.OnceValue(func() G.Value { return tensors.Zeros([]int{len(weights)}, p.dtype) })
	return p
}

func (f *flat) cut(t *Tensor) error {
	from, what := &f.weights, "weights"
	if t.Role == Statistic {
		from, what = &f.state, "numbers of state"
	}
	if t.Size() > from.size-from.cut {
		return fmt.Errorf("the model needs at least %d %s, and there are %d", from.cut+t.Size(), what, from.size)
	}
	t.value, t.offset = tensors.Part(from.Value, from.cut, t.Shape), from.cut
	from.cut += t.Size()
	return nil
}

// checkUsedUp reports memory that a model has left over.
func (f *flat) checkUsedUp() error {
	switch {
	case f.weights.cut != f.weights.size:
		return fmt.Errorf("the model needs %d weights, and there are %d", f.weights.cut, f.weights.size)
	case f.state.cut != f.state.size:
		return fmt.Errorf("the model needs %d numbers of state, and there are %d", f.state.cut, f.state.size)
	}
	return nil
}
