package main

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

// weighByPrecision turns the error bars that were read as a set's weights into 1/σ²,
// scaled so that each row still counts once on average. It returns their sum before that.
func weighByPrecision(set *datasets.Set) (precision float64, err error) {
	if set == nil || set.Weights == nil {
		return 0, nil
	}
	for i, sigma := range set.Weights {
		if set.Weights[i] = 1 / (sigma * sigma); !basic.Positive(set.Weights[i]) {
			return 0, fmt.Errorf("column %q has the error bar %v: give each row one above zero", set.WeightsFrom.Name, sigma)
		}
	}
	precision = set.Count()
	floats.Scale(float64(set.Rows())/precision, set.Weights)
	return precision, nil
}

// chiSquared words how the residuals of a sum of squares compare with their error bars.
func chiSquared(run *train.Run, precision float64) []string {
	if precision == 0 || run.Errors != train.Classical {
		return nil
	}
	spare := run.Train.Rows - len(run.Weights)
	if run.Rank >= 0 {
		spare = run.Train.Rows - run.Rank
	}
	squares := run.Train.Loss * precision
	return []string{fmt.Sprintf("χ² is %.4g on %d degrees of freedom. The standard errors go by the scatter of the residuals; "+
		"to go by the error bars alone, multiply them by %.3g.", squares, spare, math.Sqrt(float64(spare)/squares))}
}
