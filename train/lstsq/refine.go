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
func (s *Solution) refine(ctx context.Context) error {
	f, b, w := s.factor, s.system, s.Unscaled
	// A weight's effect is its size times the length of its raw column.
	effect := func(w []float64, j int) float64 { return math.Abs(w[j] * f.scale(j) * b.length[j]) }

	// Even twice the precision cannot tell a smaller effect from none.
	negligible := 1024 * eps * eps * norm(b.target)

	lastSize, lastFall := math.Inf(1), math.Inf(1)
	// The weights are w + rest, or their own rounding would limit the steps.
	rest := make([]float64, len(w))
	for range maxRefinements {
		loss, downhill, err := s.measure(ctx, w, rest)
		if err != nil {
			return err
		}
		step, fall := b.newton(downhill)
		if s.Loss = loss - fall; s.Loss < 64*eps*loss {
			s.Loss = 0
		}
		step = f.scaler.Unscale(step)
		size := 0.0
		for j := range step {
			size = max(size, effect(step, j))
		}
		// A step that mends the predictions can leave the next one more to do for the
		// weights. Once neither halves, only rounding error is left.
		if size > lastSize/2 && fall > lastFall/4 {
			break
		}
		floats.Add(step, rest)
		clear(rest)
		addExactly(w, rest, step)

		// The step itself is in error by about this much.
		doubt, settled := 64*eps*b.condition*size, true
		for j := range w {
			if effect(w, j) <= negligible {
				w[j] = 0
			} else if doubt > eps*effect(w, j) {
				settled = false
			}
		}
		if settled {
			break
		}
		lastSize, lastFall = size, fall
	}
	return nil
}

// measure returns the loss at the unscaled weights w + rest, and −½ of its
// gradient with respect to the weights on the design.
func (s *Solution) measure(ctx context.Context, w, rest []float64) (loss float64, downhill []float64, err error) {
	f := s.factor
	// Bringing the target near 1, exactly, keeps products with the features in range.
	unit := math.Ldexp(1, math.Ilogb(max(norm(f.r.Col(f.cols)), 0x1p-1000)))
	minus := func(w []float64) []float64 { return floats.ScaleTo(make([]float64, len(w)), -1/unit, w) }
	parts, err := inParts(f.set.Rows(), f.cols, func(lo, hi int) (residualSums, error) {
		return f.sumResiduals(ctx, lo, hi, minus(w), minus(rest), 1/unit)
	})
	if err != nil {
		return 0, nil, err
	}
	sum := parts[0]
	for _, part := range parts[1:] {
		sum.squares += part.squares
		addExactly(sum.hi, sum.lo, part.hi)
		floats.Add(sum.lo, part.lo)
	}
	if f.scaler.Intercept {
		// Centre the sums before rounding them, since they nearly cancel.
		kernel.CompensatedMulAdd(sum.hi[1:], sum.lo[1:], kernel.Column(f.scaler.Center), []float64{-sum.hi[0]})
		floats.AddScaled(sum.lo[1:f.cols], -sum.lo[0], f.scaler.Center)
	}

	n := f.set.Count()
	loss, downhill = sum.squares/n*unit*unit, make([]float64, f.cols)
	for j := range downhill {
		if f.scale(j) == 0 {
			continue
		}
		downhill[j] = (sum.hi[j] + sum.lo[j]) / f.scale(j) / n * unit
		if j >= f.first {
			weight := w[j] * f.scale(j)
			downhill[j] -= s.system.l2 * weight
			loss += s.system.l2 * weight * weight
		}
	}
	return loss, downhill, nil
}

// residualSums holds sums over rows for the residuals r, by any weights.
type residualSums struct {
	squares float64   // rᵀr
	hi, lo  []float64 // Xᵀr as unevaluated sums, for X unscaled and with its ones
}

// sumResiduals sums over rows lo to hi, where r = yScale·y + X·(w + rest).
func (f *Factor) sumResiduals(ctx context.Context, lo, hi int, w, rest []float64, yScale float64) (residualSums, error) {
	sum := residualSums{hi: make([]float64, f.cols+8), lo: make([]float64, f.cols+8)}
	height := min(tileRows(f.cols+5), hi-lo)
	buffer := newTile(height, f.cols+5)
	defer tiles.Put(buffer)
	if f.scaler.Intercept {
		copy(buffer.Col(0), ones)
	}
	// Σr is kept apart for each row of a tile, so that no sum waits on another.
	totalHi, totalLo := buffer.Col(f.cols+3), buffer.Col(f.cols+4)
	clear(totalHi)
	clear(totalLo)
	for ; lo < hi && ctx.Err() == nil; lo += height {
		rows := min(height, hi-lo)
		raw, features := f.rawRows(lo, rows), buffer.Block(0, f.first, rows, f.set.Cols())
		kernel.Transpose(&features, &raw)

		tile, r := buffer.Block(0, 0, rows, f.cols), buffer.Block(0, f.cols, rows, 3)
		rHi, rLo, carry := r.Col(0), r.Col(1), r.Col(2)
		floats.ScaleTo(rHi, yScale, f.set.Y.Float64s()[lo:lo+rows])
		kernel.Mul(kernel.Column(carry), &tile, kernel.Column(rest))
		kernel.CompensatedMulAdd(rHi, carry, &tile, w)
		// After so much cancellation carry is not small beside rHi, but rLo is.
		clear(rLo)
		addExactly(rHi, rLo, carry)
		copy(carry, rHi)
		if f.set.Weights != nil {
			weighExactly(rHi, rLo, f.set.Weights[lo:])
		}

		// Whole vectors are far faster than a ragged end, so let each row run on
		// into the next, and ignore the extra sums.
		if spare := -raw.Rows & 7; len(raw.Data) >= rows*raw.Stride+spare {
			raw.Rows += spare
		}
		kernel.CompensatedMulAdd(sum.hi[f.first:], sum.lo[f.first:], &raw, rHi)
		kernel.DotsAdd(kernel.Column(sum.lo[:f.cols]), &tile, kernel.Column(rLo))
		addExactly(totalHi, totalLo, rHi)
		sum.squares += dot(rHi, carry)
	}
	if f.scaler.Intercept {
		kernel.CompensatedMulAdd(sum.hi, sum.lo, kernel.Row(totalHi[:height]), ones[:height])
		sum.lo[0] += floats.Sum(totalLo)
	}
	return sum, ctx.Err()
}

// weighExactly multiplies each unevaluated sum hi+lo by its weight.
func weighExactly(hi, lo, weights []float64) {
	for i, v := range hi {
		hi[i] = float64(v * weights[i]) // the conversion forbids fusing
		lo[i] = lo[i]*weights[i] + math.FMA(v, weights[i], -hi[i])
	}
}

// addExactly adds x to the unevaluated sums hi+lo.
func addExactly(hi, lo, x []float64) { kernel.CompensatedMulAdd(hi, lo, kernel.Column(x), ones[:1]) }
