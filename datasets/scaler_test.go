package datasets_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
)

// exactMoments returns the mean and the population deviation, to 300 bits.
func exactMoments(x []float64) (mean, deviation float64) {
	wide := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(300) }
	n, m, squares := wide(float64(len(x))), wide(0), wide(0)
	for _, v := range x {
		m.Add(m, wide(v))
	}
	m.Quo(m, n)
	for _, v := range x {
		gap := wide(0).Sub(wide(v), m)
		squares.Add(squares, gap.Mul(gap, gap))
	}
	mean, _ = m.Float64()
	deviation, _ = squares.Sqrt(squares.Quo(squares, n)).Float64()
	return mean, deviation
}

func normals(n int, offset, unit float64) []float64 {
	rng := rand.New(rand.NewPCG(1, 2))
	x := make([]float64, n)
	for i := range x {
		x[i] = offset + unit*rng.NormFloat64()
	}
	return x
}

func TestScalerMoments(t *testing.T) {
	for _, c := range []struct{ offset, unit, tolerance float64 }{
		{0, 1, 1e-14}, {0, 1e-200, 1e-14}, {3e200, 1e200, 1e-14}, {0, 1e300, 1e-14}, {1.7e9, 1, 1e-8}, {1e6, 1e3, 1e-13},
	} {
		for _, n := range []int{2, 513, 3000} {
			x := normals(n, c.offset, c.unit)
			mean, deviation := exactMoments(x)
			sc := datasets.NewScaler(newSet(t, x, x), true, true)
			if !(math.Abs(sc.Center[0]-mean) <= 1e-15*(c.offset+c.unit) && math.Abs(sc.Scale[0]/deviation-1) <= c.tolerance) {
				t.Errorf("%d rows of %+v: got %v ± %v, want %v ± %v", n, c, sc.Center[0], sc.Scale[0], mean, deviation)
			}
		}
	}
}

func TestScalerIgnoresCores(t *testing.T) {
	s := newSet(t, normals(30_000, 5, 2), make([]float64, 10_000))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := datasets.NewScaler(s, true, true)
	runtime.GOMAXPROCS(7)
	if diff := cmp.Diff(one, datasets.NewScaler(s, true, true)); diff != "" {
		t.Error(diff)
	}
}

func TestDesign(t *testing.T) {
	// The second feature is constant but for rounding.
	noisy := math.Nextafter(0.3, 1)
	x := []float64{1, 0.3, 5, noisy}
	for _, c := range []struct {
		standardize, intercept bool
		want                   []float64
	}{
		{true, true, []float64{1, -1, 0, 1, 1, 0}},
		{true, false, []float64{0.5, 0.3, 2.5, noisy}},
		{false, true, []float64{1, 1, 0.3, 1, 5, noisy}},
		{false, false, x},
	} {
		s := newSet(t, slices.Clone(x), []float64{0, 0})
		sc := datasets.NewScaler(s, c.standardize, c.intercept)
		design := sc.Design(s.X)
		if !floats.EqualApprox(design.Float64s(), c.want, 1e-15) || !slices.Equal(s.X.Float64s(), x) {
			t.Errorf("%+v: got %v", c, design.Float64s())
		}
		if shared := design == s.X; shared != (!c.standardize && !c.intercept) {
			t.Errorf("%+v: the design is X itself: %v", c, shared)
		}

		// Unscaled weights must predict from the data what w does from the design.
		d := len(sc.Names(s.Features()))
		w := []float64{2, -3, 7}[:d]
		own := sc.Unscale(w)
		for i := range 2 {
			row := []float64{1, x[2*i], x[2*i+1]}[3-d:]
			if got, want := floats.Dot(own, row), floats.Dot(w, c.want[i*d:][:d]); math.Abs(got-want) > 1e-14 {
				t.Errorf("%+v: row %d predicts %v, want %v", c, i, got, want)
			}
		}
	}
}

func BenchmarkPrepare(b *testing.B) {
	const rows, cols = 500_000, 101
	s := newSet(b, normals(rows*cols, 0, 1), make([]float64, rows))
	sc := datasets.NewScaler(s, true, true)
	for name, step := range map[string]func(){
		"Check":     func() { _ = s.Check() },
		"NewScaler": func() { datasets.NewScaler(s, true, true) },
		"Design":    func() { sc.Design(s.X) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				step()
			}
		})
	}
}
