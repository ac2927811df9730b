package train

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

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
	targets   int       // in each row
	weights   []float64 // as trained
	state     []float64 // see [graph.Scope.State]
	status    Status    // of the run that gave them
	relations []relation
	reach     float64 // see [Predictor.Extrapolations]; 0 if it is unknown
	server    *server // for these weights alone: see with
}

// with returns the predictor that p becomes with these weights and state. It keeps their memory.
func (p Predictor) with(weights, state []float64) *Predictor {
	p.weights, p.state = weights, state
	p.server = &server{trial: sync.OnceValues(p.tryBlocks)}
	return &p
}

// Schema says which columns the model needs. The table package reads a file to
// match it.
func (p *Predictor) Schema() datasets.Schema { return p.schema }

// Unconverged reports whether training stopped before it was shown to have reached
// the optimum. A network has none, so it is enough that it took all its steps.
func (p *Predictor) Unconverged() bool {
	return p.status == Interrupted || p.status == StepLimit && !p.structure.Network
}

// graphOn builds the fitted model on set, which it also returns as matched.
func (p *Predictor) graphOn(set *datasets.Set, classify bool) (*graph.Graph, *datasets.Set, error) {
	set, err := p.match(set, classify)
	if err != nil {
		return nil, nil, err
	}
	g, err := p.build(p.data(set))
	return g, set, err
}

// match returns set with the features in the model's order, and if classify is set the
// targets as its classes.
func (p *Predictor) match(set *datasets.Set, classify bool) (*datasets.Set, error) {
	err := set.Check()
	if err == nil {
		set, err = set.Select(p.schema.Inputs)
	}
	switch {
	case err != nil:
	case p.targets == 0: // it has no use for any
		set = &datasets.Set{X: set.X, Weights: set.Weights, Schema: p.schema}
	case set.Targets() != p.targets:
		err = fmt.Errorf("the rows have %d targets, and the model was fitted to %d", set.Targets(), p.targets)
	case classify:
		set, err = set.Counted().Classes(p.schema.Target.Levels)
	}
	return set, err
}

// build returns the fitted model's graph on data.
func (p *Predictor) build(data graph.Data, options ...fused.Option) (*graph.Graph, error) {
	g, err := graph.New(p.unpenalised(), data, options...)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(g.SetWeights(p.weights), g.SetState(p.state)); err != nil {
		return nil, err
	}
	return g, nil
}

// checkShape reports a prediction that cannot be scored or served.
func (p *Predictor) checkShape(g *graph.Graph, rows int) error {
	shape, classes := append(g.Prediction.Shape(), 1, 1), len(p.schema.Target.Levels)
	columns := shape[1]
	switch {
	case shape[0] != rows:
		return fmt.Errorf("the prediction has shape %v: its first axis must run over the %d rows", g.Prediction.Shape(), rows)
	case classes > 0 && (g.Prediction.Dims() > 2 || columns != classes && (columns != 1 || classes != 2)):
		return fmt.Errorf("the prediction has shape %v: a classifier needs one number for each row and class, or with two classes for each row", g.Prediction.Shape())
	}
	return nil
}

// outputs returns how many numbers the model predicts for each row.
func (p *Predictor) outputs() int { return max(1, tensor.Shape(p.structure.Outputs).TotalSize()) }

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
		Shared: true, // a set does not change while it is in use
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
