package landscape

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train/internal/journal"
)

// A Plane is a slice through the weights as trained. Its point (x, y) is
// Origin + x·Axes[0] + y·Axes[1].
type Plane struct {
	Origin []float64
	// Axes have length 1 and are at right angles. With one weight there is only one.
	Axes [][]float64
	// Names are those of the weights that the axes are, or nil if they are blends.
	Names []string
	// Share is the part of the paths that the plane holds, from 0 to 1: of the squared
	// distance from their lowest point, averaged along their length.
	Share float64
}

// Project returns the place in the plane that is nearest to the weights w.
func (p *Plane) Project(w []float64) (place [2]float64) {
	offset := floats.SubTo(make([]float64, len(w)), w, p.Origin)
	for k, axis := range p.Axes {
		place[k] = floats.Dot(offset, axis)
	}
	return place
}

// weightsAt sets w to the weights at a place in the plane, and returns it.
func (p *Plane) weightsAt(w []float64, place [2]float64) []float64 {
	copy(w, p.Origin)
	for k, axis := range p.Axes {
		floats.AddScaled(w, place[k], axis)
	}
	return w
}

// leastMove is a share of the weights' length. Smaller moves only polish the digits.
const leastMove = 1e-5

// newPlane returns the plane through lowest that holds the most of the paths.
func newPlane(paths [][]journal.Waypoint, lowest []float64, names []string) Plane {
	offsets := weightedOffsets(paths, lowest)
	total := sumOfSquares(offsets)
	moved := slices.ContainsFunc(slices.Concat(paths...), func(p journal.Waypoint) bool {
		return floats.Distance(p.Weights, lowest, 2) > leastMove*floats.Norm(lowest, 2)
	})
	if len(lowest) <= 2 || !moved || total == 0 {
		return planeOfWeights(lowest, names)
	}
	p := Plane{Origin: lowest}
	for range 2 {
		const rounding = 1e-20 // of the total: what is left of a straight path
		var axis []float64
		if sumOfSquares(offsets) > rounding*total {
			axis = principalAxis(offsets)
		} else {
			axis = rightAngleTo(p.Axes[0])
		}
		for _, offset := range offsets {
			floats.AddScaled(offset, -floats.Dot(offset, axis), axis)
		}
		p.Axes = append(p.Axes, axis)
	}
	p.Share = 1 - sumOfSquares(offsets)/total
	return p
}

// planeOfWeights returns the plane through w whose axes are its two largest weights.
func planeOfWeights(w []float64, names []string) Plane {
	order := basic.Range(0, len(w))
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(math.Abs(w[j]), math.Abs(w[i])) })
	p := Plane{Origin: slices.Clone(w), Share: 1}
	for _, j := range slices.Sorted(slices.Values(order[:min(2, len(w))])) {
		axis := make([]float64, len(w))
		axis[j], p.Origin[j] = 1, 0
		p.Axes, p.Names = append(p.Axes, axis), append(p.Names, names[j])
	}
	return p
}

// weightedOffsets returns each waypoint's offset from the origin, times the root of
// the length of path that it stands for. By length, a short zigzag is not outvoted
// by the thousands of tiny steps that follow it.
func weightedOffsets(paths [][]journal.Waypoint, origin []float64) (offsets [][]float64) {
	for _, path := range paths {
		for i, point := range path {
			before, after := path[max(i-1, 0)], path[min(i+1, len(path)-1)]
			length := floats.Distance(before.Weights, point.Weights, 2) + floats.Distance(point.Weights, after.Weights, 2)
			offset := floats.SubTo(make([]float64, len(origin)), point.Weights, origin)
			floats.Scale(math.Sqrt(length), offset)
			offsets = append(offsets, offset)
		}
	}
	return offsets
}

func sumOfSquares(vectors [][]float64) (sum float64) {
	for _, v := range vectors {
		sum += floats.Dot(v, v)
	}
	return sum
}

// principalAxis returns the direction in which the vectors reach furthest, pointing
// away from the first. Power iteration finds it in a few passes over them, where
// an SVD of a network's path would take minutes.
func principalAxis(vectors [][]float64) []float64 {
	const passes, settled = 200, 1e-10
	longest := slices.MaxFunc(vectors, func(a, b []float64) int { return cmp.Compare(floats.Dot(a, a), floats.Dot(b, b)) })
	axis := normalized(slices.Clone(longest))
	for range passes {
		previous := axis
		axis = make([]float64, len(axis))
		for _, v := range vectors {
			floats.AddScaled(axis, floats.Dot(v, previous), v)
		}
		if floats.Distance(normalized(axis), previous, 2) < settled {
			break
		}
	}
	if floats.Dot(axis, vectors[0]) > 0 {
		floats.Scale(-1, axis)
	}
	return axis
}

// rightAngleTo returns some direction at right angles to axis.
func rightAngleTo(axis []float64) []float64 {
	j := floats.MinIdx(floats.MulTo(make([]float64, len(axis)), axis, axis))
	other := floats.ScaleTo(make([]float64, len(axis)), -axis[j], axis)
	other[j]++
	return normalized(other)
}

// normalized scales v, in place, to length 1.
func normalized(v []float64) []float64 {
	floats.Scale(1/floats.Norm(v, 2), v)
	return v
}
