package datasets_test

import (
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
)

// Whichever rows are held out, the sets must be what reading the training rows
// alone, and then the others as a test file, would give.
func TestSplitLearnsFromTrainingRows(t *testing.T) {
	const header = "x,rare,town,y\n"
	rows := []string{"1,5,Aden,0", ",6,Oslo,1", "4,,Oslo,2", "8,7,Bern,3", "NA,8,Oslo,4", "32,9,Rome,5", "64,1,Oslo,6", "2,2,Bern,7", "9,3,Oslo,8"}
	file := func(rows []string) io.Reader { return strings.NewReader(header + strings.Join(rows, "\n")) }
	rowsOf := func(s *datasets.Set) (picked []string) {
		for _, y := range s.Y.Float64s() {
			picked = append(picked, rows[int(y)])
		}
		return picked
	}
	for seed := range uint64(40) {
		o := table.Options{Missing: table.Fill, Intercept: seed%2 == 0, Categorical: []string{"town"}}
		whole, _, err := table.Read(t.Context(), file(rows), o)
		if err != nil {
			t.Fatal(err)
		}
		train, test, err := whole.Split(0.25, seed)
		if err != nil {
			t.Fatal(err)
		}
		wantTrain, _, err := table.Read(t.Context(), file(rowsOf(train)), o)
		if err != nil {
			t.Fatal(err)
		}
		wantTest, _, err := table.ReadAs(t.Context(), file(rowsOf(test)), wantTrain.Schema, o.Format)
		if err != nil {
			t.Fatal(err)
		}
		got := []any{train.Schema, train.X.Float64s(), test.Schema, test.X.Float64s()}
		if diff := cmp.Diff([]any{wantTrain.Schema, wantTrain.X.Float64s(), wantTest.Schema, wantTest.X.Float64s()}, got); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestLearn(t *testing.T) {
	nan := math.NaN()
	number := datasets.Column{Fill: new(0.0)}.Learn([]float64{10, nan, 1, 3, 4})
	if *number.Fill != 3.5 || !number.Indicator {
		t.Errorf("got the fill %v, indicator %v; want the median 3.5, and one", *number.Fill, number.Indicator)
	}
	category := datasets.Column{Levels: []string{"a", "b", "c"}, Fill: new(0.0)}.Learn([]float64{2, 1, 2})
	if !slices.Equal(category.Levels, []string{"b", "c"}) || *category.Fill != 1 {
		t.Errorf("got the levels %v and the fill %v; want b and c, with c", category.Levels, *category.Fill)
	}
}
