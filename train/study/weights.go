package study

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/datasets/synthetic"
)

// weightErrors compares fitted weights with the true ones. Distances are Euclidean.
type weightErrors struct {
	Fitted, True       []float64
	TrueNorm, Distance float64
	Worst              int // the weight that is furthest off

	// The distance has three causes.
	Unseen     float64 // the part of the true weights that no row reveals
	Noise      float64 // how far the noise in y moves the optimum
	Unfinished float64 // how far descent stopped from the optimum

	ExpectedNoise  float64 // the root of the mean of Noise² over all noise
	NoiseLuck      float64 // how many standard errors Noise² lies above that mean
	FlatDirections int     // the fewest that account for 90% of that mean
}

func compareWeights(ctx context.Context, p *problem, fitted []float64) (weightErrors, error) {
	truth := synthetic.TrueWeights()
	// Fitting targets without noise recovers all of the truth that X can show.
	noiseless, err := datasets.New(p.training.X.Float64s(), p.predict(p.training, truth))
	if err != nil {
		return weightErrors{}, err
	}
	ideal, err := newProblem(ctx, noiseless, nil, p.settings)
	if err != nil {
		return weightErrors{}, err
	}
	e := weightErrors{
		Fitted: fitted, True: truth, TrueNorm: floats.Norm(truth, 2), Distance: floats.Distance(fitted, truth, 2),
		Unseen:     floats.Distance(truth, ideal.solution.Weights, 2),
		Noise:      floats.Distance(ideal.solution.Weights, p.solution.Weights, 2),
		Unfinished: floats.Distance(p.solution.Weights, fitted, 2),
	}
	for i := range fitted {
		if math.Abs(fitted[i]-truth[i]) > math.Abs(fitted[e.Worst]-truth[e.Worst]) {
			e.Worst = i
		}
	}

	var variances []float64 // of the optimum, from the flattest direction up
	for _, eigenvalue := range slices.Backward(p.forecast.Eigenvalues[:p.solution.Rank]) {
		variances = append(variances, 2*synthetic.NoiseFloor/(float64(p.training.Rows())*eigenvalue))
	}
	variance, sums := floats.Sum(variances), floats.CumSum(make([]float64, len(variances)), variances)
	e.NoiseLuck = luck(e.Noise*e.Noise, variance, variance*variance/floats.Dot(variances, variances))
	below, _ := slices.BinarySearch(sums, 0.9*variance)
	e.ExpectedNoise, e.FlatDirections = math.Sqrt(variance), below+1
	return e, nil
}

// A twin is the fitted weights, moved in a direction that changes no prediction.
type twin struct {
	Shift               float64
	Weights             []float64
	Norm                float64
	TrainLoss, TestLoss float64
	LargestChange       float64 // in any prediction on the test set
}

func twins(p *problem, fitted []float64) (twins []twin) {
	for _, shift := range []float64{0, 1, -10, 1000} {
		w := slices.Clone(fitted)
		for i := 71; i <= 80; i++ { // in every row, x[i] + x[i+10] − 5·x[0] = 0
			w[i] += shift
			w[i+10] += shift
			w[0] -= 5 * shift
		}
		twins = append(twins, twin{
			Shift: shift, Weights: w, Norm: floats.Norm(w, 2),
			TrainLoss: p.loss(p.training, w), TestLoss: p.loss(p.test, w),
			LargestChange: floats.Distance(p.predict(p.test, w), p.predict(p.test, fitted), math.Inf(1)),
		})
	}
	return twins
}
