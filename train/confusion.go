package train

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/kernel"
)

// A Confusion says how a classifier sorts some rows.
type Confusion struct {
	Classes []string
	// Counts[a][p] is how many rows of class a are predicted as class p, by any weights.
	Counts [][]float64
	// AUC is the chance that a row of the second class gets a higher probability of it
	// than one of the first. It is NaN unless there are two classes, with rows of each.
	AUC float64
}

// Commonest returns the class that has the most rows.
func (c *Confusion) Commonest() int { return floats.MaxIdx(c.totals()) }

// Share returns a class's share of the rows: the accuracy of always predicting it.
func (c *Confusion) Share(class int) float64 { return c.totals()[class] / floats.Sum(c.totals()) }

func (c *Confusion) totals() (totals []float64) {
	for _, counts := range c.Counts {
		totals = append(totals, floats.Sum(counts))
	}
	return totals
}

// Confusion applies a classifier to set, and compares the result with its targets.
func (p *Predictor) Confusion(set *datasets.Set) (*Confusion, error) {
	if !p.model.Classifier {
		return nil, errors.New("only a classifier has a confusion matrix")
	}
	g, set, err := p.graphOn(set, true)
	if err != nil {
		return nil, err
	}
	numbers, err := g.RowNumbers()
	if err := cmp.Or(err, p.checkShape(g, set.Rows())); err != nil {
		return nil, err
	}
	predicted, last := make([]int, set.Rows()), make([]float64, set.Rows())
	_, err = g.SumOverRows(g.Prediction, numbers, 1, func(_ []float64, probabilities, rows *kernel.Matrix) {
		for i, row := range rows.Col(0) {
			predicted[int(row)], _ = likeliest(probabilities, i)
			last[int(row)] = probabilities.Col(probabilities.Cols - 1)[i]
		}
	})
	if err != nil {
		return nil, err
	}
	k := len(set.Target.Levels)
	c := &Confusion{Classes: set.Target.Levels, Counts: slices.Collect(slices.Chunk(make([]float64, k*k), k)), AUC: math.NaN()}
	for i, class := range set.Y.Float64s() {
		c.Counts[int(class)][predicted[i]] += set.Weight(i)
	}
	if k == 2 {
		c.AUC = areaUnderCurve(set, last)
	}
	return c, nil
}

// areaUnderCurve returns the AUC of each row's probability. A tie counts half.
func areaUnderCurve(set *datasets.Set, probabilities []float64) float64 {
	var pairs float64
	var below, tied [2]float64 // the weight of each class
	endTie := func() {
		pairs += tied[1] * (below[0] + tied[0]/2)
		below, tied = [2]float64{below[0] + tied[0], below[1] + tied[1]}, [2]float64{}
	}
	y, previous := set.Y.Float64s(), math.NaN()
	for _, row := range ascending(probabilities) {
		if probabilities[row] != previous {
			endTie()
		}
		tied[int(y[row])] += set.Weight(row)
		previous = probabilities[row]
	}
	endTie()
	return pairs / (below[0] * below[1])
}
