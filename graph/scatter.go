package graph

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
)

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

// scatterByProducts works for any model. With a weight uᵢ on each row's loss, the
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
			rows.vector = array.Mul(rows.vector, s.Input("given weights", weights, s.Rows()))
		}
		sum := array.MatMul(rows.vector, s.Param("row weights", s.Rows()))
		return prediction, array.Mul(sum, rows.factor)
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
