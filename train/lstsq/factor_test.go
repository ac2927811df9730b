package lstsq_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/train/lstsq"
)

func TestCompressedKeepsLossAndGradient(t *testing.T) {
	eachProblem(t, func(t *testing.T, p problem) {
		full, small := p.objective(), p.objectiveOn(p.factor(t).Compressed())
		w := make([]float64, len(full.penalty))
		for j := range w {
			w[j] = math.Sin(float64(j + 1))
		}
		loss, gradient := small.at(w)
		wantLoss, wantGradient := full.at(w)
		wantEach(t, "loss", loss, wantLoss, 1e-12)
		wantClose(t, "gradient", gradient, wantGradient, 1e-12)
		wantEach(t, "rows", len(small.y), min(len(full.y), len(w)+1), 0)
	})
}

func TestCompressedWithAnotherSetsScaler(t *testing.T) {
	type v = []float64
	// The second feature is constant in training, so it must count for nothing.
	sc := datasets.NewScaler(table(v{0, 0}, v{1, 5}, v{7, 7}), true, true)
	p := problem{set: random(1, 30, 2, 2)}
	w := v{1, 2, 3}
	got, _ := p.objectiveOn(must(lstsq.New(t.Context(), p.set, sc)).Compressed()).at(w)
	want, _ := p.objectiveOn(sc.Design(p.set.X), p.set.Y).at(w)
	wantEach(t, "loss", got, want, 1e-13)
}

func TestCoresChangeNoBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	sameOnAnyCores(t, problem{set: random(1, 30001, 12, 11)})           // in parts
	sameOnAnyCores(t, problem{set: random(1, 800, 390, 390)})           // tile behind tile
	sameOnAnyCores(t, problem{set: random(1, 30, 2500, 2500), l2: 0.1}) // by panels, and in a rotation
}

func sameOnAnyCores(t *testing.T, p problem) {
	data := func() []float64 { return slices.Concat(p.set.X.Float64s(), p.set.Y.Float64s()) }
	results := func(cores int) []float64 {
		runtime.GOMAXPROCS(cores)
		x, _ := p.factor(t).Compressed()
		s := p.solve(t)
		return slices.Concat(x.Float64s(), s.Weights, s.Unscaled, []float64{s.Loss}, forecast(t, s).Eigenvalues)
	}
	before, want := data(), results(1)
	for _, cores := range []int{2, 16} {
		wantEach(t, "results", results(cores), want, 0)
	}
	if !slices.Equal(data(), before) {
		t.Error("the data was changed")
	}
}

func TestTallDataIsNotCopied(t *testing.T) {
	p := problem{set: random(1, 200000, 8, 8)}
	if used, data := memtest.Bytes(t, func() { p.solve(t) }), uint64(p.set.X.MemSize()); used > data/3 {
		t.Errorf("allocated %d bytes for %d bytes of data", used, data)
	}
}

func TestNewRefusals(t *testing.T) {
	type v = []float64
	line, plain := table(v{1, 2, 4}, v{1, 2, 3}), datasets.Scaler{Center: v{0}, Scale: v{1}}
	for _, c := range []struct {
		set    *datasets.Set
		scaler datasets.Scaler
		want   string
	}{
		{nil, plain, "nil"},
		{table(v{1, 2}, v{1, math.NaN()}), plain, `row 2, column "a" is NaN`},
		{line, datasets.Scaler{}, "0 scales for 1 features"},
		{line, datasets.Scaler{Center: v{1}, Scale: v{1}}, "without an intercept"},
		{table(v{1, 2, 3}, v{1.5e308, -1.5e308, 1.5e308}), plain, "units"},
	} {
		if _, err := lstsq.New(t.Context(), c.set, c.scaler); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got error %v, want one with %q", err, c.want)
		}
	}

	const n = lstsq.MaxColumns + 1
	huge := problem{set: must(datasets.New(make(v, n*n), make(v, n))), raw: true}
	if _, err := lstsq.New(t.Context(), huge.set, huge.scaler()); !errors.Is(err, lstsq.ErrTooLarge) {
		t.Errorf("got error %v for %d columns", err, n)
	}
}
