package lstsq

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/kernel"
)

// eps is the distance from 1 to the next float64.
const eps = 0x1p-52

// norm returns ‖v‖, even where its square is out of range.
func norm(v []float64) float64 {
	if square := dot(v, v); square > 1e-280 && square < 1e280 {
		return math.Sqrt(square)
	}
	return floats.Norm(v, 2)
}

// dot is like floats.Dot, but uses wider vectors.
func dot(a, b []float64) float64 {
	var sum [1]float64
	kernel.DotsAdd(kernel.Column(sum[:]), kernel.Column(a), kernel.Column(b))
	return sum[0]
}

// gather returns the elements of x that order names.
func gather(x []float64, order []int) []float64 {
	picked := make([]float64, len(order))
	for k, j := range order {
		picked[k] = x[j]
	}
	return picked
}

// scatter undoes gather for a permutation. Elements that x lacks are zero.
func scatter(x []float64, order []int) []float64 {
	whole := make([]float64, len(order))
	for k, v := range x {
		whole[order[k]] = v
	}
	return whole
}

func square(v float64) float64 { return v * v }
