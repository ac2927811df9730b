package gradcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/fused"
)

// Verify returns an error if g's symbolic gradient is wrong, naming the op at
// fault. It compares slopes along a random direction near
// the current weights, which usually takes three calls of [graph.Graph.Backward].
// It restores Weights and overwrites Gradient. For a float32 graph it checks a twin
// in float64.
//
// It gives a gradient the benefit of the doubt: a loss that is not finite, or
// too rough for differences, passes.
func Verify(ctx context.Context, g *graph.Graph, seed uint64) error {
	if g.Data().Float32 {
		return verifyTwin(ctx, g, seed)
	}
	start := slices.Clone(g.Weights)
	defer copy(g.Weights, start)

	v := verifier{g, g.Scales(), rand.New(rand.NewPCG(seed, 2))}
	p, along, err := v.near(start)
	if err != nil {
		return explainFailure(ctx, g, err)
	}
	if p == nil {
		return nil
	}
	// A wrong op may hide behind a small coefficient until training is nearly over.
	if fault, err := faultyOp(ctx, g, false); err != nil || fault != "" {
		return refusal(fault, err)
	}
	if c, err := p.judge(ctx, along); err != nil || c.AutodiffOK {
		return err
	}
	if fault, err := faultyOp(ctx, g, true); err != nil || fault != "" {
		return refusal(fault, err)
	}
	// With no op to blame, suspect the differences, unless they disagree grossly
	// and time after time around zero, where the weights have all their digits.
	const repeats = 3
	for range repeats {
		if gross, err := v.grosslyWrong(ctx); err != nil || !gross {
			return err
		}
	}
	return refusal(unexplained, nil)
}

func verifyTwin(ctx context.Context, g *graph.Graph, seed uint64) error {
	d := g.Data()
	d.Float32 = false
	twin, err := graph.New(g.Model(), d, fused.Until(ctx))
	if err != nil {
		return fmt.Errorf("the model must also build in float64, for its gradient to be checked; use Scope.Constant and Scope.Type: %w", err)
	}
	defer twin.Close()
	if err := cmp.Or(twin.SetWeights(g.CopyWeights()), twin.SetState(g.State())); err != nil {
		return err
	}
	return Verify(ctx, twin, seed)
}

type verifier struct {
	g      *graph.Graph
	scales []float64
	random *rand.Rand
}

// near returns a random point and direction around centre, where the loss and its
// slope are finite. The point is nil if it finds none.
func (v verifier) near(centre []float64) (*point, direction, error) {
	for _, radius := range []float64{0.5, 1e-2, 1e-5} {
		w := slices.Clone(centre)
		for i := range w {
			w[i] += radius * v.scales[i] * v.random.NormFloat64()
		}
		p, err := visit(v.g, v.g.Backward, w, v.scales)
		if err != nil {
			return nil, direction{}, err
		}
		if along := p.direction(v.random, 0, len(w)); basic.Finite(p.loss) && basic.Finite(along.slope(p.autodiff)) {
			return p, along, nil
		}
	}
	return nil, direction{}, nil
}

// grosslyWrong reports whether, at a point around zero, autodiff is far from the
// difference at every step.
func (v verifier) grosslyWrong(ctx context.Context) (bool, error) {
	p, along, err := v.near(make([]float64, len(v.scales)))
	if p == nil {
		return false, err
	}
	const (
		grossShare = 0.01 // of the slope: a smaller error may be the differences' own
		margin     = 100  // times their uncertainty
	)
	autodiff, near := along.slope(p.autodiff), false
	e, err := p.estimate(ctx, along, func(d difference) bool {
		near = math.Abs(d.slope-autodiff) <= grossShare*math.Abs(autodiff)+tolerance
		return near
	})
	return !near && math.Abs(e.slope-autodiff) > margin*e.uncertainty, err
}

func refusal(fault string, err error) error {
	if err != nil {
		return err
	}
	return errors.New("the model's gradient is wrong: " + fault)
}
