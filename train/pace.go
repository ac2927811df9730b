package train

import (
	"context"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
)

// A pacer takes the steps of a run and, if the rate is automatic, chooses it.
//
// Plain descent follows the curvature, which each step measures for the next,
// and takes back any step that raises the loss. That jams at a kink, and means
// nothing to a solver with a memory. For those the pacer anneals: it holds the
// rate for as long as the loss falls on average, and then halves it.
type pacer struct {
	*descent
	advance func(loss float64) (float64, error)
	solver  G.Solver
	rate    float64
	taken   int
	kinked  bool // following the curvature jammed
	spent   bool // no rate is left to try

	firstRate, firstLoss float64
	safe                 snapshot // the last accepted point, or when annealing the lowest

	// For following the curvature.
	curvature  float64 // the highest, when last measured
	noise      float64 // in the loss, likewise
	shortRates [3]float64
	threshold  float64 // the long rate is used if the short one is over this share of it

	// For annealing, which compares spells of steps.
	spell         int
	sum, lastMean float64
}

func newPacer(ctx context.Context, d *descent, rate, loss float64) (p *pacer, err error) {
	p = &pacer{descent: d, firstLoss: loss, threshold: 0.5, lastMean: math.Inf(1)}
	p.advance = func(float64) (float64, error) { return d.step(p.solver) }
	if rate == 0 {
		if rate, err = d.bestFirstRate(ctx, loss); err != nil {
			return nil, err
		}
		p.safe.take(d, loss)
		if p.advance, p.curvature = p.follow, 1/rate; d.problem.Solver != nil {
			p.advance, rate = p.anneal, rate/2
		}
	}
	p.firstRate = rate
	p.setRate(rate)
	return p, nil
}

func (p *pacer) setRate(rate float64) { p.rate, p.solver = rate, p.newSolver(rate) }

func (d *descent) newSolver(rate float64) G.Solver {
	if d.problem.Solver == nil {
		return vanilla(rate)
	}
	return d.problem.Solver(rate)
}

// follow takes a step that does not raise the loss.
func (p *pacer) follow(before float64) (float64, error) {
	p.safe.take(p.descent, before)
	for tries := 1; ; tries++ {
		loss, err := p.step(p.solver)
		if err != nil {
			return 0, err
		}
		if next := p.secantRate(); basic.Finite(loss) && loss <= before+rounding(before, p.firstLoss)+2*p.noise && basic.Finite(next) {
			p.setRate(next)
			return loss, p.watchForKinks()
		} else if next > p.rate/10 && next < p.rate/2 {
			p.setRate(next)
		} else {
			p.setRate(p.rate / 4)
		}
		if p.safe.restore(p.descent); tries == 3 && loss-before < 1e-7*math.Abs(before) { // perhaps only rounding
			p.noise = p.lossNoise(before)
		}
		if p.rate == 0 {
			p.spent = true
			return before, nil
		}
	}
}

// secantRate returns the rate that suits the curvature met in the last step. It
// picks between Barzilai and Borwein's two estimates by turns: short steps until
// the stiff directions are quiet, then a long one.
func (p *pacer) secantRate() float64 {
	var ss, sy, yy float64
	for i, w := range p.Weights {
		s, y := (w-p.safe.weights[i])/p.rate, p.Gradient[i]-p.safe.gradient[i]
		ss, sy, yy = ss+s*s, sy+s*y, yy+y*y
	}
	if !basic.Finite(yy) {
		return math.NaN()
	}
	if sy <= 0 {
		return 2 * p.rate
	}
	long, short := p.rate*ss/sy, p.rate*sy/yy
	p.shortRates[p.taken%len(p.shortRates)] = short
	if p.taken++; short > p.threshold*long {
		p.threshold *= 1.1
		return long
	}
	p.threshold *= 0.9
	for _, rate := range p.shortRates[:min(p.taken, len(p.shortRates))] {
		short = min(short, rate)
	}
	return short
}

// watchForKinks turns to annealing if the rate has fallen far below what the
// smooth curvature explains.
func (p *pacer) watchForKinks() (err error) {
	if p.rate*p.curvature > 1e-5 {
		return nil
	}
	if p.curvature, err = p.highestCurvature(); p.rate*p.curvature < 1e-3 {
		p.advance, p.kinked = p.anneal, true
		p.setRate(p.firstRate)
	}
	return err
}

// anneal takes a step at the current rate, which may raise the loss for a while.
func (p *pacer) anneal(float64) (float64, error) {
	loss, err := p.step(p.solver)
	if err != nil {
		return 0, err
	}
	p.taken++
	if loss < p.safe.loss && basic.Finite(loss) {
		p.safe.take(p.descent, loss)
	}
	if !basic.Finite(loss) || loss > p.firstLoss {
		p.halve()
		return p.safe.restore(p.descent), nil
	}
	// Spells grow with the run, so that a slow drift shows through the noise.
	p.sum += loss
	if p.spell++; p.spell >= max(50, p.taken/40) {
		mean := p.sum / float64(p.spell)
		if mean >= p.lastMean {
			p.halve()
		} else {
			p.lastMean, p.sum, p.spell = mean, 0, 0
		}
	}
	return loss, nil
}

func (p *pacer) halve() {
	p.setRate(p.rate / 2)
	p.lastMean, p.sum, p.spell, p.spent = math.Inf(1), 0, 0, p.rate < p.firstRate*1e-15
}

// rounding estimates the error in a loss that has come down from first.
func rounding(loss, first float64) float64 {
	return 1e-15 * math.Sqrt(math.Abs(loss)) * math.Sqrt(max(math.Abs(loss), math.Abs(first)))
}
