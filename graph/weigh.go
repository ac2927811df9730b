package graph

import (
	"errors"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
)

var errCannotWeigh = errors.New("rows can have weights only if the loss adds up a loss for each row, and this one pools them, as a root of a mean or batch norm does: leave the weights out")

// weigh multiplies each row's part of the loss by its weight. The structure stays
// that of the plain loss.
func (g *Graph) weigh(v *survey) error {
	if !g.RowWise {
		return errCannotWeigh
	}
	weights := g.scope.rowWeights
	var total *G.Node
	for _, t := range v.terms(g.Loss, 1) {
		part := t.nodes[0]
		switch {
		case v.addsRows(t):
			part = array.Mul(weights, v.byRow(t))
		case len(t.nodes) == 2:
			part = array.Mul(part, t.nodes[1])
		}
		part = array.Mul(array.Sum(part), t.factor)
		if total != nil {
			part = array.Add(total, part)
		}
		total = part
	}
	if !g.Predicts {
		g.Prediction = total
	}
	g.Loss = total
	g.rows.vector = array.Mul(weights, g.rows.vector)
	if r := g.rows.residual; r != nil {
		g.rows.residual = array.Mul(array.Sqrt(weights), r)
	}
	return nil
}
