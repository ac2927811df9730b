package design

import (
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
)

// outline returns the model's structure on rows of zeros, or none if it cannot be built on
// those. That decides what becomes of the real data.
func (p *Problem) outline(o Options) graph.Structure {
	const few = 2
	s, err := p.outlineOn(few, o)
	switch {
	case err != nil: // the model may be tied to its number of rows
		s, _ = p.outlineOn(p.Train.Rows(), o)
		s.LeastSquares = false
	case s.LeastSquares && s.Spec.Kind != "linear": // compression changes the number of rows, so that must hold on any
		other, _ := p.outlineOn(few+1, o)
		s.LeastSquares = other.LeastSquares
	}
	return s
}

func (p *Problem) outlineOn(rows int, o Options) (graph.Structure, error) {
	build := func(intercept bool) (*graph.Graph, error) {
		unscaled := p.Pipeline
		unscaled.Scaler = datasets.NewScaler(p.Train, false, intercept || p.Train.Cols() == 0)
		unscaled.Scaler.Omit = p.omitted()
		return graph.New(p.Unpenalised(), unscaled.ZeroData(rows))
	}
	g, err := build(p.mayHaveIntercept(o))
	if p.mayHaveIntercept(o) && (err != nil || g.Form != graph.Table) { // the column of ones may be the trouble
		if bare, err := build(false); err == nil && bare.Form != graph.Table {
			return bare.Alone(), nil
		}
	}
	if err != nil {
		return graph.Structure{}, err
	}
	g.LeastSquares = g.LeastSquares && o.FromZero && floats.Norm(g.Weights, 1) == 0 && !g.HasTrainingMode
	return g.Alone(), nil
}

// mayHaveIntercept is false for a model without targets, which compares its inputs with
// themselves: the ones are no input.
func (p *Problem) mayHaveIntercept(o Options) bool {
	return o.Intercept && !p.Model.Raw && !p.Model.NoData && p.Train.Y != nil
}
