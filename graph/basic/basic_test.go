package basic_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/graph/basic"
)

func TestFiniteAndPositive(t *testing.T) {
	for _, c := range []struct {
		x                float64
		finite, positive bool
	}{
		{0, true, false}, {-1, true, false}, {math.MaxFloat64, true, true},
		{math.Inf(1), false, false}, {math.Inf(-1), false, false}, {math.NaN(), false, false},
	} {
		if basic.AllFinite([]float64{1, c.x}) != c.finite || basic.Positive(c.x) != c.positive {
			t.Errorf("%v: want finite %v and positive %v", c.x, c.finite, c.positive)
		}
	}
}

func TestChunksCoverEachIndexOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 8, 1000} {
		visits := make([]int, n)
		basic.InChunks(n, 7, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
		})
		if !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("visits of %d: %v", n, visits)
		}
	}
}

func TestWrapFillsLinesAndIndents(t *testing.T) {
	word := strings.Repeat("é", 38)
	got := basic.Wrap("-- ", word+" "+word+"\nend")
	if want := "-- " + word + " " + word + "\n   end"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASampleIsEveryItemOrSpreadOverEveryPhase(t *testing.T) {
	if got := basic.Sample(3, 5); !slices.Equal(got, []int{0, 1, 2}) {
		t.Errorf("got %v, want all three", got)
	}
	tenths, phases := make([]int, 10), make([]int, 10)
	for _, i := range basic.Sample(10_000, 1000) { // an even stride would see one phase of a period of 10
		tenths[i/1000]++
		phases[i%10]++
	}
	if slices.Min(tenths) < 90 || slices.Min(phases) < 70 {
		t.Errorf("the tenths have %v, and the phases %v", tenths, phases)
	}
}
