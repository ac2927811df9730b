package datasets_test

import (
	"encoding/csv"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
)

func TestWriteCSVKeepsEveryDigit(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, 10_000), make([]float64, 10_000)
	for i := range x {
		x[i], y[i] = math.Ldexp(rng.NormFloat64(), rng.IntN(200)-100), float64(i)
	}
	var file strings.Builder
	if err := newSet(t, x, y).WriteCSV(&file); err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
	if err != nil || len(records) != len(x)+1 {
		t.Fatalf("read back %d records, %v", len(records), err)
	}
	for i, record := range records[1:] {
		if v, _ := strconv.ParseFloat(record[0], 64); v != x[i] || record[1] != strconv.Itoa(i) {
			t.Fatalf("row %d is %q, want %v", i, record, x[i])
		}
	}
}

func TestWriteCSVText(t *testing.T) {
	s := newSet(t, []float64{1, 2, 3, 4}, []float64{1, 0}, "=a", `b,"c"`)
	s.Target.Levels = []string{"-1", "@x"}
	var file strings.Builder
	want := `'=a,"b,""c""",y` + "\n1,2,'@x\n3,4,-1\n"
	if err := s.WriteCSV(&file); err != nil || file.String() != want {
		t.Errorf("got %q, %v; want %q", file.String(), err, want)
	}
}

func TestWriteCSVToClosedPipe(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	if err := numbered(t, 1).WriteCSV(w); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestSpreadsheetText(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "a=b": "a=b", "-1.5": "-1.5", "+2": "+2",
		"=1+1": "'=1+1", "  =1": "'  =1", "-1+2": "'-1+2", "-inf": "'-inf", "\tx": "'\tx",
	} {
		if got := datasets.SpreadsheetText(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
