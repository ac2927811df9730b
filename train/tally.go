package train

import (
	"iter"
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
)

// A tally works out a [Score] from rows that it sees once.
type tally struct {
	predictor *Predictor
	reduction reduction

	rows          int
	right         int                         // classes
	squaredErrors []float64                   // of each target
	variations    []datasets.RunningVariation // of each target

	losses, rest float64
	// x and y keep the rows for a pooled loss, until there are too many.
	x, y []float64
	kept int
}

// mostToKeep is how many numbers, 16 MB, a tally keeps for a pooled loss.
const mostToKeep = 1 << 21

// knownTargets yields the rows of set, from lo up to hi, that have all the targets that
// the model was fitted to.
func (p *Predictor) knownTargets(set *datasets.Set, lo, hi int) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		var all []float64
		switch k := p.targets; {
		case k > 0 && set.Targets() != k:
			return
		case k > 0:
			all = set.Y.Float64s()
		}
		for row := lo; row < hi; row++ {
			if y := all[row*p.targets:][:p.targets]; !slices.ContainsFunc(y, math.IsNaN) && !yield(row, y) {
				return
			}
		}
	}
}

// add counts the rows of set that have their targets.
func (t *tally) add(set *datasets.Set, predicted []float64) {
	p, x, d := t.predictor, set.X.Float64s(), set.Cols()
	if t.variations == nil && (p.model.Classifier || matchesTargets(p.structure, p.targets)) {
		t.squaredErrors, t.variations = make([]float64, p.targets), make([]datasets.RunningVariation, p.targets)
	}
	for i, y := range p.knownTargets(set, 0, set.Rows()) {
		row := x[i*d:][:d]
		t.rows++
		for j := range t.variations {
			miss := predicted[i*len(y)+j] - y[j]
			t.right += basic.OneIf(miss == 0)
			t.squaredErrors[j] += miss * miss
			t.variations[j].Add(row, y[j])
		}
		if t.reduction == pooled && t.rows*(d+len(y)) <= mostToKeep {
			t.x, t.y, t.kept = append(t.x, row...), append(t.y, y...), t.rows
		}
	}
}

// addLosses adds those that b gave for the rows of set.
func (t *tally) addLosses(set *datasets.Set, losses []float64, b *block) {
	factor := b.loss.Factor
	if t.reduction == meanOf {
		factor *= float64(b.rows)
	}
	for i := range t.predictor.knownTargets(set, 0, len(losses)) {
		t.losses += factor * losses[i]
	}
	t.rest = b.loss.Rest
}

func (t *tally) score() (Score, error) {
	p, rows := t.predictor, float64(t.rows)
	s := Score{Rows: t.rows, Loss: math.NaN(), R2: math.NaN(), Accuracy: math.NaN()}
	switch {
	case t.rows == 0:
		return s, nil
	case t.reduction == meanOf:
		s.Loss = t.losses/rows + t.rest
	case t.reduction == totalOf:
		s.Loss = t.losses + t.rest
	case t.kept == t.rows:
		set, err := datasets.FromRows(t.rows, t.x, t.y)
		if err != nil {
			return s, err
		}
		set.Schema = p.schema
		return p.Score(set)
	}
	if p.model.Classifier {
		s.Accuracy = float64(t.right) / rows
	} else if len(t.variations) > 0 && (p.structure.Estimates || p.structure.Spec.Kind == "") {
		s.R2 = 0
		for j, v := range t.variations {
			s.R2 += explained(t.squaredErrors[j]/rows, v.Value(p.shifts())) / float64(p.targets)
		}
	}
	return s, nil
}
