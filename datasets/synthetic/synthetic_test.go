package synthetic_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/synthetic"
)

func pair(t *testing.T, trainRows, testRows int, seed uint64) (train, test *datasets.Set) {
	t.Helper()
	train, test, err := synthetic.Pair(trainRows, testRows, seed)
	if err != nil {
		t.Fatal(err)
	}
	return train, test
}

// What the recipe leaves of each column must be independent noise of the stated variance.
func TestRecipe(t *testing.T) {
	const n = 10_000
	s, _ := pair(t, n, 0, 1)
	noise := mat.NewDense(n, 91, nil) // each column scaled to variance 1
	for row, y := range s.Y.Float64s() {
		x := s.X.Float64s()[row*101:][:101]
		draws := slices.Clone(x[1:51])
		for k := 1; k <= 10; k++ {
			if x[0] != 1 || x[80+k] != 5-x[70+k] {
				t.Fatalf("row %d: x0 or x%d has noise", row, 80+k)
			}
			for _, rest := range []float64{
				x[50+k] - x[1] - x[k]/2,
				x[60+k] - x[k] + x[10+k] - x[20+k],
				x[70+k] - x[6*k] - 3*x[k],
				x[90+k] - (x[50+4*k]+x[50+3*k])/2,
			} {
				draws = append(draws, rest/math.Sqrt(0.1))
			}
		}
		for i, weight := 1, -0.88; i <= 50; i, weight = i+1, weight*-0.88 {
			y -= weight * x[2*i]
		}
		noise.SetRow(row, append(draws, y/math.Sqrt(0.01)))
	}

	var cov mat.SymDense
	stat.CovarianceMatrix(&cov, noise, nil)
	limit := 5 / math.Sqrt(n) // five standard errors
	for i := range 91 {
		if mean := stat.Mean(mat.Col(nil, i, noise), nil); math.Abs(mean) > limit || math.Abs(cov.At(i, i)-1) > limit*math.Sqrt2 {
			t.Errorf("draw %d has mean %v and variance %v", i, mean, cov.At(i, i))
		}
		for j := range i {
			if math.Abs(cov.At(i, j)) > limit {
				t.Errorf("draws %d and %d have covariance %v", i, j, cov.At(i, j))
			}
		}
	}
}

func TestRank(t *testing.T) {
	s, _ := pair(t, 200, 0, 1)
	var svd mat.SVD
	svd.Factorize(mat.NewDense(s.Rows(), s.Cols(), s.X.Float64s()), mat.SVDNone)
	if rank := svd.Rank(1e-12); rank != 91 {
		t.Errorf("the rank is %d, want 91", rank)
	}
}

func TestStreams(t *testing.T) {
	same := func(a, b *datasets.Set) bool {
		return slices.Equal(a.X.Float64s(), b.X.Float64s()) && slices.Equal(a.Y.Float64s(), b.Y.Float64s())
	}
	large, largeTest := pair(t, 3000, 20, 7)
	small, smallTest := pair(t, 1100, 20, 7)
	alone, err := synthetic.Generate(1100, 7)
	if err != nil || !same(small, alone) || !same(small, large.Head(1100)) || !same(smallTest, largeTest) {
		t.Errorf("the rows depend on how many are asked for (error %v)", err)
	}
	other, none := pair(t, 1100, 0, 8)
	if none != nil {
		t.Error("got a test set of 0 rows")
	}
	all := slices.Concat(large.Y.Float64s(), largeTest.Y.Float64s(), other.Y.Float64s())
	if slices.Sort(all); len(slices.Compact(all)) != 3000+20+1100 {
		t.Error("rows repeat within a set, between the sets or between seeds")
	}
}

func TestRefusals(t *testing.T) {
	for _, rows := range [][2]int{{0, 0}, {-1, 0}, {1, -1}, {5_000_001, 0}, {5_000_000, math.MaxInt}} {
		if _, _, err := synthetic.Pair(rows[0], rows[1], 1); err == nil {
			t.Errorf("%v rows were not refused", rows)
		}
	}
}
