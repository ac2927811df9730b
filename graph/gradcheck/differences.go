package gradcheck

import (
	"context"
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
)

// No one step suits every loss: a long one crosses kinks and a short one drowns
// in rounding. So steps come from a ladder, whose rung k is e^(2k) units. That
// ratio is irrational so that the rounding on neighbouring rungs is unrelated.
const (
	shortestRung = -13 // 5e-12
	usualRung    = -6  // 6e-6, the best for a smooth and well scaled loss
	longestRung  = 2   // 55
)

// A difference is what one step to each side of a point shows.
type difference struct {
	step  float64
	slope float64 // the central difference
	bend  float64 // how far the one-sided differences are from it
}

// An estimate is a slope as differences see it.
type estimate struct {
	slope, uncertainty float64
	kink               bool // the slopes on the two sides differ at the shortest steps
}

func (p *point) difference(ctx context.Context, v direction, rung int) (difference, error) {
	if err := ctx.Err(); err != nil {
		return difference{}, err
	}
	copy(p.g.Weights, p.w)
	release, err := p.g.HoldDetached()
	if err != nil {
		return difference{}, err
	}
	defer release()
	step := v.unit * math.Exp(2*float64(rung))
	var rises [2]float64
	for side, h := range []float64{step, -step} {
		copy(p.g.Weights, p.w)
		for i, x := range v.along {
			p.g.Weights[v.from+i] += h * x
		}
		loss, err := p.run()
		if err != nil {
			return difference{}, err
		}
		rises[side] = loss - p.loss
	}
	return difference{step, (rises[0] - rises[1]) / (2 * step), math.Abs(rises[0]+rises[1]) / (2 * step)}, nil
}

// estimate works outwards from the usual rung until a difference is enough, and
// returns that one. If none is, it returns the best.
func (p *point) estimate(ctx context.Context, v direction, enough func(difference) bool) (estimate, error) {
	var ladder []difference // shortest first
	for try := range 2*max(usualRung-shortestRung, longestRung-usualRung) + 1 {
		rung, at := usualRung+try/2, len(ladder)
		if try%2 == 1 {
			rung, at = usualRung-(try+1)/2, 0
		}
		if rung < shortestRung || rung > longestRung {
			continue
		}
		d, err := p.difference(ctx, v, rung)
		if err != nil || enough(d) {
			return estimate{slope: d.slope, uncertainty: d.bend}, err
		}
		if basic.Finite(d.slope) && basic.Finite(d.bend) {
			ladder = slices.Insert(ladder, at, d)
		}
	}
	return best(ladder, p.loss), nil
}

// best returns the least uncertain slope on a ladder, or NaN if it shows none.
//
// The true slope lies between the one-sided differences, but for the noise in
// the loss. That is at least its last few bits. It is far more if the loss has
// cancellations or jumps, and shows as disagreement among the shorter steps.
func best(ladder []difference, loss float64) estimate {
	const (
		epsilon = 0x1p-52
		margin  = 20   // times the noise that has shown, for what has not
		leap    = 1000 // times the rounding: a first move so large is no slope
		settled = 3    // rungs, by which the noise has shown
	)
	e := estimate{slope: math.NaN(), uncertainty: math.Inf(1)}
	noise := epsilon * math.Abs(loss)
	moves := func(d difference) float64 { return (math.Abs(d.slope) + d.bend) * d.step }
	if i := slices.IndexFunc(ladder, func(d difference) bool { return moves(d) > 0 }); i > 0 && moves(ladder[i]) > leap*noise {
		return e // the loss stands still and then leaps: it has cancelled its digits
	}
	for i := 1; i < len(ladder); i++ {
		short, d := ladder[i-1], ladder[i]
		noise = max(noise, math.Abs(d.slope-short.slope)*short.step)
		noiseError := margin * noise / d.step
		if i >= min(settled, len(ladder)-1) && d.bend+noiseError < e.uncertainty {
			e.slope, e.uncertainty = d.slope, d.bend+noiseError
			// A curve's bend shrinks with the step, and a kink's does not.
			e.kink = d.bend > noiseError && short.bend > d.bend/2
		}
	}
	return e
}

// steps returns the error of each gradient along v at every rung.
func (p *point) steps(ctx context.Context, v direction) ([]Step, error) {
	var steps []Step
	for rung := shortestRung; rung <= 0; rung++ {
		d, err := p.difference(ctx, v, rung)
		if err != nil {
			return nil, err
		}
		steps = append(steps, Step{
			Size:          d.step,
			AutodiffError: p.relativeError(v.slope(p.autodiff), d.slope, v.unit),
			HandError:     p.relativeError(v.slope(p.hand), d.slope, v.unit),
		})
	}
	return steps, nil
}
