package inference

import (
	"context"
	"errors"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/kernel"
	"github.com/descent/descent/train/model"
)

// Band returns the 95% interval of a fitted model's prediction at each of set's rows or, for a
// classifier, of the probability of the given class. It returns nil if there is none.
func (e *Errors) Band(fitted model.Parts, set *datasets.Set, class int) (low, high []float64, err error) {
	if e.covariance == nil {
		return nil, nil, nil
	}
	values, slopes, err := slopesOf(fitted, set, class)
	if slopes == nil {
		return nil, nil, err
	}
	spreads, err := e.covariance(context.Background(), slopes)
	for i, s := range spreads {
		value, margin := values[i], s.width()*s.stdError
		if fitted.Model.Classifier {
			low, high = append(low, shiftOdds(value, -margin)), append(high, shiftOdds(value, margin))
		} else {
			low, high = append(low, value-margin), append(high, value+margin)
		}
	}
	return low, high, err
}

// shiftOdds moves the log-odds of p by what a small change in p would move them.
func shiftOdds(p, change float64) float64 {
	if p <= 0 || p >= 1 { // rounding has left no odds
		return math.NaN()
	}
	return p / (p + (1-p)*math.Exp(-change/(p*(1-p))))
}

// slopesOf returns one output of the model for each of set's rows, and its Jacobian
// unless it has none. A graph gives that of its residuals, so the output is made to
// stand for those.
func slopesOf(fitted model.Parts, set *datasets.Set, class int) ([]float64, *kernel.Matrix, error) {
	classes := len(fitted.Schema.Target.Levels)
	if class < 0 || class >= max(1, classes) {
		return nil, nil, errors.New("the model has no such class: give a class's index, or 0 if it is no classifier")
	}
	m := fitted.Unpenalised()
	m.Build = func(s *graph.Scope) (prediction, loss *G.Node) {
		prediction, _ = fitted.Model.Build(s)
		output := prediction
		if prediction.Dims() == 2 {
			choice := make([]float64, prediction.Shape()[1])
			choice[min(class, len(choice)-1)] = 1
			output = array.MatMul(prediction, s.Input("the output to follow", choice, len(choice)))
		}
		if classes == 2 && class == 0 && prediction.Shape().TotalSize() == s.Rows() {
			output = array.Sub(1.0, output)
		}
		return output, s.MeanSquare(output)
	}
	set, err := fitted.Match(set, false)
	if err != nil {
		return nil, nil, err
	}
	g, err := graph.New(m, fitted.Data(set))
	if err == nil {
		err = g.SetWeights(fitted.Weights)
	}
	if err != nil {
		return nil, nil, err
	}
	defer g.Close()
	columns, err := g.Jacobian()
	if hasSlopes := err == nil; !hasSlopes {
		return nil, nil, nil
	}
	slopes := kernel.New(set.Rows(), len(fitted.Weights))
	for j := range slopes.Cols {
		copy(slopes.Col(j), columns[j])
	}
	return columns[slopes.Cols], &slopes, nil
}
