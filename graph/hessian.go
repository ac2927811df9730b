package graph

import (
	"fmt"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
)

// maxHessianWeights keeps a Hessian within 200 MB.
const maxHessianWeights = 5000

// A hessian multiplies direction by the loss's second derivatives.
type hessian struct {
	machine            *fused.Machine // nil if they are all zero
	direction, product []float64
}

// HessianTimes sets product to the Hessian of the loss, at the current weights,
// times v. Both are laid out like Weights, and they may be one slice. The first
// call compiles a machine; later ones allocate no more than [Graph.Backward] does.
//
// The second derivatives are gorgonia's gradient of its own gradient. A kink, as
// in abs or relu, adds no curvature. As in the gradient, each tie in a Max
// counts in full.
func (g *Graph) HessianTimes(product, v []float64) (err error) {
	if n := len(g.Weights); len(product) != n || len(v) != n {
		return fmt.Errorf("the product has %d numbers and the vector %d: each needs one for each of the %d weights", len(product), len(v), n)
	}
	if g.hessian == nil {
		if g.hessian, err = g.compileHessian(); err != nil {
			return fmt.Errorf("gorgonia cannot differentiate the loss twice: %w", err)
		}
	}
	h := g.hessian
	if h.machine != nil {
		copy(h.direction, v)
		err = h.machine.RunAll()
	}
	copy(product, h.product)
	return err
}

// Hessian returns the second derivatives of the loss at the current weights. That
// takes one [Graph.HessianTimes] for each weight, and is refused past 5,000.
func (g *Graph) Hessian() (*mat.SymDense, error) {
	n := len(g.Weights)
	if n > maxHessianWeights {
		return nil, fmt.Errorf("the model has %d weights, and a whole Hessian is limited to %d: use HessianTimes, which has no limit", n, maxHessianWeights)
	}
	rows := make([]float64, n*n)
	for i := range n {
		row := rows[i*n:][:n]
		row[i] = 1
		if err := g.HessianTimes(row, row); err != nil {
			return nil, err
		}
	}
	return mat.NewSymDense(n, rows), nil
}

func (g *Graph) compileHessian() (*hessian, error) {
	h := &hessian{direction: make([]float64, len(g.Weights)), product: make([]float64, len(g.Weights))}
	var copies map[*G.Node]*G.Node
	err := exclusively(func() (err error) {
		copies, err = node.HessianTimes(g.Loss, nil, g.Params, g.split(h.direction))
		return err
	})
	if err != nil {
		return nil, err
	}
	var curved, fixed G.Nodes
	for i, part := range g.split(h.product) {
		if p := copies[g.Params[i]]; p != nil && p.Deriv() != nil {
			G.WithGrad(part)(p)
			curved = append(curved, p)
		}
	}
	if len(curved) == 0 {
		return h, nil
	}
	for _, n := range g.scope.fixed {
		fixed = append(fixed, copies[n])
	}
	if h.machine, err = fused.Gradients(curved, append([]fused.Option{fused.Fixed(fixed...)}, g.options...)...); err != nil {
		return nil, err
	}
	return h, nil
}

// split returns a view of each parameter's part of a slice that is laid out like Weights.
func (g *Graph) split(flat []float64) []G.Value {
	parts := make([]G.Value, len(g.Params))
	for i, p := range g.Params {
		size := len(floats(p.Value()))
		parts[i], flat = view(flat[:size], p.Shape()), flat[size:]
	}
	return parts
}

func (h *hessian) close() error {
	if h == nil || h.machine == nil {
		return nil
	}
	return h.machine.Close()
}
