package datasets

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/graph/basic"
)

// moments summarises n values. It keeps the deviation rather than the
// variance, which leaves the range of float64 in very large or small units.
type moments struct{ n, mean, deviation float64 }

// constant reports whether the values differ by no more than rounding.
func (m moments) constant() bool {
	const rounding = 0x1p-50 // a few units in the last place
	return m.deviation <= rounding*math.Abs(m.mean)
}

// merge returns the moments of both groups together (Chan, Golub and LeVeque).
func (m moments) merge(o moments) moments {
	if o.n == 0 {
		return m
	}
	n := m.n + o.n
	p, q, gap := m.n/n, o.n/n, o.mean-m.mean
	within := math.Hypot(m.deviation*math.Sqrt(p), o.deviation*math.Sqrt(q))
	return moments{n, m.mean + gap*q, math.Hypot(within, gap*math.Sqrt(p*q))}
}

// columnMoments summarises each column of the row-major matrix x, whose rows may have weights.
func columnMoments(x []float64, d int, weights []float64) []moments {
	if d == 0 {
		return nil
	}
	size := chunkRows * d
	parts := make([]moments, basic.CeilDiv(len(x), size)*d)
	basic.InChunks(len(x), size, func(lo, hi int) {
		own := ones[:(hi-lo)/d]
		if weights != nil {
			own = weights[lo/d : hi/d]
		}
		chunkMoments(parts[lo/size*d:][:d], x[lo:hi], own)
	})
	// Merging pairwise keeps the rounding from growing with the rows.
	for gap := d; gap < len(parts); gap *= 2 {
		for i := 0; i+gap < len(parts); i += 2 * gap {
			for j := i; j < i+d; j++ {
				parts[j] = parts[j].merge(parts[j+gap])
			}
		}
	}
	return parts[:d]
}

var ones = slices.Repeat([]float64{1}, chunkRows)

// chunkMoments summarises the columns of x, which fits in cache, into dst.
func chunkMoments(dst []moments, x, weights []float64) {
	d := len(dst)
	n := floats.Sum(weights)
	if n == 0 {
		return
	}
	for j, s := range shiftedSums(x, weights) {
		unit := 1.0
		if !basic.SafeSquares(s.squares) {
			// The squares may have left the range of float64: change the unit.
			column := make([]float64, len(x)/d)
			for i := range column {
				column[i] = x[i*d+j]
			}
			unit = math.Ldexp(1, -math.Ilogb(max(slices.Max(column), -slices.Min(column), 0x1p-1000)))
			floats.Scale(unit, column)
			s = shiftedSums(column, weights)[0]
		}
		shift := s.values / n
		dst[j] = moments{n, x[j] + shift/unit, math.Sqrt(max(0, s.squares/n-shift*shift)) / unit}
	}
}

type sums struct{ values, squares float64 }

// shiftedSums adds up each of the columns of x, and their squares, measured
// from the first row so as to take out any large offset.
func shiftedSums(x, weights []float64) []sums {
	d := len(x) / len(weights)
	totals, origin := make([]sums, d), x[:d]
	for i, weight := range weights {
		for j, v := range x[i*d:][:d] {
			v -= origin[j]
			totals[j].values += weight * v
			totals[j].squares += weight * v * v
		}
	}
	return totals
}
