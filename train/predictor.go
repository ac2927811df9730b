package train

import (
	"errors"
	"fmt"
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
	model     graph.Model
	structure graph.Structure
	schema    datasets.Schema
	scaler    datasets.Scaler
	units     graph.Units
	seed      uint64
	weights   []float64 // as trained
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

// checkShape reports a prediction that cannot be scored or served.
func (p *Predictor) checkShape(g *graph.Graph, rows int) error {
	shape, classes := append(g.Prediction.Shape(), 1, 1), len(p.schema.Target.Levels)
	columns := shape[1]
	if g.Prediction.Dims() > 2 || shape[0] != rows || columns != max(classes, 1) && (columns != 1 || classes != 2) {
		return fmt.Errorf("the prediction has shape %v: it needs one number for each row, or for a classifier one for each row and class", g.Prediction.Shape())
	}
	return nil
}

var errNotProbabilities = errors.New("a classifier must predict probabilities, and these are not between 0 and 1: apply a sigmoid or a softmax")

// isProbability allows for rounding, and for the NaN of a run that has diverged.
func isProbability(p float64) bool { return !(p < 0 || p > 1+1e-9) }

func (p *Predictor) predictions(g *graph.Graph, rows int) (*Predictions, error) {
	if err := p.checkShape(g, rows); err != nil {
		return nil, err
	}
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
	if classes == 0 {
		return &Predictions{Values: values}, nil
	}
	if !isProbability(floats.Min(values)) || !isProbability(floats.Max(values)) {
		return nil, errNotProbabilities
	}
	out := &Predictions{Values: make([]float64, rows), Probabilities: mat.NewDense(rows, classes, values)}
	for i := range out.Values {
		out.Values[i] = float64(floats.MaxIdx(out.Probabilities.RawRowView(i)))
	}
	return out, nil
}

func (p *Predictor) data(set *datasets.Set) graph.Data {
	return p.dataOf(p.scaler.Design(set.X), set.Y)
}

func (p *Predictor) dataOf(design, y *tensor.Dense) graph.Data {
	center, scale := p.scaler.Center, p.scaler.Scale
	if p.scaler.Intercept {
		center, scale = append([]float64{0}, center...), append([]float64{1}, scale...)
	}
	return graph.Data{
		Center: center, Scale: scale,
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

// adopt records what the model's graph on the training data shows it to be.
func (p *Predictor) adopt(s graph.Structure) {
	s.LeastSquares = p.structure.LeastSquares // that must hold on other data too
	p.structure = s
	if !s.TargetUnits {
		p.units = graph.Units{}
	}
}

// reported returns weights in the data's own units if the model allows it.
func (p *Predictor) reported(weights []float64) []float64 {
	if !p.structure.Linear {
		return slices.Clone(weights)
	}
	return p.structure.MapFeatures(weights, p.scaler.Unscale)
}
