package graph

import (
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/tensors"
)

// These differentiate each row's part of a RowWise loss on its own.

// RowSlopes returns the function that gives the slope of each row's part along a direction, at the
// graph's weights as they then are. Its next call reuses the memory of its result.
func (g *Graph) RowSlopes() (func(direction []float64) ([]float64, error), error) {
	if !g.RowWise {
		return nil, errNotRowWise
	}
	along := make([]float64, g.Size())
	var slopes, mix *G.Node
	err := exclusively(func() (err error) {
		slopes, mix, err = node.JacobianTimes(g.rows.vector, g.Params, g.split(tensors.View(along, []int{g.Size()})))
		return err
	})
	if err != nil {
		return nil, notTwiceDifferentiable(err)
	}
	e, err := fused.NewEvaluator(G.Nodes{slopes}, append(slices.Clip(g.options), fused.Substitute(mix, G.NewConstant(1.0)))...)
	return func(direction []float64) ([]float64, error) {
		floats.ScaleTo(along, g.rows.factor, direction)
		outputs, err := e.Run()
		if err != nil {
			return nil, err
		}
		return outputs[0], nil
	}, err
}

// HasLinearPredictor reports whether each row's part of the loss sees the weights only through one
// number, z = x·w, as in a generalised linear model.
func (g *Graph) HasLinearPredictor() bool { return g.rows.product != nil && g.rows.product.Dims() == 1 }

// A PredictorLoss is a loss in terms of its linear predictor.
type PredictorLoss struct {
	// Z has that of each row. Write to it before a call of Rows or Curvatures.
	Z []float64

	g             *Graph
	rows, penalty *fused.Evaluator // penalty is nil if there is none
}

// PredictorLoss returns the loss so, if it [Graph.HasLinearPredictor].
func (g *Graph) PredictorLoss() (*PredictorLoss, error) {
	if !g.HasLinearPredictor() {
		return nil, errors.New("the loss does not see its weights through X·w alone")
	}
	p := &PredictorLoss{Z: make([]float64, g.scope.Rows()), g: g}
	var outputs, penalty G.Nodes
	err := exclusively(func() error {
		copies, err := node.Replay(G.Nodes{g.Loss, g.rows.vector}, p.cut())
		if err != nil {
			return err
		}
		inputs := G.Nodes{copies[g.rows.product]}
		if w := copies[g.Params[0]]; w != nil {
			inputs = append(inputs, w)
		}
		slopes, err := node.Grad(copies[g.Loss], inputs...)
		if err == nil {
			outputs, penalty = G.Nodes{array.Mul(copies[g.rows.vector], g.rows.factor), slopes[0]}, slopes[1:]
		}
		return err
	})
	if err == nil {
		p.rows, err = fused.NewEvaluator(outputs, g.options...)
	}
	if err == nil && len(penalty) > 0 {
		p.penalty, err = fused.NewEvaluator(penalty, g.options...)
	}
	return p, err
}

func (p *PredictorLoss) cut() map[*G.Node]G.Value {
	return map[*G.Node]G.Value{p.g.rows.product: tensors.View(p.Z, []int{len(p.Z)})}
}

// Rows returns each row's part of the loss at Z, and its slope there. The next call reuses their memory.
func (p *PredictorLoss) Rows() (losses, slopes []float64, err error) {
	outputs, err := p.rows.Run()
	if err != nil {
		return nil, nil, err
	}
	return outputs[0], outputs[1], nil
}

// Curvatures returns the second derivative of each row's part at Z.
func (p *PredictorLoss) Curvatures() ([]float64, error) {
	g, z := p.g, p.g.rows.product
	var copies map[*G.Node]*G.Node
	err := exclusively(func() (err error) {
		copies, err = node.HessianTimes(g.Loss, p.cut(), G.Nodes{z}, []G.Value{tensors.View([]float64{1}, nil)})
		return err
	})
	if err != nil || copies[z] == nil || copies[z].Deriv() == nil {
		return make([]float64, len(p.Z)), err
	}
	return g.Eval(copies[z].Deriv())
}

// PenaltyGradient returns the gradient of the rest of the loss, at the graph's weights.
func (p *PredictorLoss) PenaltyGradient() ([]float64, error) {
	if p.penalty == nil {
		return make([]float64, p.g.Size()), nil
	}
	outputs, err := p.penalty.Run()
	if err != nil {
		return nil, err
	}
	return slices.Clone(outputs[0]), nil
}
