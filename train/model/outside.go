package model

import (
	"math"
	"slices"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train/internal/pipeline"
)

// A Breach is a row that lies outside what the training data determined: other
// weights, which fit that data as well, would give it another prediction.
type Breach struct {
	Row int // counted from 0
	// Equation held in every training row and fails in this one, such as "b = 2·a".
	Equation string
}

// breaches returns the rows of set that break a relation.
func (p *Predictor) breaches(set *datasets.Set) (found []Breach) {
	if len(p.pipe.Relations) == 0 {
		return nil
	}
	x, d := set.X.Float64s(), set.Cols()
	for i := range set.Rows() {
		broken := slices.IndexFunc(p.pipe.Relations, func(r pipeline.Relation) bool { return !r.Holds(x[i*d:][:d]) })
		if broken >= 0 {
			found = append(found, Breach{i, p.pipe.Relations[broken].Equation})
		}
	}
	return found
}

// An Extrapolation is a number that lies far beyond any that its column had in training.
type Extrapolation struct {
	Row    int // counted from 0
	Column string
	Value  float64
	// Center and Scale are those that the column was standardised by.
	Center, Scale float64
}

// Extrapolations returns, in order, the first such number of each row that has one, as
// a mistaken unit would give. The set must be in the predictor's own schema. It finds
// none unless training standardised and centred the features.
func (p *Predictor) Extrapolations(set *datasets.Set) (found []Extrapolation, err error) {
	if err := p.checkSchema(set); err != nil || p.pipe.Reach == 0 {
		return nil, err
	}
	center, scale := p.pipe.Scaler.Center, p.pipe.Scaler.Scale
	limits, names := slices.Repeat([]float64{math.Inf(1)}, len(scale)), make([]string, len(scale))
	j := 0
	for _, c := range p.pipe.Schema.Inputs {
		if len(c.Levels) == 0 && scale[j] > 0 { // a constant has its relation
			limits[j], names[j] = p.pipe.Reach*scale[j], c.Name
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
