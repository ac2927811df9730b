package lstsq_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// shortestByRationals returns the shortest least-squares weights,
// exactly. Conjugate gradients from zero end at them, as descent tends to, but
// in finitely many steps.
func shortestByRationals(features [][]float64, y []float64) []float64 {
	type vector = []*big.Rat
	exact := func(v []float64) (r vector) {
		for _, x := range v {
			r = append(r, new(big.Rat).SetFloat64(x))
		}
		return r
	}
	dot := func(a, b vector) *big.Rat {
		sum := new(big.Rat)
		for i := range a {
			sum.Add(sum, new(big.Rat).Mul(a[i], b[i]))
		}
		return sum
	}
	plus := func(a vector, factor *big.Rat, b vector) (sum vector) {
		for i := range a {
			sum = append(sum, new(big.Rat).Add(a[i], new(big.Rat).Mul(factor, b[i])))
		}
		return sum
	}
	dots := func(v vector) (r vector) {
		for _, feature := range features {
			r = append(r, dot(exact(feature), v))
		}
		return r
	}

	w, r := exact(make([]float64, len(features))), dots(exact(y))
	for p := r; dot(r, r).Sign() != 0; {
		image, size := exact(make([]float64, len(y))), dot(r, r)
		for j, feature := range features {
			image = plus(image, p[j], exact(feature))
		}
		step := new(big.Rat).Quo(size, dot(image, image))
		w = plus(w, step, p)
		r = plus(r, step.Neg(step), dots(image))
		p = plus(r, size.Quo(dot(r, r), size), p)
	}
	rounded := make([]float64, len(w))
	for j := range w {
		rounded[j], _ = w[j].Float64()
	}
	return rounded
}

// Small whole numbers make exact dependence common, and powers of two keep it exact.
func TestShortestWeightsInMixedUnits(t *testing.T) {
	for seed := range uint64(600) {
		rng := rand.New(rand.NewPCG(seed, 7))
		rows, spread := 1+rng.IntN(6), []int{1, 12, 24}[seed%3]
		draw := func() []float64 {
			v := make([]float64, rows)
			for i := range v {
				v[i] = float64(rng.IntN(5) - 2)
			}
			return v
		}
		y, features := draw(), [][]float64{draw()}
		for n := 1; n < 7 && rng.IntN(8) > 0; n++ {
			feature := draw()
			if rng.IntN(2) == 0 {
				feature = sum(features[rng.IntN(n)], affine(float64(rng.IntN(3)), features[rng.IntN(n)], 0))
			}
			features = append(features, feature)
		}
		for _, feature := range features {
			floats.Scale(math.Ldexp(1, rng.IntN(spread)), feature)
		}

		p := problem{set: table(y, features...), raw: true, noIntercept: true}
		s, want := p.solve(t), shortestByRationals(features, y)
		loss, _ := p.objective().at(want)
		name := fmt.Sprint("seed ", seed)
		// The extra element sets a scale for weights that are all zero.
		wantClose(t, name, append(s.Unscaled, 1e-6), append(want, 1e-6), 1e-8)
		wantClose(t, name, []float64{s.Loss, 1}, []float64{loss, 1}, 1e-13)
	}
}
