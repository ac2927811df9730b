package landscape

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/train/internal/journal"
)

// frame chooses the grid: around the points, with a margin.
func (s *Surface) frame(g *Grid, points []journal.Waypoint, lowest journal.Waypoint) {
	const (
		margin  = 1.3
		similar = 5 // sides within this ratio are made equal, so that angles are true
	)
	var middle, half [2]float64
	for k := range g.Axes {
		low, high := s.extent(g, points, k)
		middle[k], half[k] = (low+high)/2, margin*(high-low)/2
		half[k] = s.widen(g, half[k], k, points[0], lowest)
	}
	if longer := max(half[0], half[1]); longer < similar*min(half[0], half[1]) {
		half = [2]float64{longer, longer}
	}
	g.X, g.Y = floats.Span(make([]float64, s.Side), middle[0]-half[0], middle[0]+half[0]), []float64{0}
	if len(g.Axes) == 2 {
		g.Y = floats.Span(make([]float64, s.Side), middle[1]-half[1], middle[1]+half[1])
	}
}

// extent returns the range of the points along an axis, and of the optimum if that
// is near enough not to dwarf them.
func (s *Surface) extent(g *Grid, points []journal.Waypoint, k int) (low, high float64) {
	const near = 3 // times the range
	low, high = math.Inf(1), math.Inf(-1)
	for _, point := range points {
		at := g.Project(point.Weights)[k]
		low, high = min(low, at), max(high, at)
	}
	if s.Optimum == nil || g.Names == nil {
		return low, high
	}
	if at := g.Project(s.Optimum)[k]; max(low-at, at-high) < near*(high-low) {
		return min(low, at), max(high, at)
	}
	return low, high
}

// widen returns half the width of the view along an axis. Where the paths are too
// short to show a shape, that is as far as it takes for the loss to rise clearly.
func (s *Surface) widen(g *Grid, half float64, k int, first, lowest journal.Waypoint) float64 {
	const (
		faint     = 1e-7 // a change in the loss, as a share of it
		narrowest = 1e-4 // as a share of the weight, or of 1 if that is zero
		doublings = 30
	)
	centre := g.Project(lowest.Weights)
	lossAt := func(place [2]float64) float64 { return s.Loss(g.weightsAt(make([]float64, len(g.Origin)), place)) }
	floor := lossAt(centre)
	rise := func(distance float64) float64 {
		left, right := centre, centre
		left[k], right[k] = left[k]-distance, right[k]+distance
		return max(math.Abs(lossAt(left)-floor), math.Abs(lossAt(right)-floor))
	}
	clearRise := max(first.Loss-lowest.Loss, math.Abs(floor))
	size := cmp.Or(math.Abs(centre[k]), 1)
	if half > faint*math.Abs(centre[k]) && !(rise(half) <= faint*clearRise) {
		return half
	}
	if clearRise == 0 { // it began at a loss of zero, which gives no measure
		return max(half, size)
	}
	for i := range doublings {
		if distance := math.Ldexp(narrowest*size, i); !(rise(distance) <= clearRise) {
			return max(half, distance)
		}
	}
	return max(half, size) // the loss is flat
}
