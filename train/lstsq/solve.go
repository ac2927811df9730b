package lstsq

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/kernel"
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
	l2       float64
	design   *basis // of the design alone
	system   *basis // of the design and the penalty together
	space    *rowSpace
	variance float64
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
	s := &Solution{Rank: design.rank, factor: f, l2: l2, design: design, system: design}
	if l2 > 0 {
		r, err := f.penalise(ctx, &f.r, l2)
		if err != nil {
			return nil, err
		}
		if s.system, err = f.newBasis(ctx, r); err != nil {
			return nil, err
		}
	}
	if s.system, err = s.system.longest(ctx); err != nil {
		return nil, err
	}
	if s.space, err = newRowSpace(ctx, s.system); err != nil {
		return nil, err
	}
	s.Weights = s.space.shortest(s.system.weights(s.system.target))
	s.Unscaled = f.scaler.Unscale(s.Weights)
	if err := s.refine(ctx); err != nil {
		return nil, err
	}
	if !basic.Finite(s.Loss + floats.Sum(s.Weights) + floats.Sum(s.Unscaled)) {
		return nil, errRange
	}

	s.MSE = max(0, s.Loss-square(math.Sqrt(l2)*norm(s.Weights[f.first:])))
	s.variance = f.set.Variation(true)
	variation := s.variance
	if !f.scaler.Intercept {
		variation = f.set.Variation(false)
	}
	s.R2 = math.NaN()
	if variation > 0 {
		s.R2 = 1 - s.MSE/variation
	}
	s.stall = sync.OnceValue(s.stallGap)
	s.scratch.New = func() any { return &gapScratch{make([]float64, f.cols), make([]float64, s.system.rank)} }
	return s, nil
}

// weights returns weights with t·w = z that use only the independent columns.
func (b *basis) weights(z []float64) []float64 {
	w := slices.Clone(z)
	solve(&b.t, w)
	return scatter(w, b.order)
}

// penalise returns the triangle of r with a row added for each feature's penalty.
func (f *Factor) penalise(ctx context.Context, r *kernel.Matrix, l2 float64) (*kernel.Matrix, error) {
	t := newTriangle(r.Cols)
	for j := f.first; j < r.Cols-1; j++ {
		t.r.Col(j)[j] = math.Sqrt(l2)
	}
	return &t.r, t.absorb(ctx, 0, r.Rows, rowsOf(r))
}
