package table_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/table"
)

// scanned is what the batches of a scan add up to.
type scanned struct {
	x, y          []float64
	skipped       []int
	kept          []string
	rows, batches int
	mostRows      int
}

// workerFunc flushes a batch by calling itself.
type workerFunc struct {
	flush func(*table.Batch) error
	batch *table.Batch
}

func (w *workerFunc) Process(b *table.Batch) error { w.batch = b; return nil }
func (w *workerFunc) Flush() error                 { return w.flush(w.batch) }

func workers(flush func(*table.Batch) error) func() table.Worker {
	return func() table.Worker { return &workerFunc{flush: flush} }
}

func scan(ctx context.Context, file string, schema datasets.Schema, o table.ScanOptions) (s scanned, report table.Report, err error) {
	report, err = table.Scan(ctx, strings.NewReader(file), schema, o, workers(func(b *table.Batch) error {
		if b.Set != nil {
			s.x, s.y = append(s.x, b.Set.X.Float64s()...), append(s.y, b.Set.Y.Float64s()...)
		}
		for _, i := range b.Skipped {
			s.skipped = append(s.skipped, s.rows+i)
		}
		for i := range b.Rows {
			for k := range b.Kept {
				s.kept = append(s.kept, string(b.Cell(i, k)))
			}
		}
		s.rows, s.batches, s.mostRows = s.rows+b.Rows, s.batches+1, max(s.mostRows, b.Rows)
		return nil
	}))
	return s, report, err
}

// checkScan compares a scan with reading the whole file at once.
func checkScan(t *testing.T, file string, schema datasets.Schema, o table.ScanOptions) scanned {
	t.Helper()
	set, want, wantErr := table.ReadInputs(t.Context(), strings.NewReader(file), schema, o.Format)
	got, report, err := scan(t.Context(), file, schema, o)
	if fmt.Sprint(err) != fmt.Sprint(wantErr) {
		t.Fatalf("Scan gave the error %v, and ReadInputs %v", err, wantErr)
	}
	if err != nil {
		return got
	}
	var x, y []float64
	if set != nil {
		x, y = set.X.Float64s(), set.Y.Float64s()
	}
	same := func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
	}
	if !slices.EqualFunc(got.x, x, same) || !slices.EqualFunc(got.y, y, same) || !slices.Equal(got.skipped, want.Skipped) || got.rows != want.Rows {
		t.Errorf("Scan gave %d rows and skipped %d, ReadInputs %d and %d, or their values differ", got.rows, len(got.skipped), want.Rows, len(want.Skipped))
	}
	want.Skipped = nil
	if diff := cmp.Diff(want, report, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
	return got
}

func TestScanEqualsReadInputs(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	pick := func(words ...string) string { return words[rng.IntN(len(words))] }
	file := []byte("Title\nid;a;town;y\n")
	var kept []string
	for i := range 40_000 {
		a, town := pick("1,234", "7", "", "-12"), pick("Oslo", "Bern", "bern", "Rome", "NA")
		if i == 30_000 { // the only number that shows the decimal mark, after whole blocks of empty rows
			const empty = 200_000
			a, file, kept = "0,5", append(file, strings.Repeat(";;;\n", empty)...), append(kept, make([]string, 2*empty)...)
		}
		file = fmt.Appendf(file, "\"no. \"\"%d\"\"\n;\";%s;%s;%s\n", i, a, town, pick("0", "1", ""))
		kept = append(kept, town, fmt.Sprintf("no. \"%d\"\n;", i))
	}
	file = append(file, strings.Repeat(";;;\n", 200_000)...)

	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for cores, decimal := range map[int]rune{1: 0, 5: ','} {
		runtime.GOMAXPROCS(cores)
		o := table.ScanOptions{Format: table.Format{Decimal: decimal}, Keep: []string{"TOWN", "1"}, MaxRows: 999}
		got := checkScan(t, string(file), townSchema, o)
		if !slices.Equal(got.kept, kept) || got.mostRows != o.MaxRows {
			t.Errorf("on %d cores the kept cells differ, or the largest batch has %d rows", cores, got.mostRows)
		}
	}
}

func TestScanWithoutRows(t *testing.T) {
	if got := checkScan(t, "a,town\n", townSchema, table.ScanOptions{}); got.batches != 1 {
		t.Errorf("got %d batches, want an empty one", got.batches)
	}
	_, _, err := scan(t.Context(), "a,town\n", townSchema, table.ScanOptions{Keep: []string{"towm"}})
	if err == nil || !strings.Contains(err.Error(), `ScanOptions.Keep: no column is named "towm"`) {
		t.Errorf("got %v", err)
	}
}

func TestScanFindsLateFaults(t *testing.T) {
	filler := "a;town;y\n0,5;Oslo;1\n" + strings.Repeat("10000;Bern;0\n", 100_000)
	checkScan(t, filler+"oops;Oslo;1\n", townSchema, table.ScanOptions{})
	checkScan(t, filler+"0.5;Oslo;1\n", townSchema, table.ScanOptions{})
	checkScan(t, filler+"5%;Oslo;1\n", townSchema, table.ScanOptions{})
	got, report, err := scan(t.Context(), filler+"1;Oslo;maybe\n", townSchema, table.ScanOptions{})
	if err != nil || !report.TargetIgnored || got.rows != 100_002 {
		t.Errorf("a late fault in the target gave %d rows, %+v, %v", got.rows, report, err)
	}
}

// endless repeats a row for ever.
type endless struct {
	row string
	at  int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i], e.at = e.row[e.at], (e.at+1)%len(e.row)
	}
	return len(p), nil
}

func endlessTowns() io.Reader {
	return io.MultiReader(strings.NewReader("id,a,town\n"), &endless{row: "abcdefghijklmnopqrstuvwxyz,1.5,Oslo\nabcdefghijklmnopqrstuvwxyz,,Rome\n"})
}

func TestScanReusesMemory(t *testing.T) {
	const warm, all = 600_000, 1_600_000            // rows
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // more cores would take longer to warm up
	var before, after runtime.MemStats
	enough, rows := errors.New("enough"), 0
	_, err := table.Scan(t.Context(), endlessTowns(), townSchema, table.ScanOptions{Keep: []string{"id"}}, workers(func(b *table.Batch) error {
		if rows < warm {
			runtime.ReadMemStats(&before)
		}
		if rows += b.Rows; rows > all {
			return enough
		}
		return nil
	}))
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, enough) || allocated > 4*(all-warm) {
		t.Errorf("got %v, having allocated %d bytes for %d rows", err, allocated, all-warm)
	}
}

func TestScanStops(t *testing.T) {
	blocked, w := io.Pipe()
	defer w.Close()
	for _, r := range []io.Reader{endlessTowns(), io.MultiReader(io.LimitReader(endlessTowns(), 600_000), blocked)} {
		ctx, cancel := context.WithCancel(t.Context())
		flushes := 0
		_, err := table.Scan(ctx, r, townSchema, table.ScanOptions{}, workers(func(*table.Batch) error {
			flushes++
			cancel()
			return nil
		}))
		if !errors.Is(err, context.Canceled) || flushes != 1 {
			t.Errorf("got %v after %d flushes, want context.Canceled after one", err, flushes)
		}
	}
}
