package table_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets/table"
)

// A file of many blocks, cut inside quoted line breaks, must give what was written.
func TestLargeFile(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	towns := []string{"Bern", `Oslo, "N"`, "Rome"}
	var (
		file         bytes.Buffer
		wantX, wantY []float64
		wantSkipped  []int
	)
	w := csv.NewWriter(&file)
	w.UseCRLF = true
	records := [][]string{{"remark", "town", "x", "y"}}
	for i := range 20_000 {
		town, x := rng.IntN(len(towns)), rng.NormFloat64()
		record := []string{fmt.Sprintf("row\n%d,\n\"of\"\nmany", i), towns[town], fmt.Sprint(x), strconv.Itoa(i)}
		if rng.IntN(100) == 0 {
			record[2+rng.IntN(2)] = "NA"
			wantSkipped = append(wantSkipped, i)
		} else {
			row := []float64{0, 0, 0, x}
			row[town] = 1
			wantX, wantY = append(wantX, row...), append(wantY, float64(i))
		}
		records = append(records, record)
	}
	if err := w.WriteAll(records); err != nil {
		t.Fatal(err)
	}

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		var done int64
		o := format(table.Format{Progress: func(n int64) { done = n }})
		set, report, err := table.Read(t.Context(), iotest.HalfReader(bytes.NewReader(file.Bytes())), o)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(set.X.Float64s(), wantX) || !slices.Equal(set.Y.Float64s(), wantY) || !slices.Equal(report.Skipped, wantSkipped) {
			t.Errorf("on %d cores the data differs from what was written: %v", cores, report.Notes)
		}
		if done != int64(file.Len()) {
			t.Errorf("progress ended at %d of %d bytes", done, file.Len())
		}
	}
}

// What happens far below the top of a file counts as much as what happens at it.
func TestLateSurprises(t *testing.T) {
	const rows = 100_000
	filler := strings.Repeat("10000;2\r", rows)
	line := fmt.Sprint("line ", rows+3)
	runCases(t, []readCase{
		{name: "stray words", file: "x;y\r1;1\r" + filler + "oops;1\r" + filler + "worse;1\r", err: line + `, column "x": "oops"`},
		{name: "ragged rows", file: "x;y\r1;1\r" + filler + "1\r" + filler + "2\r", err: line + " has 1 cell"},
		{name: "other mark", file: "x;y\r1.5;1\r" + filler + "1,5;1\r", err: line},
	})
	for last, want := range map[string]float64{"0,5": 1.234, "0.5": 1234} {
		set, _, err := table.Read(t.Context(), strings.NewReader("x;y\r1,234;1\r"+filler+last+";1\r"), table.Options{})
		if err != nil || set.X.Float64s()[0] != want {
			t.Errorf("1,234 above %s is not read as %v: %v", last, want, err)
		}
	}
}

// An inch mark must not make the end of a block seem to be outside quotes.
func TestInchMarksAmongLongCells(t *testing.T) {
	const rows = 20_000
	for _, every := range []int{rows, 1000, 3} {
		file := []byte("remark,x,y\n")
		for i := range rows {
			remark := fmt.Sprintf("\"row\n%d\n\"\"of\"\"\n\"\"\"\"\nmany\n\"", i)
			if i%every == 0 {
				remark = `6" pipe`
			}
			file = fmt.Appendf(file, "%s,%d,1\n", remark, i)
		}
		set, _, err := table.Read(t.Context(), bytes.NewReader(file), table.Options{})
		if err != nil || floats.Sum(set.X.Float64s()) != rows*(rows-1)/2 {
			t.Errorf("with an inch mark every %d rows, some were lost: %v", every, err)
		}
	}
}

func TestLateEncoding(t *testing.T) {
	file := "town,y\n" + strings.Repeat("Paris,1\n", 100_000) + "Orl\xe9ans,2\n"
	_, report, err := table.Read(t.Context(), strings.NewReader(file), table.Options{})
	if err != nil || !strings.Contains(strings.Join(report.Notes, " "), "Format.Encoding") {
		t.Errorf("got %v, %v; want a note that names the cure", report.Notes, err)
	}
}

func TestTooManyLevels(t *testing.T) {
	file := []byte("t,y\n")
	for i := range 9000 {
		file = fmt.Appendf(file, "w%d,1\n", i)
	}
	runCases(t, []readCase{
		{name: "input", file: string(file), options: table.Options{Categorical: []string{"t"}}, err: "more than 1000 different values"},
		{name: "target", file: string(file), options: table.Options{Target: "t", Labels: true}, err: "does not hold classes"},
	})
	// However many unseen words come first, a known one is still found.
	file = append(bytes.Replace(file, []byte("t,y"), []byte("town,a"), 1), "Oslo,7\n"...)
	set, _, err := table.ReadInputs(t.Context(), bytes.NewReader(file), townSchema, table.Format{})
	if got, want := show(set), "a town=Oslo y | 7 1 NaN"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestReaderFails(t *testing.T) {
	failure := errors.New("disk on fire")
	_, _, err := table.Read(t.Context(), io.MultiReader(strings.NewReader(plain), iotest.ErrReader(failure)), table.Options{})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want the reader's error", err)
	}
}

func TestCancelWhileBlocked(t *testing.T) {
	r, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		fmt.Fprint(w, plain)
		cancel()
	}()
	if _, _, err := table.Read(ctx, r, table.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want context.Canceled", err)
	}
}

// largeFile has 100,000 rows of 21 numbers.
func largeFile() (file []byte) {
	rng := rand.New(rand.NewPCG(3, 3))
	for i := range 100_000 * 21 {
		file = append(strconv.AppendFloat(file, rng.NormFloat64(), 'f', 6, 64), ",\n"[i%21/20])
	}
	return file
}

func BenchmarkRead(b *testing.B) {
	file := largeFile()
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		if _, _, err := table.Read(b.Context(), bytes.NewReader(file), table.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	file := largeFile()
	set, _, err := table.Read(b.Context(), bytes.NewReader(file), table.Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(file)))
	discard := workers(func(*table.Batch) error { return nil })
	for b.Loop() {
		if _, err := table.Scan(b.Context(), bytes.NewReader(file), set.Schema, table.ScanOptions{}, discard); err != nil {
			b.Fatal(err)
		}
	}
}
