package main

import (
	"fmt"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

var errNoErrorBars = usagef("--sigma needs a curve or the linear model: for any other, use --weights")

// weighting returns the column that weighs the rows, the flag that names it, and what it means.
func (f *dataFlags) weighting() (column, flag string, meaning train.Weighting) {
	switch {
	case f.Counts != "":
		return f.Counts, "--counts", train.Counts
	case f.Sigma != "":
		return f.Sigma, "--sigma", train.ErrorBars
	}
	return f.Weights, "--weights", train.Precisions
}

// weighByPrecision turns the error bars that were read as a set's weights into 1/σ².
func weighByPrecision(set *datasets.Set) error {
	if set == nil {
		return nil
	}
	for i, sigma := range set.Weights {
		if set.Weights[i] = 1 / (sigma * sigma); !basic.Positive(set.Weights[i]) {
			return fmt.Errorf("column %q has the error bar %v: give each row one above zero", set.WeightsFrom.Name, sigma)
		}
	}
	return nil
}
