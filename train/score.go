package train

import (
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/kernel"
)

// Score returns the loss, without any penalty, and the R² or accuracy on set.
func (p *Predictor) Score(set *datasets.Set) (Score, error) {
	set, err := p.match(set, p.model.Classifier)
	if err != nil {
		return Score{}, err
	}
	return p.scoreMatched(set)
}

// scoreMatched scores a set in the model's own schema. The options reach the machines.
func (p *Predictor) scoreMatched(set *datasets.Set, options ...fused.Option) (Score, error) {
	if p.structure.Network && set.Weights == nil && set.Rows() > mostBlockRows {
		// One pass then gives both the loss and the predictions, in little memory.
		if t, err := p.server.trial(); err == nil && t.byRow && t.reduction != pooled {
			return p.newStream(t, options...).scoreAll(set)
		}
	}
	g, err := p.build(p.data(set), options...)
	if err != nil {
		return Score{}, err
	}
	loss, err := g.Eval(g.Loss)
	if err != nil {
		return unscored(set), err
	}
	return p.score(g, set, loss[0])
}

func unscored(set *datasets.Set) Score {
	return Score{Rows: set.Rows(), Loss: math.NaN(), R2: math.NaN(), Accuracy: math.NaN()}
}

// penaltyOf returns the part of g's loss that its penalties make.
func penaltyOf(g *graph.Graph) (penalty float64) {
	if !g.Model().HasPenalty() {
		return 0
	}
	l1, l2 := g.Model().Penalties()
	for i, penalised := range g.Penalised() {
		if w := g.PenaltyUnit() * g.Weights[i]; penalised {
			penalty += l1*math.Abs(w) + l2*w*w
		}
	}
	return penalty
}

// score judges g, a graph of set whose loss is given.
func (p *Predictor) score(g *graph.Graph, set *datasets.Set, loss float64) (Score, error) {
	s := unscored(set)
	s.Loss = loss
	if g.LeastSquares { // its graph may be compressed, and its loss is all that it takes
		s.R2 = explained(loss-penaltyOf(g), set.Variation(p.shifts()))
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
	if !p.model.Classifier && !matchesTargets(g.Structure, set.Targets()) {
		return s, nil
	}
	sums, err := p.sumScores(g, set)
	switch {
	case err != nil:
		return s, err
	case p.model.Classifier && sums[1] > 0:
		return Score{}, errNotProbabilities
	case p.model.Classifier:
		s.Accuracy = sums[0] / set.Count()
	default:
		s.R2 = 0
		for j, variation := range set.Variations(p.shifts()) {
			s.R2 += explained(sums[j]/set.Count(), variation) / float64(set.Targets())
		}
	}
	return s, nil
}

// sumScores adds up the squared errors of each target. For a classifier it counts the right
// classes, and then the predictions that are no probabilities.
func (p *Predictor) sumScores(g *graph.Graph, set *datasets.Set) (_ []float64, err error) {
	y, k := set.Y.Float64s(), set.Targets()
	// The plain case needs no more of a row than its target, and is spared the numbers.
	keys, plain := g.Targets(), set.Weights == nil && k == 1
	if !plain {
		if keys, err = g.RowNumbers(); err != nil {
			return nil, err
		}
	}
	return g.SumOverRows(g.Prediction, keys, max(2, k), func(sums []float64, predicted, keys *kernel.Matrix) {
		for i, key := range keys.Col(0) {
			targets, weight := keys.Data[i:i+1], 1.0
			if !plain {
				targets, weight = y[int(key)*k:][:k], set.Weight(int(key))
			}
			if p.model.Classifier {
				class, sound := likeliest(predicted, i)
				sums[0] += weight * float64(basic.OneIf(class == int(targets[0])))
				sums[1] += float64(basic.OneIf(!sound))
				continue
			}
			for j, target := range targets {
				miss := predicted.Data[i+j*predicted.Stride] - target
				sums[j] += weight * miss * miss
			}
		}
	})
}

// matchesTargets reports whether a model predicts a number for each of so many targets.
func matchesTargets(s graph.Structure, targets int) bool {
	return len(s.Outputs) == 0 && targets == 1 || slices.Equal(s.Outputs, []int{targets})
}

// hasR2 reports whether the model is scored by that.
func (p *Predictor) hasR2() bool {
	return p.structure.Estimates && !p.model.Classifier && matchesTargets(p.structure, p.targets)
}

// likeliest returns that class of row i, and whether all its numbers are probabilities.
func likeliest(probabilities *kernel.Matrix, i int) (class int, sound bool) {
	highest, first := math.Inf(-1), 0
	if probabilities.Cols == 1 { // that of the second class
		highest, first = 1-probabilities.Data[i], 1
	}
	sound = true
	for k := range probabilities.Cols {
		probability := probabilities.Data[i+k*probabilities.Stride]
		if probability > highest {
			class, highest = first+k, probability
		}
		sound = sound && isProbability(probability)
	}
	return class, sound
}

// shifts reports whether the model can move all its predictions at once, so that R²
// is about the target's mean. A curve is taken to, and so is a network on a grid or raw inputs.
func (p *Predictor) shifts() bool {
	return p.scaler.Intercept || p.structure.ByColumns || p.structure.Form != graph.Table
}

// explained returns R² for a mean squared error.
func explained(mse, variation float64) float64 {
	if variation > 0 {
		return 1 - mse/variation
	}
	return math.NaN()
}
