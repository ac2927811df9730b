package model

import (
	"math"

	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/internal/pipeline"
)

// A Score says how well a model fits some rows.
type Score struct {
	Rows     int
	Loss     float64
	R2       float64 // unless the model is a classifier
	Accuracy float64 // if it is
}

func unscored(rows int) Score {
	return Score{Rows: rows, Loss: math.NaN(), R2: math.NaN(), Accuracy: math.NaN()}
}

// Score returns the loss, without any penalty, and the R² or accuracy on set.
func (p *Predictor) Score(set *datasets.Set) (Score, error) {
	set, err := p.pipe.Match(set, p.pipe.Model.Classifier)
	if err != nil {
		return Score{}, err
	}
	return ScoreMatched(p.wide(), set)
}

// ScoreMatched is [Predictor.Score] for a set in the model's own schema. The options reach the machines.
func ScoreMatched(p *Predictor, set *datasets.Set, options ...fused.Option) (Score, error) {
	if p.pipe.Structure.Network && set.Weights == nil && set.Rows() > mostBlockRows {
		// One pass then gives both the loss and the predictions, in little memory.
		if t, err := p.trial(); err == nil && t.ByRow && t.Splits {
			return p.newStream(t, options...).scoreAll(set)
		}
	}
	g, err := p.build(p.pipe.Data(set), options...)
	if err != nil {
		return Score{}, err
	}
	loss, err := g.Eval(g.Loss)
	if err != nil {
		return unscored(set.Rows()), err
	}
	return ScoreGraph(p.pipe, g, set, loss[0])
}

// ScoreGraph scores g, which is the pipeline's graph on set, and has the given loss.
func ScoreGraph(pipe pipeline.Pipeline, g *graph.Graph, set *datasets.Set, loss float64) (Score, error) {
	return scoreGraph(pipe, g, set, set, loss)
}

// R2Within returns the R² on a part of some rows, measured against the variation of them all.
func R2Within(p *Predictor, part, all *datasets.Set) (float64, error) {
	part, err := p.pipe.Match(part, false)
	if err != nil {
		return 0, err
	}
	g, err := p.build(p.pipe.Data(part))
	if err != nil {
		return 0, err
	}
	g.LeastSquares = false // that would need its loss
	s, err := scoreGraph(p.pipe, g, part, all, math.NaN())
	return s.R2, err
}

// scoreGraph measures R² against the variation of the reference set.
func scoreGraph(pipe pipeline.Pipeline, g *graph.Graph, set, reference *datasets.Set, loss float64) (Score, error) {
	pipe.Structure = g.Structure
	s := unscored(set.Rows())
	s.Loss = loss
	switch {
	case g.LeastSquares: // its graph may be compressed, and its loss is all that it takes
		s.R2 = explained(loss-g.PenaltyValue(), set.Variation(pipe.Shifts()))
		return s, nil
	case pipe.Model.NoData:
		s.Rows = 0
	}
	if !g.Estimates {
		return s, nil
	}
	if err := pipe.CheckShape(g, s.Rows); err != nil || !isScored(&pipe) {
		return s, err
	}
	y, classifier := pipe.Response(set.Y.Float64s()), pipe.Model.Classifier
	sums, err := sumOverRows(g, sumCount(&pipe), func(sums []float64, row int, predicted output) {
		if g.Response != nil {
			predicted.numbers = g.Response(predicted.numbers[:1])
		}
		addRow(sums, classifier, predicted, y[row*pipe.Targets:][:pipe.Targets], set.Weight(row))
	})
	if err != nil {
		return s, err
	}
	responses := *reference
	responses.Y = tensor.New(tensor.WithShape(reference.Y.Shape()...), tensor.WithBacking(pipe.Response(reference.Y.Float64s())))
	return s.withSums(sums, classifier, set.Count(), responses.Variations(pipe.Shifts()))
}

// sumOverRows lets add put each row's part into so many sums. It never holds all the predictions,
// and calls add from several goroutines, each with sums of its own.
func sumOverRows(g *graph.Graph, count int, add func(sums []float64, row int, predicted output)) ([]float64, error) {
	numbers, err := g.RowNumbers()
	if err != nil {
		return nil, err
	}
	return g.SumOverRows(g.Prediction, numbers, count, func(sums []float64, predicted, rows *kernel.Matrix) {
		for i, row := range rows.Col(0) {
			add(sums, int(row), output{predicted.Data[i:], predicted.Cols, predicted.Stride})
		}
	})
}
