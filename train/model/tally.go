package model

import (
	"iter"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/pipeline"
)

// A tally works out a [Score] from rows that it sees once.
type tally struct {
	predictor *Predictor
	trial     pipeline.Trial

	rows       int
	sums       []float64                   // see [addRow]
	variations []datasets.RunningVariation // of each target

	losses, rest float64
	// x and y keep the rows for a loss that does not split, until there are too many.
	x, y []float64
	kept int
}

// mostToKeep is how many numbers, 16 MB, a tally keeps for such a loss.
const mostToKeep = 1 << 21

// knownTargets yields the rows of set, from lo up to hi, that have all the targets that
// the model was fitted to.
func (p *Predictor) knownTargets(set *datasets.Set, lo, hi int) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		var all []float64
		switch k := p.pipe.Targets; {
		case k > 0 && set.Targets() != k:
			return
		case k > 0:
			all = set.Y.Float64s()
		}
		for row := lo; row < hi; row++ {
			if y := all[row*p.pipe.Targets:][:p.pipe.Targets]; !slices.ContainsFunc(y, math.IsNaN) && !yield(row, y) {
				return
			}
		}
	}
}

// add counts the rows of set that have their targets, given the model's outputs for all of them.
func (t *tally) add(set *datasets.Set, outputs []float64) {
	p, x, d, width := t.predictor, set.X.Float64s(), set.Cols(), len(outputs)/set.Rows()
	if t.sums == nil && isScored(&p.pipe) {
		t.sums, t.variations = make([]float64, sumCount(&p.pipe)), make([]datasets.RunningVariation, p.pipe.Targets)
	}
	outputs = p.pipe.Response(outputs)
	for i, target := range p.knownTargets(set, 0, set.Rows()) {
		row, y := x[i*d:][:d], p.pipe.Response(target)
		t.rows++
		if t.sums != nil {
			addRow(t.sums, p.pipe.Model.Classifier, output{outputs[i*width:], width, 1}, y, 1)
		}
		for j := range t.variations {
			t.variations[j].Add(row, y[j])
		}
		if !t.trial.Splits && t.rows*(d+len(y)) <= mostToKeep {
			t.x, t.y, t.kept = append(t.x, row...), append(t.y, target...), t.rows
		}
	}
}

// addLosses adds those that blocks of so many rows gave for the rows of set.
func (t *tally) addLosses(set *datasets.Set, losses []float64, loss graph.SplitLoss, blockRows int) {
	factor := loss.Factor
	if !t.trial.Sums {
		factor *= float64(blockRows)
	}
	for i := range t.predictor.knownTargets(set, 0, len(losses)) {
		t.losses += factor * losses[i]
	}
	t.rest = loss.Rest
}

func (t *tally) score() (Score, error) {
	p, rows := t.predictor, float64(t.rows)
	s := unscored(t.rows)
	switch {
	case t.rows == 0:
		return s, nil
	case t.trial.Splits && t.trial.Sums:
		s.Loss = t.losses + t.rest
	case t.trial.Splits:
		s.Loss = t.losses/rows + t.rest
	case t.kept == t.rows:
		set, err := datasets.FromRows(t.rows, t.x, t.y)
		if err != nil {
			return s, err
		}
		set.Schema = p.pipe.Schema
		return p.Score(set)
	}
	if t.sums == nil {
		return s, nil
	}
	variations := make([]float64, len(t.variations))
	for j := range variations {
		variations[j] = t.variations[j].Value(p.pipe.Shifts())
	}
	return s.withSums(t.sums, p.pipe.Model.Classifier, rows, variations)
}
