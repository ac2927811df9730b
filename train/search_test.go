package train_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

// likelihood returns a typed loss with the parameters that a text lists.
func likelihood(params, loss string) graph.Model {
	var more []formula.Declaration
	for param := range strings.FieldsSeq(params) {
		more = append(more, formula.Param(param))
	}
	return ok(formula.Model(loss, more...))
}

// curveOf returns the model of an equation in the columns of a set.
func curveOf(equation string, set *datasets.Set) graph.Model {
	m, _, err := ok(formula.ParseCurve(equation)).Model(set.Features())
	return ok(m, err)
}

// drawn returns a set of targets alone.
func drawn(rows int, draw func() float64) *datasets.Set {
	y := make([]float64, rows)
	for i := range y {
		y[i] = draw()
	}
	return ok(datasets.New(nil, y))
}

// The loss that a fit from the truth gets to is the one for a search to reach.
func TestASearchFindsTheOptimumOfASmallLikelihoodInAnyUnits(t *testing.T) {
	for _, u := range []struct{ zero, unit float64 }{{0, 1}, {70, 5}, {5e5, 1e3}, {0, 1e-4}} {
		r := rand.New(rand.NewPCG(1, 1))
		twoPeaks := drawn(200, func() float64 { return u.zero + u.unit*(r.NormFloat64()+5*math.Floor(r.Float64()+0.6)) })
		longTails := drawn(50, func() float64 { return u.zero + u.unit*r.NormFloat64()/r.NormFloat64() })
		means, logUnit := []float64{u.zero, u.zero + 5*u.unit}, math.Log(u.unit)
		for name, c := range map[string]struct {
			graph.Model
			set   *datasets.Set
			truth map[string][]float64
		}{
			"mixture by logarithms": {
				likelihood("m:2 s:2 q", "a = -s[0] - ((y-m[0])/exp(s[0]))**2/2; b = q - s[1] - ((y-m[1])/exp(s[1]))**2/2; -mean(logaddexp(a, b) - logaddexp(0, q))"),
				twoPeaks, map[string][]float64{"m": means, "s": {logUnit, logUnit}},
			},
			"mixture by shares": {
				likelihood("m:2 s:2 p", "a = log(p) - log(s[0]) - ((y-m[0])/s[0])**2/2; b = log(1-p) - log(s[1]) - ((y-m[1])/s[1])**2/2; -mean(logaddexp(a, b))"),
				twoPeaks, map[string][]float64{"m": means, "s": {u.unit, u.unit}, "p": {0.4}},
			},
			"mixture by densities": {
				likelihood("m:2 s:2 q", "p = sigmoid(q); -mean(log(p*exp(-((y-m[0])/s[0])**2/2)/abs(s[0]) + (1-p)*exp(-((y-m[1])/s[1])**2/2)/abs(s[1])))"),
				twoPeaks, map[string][]float64{"m": means, "s": {u.unit, u.unit}, "q": {0.4}},
			},
			"Cauchy": {
				likelihood("m s", "mean(log(s) + log1p(((y-m)/s)**2))"), longTails, map[string][]float64{"m": {u.zero}, "s": {u.unit}},
			},
		} {
			t.Run(fmt.Sprint(name, "/", u), func(t *testing.T) {
				told := c.Model
				told.Start = c.truth
				want := fit(t, told, c.set, train.Settings{}, train.Converged).Train.Loss
				for seed := range *seeds {
					if run := ok(train.Fit(t.Context(), c.Model, c.set, nil, train.Settings{Seed: seed})); !run.OK || math.Abs(run.Train.Loss-want) > 1e-8 {
						t.Errorf("seed %d: loss %v at %v, want %v: %s", seed, run.Train.Loss, values(run), want, run.Advice)
					}
				}
			})
		}
	}
}

func TestASearchFindsTheSlowestSinusoidThatFits(t *testing.T) {
	for _, c := range []struct {
		equation      string
		rows          int
		first, step   float64
		period, value float64 // the value is that of the second parameter, which sets the period
	}{
		{"y = a*sin(2*pi*t/b + p) + c", 160, 1850, 1, 11, 11},
		{"y = a*sin(2*pi*b*t + p) + c", 1000, 0, 1e-3, 1.0 / 60, 60},
		{"y = a*cos(b*t - p) + c + k*t", 300, 0, 0.1, 0.7, 2 * math.Pi / 0.7},
	} {
		r := rand.New(rand.NewPCG(1, 1))
		var times, y []float64
		for i := range c.rows {
			times = append(times, c.first+c.step*float64(i))
			y = append(y, 7+4*math.Sin(2*math.Pi*times[i]/c.period+1)+r.NormFloat64())
		}
		set := ok(datasets.New(times, y, "t"))
		for seed := range *seeds {
			run := fit(t, curveOf(c.equation, set), set, train.Settings{Seed: seed}, train.Converged)
			near(t, fmt.Sprint(c.equation, ", seed ", seed, ": the amplitude"), 0.1, values(run)[:1], 4)
			near(t, fmt.Sprint(c.equation, ", seed ", seed, ": the period"), 2e-3, values(run)[1:2], c.value)
		}
	}
}

func TestAWeightThatDriftsOffHasNotConverged(t *testing.T) {
	m := likelihood("m:2 s:2", "-mean(logaddexp(-s[0] - ((y-m[0])/exp(s[0]))**2/2, -s[1] - ((y-m[1])/exp(s[1]))**2/2))")
	m.Start = map[string][]float64{"m": {1, 1}, "s": {0.1, 400}}
	run := ok(train.Fit(t.Context(), m, drawn(50, rand.New(rand.NewPCG(1, 1)).NormFloat64), nil, train.Settings{}))
	if run.OK || run.Status == train.Converged {
		t.Errorf("%s at %v", run.Status, values(run))
	}
	mentions(t, run.Advice, "s[1]")
}
