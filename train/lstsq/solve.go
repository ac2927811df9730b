package lstsq

import (
	"context"
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// A Solution is the optimum of a least-squares problem. Its methods are safe
// for concurrent use, and rely on its fields staying as they are.
type Solution struct {
	// Weights minimise the loss on the design. If many do, they are the
	// shortest, which descent from zero tends to.
	Weights []float64
	// Unscaled are the same weights in the data's own units, with the intercept
	// first if there is one, refined against the data in extra precision.
	Unscaled []float64
	// Loss is the least possible loss, the penalty included.
	Loss float64
	// MSE is Loss without the penalty.
	MSE float64
	// R2 is the share of [datasets.Set.Variation] that the fit explains, or NaN if
	// there is none.
	R2 float64
	// Rank is the number of independent columns of the design, whatever the penalty.
	Rank int

	factor   *Factor
	design   *basis // without the penalty
	system   *system
	variance func() float64
	stall    func() float64
	scratch  sync.Pool
}

// Solve minimises the mean squared error plus l2·‖w‖², where w is the weights
// on the design other than the intercept.
//
// A column counts as dependent if the others reproduce it to about
// max(rows, columns)·2⁻⁵² of its length, so rank does not depend on units.
func (f *Factor) Solve(ctx context.Context, l2 float64) (*Solution, error) {
	if l2 < 0 || !basic.Finite(l2) {
		return nil, fmt.Errorf("the ridge penalty is %v, but must be a finite number, zero or more", l2)
	}
	if l2 > 0 && f.set.Cols() > MaxColumns {
		return nil, fmt.Errorf("%d features with a ridge penalty are %w: keep at most %d", f.set.Cols(), ErrTooLarge, MaxColumns)
	}
	meanSquare := square(norm(f.r.Col(f.cols)))
	if !basic.Finite(meanSquare) {
		return nil, fmt.Errorf("the target %q is too large to square in float64: change its units", f.set.Target.Name)
	}
	design, err := f.newBasis(ctx, &f.r)
	if err != nil {
		return nil, err
	}
	system, err := f.newSystem(ctx, design, l2)
	if err != nil {
		return nil, err
	}
	s := &Solution{Weights: system.weights(system.target, nil), Rank: design.rank, factor: f, design: design, system: system}
	s.Unscaled = f.scaler.Unscale(s.Weights)
	if err := s.refine(ctx); err != nil {
		return nil, err
	}
	if !basic.Finite(s.Loss + floats.Sum(s.Weights) + floats.Sum(s.Unscaled)) {
		return nil, errRange
	}

	s.MSE = max(0, s.Loss-square(math.Sqrt(l2)*norm(s.Weights[f.first:])))
	variation := f.set.Variation(f.scaler.Intercept)
	s.variance = sync.OnceValue(func() float64 {
		if f.scaler.Intercept {
			return variation
		}
		return f.set.Variation(true)
	})
	s.R2 = math.NaN()
	if variation > 0 {
		s.R2 = 1 - s.MSE/variation
	}
	s.stall = sync.OnceValue(s.stallGap)
	s.scratch.New = func() any { return newGapScratch(system) }
	return s, nil
}
