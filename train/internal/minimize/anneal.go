package minimize

import (
	"github.com/descent/descent/graph/basic"
)

// Anneal is the [RateRule] that holds its rate for as long as the loss falls on
// average, and then halves it. It suits kinks, and solvers with a memory.
type Anneal struct {
	first, rate float64
	lowest      Point

	// The loss is averaged over windows of steps, and the plateau is that of their means.
	steps   int
	sum     float64
	plateau Plateau
}

const (
	annealWindow = 50    // steps: several swings of a solver with momentum
	leastRate    = 1e-15 // of the first, below which a step moves no weight
)

// NewAnneal returns the rule that starts at the given rate.
func NewAnneal(rate float64) *Anneal {
	return &Anneal{first: rate, rate: rate}
}

// Rate implements [RateRule].
func (r *Anneal) Rate() float64 { return r.rate }

// Advance implements [RateRule]. A step may raise the loss, but one that takes it
// above the start goes back to the lowest point.
func (r *Anneal) Advance(s *State, step func(rate float64)) bool {
	if r.rate < r.first*leastRate {
		return false
	}
	if r.lowest.W == nil || s.Loss < r.lowest.Loss {
		r.lowest.set(&s.Point)
	}
	step(r.rate)
	if !basic.Finite(s.Loss) || s.Loss > s.Start {
		s.set(&r.lowest)
		r.halve()
		return true
	}
	r.sum += s.Loss
	r.steps++
	if r.steps == annealWindow {
		r.endWindow()
	}
	return true
}

func (r *Anneal) endWindow() {
	if level, _ := r.plateau.Observe(r.sum / annealWindow); level {
		r.halve()
	}
	r.sum, r.steps = 0, 0
}

func (r *Anneal) halve() {
	r.rate /= 2
	r.plateau, r.sum, r.steps = Plateau{}, 0, 0
}
