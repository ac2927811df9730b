package minimize

import (
	"math"

	"github.com/descent/descent/graph/basic"
)

// Settled is the [Reason] of a [Plateau]: lower rates no longer help.
const Settled Reason = "settled"

// A Plateau sets the rate for noisy steps, from a loss that is measured now and
// then. When that has stopped falling, it goes back to the best weights and cuts the rate.
type Plateau struct {
	Rate float64
	// Patience is how many measurements in a row may fail to beat the best by the
	// share Gain. After Cuts such stretches, the next ends the run.
	Patience, Cuts int
	Gain           float64

	first, mark float64 // the first loss, and the one to beat
	idle        int
	seen        bool
}

// plateauCut is what the rate is multiplied by. Noise in the loss goes as the rate.
const plateauCut = 1.0 / 3

// Observe takes the next measurement. It reports whether the run should go back to
// its best weights, and gives [Settled] if it may end there.
func (p *Plateau) Observe(loss float64) (back bool, reason Reason) {
	const blownUp = 10 // times the first loss
	switch {
	case !p.seen:
		p.first, p.mark, p.seen = loss, loss, true
		return false, Continue
	case !basic.Finite(loss), loss-p.first > blownUp*math.Abs(p.first):
		p.Rate *= plateauCut * plateauCut // that is no plateau, so it does not count as one
		return true, Continue
	case loss < p.mark-p.Gain*math.Abs(p.mark):
		p.mark, p.idle = loss, 0
		return false, Continue
	}
	if p.idle++; p.idle < p.Patience {
		return false, Continue
	}
	p.idle = 0
	if p.Cuts == 0 {
		return true, Settled
	}
	p.Cuts--
	p.Rate *= plateauCut
	return true, Continue
}
