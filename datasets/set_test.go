package datasets_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
)

func newSet(t testing.TB, x, y []float64, names ...string) *datasets.Set {
	t.Helper()
	s, err := datasets.New(x, y, names...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// numbered returns n rows in which row i is (i, −i) with target i.
func numbered(t testing.TB, n int) *datasets.Set {
	var x, y []float64
	for i := range n {
		x, y = append(x, float64(i), -float64(i)), append(y, float64(i))
	}
	return newSet(t, x, y)
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

func TestNewRefuses(t *testing.T) {
	_, err := datasets.New(nil, nil)
	wantError(t, err, "no rows")
	_, err = datasets.New([]float64{1, 2, 3}, []float64{1, 2})
	wantError(t, err, "equal rows")
	_, err = datasets.New([]float64{1, 2}, []float64{1}, "a")
	wantError(t, err, "1 names for 2")
}

func TestCheck(t *testing.T) {
	const n = 2000
	for _, s := range []*datasets.Set{
		numbered(t, n), numbered(t, n).Head(1), newSet(t, []float64{1}, []float64{1}),
		newSet(t, []float64{math.MaxFloat64, math.MaxFloat64}, []float64{1, 2}),
	} {
		if err := s.Check(); err != nil {
			t.Error(err)
		}
	}
	wantError(t, (*datasets.Set)(nil).Check(), "nil")
	zeros := func(dtype tensor.Dtype, shape ...int) *tensor.Dense {
		return tensor.New(tensor.Of(dtype), tensor.WithShape(shape...))
	}
	for part, spoil := range map[string]func(*datasets.Set){
		"holds float32":            func(s *datasets.Set) { s.X = zeros(tensor.Float32, n, 2) },
		"must be a matrix":         func(s *datasets.Set) { s.Y = zeros(tensor.Float64, n) },
		"must be 2000×1":           func(s *datasets.Set) { s.Y = zeros(tensor.Float64, 3, 1) },
		"names 1 features":         func(s *datasets.Set) { s.Inputs = s.Inputs[:1] },
		`row 1501, column "x1" is`: func(s *datasets.Set) { s.X.Float64s()[3001] = math.NaN() },
		`row 2000, column "y" is`:  func(s *datasets.Set) { s.Y.Float64s()[n-1] = math.Inf(-1) },
		"row 3: the target is 2":   func(s *datasets.Set) { s.Target.Levels = []string{"a", "b"} },
		"slice or transpose": func(s *datasets.Set) {
			view, _ := zeros(tensor.Float64, n, 3).Slice(nil, tensor.S(0, 2))
			s.X = view.(*tensor.Dense)
		},
		"call Materialize": func(s *datasets.Set) {
			s.X = zeros(tensor.Float64, 2, n)
			_ = s.X.T()
		},
	} {
		s := numbered(t, n)
		spoil(s)
		wantError(t, s.Check(), part)
	}
}

func TestSplit(t *testing.T) {
	s := numbered(t, 1000)
	split := func(seed uint64) (train, test *datasets.Set) {
		train, test, err := s.Split(0.2, seed)
		if err != nil {
			t.Fatal(err)
		}
		return train, test
	}
	train, test := split(1)
	all := slices.Concat(train.Y.Float64s(), test.Y.Float64s())
	if slices.Sort(all); test.Rows() != 200 || !slices.Equal(all, s.Y.Float64s()) {
		t.Errorf("%d and %d rows are not a partition of 1000", train.Rows(), test.Rows())
	}
	for _, part := range []*datasets.Set{train, test} {
		for i, y := range part.Y.Float64s() {
			if x := part.X.Float64s()[2*i:][:2]; x[0] != y || x[1] != -y {
				t.Fatalf("row %v has the target %v", x, y)
			}
		}
	}
	if median := test.Y.Float64s()[100]; median < 400 || median > 600 {
		t.Errorf("the median test row is %v: the choice is not uniform", median)
	}
	_, again := split(1)
	_, other := split(2)
	if !slices.Equal(again.Y.Float64s(), test.Y.Float64s()) || slices.Equal(other.Y.Float64s(), test.Y.Float64s()) {
		t.Error("the split must depend on the seed, and only on the seed")
	}

	if train, test, err := s.Split(0, 1); train != s || test != nil || err != nil {
		t.Errorf("a holdout of 0 gave a test set or the error %v", err)
	}
	for _, holdout := range []float64{-0.1, 1, math.NaN(), 0.9999} {
		_, _, err := s.Split(holdout, 1)
		wantError(t, err, "holdout")
	}
}

func TestClasses(t *testing.T) {
	withTargets := func(y ...float64) *datasets.Set { return newSet(t, y, y) }
	check := func(s *datasets.Set, levels, wantLevels []string, want ...float64) *datasets.Set {
		t.Helper()
		got, err := s.Classes(levels)
		if err != nil {
			t.Fatal(err)
		}
		if !cmp.Equal(got.Target.Levels, wantLevels) || !cmp.Equal(got.Y.Float64s(), want) || got.X != s.X {
			t.Errorf("got %v of %q, want %v of %q", got.Y.Float64s(), got.Target.Levels, want, wantLevels)
		}
		return got
	}
	s := withTargets(10, -1, 2, 10)
	classes := check(s, nil, []string{"-1", "2", "10"}, 2, 0, 1, 2)
	check(classes, nil, []string{"-1", "2", "10"}, 2, 0, 1, 2)
	levels := []string{"10.0", "7", "2", "-1"}
	check(classes, levels, levels, 0, 3, 2, 0)
	check(s, levels, levels, 0, 3, 2, 0)
	check(withTargets(math.Copysign(0, -1), 1, 0), nil, []string{"0", "1"}, 0, 1, 0)

	_, err := s.Classes([]string{"2", "10"})
	wantError(t, err, `label "-1"`)
	_, err = withTargets(3, 3).Classes(nil)
	wantError(t, err, "at least two classes")
	_, err = numbered(t, 100).Classes(nil)
	wantError(t, err, "too many to be classes")
}
