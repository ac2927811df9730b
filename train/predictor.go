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
	"github.com/descent/descent/graph/fused"
)

// A Predictor is a fitted model, with all that it takes to apply it to new rows.
// It is safe for concurrent use.
type Predictor struct {
	model     graph.Model
	structure graph.Structure
	schema    datasets.Schema
	scaler    datasets.Scaler
	units     graph.Units
	deviation float64 // of the residuals, if the model is robust
	seed      uint64
	weights   []float64 // as trained
	status    Status    // of the run that gave them
	relations []relation
}

// Predictions has an entry for each row of a set.
type Predictions struct {
	// Values are the predicted numbers or, for a classifier, the index of the
	// likeliest class among the schema's target levels.
	Values []float64
	// Probabilities has a column for each class. It is nil but for a classifier.
	Probabilities *mat.Dense
	// Outside lists, in order, the rows whose predictions the training data does
	// not determine.
	Outside []Breach
}

// Schema says which columns the model needs. The table package reads a file to
// match it.
func (p *Predictor) Schema() datasets.Schema { return p.schema }

// Unconverged reports whether training stopped before it was shown to have reached
// the optimum. A network has none, so it is enough that it took all its steps.
func (p *Predictor) Unconverged() bool {
	return p.status == Interrupted || p.status == StepLimit && !p.structure.Network
}

// Predict applies the model to set's features, which it matches by name. It
// does not look at the targets. For more rows than memory holds, see [Predictor.Stream].
func (p *Predictor) Predict(set *datasets.Set) (*Predictions, error) {
	if set == nil || set.X == nil || set.X.Dims() != 2 {
		return nil, errors.New("the set has no matrix of features")
	}
	unlabelled := *set
	unlabelled.Y, unlabelled.Weights = zeros(set.Rows(), 1), nil
	g, set, err := p.graphOn(&unlabelled, false)
	if err != nil {
		return nil, err
	}
	if err := p.checkShape(g, set.Rows()); err != nil {
		return nil, err
	}
	outputs, err := g.Eval(g.Prediction)
	if err != nil {
		return nil, err
	}
	return p.predictions(outputs, set)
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
	g, err := p.build(p.data(set))
	return g, set, err
}

// build returns the fitted model's graph on data.
func (p *Predictor) build(data graph.Data, options ...fused.Option) (*graph.Graph, error) {
	g, err := graph.New(p.unpenalised(), data, options...)
	if err != nil {
		return nil, err
	}
	if len(g.Weights) != len(p.weights) {
		return nil, fmt.Errorf("the model needs %d weights, and there are %d", len(g.Weights), len(p.weights))
	}
	copy(g.Weights, p.weights)
	return g, nil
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

// predictions interprets the model's outputs for set, and may keep their memory.
func (p *Predictor) predictions(outputs []float64, set *datasets.Set) (*Predictions, error) {
	rows, classes := set.Rows(), len(p.schema.Target.Levels)
	out := &Predictions{Values: outputs, Outside: p.breaches(set)}
	if classes == 0 {
		return out, nil
	}
	if len(outputs) == rows {
		second := outputs
		outputs = make([]float64, 0, 2*rows)
		for _, probability := range second {
			outputs = append(outputs, 1-probability, probability)
		}
	}
	if slices.ContainsFunc(outputs, func(p float64) bool { return !isProbability(p) }) {
		return nil, errNotProbabilities
	}
	out.Values, out.Probabilities = make([]float64, rows), mat.NewDense(rows, classes, outputs)
	for i := range out.Values {
		out.Values[i] = float64(floats.MaxIdx(out.Probabilities.RawRowView(i)))
	}
	return out, nil
}

func (p *Predictor) data(set *datasets.Set) graph.Data {
	data := p.dataOf(p.scaler.Design(set.X), set.Y)
	data.Weights = p.rowFactors(set, data)
	return data
}

func (p *Predictor) dataOf(design, y *tensor.Dense) graph.Data {
	center, scale := p.scaler.Center, p.scaler.Scale
	if p.scaler.Intercept {
		center, scale = append([]float64{0}, center...), append([]float64{1}, scale...)
	}
	return graph.Data{
		Center: center, Scale: scale,
		X: design, Y: y, Features: p.names(), Classes: p.schema.Target.Levels,
		Intercept: p.scaler.Intercept, Seed: p.seed, Units: p.units, Deviation: p.deviation,
	}
}

// names returns those of the design's columns.
func (p *Predictor) names() []string { return p.scaler.Names(p.schema.Features()) }

func (p *Predictor) unpenalised() graph.Model {
	model := p.model
	model.L1, model.L2 = 0, 0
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
