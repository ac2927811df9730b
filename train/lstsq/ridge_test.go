package lstsq_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/train/lstsq"
)

func TestTheRidgePathAgreesWithEachSolution(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][2]int{{1, 1}, {2, 3}, {6, 5}, {7, 5}, {8, 5}, {50, 1}, {200, 12}, {9, 40}, {55, 70}} {
		numbers := make([]float64, shape[0]*(shape[1]+1))
		for i := range numbers {
			numbers[i] = 2 + random.NormFloat64()
		}
		set, _ := datasets.New(numbers[shape[0]:], numbers[:shape[0]])
		for _, how := range [][2]bool{{true, true}, {false, true}, {false, false}} {
			factor, err := lstsq.New(t.Context(), set, datasets.NewScaler(set, how[0], how[1]))
			if err != nil {
				t.Fatal(err)
			}
			path, err := factor.RidgePath(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for _, l2 := range []float64{1e-6, 0.1, 100} {
				want, err := factor.Solve(t.Context(), l2)
				if err != nil || !floats.EqualApprox(path(l2), want.Weights, 1e-9) {
					t.Errorf("%v, %v, %v: got %v, want %v (%v)", shape, how, l2, path(l2), want.Weights, err)
				}
			}
		}
	}
}

// The penalties lie on both sides of the least that is solved for in a rotation.
func TestWideRidgeInMixedUnits(t *testing.T) {
	const rows, cols = 4, 9
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 5))
		set := random(seed, rows, cols, cols)
		features, y := columns(set), set.Y.Float64s()
		for _, feature := range features {
			floats.Scale(math.Ldexp(1, rng.IntN(20)), feature)
		}
		clear(features[rng.IntN(cols)])
		root := math.Ldexp(1, 4-rng.IntN(16)) // of the penalty on the sum of the squares
		s := problem{set: table(y, features...), raw: true, noIntercept: true, l2: root * root / rows}.solve(t)

		for j := range features {
			features[j] = append(features[j], make([]float64, cols)...)
			features[j][rows+j] = root
		}
		want := shortestByRationals(features, append(y, make([]float64, cols)...))
		wantEach(t, fmt.Sprint("seed ", seed), s.Unscaled, want, 1e-12)
	}
}
