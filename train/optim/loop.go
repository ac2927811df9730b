package optim

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets/batch"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
)

// ErrNotFinite is the error for a step whose loss, or whose gradient if that is clipped, is
// infinite or NaN. The weights are then as they were before that step.
var ErrNotFinite = errors.New("the loss or its gradient is not finite: lower the learning rate, set Loop.Clip, or look for NaN in the batch")

// A Loop trains a function whose first output is a loss. It serves one goroutine at a time.
// Other goroutines may call functions of the same Params meanwhile, and wait for a step to end.
type Loop struct {
	// Clip, unless it is zero, scales down any gradient whose norm over all the trained weights is larger.
	Clip float64

	loss   *graph.Func
	groups []group
	mover  interface {
		move(*graph.Machine) error
		forgets() bool
	}
	memory  map[slot]any // what the optimisers remember: a []float32 or a []float64 for each
	steps   int
	checked bool
	outputs [][]float64
	update  func(*graph.Machine) error
}

// A slot names what an optimiser remembers of a tensor.
type slot struct{ tensor, name string }

// NewLoop returns a loop that trains a function. Each tensor goes to the first optimiser that
// takes it, and one that none takes is frozen.
func NewLoop(loss *graph.Func, optimizers ...Optimizer) *Loop {
	l := &Loop{memory: map[slot]any{}}
	for _, o := range optimizers {
		l.groups = append(l.groups, groupOf(o))
	}
	l.loss, l.update = loss.Differentiated(l.wanted), l.finish
	l.start()
	return l
}

// start makes a mover, which takes up what the loop remembers.
func (l *Loop) start() {
	if l.loss.Params().Type() == graph.Float32 {
		l.mover = newMover[float32](l)
	} else {
		l.mover = newMover[float64](l)
	}
}

// groupFor returns the index of a tensor's group, or -1.
func (l *Loop) groupFor(t *graph.Tensor) int {
	return slices.IndexFunc(l.groups, func(g group) bool { return g.takes(t) })
}

func (l *Loop) wanted(t *graph.Tensor) graph.Wanted {
	switch i := l.groupFor(t); {
	case i < 0 || l.groups[i].Optimizer == nil:
		return graph.Frozen
	case l.groups[i].sparse:
		return graph.Sparse
	}
	return graph.Dense
}

// Steps returns how many have been taken, counting those before a checkpoint that was resumed.
func (l *Loop) Steps() int { return l.steps }

// Step computes the loss of a batch, as [graph.Func.Call] does in training, and then moves
// the weights. After an error they are as they were.
func (l *Loop) Step(ctx context.Context, in ...*tensor.Dense) (loss float64, err error) {
	l.outputs = l.outputs[:0]
	if err = l.loss.Step(ctx, in, l.update); len(l.outputs) > 0 {
		loss = l.outputs[0][0]
	}
	return loss, err
}

// Peek returns the loss of a batch and shows its gradients, as the next step would have them.
// It changes nothing, not even the noise.
func (l *Loop) Peek(ctx context.Context, in []*tensor.Dense, show func(graph.Slope)) (loss float64, err error) {
	seen := errors.New("seen")
	err = l.loss.Step(ctx, in, func(m *graph.Machine) error {
		for _, slope := range m.Slopes() {
			show(slope)
		}
		loss = m.Output(0)[0]
		return seen
	})
	if errors.Is(err, seen) {
		err = nil
	}
	return loss, err
}

// Output returns the numbers of any output of the last step, such as an accuracy, until the next.
func (l *Loop) Output(i int) []float64 { return l.outputs[i] }

func (l *Loop) finish(m *graph.Machine) error {
	for i := range m.Outputs() {
		l.outputs = append(l.outputs, m.Output(i))
	}
	for i := 0; i < len(l.groups) && !l.checked; i++ {
		if err := l.groups[i].check(l.loss.Params().Tensors()); err != nil {
			return err
		}
	}
	if l.checked = true; !(l.Clip >= 0) {
		return fmt.Errorf("Loop.Clip is %v: make it positive, or zero for none", l.Clip)
	}
	if !basic.Finite(l.outputs[0][0]) {
		return ErrNotFinite
	}
	if err := l.mover.move(m); err != nil {
		return err
	}
	l.steps++
	return nil
}

// Train takes a step on each batch, and yields its loss. The next batch is prepared meanwhile.
// It ends with the batches, or after the first error.
func (l *Loop) Train(ctx context.Context, batches batch.Seq) iter.Seq2[float64, error] {
	return func(yield func(float64, error) bool) {
		for in, err := range batch.Ahead(batches) {
			var loss float64
			if err == nil {
				loss, err = l.Step(ctx, in...)
			}
			if !yield(loss, err) || err != nil {
				return
			}
		}
	}
}
