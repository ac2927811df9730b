package train

import (
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
)

// outline returns the model's structure on a few rows of zeros, or none if it cannot
// be built on those. That decides what becomes of the real data.
func (p *problem) outline() graph.Structure {
	const rows = 2
	// A model without targets compares its inputs with themselves, and the ones are no input.
	p.NoIntercept = p.NoIntercept || p.blank.model.Raw || p.train.Y == nil
	s, err := p.outlineOn(rows, !p.NoIntercept)
	if !p.NoIntercept && (err != nil || s.Form != graph.Table) { // the column of ones may be the trouble
		if bare, err := p.outlineOn(rows, false); err == nil && bare.Form != graph.Table {
			return bare
		}
	}
	// Compression changes the number of rows, so least squares must hold on any.
	if s.LeastSquares && s.Spec.Kind != "linear" {
		s, _ = p.outlineOn(rows+1, !p.NoIntercept)
	}
	return s
}

func (p *problem) outlineOn(rows int, intercept bool) (graph.Structure, error) {
	features := datasets.Scaler{Intercept: intercept}.Names(p.train.Features())
	g, err := graph.New(p.blank.unpenalised(), graph.Data{
		X: zeros(rows, len(features)), Y: zeros(rows, p.train.Targets()),
		Features: features, Classes: p.train.Target.Levels, Intercept: intercept, Shared: true,
	})
	if err != nil {
		return graph.Structure{}, err
	}
	// Forecasts are of plain descent in float64, from zero.
	fromZero := floats.Norm(g.Weights, 1) == 0 && !p.RandomStart && p.From == nil
	g.LeastSquares = g.LeastSquares && fromZero && !g.HasTrainingMode && !p.Float32
	return g.Structure, nil
}

// choosePreprocessing gives the model its scaler and its target's units.
func (p *problem) choosePreprocessing() {
	s := p.blank.structure
	if s.ByColumns || s.Form == graph.Raw || p.blank.model.Raw {
		p.NoStandardize = true
	}
	if s.ByColumns || s.Form != graph.Table {
		p.NoIntercept = true
	}
	if s.Robust && p.train.Targets() == 1 {
		p.blank.deviation = targetDeviation(p.train)
	}
	if p.From != nil {
		p.blank.scaler, p.blank.units = p.From.scaler, p.From.units
		return
	}
	if s.Form == graph.Grid && !p.NoStandardize {
		p.blank.scaler = datasets.NewSharedScaler(p.train)
	} else {
		p.blank.scaler = datasets.NewScaler(p.train, !p.NoStandardize, !p.NoIntercept)
	}
	if s.LeastSquares {
		return
	}
	if !p.NoStandardize {
		centreOnTheBulk(&p.blank.scaler, p.train)
	}
	if !p.blank.model.Classifier && p.train.Y != nil && (!p.NoStandardize || p.stopsEarly() || s.Form == graph.Raw) {
		p.blank.units = targetUnits(p.train)
	}
}

// targetUnits returns the mean and the deviation of all the targets together.
func targetUnits(set *datasets.Set) graph.Units {
	sc := datasets.NewSharedScaler(&datasets.Set{X: set.Y, Weights: set.Weights})
	return graph.Units{Center: sc.Center[0], Scale: sc.Scale[0]}
}
