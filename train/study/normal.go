package study

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/descent/descent/datasets"
)

var errSingular = errors.New("the normal equations have no single solution: the study needs independent features, and more rows than features")

// normalEquations returns the β that solves XᵀXβ = Xᵀy.
func normalEquations(x mat.Matrix, y mat.Vector) ([]float64, error) {
	var xtx mat.SymDense
	var xty, beta mat.VecDense
	xtx.SymOuterK(1, x.T())
	xty.MulVec(x.T(), y)

	var cholesky mat.Cholesky
	if !cholesky.Factorize(&xtx) || cholesky.SolveVecTo(&beta, &xty) != nil {
		return nil, errSingular
	}
	return beta.RawVector().Data, nil
}

// A normalFit is the solution of the normal equations.
type normalFit struct {
	Weights           []coefficient
	Train, Validation score
	DistanceFromQR    float64 // over the length of the weights

	predictions []float64 // for the validation rows
}

type coefficient struct {
	Name                string
	Value, PerDeviation float64
}

type score struct {
	MSE, RMSE, R2 float64
	Baseline      float64 // the MSE of always guessing the training mean
	StdError      float64 // of MSE, as a mean over rows
	WorstRow      float64 // its share of all the squared error
}

func (s *housingStudy) solveNormalEquations(context.Context) error {
	p := s.Raw.problem
	w, err := normalEquations(p.design(p.training), targets(p.training))
	if err != nil {
		return err
	}
	s.Normal = normalFit{
		Train: p.score(p.training, w), Validation: p.score(p.test, w),
		DistanceFromQR: relativeDistance(w, p.solution.Unscaled), predictions: p.predict(p.test, w),
	}
	deviations := append([]float64{math.NaN()}, s.Standardised.problem.scaler.Scale...)
	for i, name := range p.scaler.Names(s.Features) {
		s.Normal.Weights = append(s.Normal.Weights, coefficient{name, w[i], w[i] * deviations[i]})
	}
	return nil
}

func (p *problem) score(set *datasets.Set, w []float64) score {
	y, predictions := set.Y.Float64s(), p.predict(set, w)
	squares := floats.SubTo(make([]float64, len(y)), predictions, y)
	floats.Mul(squares, squares)
	mse, deviation := stat.MeanStdDev(squares, nil)
	return score{
		MSE: mse, RMSE: math.Sqrt(mse), R2: stat.RSquaredFrom(predictions, y, nil),
		Baseline: stat.MomentAbout(2, y, stat.Mean(p.training.Y.Float64s(), nil), nil),
		StdError: stat.StdErr(deviation, float64(len(y))), WorstRow: floats.Max(squares) / floats.Sum(squares),
	}
}

func relativeDistance(w, from []float64) float64 {
	return floats.Distance(w, from, 2) / floats.Norm(from, 2)
}
