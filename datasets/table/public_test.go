package table_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/internal/testdir"
	"github.com/descent/descent/datasets/table"
)

func publicFile(t *testing.T, elem ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(testdir.Path(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// leastSquaresLoss fits s with an intercept, by gonum.
func leastSquaresLoss(t *testing.T, s *datasets.Set) float64 {
	t.Helper()
	x := mat.NewDense(s.Rows(), s.Cols()+1, datasets.NewScaler(s, true, true).Design(s.X).Float64s())
	y := mat.NewVecDense(s.Rows(), s.Y.Float64s())
	var w, residual mat.VecDense
	if err := w.SolveVec(x, y); err != nil {
		t.Fatal(err)
	}
	residual.MulVec(x, &w)
	residual.SubVec(&residual, y)
	return mat.Dot(&residual, &residual) / float64(s.Rows())
}

func TestPublicTables(t *testing.T) {
	var expected map[string]struct {
		Target string
		Rows   int
		MSE    float64
	}
	if err := json.Unmarshal(publicFile(t, "tables", "expected.json"), &expected); err != nil {
		t.Fatal(err)
	}
	drop := map[string][]string{
		"wage1_semicolon.csv": {"lwage"},
		"movie_revenue.csv":   {"rank", "domestic_gross_usd"},
		"algerian_fires.csv":  {"day", "month", "year", "Classes"},
	}
	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			file, o := publicFile(t, "tables", name), table.Options{Target: want.Target, Drop: drop[name], Intercept: true}
			set, _, err := table.Read(t.Context(), bytes.NewReader(file), o)
			if name == "algerian_fires.csv" {
				if err == nil || !strings.HasPrefix(err.Error(), "line 171,") {
					t.Fatalf("got %v, want an error at the damaged line", err)
				}
				lines := bytes.SplitAfter(file, []byte("\n"))
				lines[170] = nil
				set, _, err = table.Read(t.Context(), bytes.NewReader(bytes.Join(lines, nil)), o)
			}
			if err != nil {
				t.Fatal(err)
			}
			if mse := leastSquaresLoss(t, set); set.Rows() != want.Rows || math.Abs(mse/want.MSE-1) > 1e-9 {
				t.Errorf("got a loss of %v on %d rows, want %v on %d", mse, set.Rows(), want.MSE, want.Rows)
			}
		})
	}
}

func TestKaggleHousing(t *testing.T) {
	file := bytes.NewReader(publicFile(t, "housing", "kaggle.csv"))
	set, _, err := table.Read(t.Context(), file, table.Options{Target: "median_house_value", Intercept: true})
	if err != nil {
		t.Fatal(err)
	}
	if set.Rows() != 20433 || set.Cols() != 12 {
		t.Errorf("got %d×%d, want 20433×12", set.Rows(), set.Cols())
	}
}
