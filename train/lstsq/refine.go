package lstsq

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/kernel"
)

// maxRefinements is enough for any design whose columns count as independent.
const maxRefinements = 10

// refine corrects s.Unscaled to nearly the last digit, and sets s.Loss.
//
// Each round takes the gradient from the raw data in twice the precision, and
// makes a Newton step with RᵀR for the Hessian (Björck's corrected seminormal
// equations). A well-conditioned problem needs one round.
func (s *Solution) refine(ctx context.Context, space *rowSpace) error {
	f, b, w := s.factor, s.system, s.Unscaled
	condition := 1.0
	for k := range b.rank {
		condition = max(condition, 1/b.independence(k))
	}
	// A weight's effect is its size times the length of its raw column.
	effect := func(w []float64, j int) float64 { return math.Abs(w[j] * f.scale(j) * b.length[j]) }

	// doubt bounds the error that a step leaves in the effect of any weight.
	doubt, previous := 0.0, math.Inf(1)
	for range maxRefinements {
		loss, downhill, err := s.measure(ctx, w)
		if err != nil {
			return err
		}
		z := gather(downhill, b.order[:b.rank])
		solveTransposed(&b.t, z)
		// The step lowers the loss by ‖z‖².
		if s.Loss = loss - square(norm(z)); s.Loss < 64*eps*loss {
			s.Loss = 0
		}
		step := f.scaler.Unscale(space.shortest(b.weights(z)))
		size := 0.0
		for j := range step {
			size = max(size, effect(step, j))
		}
		if size > 2*previous {
			break
		}
		floats.Add(w, step)

		doubt = 64 * eps * condition * size
		settled := true
		for j := range w {
			settled = settled && (doubt <= eps*effect(w, j) || w[j] == 0)
		}
		if settled || size > previous/2 {
			break
		}
		previous = size
	}

	// A weight that should be zero only ever gets smaller.
	negligible := min(doubt, eps*eps*0x1p20*norm(b.target))
	for j := range w {
		if effect(w, j) <= negligible {
			w[j] = 0
		}
	}
	return nil
}

// measure returns the loss at the unscaled weights w, and −½ of its gradient
// with respect to the weights on the design.
func (s *Solution) measure(ctx context.Context, w []float64) (loss float64, downhill []float64, err error) {
	f := s.factor
	// Bringing the target near 1, exactly, keeps products with the features in range.
	unit := math.Ldexp(1, math.Ilogb(max(norm(f.r.Col(f.cols)), 0x1p-1000)))
	minusW := floats.ScaleTo(make([]float64, len(w)), -1/unit, w)
	parts, err := inParts(f.set.Rows(), f.cols, func(lo, hi int) (residualSums, error) {
		return f.sumResiduals(ctx, lo, hi, minusW, 1/unit)
	})
	if err != nil {
		return 0, nil, err
	}
	sum := parts[0]
	for _, part := range parts[1:] {
		sum.squares += part.squares
		kernel.CompensatedMulAdd(sum.hi, sum.lo, column(part.hi), ones[:1])
		floats.Add(sum.lo, part.lo)
	}
	if f.scaler.Intercept {
		// Centre the sums before rounding them, since they nearly cancel.
		kernel.CompensatedMulAdd(sum.hi[1:], sum.lo[1:], column(f.scaler.Center), []float64{-sum.hi[0]})
		floats.AddScaled(sum.lo[1:], -sum.lo[0], f.scaler.Center)
	}

	n := float64(f.set.Rows())
	loss, downhill = sum.squares/n*unit*unit, make([]float64, f.cols)
	for j := range downhill {
		if f.scale(j) == 0 {
			continue
		}
		downhill[j] = (sum.hi[j] + sum.lo[j]) / f.scale(j) / n * unit
		if j >= f.first {
			weight := w[j] * f.scale(j)
			downhill[j] -= s.l2 * weight
			loss += s.l2 * weight * weight
		}
	}
	return loss, downhill, nil
}

// residualSums holds sums over rows for the residuals r.
type residualSums struct {
	squares float64   // rᵀr
	hi, lo  []float64 // Xᵀr as unevaluated sums, for X unscaled and with its ones
}

// sumResiduals sums over rows lo to hi, where r = yScale·y + X·w.
func (f *Factor) sumResiduals(ctx context.Context, lo, hi int, w []float64, yScale float64) (residualSums, error) {
	sum := residualSums{hi: make([]float64, f.cols), lo: make([]float64, f.cols)}
	buffer := newTile(hi-lo, f.cols+2)
	if f.scaler.Intercept {
		copy(buffer.Col(0), ones)
	}
	for ; lo < hi && ctx.Err() == nil; lo += tileRows {
		rows := min(tileRows, hi-lo)
		raw, features := f.rawRows(lo, rows), buffer.Block(0, f.first, rows, f.set.Cols())
		kernel.Transpose(&features, &raw)

		tile, rHi, rLo := buffer.Block(0, 0, rows, f.cols), buffer.Col(f.cols)[:rows], buffer.Col(f.cols + 1)[:rows]
		floats.ScaleTo(rHi, yScale, f.set.Y.Float64s()[lo:lo+rows])
		clear(rLo)
		kernel.CompensatedMulAdd(rHi, rLo, &tile, w)

		kernel.CompensatedMulAdd(sum.hi[f.first:], sum.lo[f.first:], &raw, rHi)
		if f.scaler.Intercept {
			kernel.CompensatedMulAdd(sum.hi[:1], sum.lo[:1], row(rHi), ones[:rows])
		}
		kernel.DotsAdd(column(sum.lo), &tile, column(rLo))
		floats.Add(rHi, rLo)
		sum.squares += floats.Dot(rHi, rHi)
	}
	return sum, ctx.Err()
}
