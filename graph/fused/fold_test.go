package fused_test

import (
	"math"
	"math/rand/v2"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/kernel"
)

func addWeightedColumns(sums []float64, a, b *kernel.Matrix) {
	for j := range a.Cols {
		for i, v := range a.Col(j) {
			sums[j] += v * b.Col(0)[i]
		}
	}
}

func TestAFoldSeesEachRowOnceAndFollowsASubstitute(t *testing.T) {
	const cols = 3
	for _, rows := range []int{1, 3, 50_001} {
		g, other, r := G.NewGraph(), G.NewGraph(), rand.New(rand.NewPCG(1, 2))
		x, w, z := randomInput(g, r, "x", rows, cols), randomInput(g, r, "w", cols), randomInput(other, r, "z", rows)
		fold, err := fused.NewFold(x, G.Must(G.Tanh(z)), cols, cols, addWeightedColumns, fused.Substitute(z, G.Must(G.Mul(x, w))))
		must(t, err)
		for _, numbers(w.Value())[0] = range []float64{0.5, -2} {
			want, xs, ws := make([]float64, cols), numbers(x.Value()), numbers(w.Value())
			for i := range rows {
				row := xs[i*cols:][:cols]
				for j, v := range row {
					want[j] += v * math.Tanh(row[0]*ws[0]+row[1]*ws[1]+row[2]*ws[2])
				}
			}
			got, err := fold.Run()
			must(t, err)
			agree(t, got, want, 1e-11)
		}
		must(t, fold.Close())
	}
}

func TestAFoldRefusesUnequalRows(t *testing.T) {
	g, r := G.NewGraph(), rand.New(rand.NewPCG(1, 2))
	if _, err := fused.NewFold(randomInput(g, r, "a", 4, 2), randomInput(g, r, "b", 5), 2, 2, addWeightedColumns); err == nil {
		t.Error("4 rows were folded with 5")
	}
}
