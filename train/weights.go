package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
)

// rowFactors returns what multiplies each row's loss in data, the design of set, so
// that a weight of 2 is the row twice. It is nil if the set has no weights.
func (p *Predictor) rowFactors(set *datasets.Set, data graph.Data) []float64 {
	if set.Weights == nil || p.takesTotal(data) {
		return set.Weights
	}
	return floats.ScaleTo(make([]float64, set.Rows()), float64(set.Rows())/set.Count(), set.Weights)
}

// takesTotal reports whether the loss is the total of the rows' losses, and not
// their mean. A graph cannot show that a number in it is the count of the rows, so
// this tries whether a few rows, each given twice, are like those rows weighted by 2.
func (p *Predictor) takesTotal(data graph.Data) bool {
	const (
		few  = 4
		near = 0.1 // the start, in scales: off it, fewer losses are zero or undefined
	)
	if isBuiltIn(p.structure.Spec) {
		return false
	}
	lossOf := func(rows []int, weight float64) float64 {
		part := take(data, rows)
		part.Weights = slices.Repeat([]float64{weight}, len(rows))
		g, err := graph.New(p.unpenalised(), part)
		if err != nil { // the real graph will say why
			return math.NaN()
		}
		defer g.Close()
		floats.AddScaled(g.Weights, near, g.Scales())
		loss, _ := g.Forward()
		return loss
	}
	rows := spreadRows(data.X.Shape()[0], few)
	twice := lossOf(slices.Concat(rows, rows), 1)
	return math.Abs(twice-lossOf(rows, 2)) < math.Abs(twice-lossOf(rows, 1))
}
