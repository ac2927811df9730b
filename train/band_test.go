package train_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

var normalReach = distuv.UnitNormal.Quantile(0.975)

func studentsReach(spare int) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: float64(spare)}.Quantile(0.975)
}

// scatterOf returns the sum over the rows of weight·a·aᵀ.
func scatterOf(set *datasets.Set, row func(x, y float64) (a []float64, weight float64)) *mat.Dense {
	sum := mat.NewDense(2, 2, nil)
	for i, x := range set.X.Float64s() {
		a, weight := row(x, set.Y.Float64s()[i])
		sum.RankOne(sum, weight, mat.NewVecDense(2, a), mat.NewVecDense(2, a))
	}
	return sum
}

func inverseOf(m *mat.Dense) *mat.Dense {
	var inverse mat.Dense
	return ok(&inverse, inverse.Inverse(m))
}

func errorAlong(covariance mat.Matrix, a ...float64) float64 {
	return math.Sqrt(mat.Inner(mat.NewVecDense(2, a), covariance, mat.NewVecDense(2, a)))
}

func checkBand(t *testing.T, run *train.Run, set *datasets.Set, class int, want func(x float64) (low, high float64)) {
	t.Helper()
	band := ok(run.Band(set, class))
	for i, x := range set.X.Float64s() {
		low, high := want(x)
		near(t, "ends", 1e-5, []float64{band.Low[i], band.High[i]}, low, high)
		near(t, "width", 1e-6, []float64{band.High[i] - band.Low[i]}, high-low)
	}
}

func TestTheBandOfALineIsTheTextbooks(t *testing.T) {
	set := noisy(1, 20, 1, identity)
	xs := set.X.Float64s()
	intercept, slope := stat.LinearRegression(xs, set.Y.Float64s(), nil, false)
	mean, variance := stat.PopMeanVariance(xs, nil)
	for _, s := range []train.Settings{{}, {Method: train.Exact}, {Method: train.Newton, NoStandardize: true}} {
		run := ok(train.Fit(t.Context(), graph.Linear(), set, nil, s))
		checkBand(t, run, set, 0, func(x float64) (low, high float64) {
			reach := studentsReach(18) * math.Sqrt(run.Train.Loss*20/18*(1+(x-mean)*(x-mean)/variance)/20)
			return intercept + slope*x - reach, intercept + slope*x + reach
		})
	}
}

func TestTheBandOfACurveFollowsItsJacobian(t *testing.T) {
	set := sampled(30, 10, 0.2, func(x float64) float64 { return 7 * x / (2 + x) })
	run := fit(t, graph.Model{Build: saturation}, set, train.Settings{}, train.Converged)
	top, half := run.Weights[0].Value, run.Weights[1].Value
	slopes := func(x float64) []float64 { return []float64{x / (half + x), -top * x / (half + x) / (half + x)} }
	covariance := inverseOf(scatterOf(set, func(x, _ float64) ([]float64, float64) { return slopes(x), 28 / (30 * run.Train.Loss) }))
	checkBand(t, run, set, 0, func(x float64) (low, high float64) {
		reach := studentsReach(28) * errorAlong(covariance, slopes(x)...)
		return top*x/(half+x) - reach, top*x/(half+x) + reach
	})
}

func TestTheBandOfAProbabilityIsThatOfItsLogOdds(t *testing.T) {
	set := noisy(2, 80, 1, twoClasses)
	w := values(fit(t, graph.Logistic(), set, train.Settings{}, train.Converged))
	sigmoid := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	covariance := inverseOf(scatterOf(set, func(x, _ float64) ([]float64, float64) {
		p := sigmoid(w[0] + w[1]*x)
		return []float64{1, x}, p * (1 - p)
	}))
	for _, model := range []graph.Model{graph.Logistic(), graph.Softmax()} {
		run := fit(t, model, set, train.Settings{}, train.Converged)
		for class, sign := range []float64{-1, 1} {
			checkBand(t, run, set, class, func(x float64) (low, high float64) {
				z, reach := sign*(w[0]+w[1]*x), normalReach*errorAlong(covariance, 1, x)
				return sigmoid(z - reach), sigmoid(z + reach)
			})
		}
		if _, err := run.Band(set, 2); err == nil {
			t.Error("a third class has a band")
		}
	}
}

func TestTheBandOfARobustFitIsASandwich(t *testing.T) {
	set := noisy(3, 60, 1, identity)
	run := fit(t, graph.Huber(1), set, train.Settings{}, train.Converged)
	w := values(run)
	bread := inverseOf(scatterOf(set, func(x, y float64) ([]float64, float64) {
		return []float64{1, x}, max(0, math.Copysign(1, 1-math.Abs(y-w[0]-w[1]*x)))
	}))
	inside := func(x, y float64) float64 { return max(0, math.Copysign(1, 1-math.Abs(y-w[0]-w[1]*x))) }
	rest := func(x, y float64) float64 { return 1 - inside(x, y)*math.Pow(errorAlong(bread, 1, x), 2) } // beside its leverage
	meat := scatterOf(set, func(x, y float64) ([]float64, float64) {
		return []float64{1, x}, min(1, squareLoss(y-w[0]-w[1]*x)) / math.Pow(rest(x, y), 2)
	})
	var covariance mat.Dense
	covariance.Product(bread, meat, bread)
	checkBand(t, run, set, 0, func(at float64) (low, high float64) {
		var sum, squares float64
		for i, x := range set.X.Float64s() {
			y := set.Y.Float64s()[i]
			share := inside(x, y) * math.Pow(mat.Inner(mat.NewVecDense(2, []float64{1, at}), bread, mat.NewVecDense(2, []float64{1, x})), 2)
			sum, squares = sum+share, squares+share*share/rest(x, y)
		}
		reach := distuv.StudentsT{Sigma: 1, Nu: sum * sum / squares}.Quantile(0.975) * errorAlong(&covariance, 1, at)
		return w[0] + w[1]*at - reach, w[0] + w[1]*at + reach
	})
}
