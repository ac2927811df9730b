package train

import (
	"math"
	"slices"

	"github.com/descent/descent/datasets"
)

// An Extrapolation is a number that lies far beyond any that its column had in training.
type Extrapolation struct {
	Row    int // counted from 0
	Column string
	Value  float64
	// Center and Scale are those that the column was standardised by.
	Center, Scale float64
}

// reach returns a number of scales from its centre that no training value exceeds, or 0
// if the scaler does not tell. It needs no pass over the rows: n values span at most √(2n)
// standard deviations, and the centre lies among them.
func (p *problem) reach() float64 {
	const least = 10 // with few rows, a modest step would pass the bound
	if p.NoStandardize || p.NoIntercept || p.From != nil {
		return 0
	}
	n := p.train.Count()
	if p.train.Weights != nil {
		n /= slices.Min(p.train.Weights)
	}
	return min(max(least, math.Ceil(math.Sqrt(2*n))), math.MaxFloat64)
}

// Extrapolations returns, in order, the first such number of each row that has one, as
// a mistaken unit would give. The set must be in the predictor's own schema. It finds
// none unless training standardised and centred the features.
func (p *Predictor) Extrapolations(set *datasets.Set) (found []Extrapolation, err error) {
	if err := p.checkSchema(set); err != nil || p.reach == 0 {
		return nil, err
	}
	center, scale := p.scaler.Center, p.scaler.Scale
	limits, names := slices.Repeat([]float64{math.Inf(1)}, len(scale)), make([]string, len(scale))
	j := 0
	for _, c := range p.schema.Inputs {
		if len(c.Levels) == 0 && scale[j] > 0 { // a constant has its relation
			limits[j], names[j] = p.reach*scale[j], c.Name
		}
		j += len(c.Features())
	}
	x, d := set.X.Float64s(), len(scale)
	for i := range set.Rows() {
		for j, v := range x[i*d:][:d] {
			if math.Abs(v-center[j]) > limits[j] {
				found = append(found, Extrapolation{i, names[j], v, center[j], scale[j]})
				break
			}
		}
	}
	return found, nil
}
