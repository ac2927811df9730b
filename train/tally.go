package train

import (
	"math"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
)

// A tally works out a [Score] from rows that it sees once.
type tally struct {
	predictor *Predictor
	reduction reduction

	rows          int
	right         int // classes
	squaredErrors float64
	variation     datasets.RunningVariation

	losses, rest float64
	// x and y keep the rows for a pooled loss, until there are too many.
	x, y []float64
}

// mostToKeep is how many numbers, 16 MB, a tally keeps for a pooled loss.
const mostToKeep = 1 << 21

// add counts the rows of set that have a target.
func (t *tally) add(set *datasets.Set, predicted []float64) {
	x, d := set.X.Float64s(), set.Cols()
	for i, y := range set.Y.Float64s() {
		if math.IsNaN(y) {
			continue
		}
		row := x[i*d:][:d]
		t.rows++
		t.right += basic.OneIf(predicted[i] == y)
		t.squaredErrors += (predicted[i] - y) * (predicted[i] - y)
		t.variation.Add(row, y)
		if t.reduction == pooled && t.rows*(d+1) <= mostToKeep {
			t.x, t.y = append(t.x, row...), append(t.y, y)
		}
	}
}

// addLosses adds those that b gave for the rows of set.
func (t *tally) addLosses(set *datasets.Set, losses []float64, b *block) {
	factor := b.loss.Factor
	if t.reduction == meanOf {
		factor *= float64(b.rows)
	}
	y := set.Y.Float64s()
	for i, loss := range losses {
		if !math.IsNaN(y[i]) {
			t.losses += factor * loss
		}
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
	case len(t.y) == t.rows:
		set, err := datasets.New(t.x, t.y)
		if err != nil {
			return s, err
		}
		set.Schema = p.schema
		return p.Score(set)
	}
	if p.model.Classifier {
		s.Accuracy = float64(t.right) / rows
	} else if p.outputs() == 1 && (p.structure.Estimates || p.structure.Spec.Kind == "") {
		s.R2 = explained(t.squaredErrors/rows, t.variation.Value(p.shifts()))
	}
	return s, nil
}
