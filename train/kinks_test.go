package train_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize/convex/lp"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

// A quantile regression is a linear program in the parts of its weights and residuals that lie above and below zero.
func TestAQuantileRegressionReachesTheOptimumOfItsLinearProgram(t *testing.T) {
	for seed := range 10 * *seeds {
		r := rand.New(rand.NewPCG(seed, 1))
		rows, cols, quantile, l1 := 10+r.IntN(30), 1+r.IntN(4), 0.1+0.8*r.Float64(), float64(r.IntN(3))/20
		set := noisy(seed, rows, cols, identity)
		set.Weights = make([]float64, rows)
		for i := range rows {
			set.Weights[i] = float64(1 + r.IntN(3))
		}
		equations, costs := mat.NewDense(rows, 2*(cols+rows), nil), slices.Repeat([]float64{l1}, 2*cols)
		for i := range rows {
			for j, x := range set.X.Float64s()[i*cols:][:cols] {
				equations.Set(i, 2*j, x)
				equations.Set(i, 2*j+1, -x)
			}
			equations.Set(i, len(costs), 1)
			equations.Set(i, len(costs)+1, -1)
			share := set.Weights[i] / set.Count()
			costs = append(costs, share*quantile, share*(1-quantile))
		}
		least, _, err := lp.Simplex(costs, equations, set.Y.Float64s(), 1e-11, nil)

		m := typed(fmt.Sprintf("r = y - X@w; mean(maximum(%v*r, %v*r))", quantile, quantile-1))
		m.L1 = l1
		run := fit(t, m, set, train.Settings{NoIntercept: true, NoStandardize: true}, train.Converged)
		near(t, fmt.Sprint("the loss, seed ", seed), 1e-10, []float64{run.Train.Loss}, ok(least, err))
	}
}

// These have enough rows for most to be dropped on the way.
func TestLossesWithKinksTakeFewStepsInAnyOrderOfRows(t *testing.T) {
	tube := typed("mean(maximum(abs(X@w - y) - 0.5, 0))")
	lasso := absolute
	lasso.L1 = 0.05
	for name, c := range map[string]struct {
		graph.Model
		link func(float64) float64
	}{
		"absolute": {absolute, identity}, "skewed": {quantile, math.Exp}, "whole targets": {absolute, math.Round}, "lasso": {lasso, identity},
		"hinge": {hinge, twoClasses}, "support vectors": {penalised(hinge, 0.01), twoClasses}, "tube": {penalised(tube, 0.01), identity},
	} {
		for seed := range *seeds {
			r := rand.New(rand.NewPCG(seed, 1))
			set := withLevels(noisy(seed, 600+r.IntN(3000), 1+r.IntN(8), c.link), r.IntN(10)*int(seed%2))
			want := fit(t, c.Model, set, train.Settings{Method: train.LBFGS}, train.Converged).Train.Loss
			for _, rows := range []*datasets.Set{set, set.Take(r.Perm(set.Rows()))} {
				run := fit(t, c.Model, rows, train.Settings{}, train.Converged)
				near(t, fmt.Sprint(name, ", seed ", seed), 1e-9, []float64{run.Train.Loss}, want)
				if run.Steps > 60 {
					t.Errorf("%s, seed %d: %d steps", name, seed, run.Steps)
				}
			}
		}
	}
}

// withLevels adds so many columns, each of which marks some tenth of the rows or fewer.
func withLevels(set *datasets.Set, levels int) *datasets.Set {
	r := rand.New(rand.NewPCG(1, 1))
	return withRows(set, func(row []float64) []float64 {
		marks := make([]float64, levels)
		if level := int(r.ExpFloat64() * 3); 0 < level && level <= levels {
			marks[level-1] = 1
		}
		return append(row, marks...)
	})
}
