package datasets_test

import (
	"slices"
	"testing"

	"github.com/descent/descent/datasets"
)

func TestSetWithoutFeatures(t *testing.T) {
	must := func(s *datasets.Set, err error) *datasets.Set {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	y := []float64{1, 3, 1, 3}
	s := must(datasets.New(nil, y))
	weighted := *s
	weighted.Weights = []float64{1, 0, 2, 1}
	train, test, err := s.Split(0.25, 1)
	must(train, err)
	folds, err := s.Folds(2, 1)
	must(s, err)
	fold, _ := folds.Split(0)

	for i, c := range []struct {
		set  *datasets.Set
		rows int
	}{
		{s, 4}, {s.Take([]int{2}), 1}, {s.Slice(1, 3), 2}, {train, 3}, {test, 1}, {fold, 2}, {weighted.Counted(), 3},
		{must(s.Classes(nil)), 4}, {must(must(datasets.New(y, y)).Select(nil)), 4},
	} {
		must(c.set, c.set.Check())
		must(c.set, c.set.Schema.Check())
		if c.set.Rows() != c.rows || c.set.Cols() != 0 {
			t.Errorf("set %d is %v, want %d×0", i, c.set.X.Shape(), c.rows)
		}
	}
	if centred, raw := s.Variation(true), s.Variation(false); centred != 1 || raw != 5 {
		t.Errorf("the variations are %v and %v, want 1 and 5", centred, raw)
	}
	if x := datasets.NewScaler(s, true, true).Design(s.X); !slices.Equal(x.Float64s(), []float64{1, 1, 1, 1}) || x.Shape()[1] != 1 {
		t.Errorf("the design is %v, want a column of ones", x)
	}
	if x := datasets.NewScaler(s, true, false).Design(s.X); x != s.X {
		t.Error("without an intercept, the design is not X")
	}
	if _, err := datasets.FromRows(4, nil, nil); err == nil {
		t.Error("a set with neither inputs nor targets was accepted")
	}
}
