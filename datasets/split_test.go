package datasets_test

import (
	"slices"
	"testing"

	"github.com/descent/descent/datasets"
)

func TestFoldsAreSeededEvenAndStratified(t *testing.T) {
	y := slices.Concat(slices.Repeat([]float64{0}, 41), slices.Repeat([]float64{1}, 9), []float64{2})
	set, _ := datasets.New(make([]float64, len(y)), y)
	set.Target.Levels = []string{"common", "rare", "lone"}
	deal := func(seed uint64) *datasets.Folds {
		folds, err := set.Folds(4, seed)
		if err != nil {
			t.Fatal(err)
		}
		return folds
	}
	folds := deal(1)
	if !slices.Equal(folds.Of, deal(1).Of) || slices.Equal(folds.Of, deal(2).Of) {
		t.Error("the folds do not follow the seed")
	}
	for k := range folds.Len {
		train, test := folds.Split(k)
		var counts [3]int
		for _, class := range test.Y.Float64s() {
			counts[int(class)]++
		}
		even := counts[0]/2 == 5 && counts[1]/2 == 1 && counts[2] == 0 && test.Rows()/2 == 6
		if !even || train.Rows()+test.Rows() != len(y) {
			t.Errorf("fold %d holds out %v, and trains on %d", k, counts, train.Rows())
		}
	}
	if _, err := set.Folds(len(y), 1); err == nil {
		t.Error("there were more folds than rows that can be held out")
	}
}

func TestASplitLeavesTrainingEveryClass(t *testing.T) {
	set, _ := datasets.New(make([]float64, 8), []float64{0, 0, 0, 1, 1, 1, 1, 2})
	set.Target.Levels = []string{"a", "b", "lone"}
	for seed := range uint64(20) {
		if train, _, err := set.Split(0.5, seed); err != nil || !slices.Contains(train.Y.Float64s(), 2) || !slices.Contains(train.Y.Float64s(), 0) {
			t.Errorf("seed %d: trains on %v (%v)", seed, train.Y, err)
		}
	}
}
