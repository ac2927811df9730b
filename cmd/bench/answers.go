package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula"
	"github.com/descent/descent/train"
)

// answerGap is how near to the least loss every side must come, as a share of it.
const answerGap = 1e-9

// A question is a problem to be solved to its optimum.
type question struct {
	problem
	levels int // of a category, whose indicators are the last columns
}

func questions() []question {
	typed := func(loss string) graph.Model {
		m, err := formula.Model(loss)
		if err != nil {
			panic(err)
		}
		return m
	}
	penalised, hinge, absolute := graph.Logistic(), typed("mean(maximum(0, 1 - (2*y - 1) * (X @ w)))"), typed("mean(abs(X @ w - y))")
	penalised.L2, hinge.L2 = 0.01, 0.01
	return []question{
		{problem{"logistic", graph.Logistic(), 100_000, 100, nil}, 0},
		{problem{"logistic", graph.Logistic(), 1_000_000, 20, nil}, 0},
		{problem{"poisson", typed("mean(exp(X @ w) - y * (X @ w))"), 100_000, 100, nil}, 0},
		{problem{"softmax", graph.Softmax(), 20_000, 50, nil}, 0},
		{problem{"logistic", graph.Logistic(), 200, 5, nil}, 0},
		{problem{"logistic", graph.Logistic(), 1000, 20, nil}, 0},
		{problem{"logistic", penalised, 200, 3000, nil}, 0},
		{problem{"logistic", graph.Logistic(), 50_000, 504, nil}, 500},
		{problem{"hinge", hinge, 5000, 200, nil}, 0},
		{problem{"hinge", hinge, 50_000, 20, nil}, 0},
		{problem{"absolute", absolute, 5000, 200, nil}, 0},
		{problem{"absolute", absolute, 50_000, 20, nil}, 0},
	}
}

func (q question) String() string {
	switch {
	case q.levels > 0:
		return fmt.Sprintf("%v, %d levels", q.problem, q.levels)
	case q.model.L2 > 0:
		return fmt.Sprintf("%v, L2 %v", q.problem, q.model.L2)
	}
	return q.problem.String()
}

// data returns features that are correlated at 0.9 with their neighbours, and
// targets drawn from the model itself.
func (q question) data() *datasets.Set {
	const correlation, classes = 0.9, 10
	r := rand.New(rand.NewPCG(1, 1))
	numeric := q.cols - max(0, q.levels-1)
	weights := make([][]float64, classes)
	for k := range weights {
		for range q.cols {
			weights[k] = append(weights[k], r.NormFloat64()/math.Sqrt(float64(numeric)))
		}
	}
	x, y := make([]float64, q.rows*q.cols), make([]float64, q.rows)
	for i := range y {
		row := x[i*q.cols:][:q.cols]
		row[0] = r.NormFloat64()
		for j := 1; j < numeric; j++ {
			row[j] = correlation*row[j-1] + math.Sqrt(1-correlation*correlation)*r.NormFloat64()
		}
		if level := i % max(1, q.levels); level > 0 {
			row[numeric+level-1] = 1
		}
		y[i] = q.draw(r, row, weights)
	}
	set, err := datasets.New(x, y)
	if err != nil {
		panic(err)
	}
	return set
}

func (q question) draw(r *rand.Rand, row []float64, weights [][]float64) float64 {
	switch z := floats.Dot(row, weights[0]); q.name {
	case "absolute":
		return distuv.Laplace{Mu: z, Scale: 1, Src: r}.Rand()
	case "logistic", "hinge":
		return distuv.Bernoulli{P: 1 / (1 + math.Exp(-z)), Src: r}.Rand()
	case "poisson":
		return distuv.Poisson{Lambda: math.Exp(z / 2), Src: r}.Rand()
	}
	odds := make([]float64, len(weights))
	for k, w := range weights {
		odds[k] = math.Exp(floats.Dot(row, w))
	}
	return distuv.NewCategorical(odds, r).Rand()
}

// answers returns the benchmarks of the time from data in memory to the optimum.
func (b *bench) answers() (all []benchmark) {
	for _, q := range questions() {
		all = append(all, benchmark{"answer, " + q.String(), func() (row, error) { return b.answer(q) }})
	}
	return all
}

// answer does more than the peers do: it also checks and standardises the data,
// proves that it has converged, and finds the standard errors.
func (b *bench) answer(q question) (r row, err error) {
	set := q.data()
	r.agreement = answerGap
	kind, kinked := "answer", q.name == "hinge" || q.name == "absolute"
	if kinked {
		kind, r.agreement = "kinks", 1e-6 // those peers stop sooner
	}
	r.ours, err = timed(func() (float64, error) {
		run, err := train.Fit(b, q.model, set, nil, train.Settings{NoIntercept: q.name == "hinge"}) // LinearSVC would penalise one
		switch {
		case err != nil:
			return 0, err
		case run.Status != train.Converged:
			return 0, fmt.Errorf("the run did not converge: %s", run.Advice)
		case run.Errors == "" && q.model.L2 == 0 && !kinked:
			return 0, fmt.Errorf("the run has no standard errors: %v", run.Notes)
		}
		return run.Train.Loss, nil
	})
	if err == nil {
		r.peers, err = b.peers(kind, q.problem, set, nil)
	}
	return r, err
}
