package study

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A spread is the median of many draws, between their 10th and 90th percentiles.
type spread struct{ Low, Median, High float64 }

func newSpread(values []float64) spread {
	sorted := slices.Sorted(slices.Values(values))
	at := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
	return spread{at(0.1), at(0.5), at(0.9)}
}

// A standing places the study's own draw among fresh ones.
type standing struct {
	Below, Above  int // the fresh draws on each side of it
	IsLow, IsHigh bool
}

// A draw is unusual if at most one in so many lies as far out on its side.
const unusualOneIn = 20

func newStanding(own float64, fresh []float64) (s standing) {
	for _, v := range fresh {
		if v < own {
			s.Below++
		} else {
			s.Above++
		}
	}
	// The study's own draw counts too, so a few fresh ones can never make it unusual.
	draws := len(fresh) + 1
	s.IsLow = (s.Below+1)*unusualOneIn <= draws
	s.IsHigh = (s.Above+1)*unusualOneIn <= draws
	return s
}
