package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/train"
)

const (
	testRows = 5000
	// scoreSlack is how far descent's test score may lie below a peer's, since each makes its own choices.
	scoreSlack = 0.005
)

// chosenFits returns the fits that choose something from the data.
func chosenFits() []problem {
	ridge, lasso, logistic := graph.Linear(), graph.Linear(), graph.Logistic()
	ridge.L2, lasso.L1, logistic.L2 = train.Validated, train.Validated, train.Validated
	return []problem{
		{"ridge", ridge, 1000, 100, nil}, {"ridge", ridge, 100_000, 50, nil}, {"ridge", ridge, 300, 1000, nil},
		{"lasso", lasso, 1000, 100, nil}, {"lasso", lasso, 100_000, 50, nil}, {"lasso", lasso, 300, 1000, nil},
		{"logistic", logistic, 1000, 100, nil}, {"logistic", logistic, 100_000, 50, nil},
		{"huber", graph.Huber(0), 1000, 100, nil}, {"huber", graph.Huber(0), 100_000, 50, nil},
		{"mlp", graph.MLP(graph.Tanh, 64), 10_000, 10, nil}, {"mlp", graph.MLP(graph.Tanh, 64), 1_000_000, 10, nil},
	}
}

func (b *bench) defaults() (all []benchmark) {
	for _, p := range chosenFits() {
		all = append(all, benchmark{"auto, " + p.String(), func() (row, error) { return b.chosenFit(p) }})
	}
	return all
}

// sparseData returns the training rows and then the test rows. The features share a part,
// and the target follows only a few: by Friedman's first function for a network.
func (p problem) sparseData() *datasets.Set {
	r := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, (p.rows+testRows)*p.cols), make([]float64, p.rows+testRows)
	for i := range y {
		row, shared := x[i*p.cols:][:p.cols], r.Float64()
		for j := range row {
			row[j] = 0.7*r.Float64() + 0.3*shared
		}
		y[i] = 10*row[3] + 5*row[4] + 0.5*r.NormFloat64()
		switch p.name {
		case "mlp":
			y[i] += 10*math.Sin(math.Pi*row[0]*row[1]) + 20*(row[2]-0.5)*(row[2]-0.5)
		case "logistic":
			y[i] = float64(basic.OneIf(y[i]+2*r.NormFloat64() > 7.5))
		}
	}
	set, err := datasets.New(x, y)
	if err != nil {
		panic(err)
	}
	return set
}

func (b *bench) chosenFit(p problem) (r row, err error) {
	all := p.sparseData()
	var run *train.Run
	r.ours, err = timed(func() (_ float64, err error) {
		if run, err = train.Fit(b, p.model, all.Head(p.rows), nil, train.Settings{}); err == nil && !run.OK {
			err = fmt.Errorf("the run failed: %s", run.Advice)
		}
		return 0, err
	})
	if err != nil {
		return r, err
	}
	score, err := run.Predictor.Score(all.Slice(p.rows, all.Rows()))
	if err != nil {
		return r, err
	}
	r.ours.Check, r.agreement = score.R2, math.Inf(1)
	if p.model.Classifier {
		r.ours.Check = score.Accuracy
	}
	p.rows = all.Rows()
	r.peers, err = b.peers("auto", p, all, nil)
	for name, peer := range r.peers {
		if !(r.ours.Check >= peer.Check-scoreSlack) {
			return r, fmt.Errorf("%s scores %v, and descent only %v", name, peer.Check, r.ours.Check)
		}
	}
	return r, err
}
