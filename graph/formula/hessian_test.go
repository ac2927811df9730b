package formula_test

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestRandomHessians(t *testing.T) {
	for seed := range uint64(*losses) {
		g, loss := randomLoss(seed)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Logf("%v: %s", g.data.X.Shape(), loss.text)
			built := build(t, model(t, loss.text), g.data)
			w, v := normals(g.Rand, len(built.Weights)), normals(g.Rand, len(built.Weights))
			copy(built.Weights, w)
			got := make([]float64, len(w))
			if err := built.HessianTimes(got, v); err != nil {
				t.Fatal(err)
			}

			const step = 1e-6
			_, ahead := loss.differentiate(floats.AddScaledTo(make([]float64, len(w)), w, step, v))
			_, behind := loss.differentiate(floats.AddScaledTo(make([]float64, len(w)), w, -step, v))
			want := floats.SubTo(make([]float64, len(w)), ahead, behind)
			floats.Scale(1/(2*step), want)
			tolerance := 1e-6 * (1 + floats.Norm(want, 2) + floats.Norm(ahead, 2))
			if !(floats.Distance(got, want, 2) <= tolerance) {
				t.Errorf("the product is %v, and differences give %v", got, want)
			}
		})
	}
}
