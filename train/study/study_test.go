package study

import (
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// must is for the calls that only set a test up.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func within(t *testing.T, name string, got, low, high float64) {
	t.Helper()
	if !(low <= got && got <= high) {
		t.Errorf("%s = %g, want %g to %g", name, got, low, high)
	}
}

// A tally collects findings over seeds, to check their medians against ranges
// that an independent program, in NumPy, found over 20 seeds.
type tally map[reference][]float64

type reference struct {
	name      string
	low, high float64
}

func (t tally) add(name string, got, low, high float64) {
	key := reference{name, low, high}
	t[key] = append(t[key], got)
}

func (t tally) check(test *testing.T) {
	test.Helper()
	for key, values := range t {
		within(test, "median "+key.name, newSpread(values).Median, key.low, key.high)
	}
}

// checkPage checks what every report promises, and returns its page.
func checkPage(t *testing.T, r *Report, questions ...string) string {
	t.Helper()
	page := string(must(r.page()))
	last := -1
	for _, id := range questions {
		at := strings.Index(page, `id="`+id+`"`)
		if at <= last {
			t.Errorf("question %s is missing or out of order", id)
		}
		last = at
	}
	for name := range r.figures {
		if !strings.Contains(page, `<figcaption id="figure-`+name+`">`) {
			t.Errorf("figure %s has no caption", name)
		}
	}
	if fault := regexp.MustCompile(`NaN|[+-]Inf|%!|ZgotmplZ|no value|src=|href="[^#]|url\(|<script|>[SH][1-5]<`).FindString(page); fault != "" {
		t.Errorf("the page contains %q", fault)
	}
	decoder := xml.NewDecoder(strings.NewReader(regexp.MustCompile(`<meta.*>`).ReplaceAllString(page, "")))
	decoder.Entity = xml.HTMLEntity
	for {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return page
		} else if err != nil {
			t.Fatalf("the page is not well formed: %v", err)
		}
	}
}

func TestWriteLeavesOtherFilesAlone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	r := must(Housing(t.Context(), districts(), Options{Steps: 2000}))
	must(r.Write(dir))
	for _, name := range []string{"notes.txt", "results.json"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if path := must(r.Write(dir)); path != filepath.Join(dir, "report.html") {
		t.Errorf("the report is at %s", path)
	}
	var names []string
	for _, entry := range must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	want := []string{"convergence.png", "notes.txt", "paths.png", "predictions.png", "report.html", "results.json", "scaling.png", "steps.png"}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Error(diff)
	}
	if notes := must(os.ReadFile(filepath.Join(dir, "notes.txt"))); string(notes) != "mine" {
		t.Errorf("notes.txt became %q", notes)
	}
	if !json.Valid(must(os.ReadFile(filepath.Join(dir, "results.json")))) {
		t.Error("results.json is not valid")
	}
	if _, err := r.Write(filepath.Join(dir, "notes.txt")); err == nil {
		t.Error("a file was accepted as the folder")
	}
}

func TestAReadOnlyFileStopsTheWholeReport(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "steps.png"), nil, 0o444); err != nil {
		t.Fatal(err)
	}
	_, err := must(Housing(t.Context(), districts(), Options{Steps: 2000})).Write(dir)
	if entries := must(os.ReadDir(dir)); err == nil || len(entries) != 1 {
		t.Errorf("error %v, and the folder holds %v", err, entries)
	}
}

func TestResultsIgnoreTheNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	results := func(cores int) string {
		runtime.GOMAXPROCS(cores)
		return string(must(resultsJSON(must(Housing(t.Context(), districts(), Options{Steps: 2000})).findings)))
	}
	if diff := cmp.Diff(results(1), results(5)); diff != "" {
		t.Error(diff)
	}
}

func TestProgressCountsEveryPart(t *testing.T) {
	var got [][2]int
	o := Options{Progress: func(done, total int) { got = append(got, [2]int{done, total}) }}
	if err := o.run(t.Context(), slices.Repeat([]part{func(context.Context) error { return nil }}, 3)...); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([][2]int{{1, 3}, {2, 3}, {3, 3}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCancelling(t *testing.T) {
	for name, study := range map[string]func(context.Context, Options) (*Report, error){
		"synthetic": Synthetic,
		"housing":   func(ctx context.Context, o Options) (*Report, error) { return Housing(ctx, districts(), o) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		r, err := study(ctx, Options{Steps: 2000, Progress: func(int, int) { cancel() }})
		if cancel(); r != nil || !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v and the error %v", name, r, err)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for _, o := range []Options{{Steps: -1}, {Draws: -1}, {Draws: 1e9}} {
		if _, err := Synthetic(t.Context(), o); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
}

func TestNumbers(t *testing.T) {
	for want, got := range map[string]string{
		"0.00349": digits(3, 0.0034864), "10.0": digits(3, 9.9996), "−50,000": digits(3, -49999.9), "3.1×10⁻⁷": digits(2, 3.103e-7),
		"0": digits(3, 0), "–": digits(3, math.NaN()), "∞": count(math.Inf(1)),
		"219,051": count(219051), "1.6×10¹¹": count(1.62e11), "−10": count(-10.0),
		"7.4%": percent(0.0741), "99.7%": percent(0.9971), "1,400%": percent(14.2),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestResultsJSON(t *testing.T) {
	findings := &struct {
		TestR2, RMSE float64
		Rows100      []float64
		hidden       int
	}{0.5, math.NaN(), []float64{1, math.Inf(1)}, 1}
	got := strings.Join(strings.Fields(string(must(resultsJSON(findings)))), "")
	if want := `{"rmse":null,"rows_100":[1,null],"test_r2":0.5}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
