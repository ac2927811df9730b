package datasets

import (
	"math"
	"reflect"
	"slices"

	"github.com/descent/descent/graph/basic"
)

// Learn returns c as the given training values alone show it: without the levels
// that they lack and, if c has a Fill, with their median or their commonest
// level as that. It overwrites values.
func (c Column) Learn(values []float64) Column {
	known := slices.DeleteFunc(values, math.IsNaN)
	switch {
	case len(c.Levels) > 0:
		return c.learnLevels(known)
	case c.Fill == nil:
		return c
	}
	c.Indicator = len(known) < len(values)
	c.Fill = new(0.0) // with nothing known, the feature is constant whatever this is
	if n := len(known); n > 0 {
		slices.Sort(known)
		*c.Fill = known[(n-1)/2]/2 + known[n/2]/2
	}
	return c
}

func (c Column) learnLevels(values []float64) Column {
	counts := make([]int, len(c.Levels))
	for _, v := range values {
		counts[int(v)]++
	}
	commonest := slices.Index(counts, slices.Max(counts))
	var used []string
	for i, level := range c.Levels {
		if i == commonest && c.Fill != nil {
			c.Fill = new(float64(len(used)))
		}
		if i == commonest || counts[i] > 0 {
			used = append(used, level)
		}
	}
	c.Levels = used
	return c
}

// relearn encodes two parts of one set anew, as the training rows alone would have it.
func relearn(train, test *Set) (_, _ *Set) {
	if train.Fixed {
		return train, test
	}
	old, starts := train.Inputs, featureStarts(train.Inputs)
	// filling is like inputs, but has a fill for every category.
	inputs, filling := slices.Clone(old), slices.Clone(old)
	basic.InChunks(len(old), 1, func(k, _ int) {
		c := old[k]
		if c.Fill == nil && len(c.Levels) == 0 {
			return
		}
		c.Fill = new(0.0)
		filling[k] = c.Learn(train.values(k, starts[k]))
		inputs[k] = filling[k]
		if old[k].Fill == nil {
			inputs[k].Fill = nil
		}
	})
	if reflect.DeepEqual(inputs, old) || len(Schema{Inputs: inputs}.Features()) == 0 {
		return train, test
	}
	train, test = train.recode(filling), test.recode(filling)
	train.Inputs, test.Inputs = inputs, inputs
	return train, test
}

// recode returns s encoded for other versions of its inputs.
func (s *Set) recode(inputs []Column) *Set {
	from, to := featureStarts(s.Inputs), featureStarts(inputs)
	d := to[len(inputs)]
	x := make([]float64, s.Rows()*d)
	basic.InChunks(len(inputs), 1, func(k, _ int) {
		c := &inputs[k]
		renumbered := slices.Repeat([]float64{math.NaN()}, len(s.Inputs[k].Levels))
		for i, level := range c.Levels {
			renumbered[slices.Index(s.Inputs[k].Levels, level)] = float64(i)
		}
		for i, v := range s.values(k, from[k]) {
			if len(c.Levels) > 0 {
				v = renumbered[int(v)]
			}
			c.Encode(x[i*d+to[k]:], v)
		}
	})
	recoded := *s
	recoded.X, recoded.Inputs = matrix(x, s.Rows()), inputs
	return &recoded
}

// values undoes the encoding of the k-th input, whose features begin at start.
func (s *Set) values(k, start int) []float64 {
	c, x, d := s.Inputs[k], s.X.Float64s(), s.Cols()
	width := len(c.Features())
	values := make([]float64, s.Rows())
	for i := range values {
		switch features := x[i*d+start:][:width]; {
		case len(c.Levels) > 0:
			values[i] = float64(max(0, slices.Index(features, 1)+basic.OneIf(c.Baseline)))
		case c.Indicator && features[1] == 1:
			values[i] = math.NaN()
		default:
			values[i] = features[0]
		}
	}
	return values
}

// featureStarts returns the first feature of each input, and then the number of features.
func featureStarts(inputs []Column) []int {
	starts := make([]int, len(inputs)+1)
	for k, c := range inputs {
		starts[k+1] = starts[k] + len(c.Features())
	}
	return starts
}
