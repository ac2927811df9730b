package train

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gorgonia.org/tensor"

	"github.com/descent/descent/datasets"
	"github.com/descent/descent/graph"
)

// A Predictor is a fitted model, with all that it takes to apply it to new rows.
// It is safe for concurrent use.
type Predictor struct {
	model   graph.Model
	schema  datasets.Schema
	scaler  datasets.Scaler
	units   graph.Units
	seed    uint64
	weights []float64 // as trained
}

// Predictions has an entry for each row of a set.
type Predictions struct {
	// Values are the predicted numbers or, for a classifier, the index of the
	// likeliest class among the schema's target levels.
	Values []float64
	// Probabilities has a column for each class. It is nil but for a classifier.
	Probabilities *mat.Dense
}

// Schema says which columns the model needs. The table package reads a file to
// match it.
func (p *Predictor) Schema() datasets.Schema { return p.schema }

// Predict applies the model to set's features, which it matches by name. It
// does not look at the targets.
func (p *Predictor) Predict(set *datasets.Set) (*Predictions, error) {
	if set == nil || set.X == nil || set.X.Dims() != 2 {
		return nil, errors.New("the set has no matrix of features")
	}
	unlabelled := *set
	unlabelled.Y = tensor.New(tensor.WithShape(set.X.Shape()[0], 1), tensor.Of(tensor.Float64))
	g, _, err := p.graphOn(&unlabelled, false)
	if err != nil {
		return nil, err
	}
	return p.predictions(g, set.Rows())
}

// Score returns the loss, without any penalty, and the R² or accuracy on set.
func (p *Predictor) Score(set *datasets.Set) (Score, error) {
	g, set, err := p.graphOn(set, p.model.Classifier)
	if err != nil {
		return Score{}, err
	}
	loss, err := g.Eval(g.Loss)
	if err != nil {
		return Score{}, err
	}
	return p.score(g, set, loss[0], 0)
}

// graphOn builds the fitted model on set. It also returns set with the features
// in the model's order, and if classify is set the targets as its classes.
func (p *Predictor) graphOn(set *datasets.Set, classify bool) (*graph.Graph, *datasets.Set, error) {
	err := set.Check()
	if err == nil {
		set, err = set.Select(p.schema.Inputs)
	}
	if err == nil && classify {
		set, err = set.Classes(p.schema.Target.Levels)
	}
	if err != nil {
		return nil, nil, err
	}
	g, err := graph.New(p.unpenalised(), p.data(set))
	if err != nil {
		return nil, nil, err
	}
	if len(g.Weights) != len(p.weights) {
		return nil, nil, fmt.Errorf("the model needs %d weights, and there are %d", len(g.Weights), len(p.weights))
	}
	copy(g.Weights, p.weights)
	return g, set, nil
}

func (p *Predictor) predictions(g *graph.Graph, rows int) (*Predictions, error) {
	values, err := g.Eval(g.Prediction)
	if err != nil {
		return nil, err
	}
	classes := len(p.schema.Target.Levels)
	if classes == 2 && len(values) == rows {
		second := values
		values = make([]float64, 0, 2*rows)
		for _, probability := range second {
			values = append(values, 1-probability, probability)
		}
	}
	if len(values) != rows*max(classes, 1) {
		return nil, fmt.Errorf("the prediction has shape %v: it needs one number for each row, or for a classifier one for each row and class", g.Prediction.Shape())
	}
	if classes == 0 {
		return &Predictions{Values: values}, nil
	}
	if floats.Min(values) < 0 || floats.Max(values) > 1+1e-9 {
		return nil, errors.New("a classifier must predict probabilities, and these are not between 0 and 1: apply a sigmoid or a softmax")
	}
	out := &Predictions{Values: make([]float64, rows), Probabilities: mat.NewDense(rows, classes, values)}
	for i := range out.Values {
		out.Values[i] = float64(floats.MaxIdx(out.Probabilities.RawRowView(i)))
	}
	return out, nil
}

// score judges g, a graph of set whose loss, with a penalty of l2, is given.
func (p *Predictor) score(g *graph.Graph, set *datasets.Set, loss, l2 float64) (Score, error) {
	s := Score{Rows: set.Rows(), Loss: loss, R2: math.NaN(), Accuracy: math.NaN()}
	y := set.Y.Float64s()
	if p.model.LeastSquares { // its graph may be compressed, and its loss is all that it takes
		for i, penalised := range g.Penalised() {
			if penalised {
				loss -= l2 * g.Weights[i] * g.Weights[i]
			}
		}
		s.R2 = p.explained(loss, set)
		return s, nil
	}
	predicted, err := p.predictions(g, len(y))
	if err != nil {
		return Score{}, err
	}
	if !p.model.Classifier {
		distance := floats.Distance(predicted.Values, y, 2)
		s.R2 = p.explained(distance*distance/float64(len(y)), set)
		return s, nil
	}
	right := 0
	for i, class := range predicted.Values {
		if class == y[i] {
			right++
		}
	}
	s.Accuracy = float64(right) / float64(len(y))
	return s, nil
}

// explained returns R² for a mean squared error on set.
func (p *Predictor) explained(mse float64, set *datasets.Set) float64 {
	if variation := set.Variation(p.scaler.Intercept); variation > 0 {
		return 1 - mse/variation
	}
	return math.NaN()
}

func (p *Predictor) data(set *datasets.Set) graph.Data {
	return p.dataOf(p.scaler.Design(set.X), set.Y)
}

func (p *Predictor) dataOf(design, y *tensor.Dense) graph.Data {
	return graph.Data{
		X: design, Y: y, Features: p.names(), Classes: p.schema.Target.Levels,
		Intercept: p.scaler.Intercept, Seed: p.seed, Units: p.units,
	}
}

// names returns those of the design's columns.
func (p *Predictor) names() []string { return p.scaler.Names(p.schema.Features()) }

func (p *Predictor) unpenalised() graph.Model {
	model := p.model
	model.L2 = 0
	return model
}

// reported returns weights in the data's own units if the model allows it.
func (p *Predictor) reported(weights []float64) []float64 {
	out, column := slices.Clone(weights), make([]float64, len(p.names()))
	if !p.model.Linear {
		return out
	}
	outputs := len(weights) / len(column)
	for k := range outputs {
		for j := range column {
			column[j] = weights[j*outputs+k]
		}
		for j, w := range p.scaler.Unscale(column) {
			out[j*outputs+k] = w
		}
	}
	return out
}
