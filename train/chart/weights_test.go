package chart

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

func TestAClassifiersSharesGoByTheRowsWeights(t *testing.T) {
	set, _ := datasets.New([]float64{0, 0, 1, 1}, []float64{0, 1, 0, 1})
	set.Weights = []float64{8, 2, 5, 15}
	run, err := train.Fit(t.Context(), graph.Logistic(), set, nil, train.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	f, err := newFitted(run, set, nil)
	if err != nil {
		t.Fatal(err)
	}
	if shares, _ := f.shares(0, 1); !floats.EqualApprox(shares.Y, []float64{0.2, 0.75}, 1e-12) {
		t.Errorf("the shares are %v", shares.Y)
	}
}
