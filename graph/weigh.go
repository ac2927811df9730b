package graph

import (
	"errors"

	G "gorgonia.org/gorgonia"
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
			part = G.Must(G.HadamardProd(weights, v.byRow(t)))
		case len(t.nodes) == 2:
			part = G.Must(G.HadamardProd(part, t.nodes[1]))
		}
		if !part.IsScalar() {
			part = G.Must(G.Sum(part))
		}
		part = G.Must(G.Mul(part, g.scope.Constant(t.factor)))
		if total != nil {
			part = G.Must(G.Add(total, part))
		}
		total = part
	}
	if !g.Predicts {
		g.Prediction = total
	}
	g.Loss = total
	g.rows.vector = G.Must(G.HadamardProd(weights, g.rows.vector))
	if r := g.rows.residual; r != nil {
		g.rows.residual = G.Must(G.HadamardProd(G.Must(G.Sqrt(weights)), r))
	}
	return nil
}
