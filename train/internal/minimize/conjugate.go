package minimize

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// hessianFree is the curvature of a function that gives only products with its
// Hessian. It solves by preconditioned conjugate gradients.
type hessianFree struct{ state *State }

// The shares of the gradient that a solution may leave over.
const (
	verdictAccuracy = 1e-4 // leaves 10⁻⁸ of a fall that is itself within the tolerance
	stepAccuracy    = 1e-2 // gains two digits a step, for few products
)

func (h *hessianFree) solve(gradient []float64, enough float64) newtonStep {
	newton, _ := h.iterate(gradient, verdictAccuracy, enough)
	return newton
}

func (h *hessianFree) downhill(gradient []float64) []float64 {
	newton, weak := h.iterate(gradient, stepAccuracy, math.Inf(1))
	if newton.fall == 0 && weak != nil { // the gradient itself meets no upward curvature
		return weak
	}
	return newton.step
}

func (h *hessianFree) weak(seed []float64) []float64 {
	product := make([]float64, len(seed))
	h.state.hessianTimes(product, seed)
	newton, weak := h.iterate(product, verdictAccuracy, math.Inf(1))
	if weak != nil {
		return weak
	}
	floats.Add(newton.step, seed)
	return newton.step
}

func (h *hessianFree) size(w []float64) float64 {
	product := make([]float64, len(w))
	h.state.hessianTimes(product, w)
	return math.Abs(floats.Dot(product, w))
}

// iterate solves H·step = −gradient. If it meets a direction without upward
// curvature it stops, and returns that too.
func (h *hessianFree) iterate(gradient []float64, accuracy, enough float64) (newton newtonStep, weak []float64) {
	const (
		maxIterations = 1000  // a problem that needs more is beyond a verdict
		negligible    = 1e-12 // of the highest curvature met
	)
	n := len(gradient)
	newton.step = make([]float64, n)
	residual, product := negated(gradient), make([]float64, n)
	direction := slices.Clone(residual)
	h.state.precondition(direction)
	preconditioned := make([]float64, n)

	// Squared lengths are in the preconditioner's metric.
	first := floats.Dot(residual, direction)
	left, length, highest := first, first, 0.0
	for range min(2*n+10, maxIterations) {
		if left <= accuracy*accuracy*first || newton.fall > enough {
			return newton, nil
		}
		h.state.hessianTimes(product, direction)
		bend := floats.Dot(product, direction)
		highest = max(highest, math.Abs(bend)/length)
		if !(bend > negligible*highest*length) || h.state.Err() != nil {
			weak = direction
			break
		}
		distance := left / bend
		floats.AddScaled(newton.step, distance, direction)
		floats.AddScaled(residual, -distance, product)
		newton.fall += distance * left / 2

		copy(preconditioned, residual)
		h.state.precondition(preconditioned)
		ratio := floats.Dot(residual, preconditioned) / left
		floats.AddScaledTo(direction, preconditioned, ratio, direction)
		left *= ratio
		length = left + ratio*ratio*length
	}
	newton.unexplained = left / highest
	return newton, weak
}
