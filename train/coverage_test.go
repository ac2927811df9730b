package train_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train"
)

var trials = flag.Int("trials", 200, "how many data sets each simulation of intervals draws")

// A simulation draws data sets in which the true weights are known.
type simulation struct {
	model graph.Model
	rows  int
	row   func(r *rand.Rand, i int) (x []float64, y, weight float64)
	truth []float64
}

func (s simulation) draw(r *rand.Rand) *datasets.Set {
	var x, y, weights []float64
	for i := range s.rows {
		features, target, weight := s.row(r, i)
		x, y, weights = append(x, features...), append(y, target), append(weights, weight)
	}
	set := ok(datasets.New(x, y))
	if weights[0] != 0 {
		set.Weights = weights
	}
	return set
}

func simulations() map[string]simulation {
	sigmoid := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	count := func(r *rand.Rand, mean float64) float64 { return distuv.Poisson{Lambda: mean, Src: r}.Rand() }
	rates := func(spread func(*rand.Rand) float64) func(*rand.Rand, int) ([]float64, float64, float64) {
		return func(r *rand.Rand, _ int) ([]float64, float64, float64) {
			x, exposure := r.NormFloat64(), math.Exp(3+r.NormFloat64())
			return []float64{x}, count(r, exposure*math.Exp(0.4*x-1)*spread(r)) / exposure, exposure
		}
	}
	all := map[string]simulation{
		"precisions": {graph.Linear(), 20, func(r *rand.Rand, _ int) ([]float64, float64, float64) {
			x, precision := r.NormFloat64(), float64(1+r.IntN(400))
			return []float64{x}, 1 + 2*x + r.NormFloat64()/math.Sqrt(precision), precision
		}, []float64{1, 2}},
		"rates":               {graph.Poisson(), 30, rates(func(*rand.Rand) float64 { return 1 }), []float64{-1, 0.4}},
		"overdispersed rates": {graph.Poisson(), 30, rates(func(r *rand.Rand) float64 { return distuv.Gamma{Alpha: 4, Beta: 4, Src: r}.Rand() }), []float64{-1, 0.4}},
		"proportions": {graph.Logistic(), 8, func(r *rand.Rand, i int) ([]float64, float64, float64) {
			x, n := float64(i), float64(10+r.IntN(40))
			return []float64{x}, distuv.Binomial{N: n, P: sigmoid(x - 4), Src: r}.Rand() / n, n
		}, []float64{-4, 1}},
		"typed Poisson": {poissonLoss, 20, func(r *rand.Rand, _ int) ([]float64, float64, float64) {
			x := r.NormFloat64()
			return []float64{x}, count(r, math.Exp(1+0.5*x)), 0
		}, []float64{1, 0.5}},
	}
	for name, m := range map[string]graph.Model{
		"Huber": graph.Huber(0), "log cosh": typed("mean(log(cosh(X@w - y)))"), "fourth power": typed("r = X@w - y; mean(r**2 + r**4/10)"),
	} {
		all[name+", 20 rows"] = simulation{m, 20, func(r *rand.Rand, _ int) ([]float64, float64, float64) {
			a, b := r.NormFloat64(), r.ExpFloat64()
			return []float64{a, b}, 1 + 2*a - b + r.NormFloat64(), 0
		}, []float64{1, 2, -1}}
		all[name+", growing noise"] = simulation{m, 20, func(r *rand.Rand, _ int) ([]float64, float64, float64) {
			a := r.NormFloat64()
			return []float64{a}, 1 + 2*a + (0.5+math.Abs(a))*r.NormFloat64(), 0
		}, []float64{1, 2}}
		for size := 1; size <= 5; size++ {
			all[fmt.Sprint(name, ", a level of ", size)] = simulation{m, 60, func(r *rand.Rand, i int) ([]float64, float64, float64) {
				a, inLevel := r.NormFloat64(), float64(min(1, max(0, size-i)))
				return []float64{a, inLevel}, 1 + 2*a + r.NormFloat64(), 0
			}, []float64{1, 2, 0}}
		}
	}
	doses := ok(datasets.New([]float64{1}, []float64{1}))
	all["half a sigmoid"] = simulation{curveOf("y = a + (d - a)/(1 + (x0/b)**c)", doses), 18, func(r *rand.Rand, i int) ([]float64, float64, float64) {
		dose := math.Pow(10, float64(i/3)/2-2.5)
		return []float64{dose}, 10 + 90/(1+dose) + 4*r.NormFloat64(), 0
	}, []float64{10, 1, 1, 100}}
	all["half a saturation"] = simulation{curveOf("y = a*x0/(b + x0)", doses), 10, func(r *rand.Rand, i int) ([]float64, float64, float64) {
		dose := float64(i+1) / 10
		return []float64{dose}, 10*dose/(1.5+dose) + 0.3*r.NormFloat64(), 0
	}, []float64{10, 1.5}}
	return all
}

// An interval that is withheld misleads nobody, but only that of a level's weight may mostly be.
func TestIntervalsHoldTheTruth(t *testing.T) {
	const least, deviations = 0.94, 3
	for name, s := range simulations() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(1, 1))
			given, held := make([]float64, len(s.truth)), make([]float64, len(s.truth))
			draws := *trials
			if testing.Short() || s.model.Name == "curve" { // a search takes ten times as long
				draws /= 8
			}
			for range draws {
				for j, w := range ok(train.Fit(t.Context(), s.model, s.draw(r), nil, train.Settings{Weighting: train.Precisions})).Weights {
					if !math.IsNaN(w.Low) {
						given[j]++
					}
					if w.Low <= s.truth[j] && s.truth[j] <= w.High {
						held[j]++
					}
				}
			}
			t.Logf("of %d intervals, %v were given and %v held the truth", draws, given, held)
			for j, n := range given {
				if held[j] < least*n-deviations*math.Sqrt(n*least*(1-least)) || s.truth[j] != 0 && n < float64(draws)/2 {
					t.Errorf("too few for weight %d", j)
				}
			}
		})
	}
}
