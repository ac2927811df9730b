package minimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A hull keeps the shortest convex combination of the vectors added to it, by
// Wolfe's method. It forgets those that have no part in that.
type hull struct {
	shortest []float64
	longest  float64 // the length of the longest vector added

	points [][]float64
	shares []float64
	// r holds the columns of the triangle with rᵀr = PᵀP + lift·11ᵀ, where P is the
	// points. The lift keeps it invertible when zero is among their combinations.
	r    [][]float64
	lift float64
}

func newHull(first []float64) *hull {
	length := floats.Norm(first, 2)
	h := &hull{shortest: slices.Clone(first), longest: length, lift: length * length}
	h.extend(first)
	h.shares = []float64{1}
	return h
}

// add reports whether the new vector shortened the combination.
func (h *hull) add(point []float64) bool {
	h.longest = max(h.longest, floats.Norm(point, 2))
	if !h.extend(point) {
		return false
	}
	for !h.moveTowards(h.affineShares()) {
		continue
	}
	before := floats.Norm(h.shortest, 2)
	clear(h.shortest)
	for i, p := range h.points {
		floats.AddScaled(h.shortest, h.shares[i], p)
	}
	return floats.Norm(h.shortest, 2) < before
}

// extend adds a point with no share, unless the others' affine span holds it.
func (h *hull) extend(point []float64) bool {
	column := make([]float64, len(h.points), len(h.points)+1)
	for i, p := range h.points {
		column[i] = floats.Dot(p, point) + h.lift
	}
	h.solveTransposed(column)
	left := floats.Dot(point, point) + h.lift - floats.Dot(column, column)
	if !(left > 0) {
		return false
	}
	h.r = append(h.r, append(column, math.Sqrt(left)))
	h.points, h.shares = append(h.points, point), append(h.shares, 0)
	return true
}

func (h *hull) solveTransposed(x []float64) {
	for j, column := range h.r {
		x[j] = (x[j] - floats.Dot(column[:j], x[:j])) / column[j]
	}
}

// affineShares returns the shares of the shortest combination if they may be negative.
func (h *hull) affineShares() []float64 {
	x := slices.Repeat([]float64{1}, len(h.r))
	h.solveTransposed(x)
	for j, column := range slices.Backward(h.r) {
		x[j] /= column[j]
		floats.AddScaled(x[:j], -x[j], column[:j])
	}
	floats.Scale(1/floats.Sum(x), x)
	return x
}

// moveTowards moves the shares to the target and reports true, or else stops
// where the first of them reaches zero and removes its point.
func (h *hull) moveTowards(target []float64) (arrived bool) {
	part, blocking := 1.0, -1
	for i, share := range h.shares {
		if reach := share / (share - target[i]); target[i] < 0 && reach <= part {
			part, blocking = reach, i
		}
	}
	floats.Scale(1-part, h.shares)
	floats.AddScaled(h.shares, part, target)
	if blocking >= 0 {
		h.remove(blocking)
	}
	return blocking < 0
}

// remove drops point i, and makes r a triangle again by Givens rotations.
func (h *hull) remove(i int) {
	h.points = slices.Delete(h.points, i, i+1)
	h.shares = slices.Delete(h.shares, i, i+1)
	h.r = slices.Delete(h.r, i, i+1)
	for j := i; j < len(h.r); j++ {
		length := math.Hypot(h.r[j][j], h.r[j][j+1])
		cos, sin := h.r[j][j]/length, h.r[j][j+1]/length
		for _, column := range h.r[j:] {
			column[j], column[j+1] = cos*column[j]+sin*column[j+1], cos*column[j+1]-sin*column[j]
		}
		h.r[j] = h.r[j][:j+1]
	}
}
