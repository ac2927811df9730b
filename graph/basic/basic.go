// Package basic holds the few helpers that every part of descent needs. It
// imports nothing of the project, so any package may use it.
package basic

import "math"

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// AllFinite reports whether every element of x is [Finite].
func AllFinite(x []float64) bool {
	for _, v := range x {
		if !Finite(v) {
			return false
		}
	}
	return true
}

// Positive reports whether x is finite and above zero.
func Positive(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// SafeSquares reports whether a sum of squares is so far inside the range of float64
// that none which matters can have overflowed or underflowed.
func SafeSquares(sum float64) bool { return 1e-250 < sum && sum < 1e250 }

// OneIf returns 1 if the condition holds, and otherwise 0. It compiles to no branch.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// CeilDiv returns a/b rounded up, which is also how many ranges [InChunks] makes.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// Range returns the indices from start up to, but without, end.
func Range(start, end int) []int {
	indices := make([]int, end-start)
	for i := range indices {
		indices[i] = start + i
	}
	return indices
}

// Sample returns the indices of at most so many of n items: all of them, or else some
// that are spread evenly.
func Sample(n, most int) []int {
	indices := Range(0, min(n, most))
	if n <= most {
		return indices
	}
	for i := range indices {
		// The golden ratio falls into step with no period that the items may have.
		_, place := math.Modf(float64(i) * math.Phi)
		indices[i] = int(place * float64(n))
	}
	return indices
}
