package train

import (
	"math"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/kernel"
)

// Score returns the loss, without any penalty, and the R² or accuracy on set.
func (p *Predictor) Score(set *datasets.Set) (Score, error) {
	g, set, err := p.graphOn(set, p.model.Classifier)
	if err != nil {
		return Score{}, err
	}
	loss, err := g.Eval(g.Loss)
	if err != nil {
		return Score{}, err
	}
	return p.score(g, set, loss[0], 0)
}

// score judges g, a graph of set whose loss, with a penalty of l2, is given.
func (p *Predictor) score(g *graph.Graph, set *datasets.Set, loss, l2 float64) (Score, error) {
	s := Score{Rows: set.Rows(), Loss: loss, R2: math.NaN(), Accuracy: math.NaN()}
	if g.LeastSquares { // its graph may be compressed, and its loss is all that it takes
		for i, penalised := range g.Penalised() {
			if penalised {
				loss -= l2 * g.Weights[i] * g.Weights[i]
			}
		}
		s.R2 = explained(loss, set.Variation(p.shifts()))
		return s, nil
	}
	if p.model.NoData {
		s.Rows = 0
	}
	if !g.Estimates {
		return s, nil
	}
	if err := p.checkShape(g, s.Rows); err != nil {
		return Score{}, err
	}
	add := addSquaredErrors
	if p.model.Classifier {
		add = addRightClasses
	}
	sums, err := g.SumOverRows(g.Prediction, g.Targets(), 2, add)
	switch {
	case err != nil:
		return s, err
	case sums[1] > 0:
		return Score{}, errNotProbabilities
	case p.model.Classifier:
		s.Accuracy = sums[0] / float64(s.Rows)
	default:
		s.R2 = explained(sums[0]/float64(s.Rows), set.Variation(p.shifts()))
	}
	return s, nil
}

func addSquaredErrors(sums []float64, predicted, y *kernel.Matrix) {
	targets := y.Col(0)
	for i, v := range predicted.Col(0) {
		sums[0] += (v - targets[i]) * (v - targets[i])
	}
}

// addRightClasses counts the rows whose class is the likeliest, and then the
// predictions that are no probabilities.
func addRightClasses(sums []float64, probabilities, y *kernel.Matrix) {
	for i, class := range y.Col(0) {
		likeliest, highest, first := 0, math.Inf(-1), 0
		if probabilities.Cols == 1 { // that of the second class
			highest, first = 1-probabilities.Data[i], 1
		}
		for k := range probabilities.Cols {
			probability := probabilities.Data[i+k*probabilities.Stride]
			if probability > highest {
				likeliest, highest = first+k, probability
			}
			if !isProbability(probability) {
				sums[1]++
			}
		}
		if likeliest == int(class) {
			sums[0]++
		}
	}
}

// shifts reports whether the model can move all its predictions at once, so that R²
// is about the target's mean. A curve is taken to.
func (p *Predictor) shifts() bool { return p.scaler.Intercept || p.structure.ByColumns }

// explained returns R² for a mean squared error.
func explained(mse, variation float64) float64 {
	if variation > 0 {
		return 1 - mse/variation
	}
	return math.NaN()
}
