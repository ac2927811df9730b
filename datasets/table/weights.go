package table

import (
	"fmt"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/message"
)

// A column of weights is read as one more input, the last, and then taken out.

// weightsEncoder returns that input. It has no fill, so a gap costs its row.
func (g *grid) weightsEncoder(c *column, report *draft) (*encoder, error) {
	if kind, _ := g.classify(c); kind != numeric && c.numbers == 0 {
		return nil, message.Errorf("column %s must hold numbers to be Options.Weights: use another, or recode it", quote(c.name))
	}
	return g.learnNumbers(c, report, message.Text{})
}

// takeWeights makes the last input of set its weights, in place.
func takeWeights(set *datasets.Set) (*datasets.Set, error) {
	last, d := len(set.Inputs)-1, set.Cols()-1
	source := set.Inputs[last]
	x, weights := set.X.Float64s(), make([]float64, 0, set.Rows())
	for i := range set.Rows() {
		weights = append(weights, x[i*(d+1)+d])
		copy(x[i*d:], x[i*(d+1):][:d])
	}
	if least := slices.Min(weights); least < 0 {
		return nil, fmt.Errorf("column %s has the weight %v: correct it, since none may be negative", quote(source.Name), least)
	}
	weighted, err := datasets.New(x[:len(weights)*d], set.Y.Float64s())
	if err != nil {
		return nil, err
	}
	weighted.Weights, weighted.Schema = weights, set.Schema
	weighted.Inputs, weighted.WeightsFrom = set.Inputs[:last], &source
	return weighted, nil
}
