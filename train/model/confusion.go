package model

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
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
	if !p.pipe.Model.Classifier {
		return nil, errors.New("only a classifier has a confusion matrix")
	}
	set, err := p.pipe.Match(set, true)
	if err != nil {
		return nil, err
	}
	g, err := p.build(p.pipe.Data(set))
	if err != nil {
		return nil, err
	}
	if err := p.pipe.CheckShape(g, set.Rows()); err != nil {
		return nil, err
	}
	classes, last := make([]int, set.Rows()), make([]float64, set.Rows())
	_, err = sumOverRows(g, 1, func(_ []float64, row int, predicted output) {
		classes[row], _ = predicted.likeliest()
		last[row] = predicted.at(predicted.count - 1)
	})
	if err != nil {
		return nil, err
	}
	k := len(set.Target.Levels)
	c := &Confusion{Classes: set.Target.Levels, Counts: slices.Collect(slices.Chunk(make([]float64, k*k), k)), AUC: math.NaN()}
	for i, class := range set.Y.Float64s() {
		c.Counts[int(class)][classes[i]] += set.Weight(i)
	}
	if k == 2 {
		c.AUC = areaUnderCurve(set, last)
	}
	return c, nil
}

// areaUnderCurve returns the AUC of each row's probability. A tie counts half.
func areaUnderCurve(set *datasets.Set, probabilities []float64) float64 {
	type row struct{ probability, weight float64 }
	var rows [2][]row
	var totals [2]float64
	for i, y := range set.Y.Float64s() {
		rows[int(y)] = append(rows[int(y)], row{probabilities[i], set.Weight(i)})
		totals[int(y)] += set.Weight(i)
	}
	basic.InChunks(len(rows), 1, func(class, _ int) {
		slices.SortFunc(rows[class], func(a, b row) int { return cmp.Compare(a.probability, b.probability) })
	})
	// Each positive row beats the negative ones below it, and half of those that it ties with.
	var pairs, below, upTo float64
	notBelow, above := rows[0], rows[0]
	for _, positive := range rows[1] {
		for ; len(notBelow) > 0 && notBelow[0].probability < positive.probability; notBelow = notBelow[1:] {
			below += notBelow[0].weight
		}
		for ; len(above) > 0 && above[0].probability <= positive.probability; above = above[1:] {
			upTo += above[0].weight
		}
		pairs += positive.weight * (below + upTo) / 2
	}
	return pairs / (totals[0] * totals[1])
}
