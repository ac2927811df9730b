package datasets

import (
	"math"
	"slices"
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
