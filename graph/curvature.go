package graph

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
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
		copies, err = node.HessianTimes(g.Loss, cut, G.Nodes{z}, []G.Value{ops.View(h.direction, z.Shape()[1:])})
		return err
	})
	if input := copies[z]; err == nil && input != nil && input.Deriv() != nil {
		h.rows, err = g.newWeightedGram(input.Deriv(), false, fused.Substitute(input, z))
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

// GradientScatter returns Σ gᵢgᵢᵀ at the current weights, where gᵢ is the i-th row's
// part of the gradient of a RowWise loss. It has the limit that [Graph.Hessian] has.
func (g *Graph) GradientScatter(ctx context.Context) (*mat.SymDense, error) {
	switch err := g.checkSquareFits(); {
	case err != nil:
		return nil, err
	case g.scope.data.Float32:
		return nil, errFloat32
	case !g.RowWise:
		return nil, errNotRowWise
	case g.rows.product == nil:
		return g.scatterByProducts(ctx)
	}
	z := g.rows.product
	var input *G.Node
	err := exclusively(func() error {
		copies, err := node.Replay(G.Nodes{g.Loss}, map[*G.Node]G.Value{z: nil})
		if err == nil {
			input = copies[z]
			_, err = node.Grad(copies[g.Loss], input)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	gram, err := g.newWeightedGram(input.Deriv(), true, fused.Substitute(input, z))
	if err != nil {
		return nil, err
	}
	defer gram.fold.Close()
	return gram.sum(ctx, func(int) {})
}

// scatterByProducts suits any model. With a weight uᵢ on each row's loss, the
// Hessian in w and u at u = 0 is just J and Jᵀ, where J's rows are the gᵢ. So two
// products with it make one with JᵀJ.
func (g *Graph) scatterByProducts(ctx context.Context) (*mat.SymDense, error) {
	data := g.scope.data
	data.Weights = nil
	weighted, err := New(Model{Classifier: g.model.Classifier, Build: func(s *Scope) (prediction, loss *G.Node) {
		prediction, loss = g.model.Build(s)
		v := newSurvey(s, prediction, loss)
		_, terms, _ := v.structure(prediction, loss) // it has been read once already
		rows := v.rowLoss(terms)
		if weights := g.scope.data.Weights; weights != nil {
			rows.vector = G.Must(G.HadamardProd(rows.vector, s.Input("given weights", weights, s.Rows())))
		}
		sum := G.Must(G.Mul(rows.vector, s.Param("row weights", s.Rows())))
		return prediction, G.Must(G.Mul(sum, G.NewConstant(rows.factor)))
	}}, data, g.options...)
	if err != nil {
		return nil, err
	}
	defer weighted.Close()
	copy(weighted.Weights, g.Weights)
	weighted.scope.mode.copyFrom(&g.scope.mode)
	both := make([]float64, len(weighted.Weights))
	return matrixOf(ctx, g.Size(), func(product, v []float64) error {
		clear(both)
		copy(both, v)
		err := errors.Join(weighted.HessianTimes(both, both), weighted.HessianTimes(both, both))
		copy(product, both)
		return err
	})
}
