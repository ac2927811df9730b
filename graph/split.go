package graph

import (
	"math"

	vec "gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/fused"

	G "gorgonia.org/gorgonia"
)

// A SplitLoss is a loss as Factor times the sum of Rows, plus Rest.
type SplitLoss struct {
	Rows   *G.Node // a vector, each of whose elements depends on its own row alone
	Factor float64
	Rest   float64 // at the current weights; NaN if it has a term in the data alone
}

// SplitLoss takes a RowWise loss apart, so that a caller can add up the rows that
// it chooses.
func (g *Graph) SplitLoss() (SplitLoss, error) {
	if !g.RowWise {
		return SplitLoss{}, errNotRowWise
	}
	split := SplitLoss{Rows: g.rows.vector, Factor: g.rows.factor}
	v := newSurvey(g.scope, g.Prediction, g.Loss)
	for _, t := range v.terms(g.Loss, 1) {
		switch {
		case v.isOnRows(t) && v.isLearned(t):
			continue
		case v.isOnRows(t):
			split.Rest = math.NaN()
			continue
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
	e, err := fused.NewEvaluator(t.nodes, g.options...)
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
