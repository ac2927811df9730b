package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/plot/plotter"
	"pgregory.net/rapid"

	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/train"
)

var nan, inf = math.NaN(), math.Inf(1)

func run(status train.Status, rate float64, losses ...float64) *train.Run {
	r := &train.Run{Status: status, Rate: rate}
	for step, loss := range losses {
		r.History = append(r.History, train.Point{Step: step, Train: loss, Test: nan})
		r.Steps, r.Train.Loss = step, loss
	}
	return r
}

// texts returns the text in a figure, and fails unless its SVG is sound.
func texts(t *testing.T, f Figure) (texts []string) {
	t.Helper()
	svg, err := f.Encode(".svg")
	if err != nil {
		t.Fatal(err)
	}
	if fault := regexp.MustCompile(`="[^"]*(NaN|Inf)`).Find(svg); fault != nil {
		t.Fatalf("the SVG contains %s", fault)
	}
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			texts = append(texts, string(text))
		}
	}
}

func TestAwkwardHistoriesAreVisible(t *testing.T) {
	for _, losses := range [][]float64{{1}, {0}, {4, 1, 0}, {1, 1e200, inf}, {2, nan, 1}, {1, -1, -2}, {3, 3, 3}, {1, 5e-324}} {
		f := Losses(run(train.StepLimit, 0.1, losses...))
		f.Width = 300
		f.Panels[0].Series[0].Name = "" // so that the legend has no blue
		texts(t, f)
		encoded, err := f.Encode(".png")
		if err != nil {
			t.Fatal(err)
		}
		picture, err := png.Decode(bytes.NewReader(encoded))
		if err != nil {
			t.Fatal(err)
		}
		blue, size := 0, picture.Bounds().Size()
		for i := range size.X * size.Y {
			if r, _, b, _ := picture.At(i%size.X, i/size.X).RGBA(); b > r+0x8000 {
				blue++
			}
		}
		if blue < 20 {
			t.Errorf("%v left %d blue pixels", losses, blue)
		}
	}
}

func TestAnyNumbersCanBeDrawn(t *testing.T) {
	number := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, 1, 1 + 1e-15, -1, nan, inf, -inf, 5e-324, math.MaxFloat64}))
	numbers := rapid.SliceOfN(number, 0, 5)
	axis := rapid.Custom(func(t *rapid.T) Axis {
		a := Axis{Log: rapid.Bool().Draw(t, "log")}
		if rapid.Bool().Draw(t, "bounded") {
			a.Min, a.Max, a.Rules = number.Draw(t, "min"), number.Draw(t, "max"), []Rule{{At: number.Draw(t, "rule")}}
		}
		return a
	})
	figure := rapid.Custom(func(t *rapid.T) Figure {
		series := Series{
			Name: rapid.String().Draw(t, "name"), Style: Style(rapid.IntRange(0, 7).Draw(t, "style")), Color: Color(rapid.Uint().Draw(t, "colour")),
			X: numbers.Draw(t, "x"), Y: numbers.Draw(t, "y"), Low: numbers.Draw(t, "low"), High: numbers.Draw(t, "high"),
		}
		panel := Panel{X: axis.Draw(t, "x axis"), Y: axis.Draw(t, "y axis"), Series: []Series{series}}
		return Figure{Width: number.Draw(t, "width"), Panels: slices.Repeat([]Panel{panel}, rapid.IntRange(0, 3).Draw(t, "panels"))}
	})
	for seed := range 200 {
		t.Run(strconv.Itoa(seed), func(t *testing.T) { texts(t, figure.Example(seed)) })
	}
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		log    bool
		values []float64
		want   string
	}{
		{true, []float64{0, 1, 2e5}, "0 1 10 10^2 10^3 10^4 10^5"},
		{true, []float64{0, 1}, "0 1"},
		{true, []float64{0.009, 0.6}, "0.01 0.02 0.05 0.1 0.2 0.5"},
		{true, []float64{1e-30, 1}, "10^−30 10^−25 10^−20 10^−15 10^−10 10^−5 1"},
		{true, []float64{0.52, 0.55}, "0.52 0.525 0.53 0.535 0.54 0.545 0.55"},
		{true, []float64{-2, 1}, "−2 −1.5 −1 −0.5 0 0.5 1"},
		{false, []float64{0, 3e7, nan, inf}, "0 5×10^6 10^7 1.5×10^7 2×10^7 2.5×10^7 3×10^7"},
	} {
		var labels []string
		for _, tick := range newScale(Axis{Log: c.log}, slices.Clone(c.values)).ticks(10) {
			if !tick.IsMinor() {
				labels = append(labels, tick.Label)
			}
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v: got %s, want %s", c.values, got, c.want)
		}
	}
}

func TestThinningKeepsEndsAndSpikes(t *testing.T) {
	var points plotter.XYs
	for i := range 11_000 {
		points = append(points, plotter.XY{X: float64(i) / 20, Y: float64(i % 2)})
	}
	points[5003].Y, points[7007].Y = 100, -100
	kept := thin(points, 1.5)
	for _, i := range []int{0, 5003, 7007, len(points) - 1} {
		if !slices.Contains(kept, points[i]) {
			t.Errorf("point %d was dropped", i)
		}
	}
	if len(kept) > 1500 {
		t.Errorf("%d points were kept", len(kept))
	}
}

func TestNamesStayText(t *testing.T) {
	const name = `<b a="1">&amp; $x^2$ 'λ' \(`
	f := Figure{Title: name, Panels: []Panel{{Title: name, X: Axis{Label: name}, Series: []Series{{Name: name, X: []float64{1}, Y: []float64{1}}}}}}
	if got := slices.DeleteFunc(texts(t, f), func(s string) bool { return s != name }); len(got) != 4 {
		t.Errorf("the name appears %d times, want 4", len(got))
	}
}

func TestSweepLegends(t *testing.T) {
	var many []*train.Run
	for i := range 64 {
		if rate := float64(64 - i); rate > 50 {
			many = append(many, run(train.Diverged, rate, 1, 10, inf))
		} else {
			many = append(many, run(train.Converged, rate, 1, 0.5, 0.1))
		}
	}
	slow := run(train.StepLimit, 1, 1, 0.9)
	for name, c := range map[string]struct {
		train.Comparison
		want []string
	}{
		"many": {
			train.Comparison{Runs: many, Best: many[14], MaxRate: 50.5},
			[]string{"other rates", "rate 1", "rate 17", "rate 33", "rate 49", "rate 50", "rate 51", "rate 64", "converged", "diverged", "best rate", "stable limit, 50.5"},
		},
		"none converged": {
			train.Comparison{Runs: []*train.Run{slow, many[0]}, Best: slow, MaxRate: nan},
			[]string{"rate 1", "rate 64", "did not finish", "diverged (shown at its first loss)", "best rate"},
		},
		"all diverged": {train.Comparison{Runs: many[:1], MaxRate: inf}, []string{"rate 64", "diverged"}},
	} {
		f := Sweep(&c.Comparison)
		texts(t, f)
		var got []string
		for _, entry := range slices.Concat(newPage(f).legend...) {
			got = append(got, entry.Name)
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestSweepKeysDiffer(t *testing.T) {
	runs := []*train.Run{run(train.Diverged, 9, 1, 10), run(train.Diverged, 8, 1, 10), run(train.StepLimit, 0.1, 1, 0.9)}
	for rate := range 6 {
		runs = append(runs, run(train.Converged, float64(1+rate), 1, 0.1))
	}
	type look struct {
		Style
		Color
	}
	seen := map[look]string{}
	for _, entry := range slices.Concat(newPage(Sweep(&train.Comparison{Runs: runs, Best: runs[8], MaxRate: 7})).legend...) {
		key := look{entry.Style, entry.Color}
		if key.Style == Linked {
			key.Style = Line // too alike to tell apart
		}
		if other, ok := seen[key]; ok {
			t.Errorf("%q looks like %q", entry.Name, other)
		}
		seen[key] = entry.Name
	}
}

func TestDifferencesShowsAHandGradientOnlyIfThereIsOne(t *testing.T) {
	for _, hand := range []float64{0.5, nan} {
		r := &gradcheck.Report{Steps: []gradcheck.Step{{Size: 1e-6, HandError: hand}, {Size: 1, AutodiffError: 0.1, HandError: hand}}}
		if shown := slices.Contains(texts(t, Differences(r)), "derived by hand"); shown == math.IsNaN(hand) {
			t.Errorf("with an error of %v, shown is %v", hand, shown)
		}
	}
}

func TestSave(t *testing.T) {
	dir, f := t.TempDir(), Losses(run(train.Converged, 0.1, 4, 1, 0))
	for name, start := range map[string]string{"a.png": "\x89PNG", "a.SVG": "<?xml", "a.pdf": "%PDF"} {
		if err := f.Save(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		if saved, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.HasPrefix(saved, []byte(start)) {
			t.Errorf("%s does not start with %q; error: %v", name, start, err)
		}
	}
	for _, name := range []string{"a.jpg", "png", filepath.Join("absent", "a.svg")} {
		if err := f.Save(filepath.Join(dir, name)); err == nil || !strings.Contains(err.Error(), filepath.Base(name)) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 3 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestAnAxisMarksTheTicksAskedFor(t *testing.T) {
	rows := []float64{1000, 250, 50}
	panel := Panel{X: Axis{Log: true, Ticks: rows}, Series: []Series{{X: rows, Y: []float64{1, 2, 3}}}}
	got := texts(t, Figure{Panels: []Panel{panel}})
	if !slices.Contains(got, "50") || !slices.Contains(got, "250") || !slices.Contains(got, "1000") || slices.Contains(got, "100") {
		t.Errorf("the labels are %q", got)
	}
}
