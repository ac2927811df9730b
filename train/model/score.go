package model

import (
	"math"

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
	return ScoreMatched(p, set)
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
	y, classifier := set.Y.Float64s(), pipe.Model.Classifier
	sums, err := sumOverRows(g, sumCount(&pipe), func(sums []float64, row int, predicted output) {
		addRow(sums, classifier, predicted, y[row*pipe.Targets:][:pipe.Targets], set.Weight(row))
	})
	if err != nil {
		return s, err
	}
	return s.withSums(sums, classifier, set.Count(), set.Variations(pipe.Shifts()))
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
