package minimize

import (
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
)

// Secant is the [RateRule] that follows the curvature, which each step measures
// for the next. It takes back any step that raises the loss. It suits only a
// solver that steps along the gradient.
//
// That jams at a kink, so there it hands over to an [Anneal].
type Secant struct {
	first, rate float64
	from        Point // where the last step began

	shortRates []float64 // the last few
	threshold  float64   // the long rate is used if the short one is over this share of it

	highestCurvature float64 // when last measured
	afterKink        *Anneal
}

// NewSecant returns the rule that starts at the given rate.
func NewSecant(rate float64) *Secant {
	return &Secant{first: rate, rate: rate, threshold: 0.5, highestCurvature: 1 / rate}
}

// Rate implements [RateRule].
func (r *Secant) Rate() float64 {
	if r.afterKink != nil {
		return r.afterKink.Rate()
	}
	return r.rate
}

// Advance implements [RateRule].
func (r *Secant) Advance(s *State, step func(rate float64)) bool {
	if r.afterKink != nil {
		return r.afterKink.Advance(s, step)
	}
	moved := r.follow(s, step)
	if moved && r.jammed(s) {
		r.afterKink = NewAnneal(r.first)
	}
	return moved
}

// follow takes a step that lowers the loss, and finds the rate of the next.
func (r *Secant) follow(s *State, step func(rate float64)) bool {
	r.from.set(&s.Point)
	for r.rate > 0 && s.Err() == nil {
		step(r.rate)
		next := r.nextRate(&s.Point)
		if basic.Finite(next) && s.improves(&r.from, &s.Point) {
			r.rate = next
			return true
		}
		s.set(&r.from)
		r.rate = retryRate(r.rate, next)
	}
	return false
}

// retryRate returns the rate to try after a step was taken back. The measured
// one is right for a parabola, so it is used if it is a plausible cut.
func retryRate(failed, measured float64) float64 {
	if failed/10 < measured && measured < failed/2 {
		return measured
	}
	return failed / 4
}

// nextRate returns the rate that suits the curvature met on the way to p. It
// picks between Barzilai and Borwein's two estimates by turns: short steps until
// the stiff directions are quiet, then a long one.
func (r *Secant) nextRate(p *Point) float64 {
	const (
		memory       = 3        // short rates, of which the least is used
		raise, lower = 1.1, 0.9 // move the threshold, so that neither kind goes on for ever
	)
	var ss, sy, yy float64
	for i, w := range p.W {
		s := (w - r.from.W[i]) / r.rate
		y := p.Gradient[i] - r.from.Gradient[i]
		ss, sy, yy = ss+s*s, sy+s*y, yy+y*y
	}
	if !basic.Finite(yy) {
		return math.NaN()
	}
	if sy <= 0 { // no curvature holds the step back
		return 2 * r.rate
	}
	long, short := r.rate*ss/sy, r.rate*sy/yy
	r.shortRates = append(r.shortRates, short)
	if len(r.shortRates) > memory {
		r.shortRates = slices.Delete(r.shortRates, 0, 1)
	}
	if short > r.threshold*long {
		r.threshold *= raise
		return long
	}
	r.threshold *= lower
	return slices.Min(r.shortRates)
}

// jammed reports whether the rate has fallen far below what the curvature
// explains. On a smooth loss, rate times the highest curvature is at least 1.
func (r *Secant) jammed(s *State) bool {
	const suspect, certain = 1e-5, 1e-3
	if r.rate*r.highestCurvature > suspect {
		return false
	}
	r.highestCurvature = s.HighestCurvature()
	return r.rate*r.highestCurvature < certain
}
