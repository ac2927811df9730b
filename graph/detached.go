package graph

import (
	"errors"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// held computes the loss with a fixed value for each [array.Detach] in it.
type held struct {
	current  *fused.Evaluator // gives the values that they have at the current weights
	values   []G.Value
	machines machines
}

// HoldDetached fixes each [array.Detach] in the loss at the value that it has at the current
// weights, for all runs until release is called. The gradient there is then that of the loss,
// so that finite differences can be compared with it.
func (g *Graph) HoldDetached() (release func(), err error) {
	if !g.Detaches {
		return func() {}, nil
	}
	if g.held == nil {
		if g.held, err = g.newHeld(); err != nil {
			return nil, err
		}
	}
	numbers, err := g.held.current.Run()
	if err != nil {
		return nil, err
	}
	for i, value := range g.held.values {
		tensors.Assign(value, numbers[i])
	}
	swap := func() { g.machines, g.held.machines = g.held.machines, g.machines }
	swap()
	return swap, nil
}

func (g *Graph) newHeld() (h *held, err error) {
	h = new(held)
	detached := slices.DeleteFunc(node.Sorted(g.Loss), func(n *G.Node) bool { return node.Decode(n).Kind != op.Detach })
	for _, n := range detached {
		value := tensors.Value(make([]float64, tensors.Size(n.Shape())), n.Shape(), n.Dtype())
		h.values = append(h.values, value)
		h.machines.substitutes = append(h.machines.substitutes, fused.Substitute(n, op.Input(n.Shape(), n.Dtype(), value)))
	}
	h.current, err = fused.NewEvaluator(detached, g.options...)
	return h, err
}

func (h *held) close() error {
	if h == nil {
		return nil
	}
	return errors.Join(h.current.Close(), h.machines.close())
}
