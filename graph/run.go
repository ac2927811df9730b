package graph

import (
	"errors"
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
)

// Derivatives returns gorgonia's symbolic gradient for each parameter.
func (g *Graph) Derivatives() (G.Nodes, error) {
	if g.derivatives != nil {
		return g.derivatives, nil // a second Grad would corrupt the graph
	}
	err := exclusively(func() (err error) {
		g.derivatives, err = node.Grad(g.Loss, g.Params...)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("gorgonia cannot differentiate the loss; check that it depends smoothly on every parameter: %w", err)
	}
	return g.derivatives, nil
}

// Forward returns the loss at the current weights.
func (g *Graph) Forward() (loss float64, err error) {
	if g.machines.forward == nil {
		if g.machines.forward, err = g.compile(nil); err != nil {
			return 0, err
		}
	}
	return g.run(g.machines.forward)
}

// Backward returns the loss at the current weights and fills Gradient.
func (g *Graph) Backward() (loss float64, err error) {
	if g.machines.backward == nil {
		if _, err = g.Derivatives(); err != nil {
			return 0, err
		}
		if g.gradient == nil {
			g.setGradient(g.scope.store.flat.gradient())
		}
		if g.machines.backward, err = g.compile(g.Params); err != nil {
			return 0, err
		}
	}
	return g.run(g.machines.backward)
}

// compile returns a machine for the loss that is meant to run many times.
func (g *Graph) compile(params G.Nodes) (*fused.Machine, error) {
	return fused.New(g.Loss, params, slices.Concat([]fused.Option{fused.Fixed(g.scope.fixed...)}, g.machines.substitutes, g.options)...)
}

func (g *Graph) run(m *fused.Machine) (float64, error) {
	if err := m.RunAll(); err != nil {
		return 0, err
	}
	switch loss := g.Loss.Value().(type) {
	case *G.F64:
		return float64(*loss), nil
	case *G.F32:
		return float64(*loss), nil
	default:
		return tensors.Float64s(loss)[0], nil
	}
}

// Eval returns the numbers of any node at the current weights, row by row. It
// compiles the node each time, so keep it out of loops.
func (g *Graph) Eval(node *G.Node) ([]float64, error) {
	m, err := fused.New(node, nil, g.options...) // packing does not pay for one run
	if err != nil {
		return nil, err
	}
	defer m.Close()
	if err := m.RunAll(); err != nil {
		return nil, err
	}
	return tensors.Float64s(node.Value()), nil
}

// Close releases the threads of the graph's machines.
func (g *Graph) Close() error {
	return errors.Join(g.machines.close(), g.held.close(), g.hessian.close(), g.productHessian.close(), g.jacobian.close())
}

// machines compute the loss, and its gradient too. Each is compiled when it is first needed.
type machines struct {
	forward, backward *fused.Machine
	substitutes       []fused.Option
}

func (ms machines) close() (err error) {
	for _, m := range []*fused.Machine{ms.forward, ms.backward} {
		if m != nil {
			err = errors.Join(err, m.Close())
		}
	}
	return err
}
