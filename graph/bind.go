package graph

import (
	"errors"
	"fmt"
	"slices"

	vec "gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
)

// Bind moves the graph to other rows, of the same shape, without building it
// again. It copies nothing, and the cheapest way is to overwrite the tensors that
// are bound, and any [Data.Weights], and then bind them again.
//
// From the first call on, the machines for the loss and the gradient, and any
// [Graph.Evaluator], are kept. Those for Hessians and Jacobians are compiled anew.
func (g *Graph) Bind(x, y *tensor.Dense) error {
	s := g.scope
	if err := (Data{X: x, Y: y}).check(); err != nil {
		return err
	}
	if !slices.Equal(x.Shape(), s.data.X.Shape()) {
		return fmt.Errorf("the graph was built on X of shape %v, and cannot take %v: build another for that", s.x.Shape(), x.Shape())
	}
	err := errors.Join(g.hessian.close(), g.productHessian.close(), g.jacobian.close())
	g.hessian, g.productHessian, g.jacobian = nil, nil, nil
	if slices.Contains(s.fixed, s.x) { // the machines may hold copies of the old rows
		err = errors.Join(err, g.Close())
		g.forward, g.backward = nil, nil
		s.fixed = slices.DeleteFunc(s.fixed, func(n *G.Node) bool { return n == s.x || n == s.y || n == s.rowWeights })
	}
	if x != s.data.X || y != s.data.Y {
		s.data.X, s.data.Y = x, y
		err = errors.Join(err, G.Let(s.x, view(x.Float64s(), x.Shape())), G.Let(s.y, view(y.Float64s(), s.y.Shape())))
	}
	return err
}

// Evaluator compiles nodes for many runs, each of which sees the weights and the
// rows of the moment.
func (g *Graph) Evaluator(nodes ...*G.Node) (*fused.Evaluator, error) {
	return fused.NewEvaluator(nodes, g.options...)
}

// PredictsByRow reports whether the graph shows that no row's prediction depends
// on another row.
func (g *Graph) PredictsByRow() bool {
	return newSurvey(g.scope, g.Prediction, g.Loss).perRow(g.Prediction)
}

// A SplitLoss is a loss as Factor times the sum of Rows, plus Rest.
type SplitLoss struct {
	Rows   *G.Node // a vector, each of whose elements depends on its own row alone
	Factor float64
	Rest   float64 // at the current weights; it depends on no row
}

// SplitLoss takes a RowWise loss apart, so that a caller can add up the rows that
// it chooses. It fails if the loss has a term in the data alone.
func (g *Graph) SplitLoss() (SplitLoss, error) {
	if !g.RowWise {
		return SplitLoss{}, errNotRowWise
	}
	split := SplitLoss{Rows: g.rows.vector, Factor: g.rows.factor}
	v := newSurvey(g.scope, g.Prediction, g.Loss)
	for _, t := range v.terms(g.Loss, 1) {
		onRows := slices.ContainsFunc(t.nodes, func(n *G.Node) bool { return v.facts[n].onRows })
		learned := slices.ContainsFunc(t.nodes, func(n *G.Node) bool { return v.facts[n].learned })
		switch {
		case onRows && learned:
			continue
		case onRows:
			return SplitLoss{}, errors.New("the loss has a term in the data alone")
		}
		value, err := g.termValue(t)
		if err != nil {
			return SplitLoss{}, err
		}
		split.Rest += value
	}
	return split, nil
}

func (g *Graph) termValue(t term) (float64, error) {
	e, err := g.Evaluator(t.nodes...)
	if err != nil {
		return 0, err
	}
	defer e.Close()
	values, err := e.Run()
	switch {
	case err != nil:
		return 0, err
	case len(values) == 2:
		return t.factor * vec.Dot(values[0], values[1]), nil
	}
	return t.factor * vec.Sum(values[0]), nil
}
