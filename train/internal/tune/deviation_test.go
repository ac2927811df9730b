package tune

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAWeightedMedianIsThatOfRepeatedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var values []weighted
		var repeated []float64
		for range 1 + random.IntN(12) {
			value, count := float64(random.IntN(8)), 1+random.IntN(3)
			values = append(values, weighted{value, float64(count)})
			repeated = append(repeated, slices.Repeat([]float64{value}, count)...)
		}
		slices.Sort(repeated)
		n := len(repeated)
		if got, want := weightedMedian(values, float64(n)), (repeated[(n-1)/2]+repeated[n/2])/2; got != want {
			t.Fatalf("got %v for %v, want %v", got, repeated, want)
		}
	}
}
