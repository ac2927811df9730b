package gradcheck

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/descent/descent/graph"
)

// Verify returns an error if g's symbolic gradient is wrong, naming the op at
// fault and its replacement. It compares slopes along a random direction near
// the current weights, which usually takes three calls of [graph.Graph.Backward].
// It restores Weights and overwrites Gradient.
//
// It gives a gradient the benefit of the doubt: a loss that is not finite, or
// too rough for differences, passes.
func Verify(ctx context.Context, g *graph.Graph, seed uint64) error {
	start := slices.Clone(g.Weights)
	defer copy(g.Weights, start)

	// A wrong op may hide behind a small coefficient until training is nearly over.
	if fault, err := faultyOp(ctx, g, false); err != nil || fault != "" {
		return refusal(fault, err)
	}
	random, scales := rand.New(rand.NewPCG(seed, 2)), g.Scales()
	strikes := 0
	for _, radius := range []float64{0.5, 0.1, 1e-2, 1e-4, 1e-6} {
		w := slices.Clone(start)
		for i := range w {
			w[i] += radius * scales[i] * random.NormFloat64()
		}
		p, err := visit(g, g.Backward, w, scales)
		if err != nil {
			return explainFailure(ctx, g, err)
		}
		v := p.direction(random, 0, len(w))
		if !finite(p.loss) || !finite(v.slope(p.autodiff)) {
			continue
		}
		c, err := p.judge(ctx, v)
		if err != nil || c.AutodiffOK {
			return err
		}
		if strikes == 0 {
			if fault, err := faultyOp(ctx, g, true); err != nil || fault != "" {
				return refusal(fault, err)
			}
		}
		if gross, err := p.grosslyWrong(ctx, v); err != nil || !gross {
			return err
		}
		if strikes++; strikes == 3 {
			return refusal(unexplained, nil)
		}
	}
	return nil
}

// grosslyWrong reports whether autodiff is far from the difference at every step.
// With no op to blame, anything less may be the fault of the differences.
func (p *point) grosslyWrong(ctx context.Context, v direction) (bool, error) {
	autodiff, near := v.slope(p.autodiff), false
	_, err := p.estimate(ctx, v, func(d difference) bool {
		near = math.Abs(d.slope-autodiff) <= 0.01*math.Abs(autodiff)+tolerance
		return near
	})
	return !near, err
}

func refusal(fault string, err error) error {
	if err != nil {
		return err
	}
	return errors.New("the model's gradient disagrees with finite differences: " + fault)
}
