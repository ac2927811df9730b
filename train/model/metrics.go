package model

import (
	"math"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/pipeline"
)

// These are the rules for accuracy and R², whether the rows come all at once or in a stream.

// An output is what a model predicts for one row: count numbers, which lie stride apart.
type output struct {
	numbers       []float64
	count, stride int
}

func (o output) at(j int) float64 { return o.numbers[j*o.stride] }

// likeliest returns that class, and whether all the numbers are probabilities.
func (o output) likeliest() (class int, sound bool) {
	highest, first := math.Inf(-1), 0
	if o.count == 1 { // that of the second class
		highest, first = 1-o.at(0), 1
	}
	sound = true
	for k := range o.count {
		if o.at(k) > highest {
			class, highest = first+k, o.at(k)
		}
		sound = sound && pipeline.IsProbability(o.at(k))
	}
	return class, sound
}

// isScored reports whether a model has an accuracy or an R².
func isScored(p *pipeline.Pipeline) bool {
	return p.Model.Classifier && p.Structure.Estimates || p.HasR2()
}

// sumCount returns how many sums [addRow] needs.
func sumCount(p *pipeline.Pipeline) int { return max(2, p.Targets) }

// addRow adds a row's squared error to the sum for each target. For a classifier, the first sum
// counts the right classes, and the second the outputs that are no probabilities.
func addRow(sums []float64, classifier bool, predicted output, targets []float64, weight float64) {
	if classifier {
		class, sound := predicted.likeliest()
		sums[0] += weight * float64(basic.OneIf(class == int(targets[0])))
		sums[1] += float64(basic.OneIf(!sound))
		return
	}
	for j, target := range targets {
		miss := predicted.at(j) - target
		sums[j] += weight * miss * miss
	}
}

// withSums returns s with its accuracy or R², given the total weight of the rows that were added.
func (s Score) withSums(sums []float64, classifier bool, weight float64, variations []float64) (Score, error) {
	switch {
	case classifier && sums[1] > 0:
		return Score{}, pipeline.ErrNotProbabilities
	case classifier:
		s.Accuracy = sums[0] / weight
	default:
		s.R2 = 0
		for j, variation := range variations {
			s.R2 += explained(sums[j]/weight, variation) / float64(len(variations))
		}
	}
	return s, nil
}

// explained returns R² for a mean squared error.
func explained(mse, variation float64) float64 {
	if variation > 0 {
		return 1 - mse/variation
	}
	return math.NaN()
}
