package chart

import (
	"cmp"
	"math"
	"slices"
)

// drawable excludes NaN, and numbers so large that their differences overflow.
func drawable(v float64) bool { return math.Abs(v) < 1e300 }

// A scale is an axis fitted to its data. It takes logarithms itself and leaves
// gonum's axis linear, because [gonum.org/v1/plot.LogScale] panics at zero, and
// under any uneven Normalizer gonum makes room for the label in the wrong place.
type scale struct {
	log       bool
	low, high float64   // the ends, as logarithms if log is set
	hasZero   bool      // a log scale has a place for zero
	zero      float64   // that place, in the units of low
	least     float64   // no tick but zero lies below this
	marks     []float64 // the ticks that were asked for, in order
}

// axisMargin is what a scale adds at each end, as a share of its length.
const axisMargin = 0.03

// spanning returns the linear axis that runs just from low to high, margins included.
func spanning(label string, low, high float64) Axis {
	margin := (high - low) * axisMargin / (1 + 2*axisMargin)
	return Axis{Label: label, Min: nonzero(low + margin), Max: nonzero(high - margin)}
}

// ends is the reverse of [spanning].
func (a Axis) ends() (low, high float64) {
	margin := axisMargin * (a.Max - a.Min)
	return a.Min - margin, a.Max + margin
}

// nonzero keeps an end of an axis from being taken for one that follows the data.
func nonzero(end float64) float64 { return cmp.Or(end, -math.SmallestNonzeroFloat64) }

// extent returns the least and the greatest of the values that can be drawn.
func extent(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if drawable(v) {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}

func newScale(a Axis, values []float64) scale {
	if len(a.Names) > 0 {
		return scale{low: -0.5, high: float64(len(a.Names)) - 0.5}
	}
	for _, rule := range a.Rules {
		values = append(values, rule.At)
	}
	values = slices.DeleteFunc(values, func(v float64) bool {
		return !drawable(v) || a.Min != 0 && v < a.Min || a.Max != 0 && v > a.Max
	})
	for _, end := range []float64{a.Min, a.Max} {
		if end != 0 && drawable(end) {
			values = append(values, end)
		}
	}
	if len(values) == 0 {
		values = []float64{0, 1}
	}
	s := scale{low: slices.Min(values), high: slices.Max(values), marks: slices.Sorted(slices.Values(a.Ticks))}
	if s.log = a.Log && s.low >= 0 && s.high > 0; s.log {
		s.hasZero = s.low == 0
		least := slices.Min(slices.DeleteFunc(values, func(v float64) bool { return v == 0 }))
		s.low, s.high = log10(least), log10(s.high)
	}
	if size := math.Abs(s.high); !s.hasZero && s.high-s.low <= 1e-9*size+1e-300 || s.log && !s.hasZero && s.high-s.low < 1e-9 {
		room := 0.5
		if !s.log && size > 1e-290 {
			room *= size
		}
		s.low, s.high = s.low-room, s.high+room
	}
	s.least, s.zero = math.Inf(-1), math.Inf(-1)
	if s.hasZero {
		s.least, s.zero = s.low, s.low-max(0.3, 0.08*(s.high-s.low))
		s.low = s.zero
	}
	margin := axisMargin * (s.high - s.low)
	s.low, s.high = s.low-margin, s.high+margin
	return s
}

// log10 is also right for subnormal numbers, and gives zero no special place.
func log10(v float64) float64 { return math.Log2(v) * (math.Ln2 / math.Ln10) }

// place returns where v lies on the axis. A place far beyond an end is brought
// nearer, so that clipping a line to it cannot overflow.
func (s scale) place(v float64) float64 {
	if s.log && v > 0 {
		v = log10(v)
	} else if s.log {
		v = s.zero
	}
	far := 1e4 * s.span()
	return max(s.low-far, min(v, s.high+far))
}

func (s scale) span() float64 { return s.high - s.low }
