package datasets_test

import (
	"slices"
	"testing"
)

func TestVariation(t *testing.T) {
	varying, constant := newSet(t, []float64{0, 1, 0, 2}, []float64{1, 3}), newSet(t, []float64{5, 1, 5, 2}, []float64{1, 3})
	got := []float64{varying.Variation(true), varying.Variation(false), constant.Variation(false), newSet(t, []float64{1, 2, 3}, []float64{0.1, 0.1, 0.1}).Variation(true)}
	if want := []float64{1, 5, 1, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBinned(t *testing.T) {
	s := newSet(t, []float64{1, 3, 4}, []float64{-2, 0, 2}).Binned(-1, 1)
	if x, y := s.X.Float64s(), s.Y.Float64s(); !slices.Equal(x, []float64{1, 3, 4}) || !slices.Equal(y, []float64{0, 1, 2}) {
		t.Errorf("X is %v and Y %v", x, y)
	}
}
