package graph

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
)

// Where the row losses see the weights only through Z = X·W, autodiff need only
// go as far as Z. The chain rule makes one weighted product with X of the rest.

// A productHessian is the Hessian of such a loss: XᵀDX, where D has each row's
// second derivatives in Z, plus the Hessian of any penalty.
type productHessian struct {
	rows      *weightedGram // nil if they have no curvature
	direction []float64     // in Z, the same for every row
	penalty   *hessian      // nil if there is none
}

func (g *Graph) compileProductHessian() (h *productHessian, err error) {
	z := g.rows.product
	cut := map[*G.Node]G.Value{z: nil}
	h = &productHessian{direction: make([]float64, g.Size()/g.scope.Features())}
	var copies map[*G.Node]*G.Node
	err = exclusively(func() (err error) {
		copies, err = node.HessianTimes(g.Loss, cut, G.Nodes{z}, []G.Value{tensors.View(h.direction, z.Shape()[1:])})
		return err
	})
	if input := copies[z]; err == nil && input != nil && input.Deriv() != nil {
		h.rows, err = g.newWeightedGram(input.Deriv(), fused.Substitute(input, z))
	}
	if err == nil && (g.Penalty || g.model.HasL2()) {
		h.penalty, err = g.compileHessian(cut)
	}
	return h, err
}

func (h *productHessian) whole(ctx context.Context, weights int) (sum *mat.SymDense, err error) {
	if h.rows == nil {
		sum = mat.NewSymDense(weights, nil)
	} else {
		sum, err = h.rows.sum(ctx, func(k int) {
			clear(h.direction)
			h.direction[k] = 1
		})
	}
	if err != nil || h.penalty == nil {
		return sum, err
	}
	penalty, err := matrixOf(ctx, weights, h.penalty.times)
	if err != nil {
		return nil, err
	}
	sum.AddSym(sum, penalty)
	return sum, nil
}

func (h *productHessian) close() error {
	switch {
	case h == nil:
		return nil
	case h.rows == nil:
		return h.penalty.close()
	}
	return errors.Join(h.rows.fold.Close(), h.penalty.close())
}
