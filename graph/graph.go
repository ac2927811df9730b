package graph

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
)

// A Graph is a model built on data. It serves one goroutine at a time.
type Graph struct {
	Prediction, Loss *G.Node
	Params           G.Nodes
	Structure

	// Weights is the memory of all the parameters, in the order in which the
	// model asked for them and each row by row. Write to it to move the model.
	Weights []float64
	// Gradient is laid out like Weights, and filled by [Graph.Backward].
	Gradient []float64
	// Weights32 and Gradient32 take their places if [Data.Float32] is set.
	Weights32, Gradient32 []float32

	weights, gradient G.Value              // the same memory, in either type
	bound             [2]*tensor.Dense     // X and Y, as they were last given
	rowWeights        []float64            // the caller's own, which Bind reads again
	columns           map[string][]float64 // likewise
	model             Model
	rows              rowLoss
	scope             *Scope
	options           []fused.Option
	derivatives       G.Nodes
	machines          machines
	held              *held
	hessian           *hessian
	jacobian          *jacobian
	productHessian    *productHessian
}

// New builds m on d. The options reach the machines that run the graph.
func New(m Model, d Data, options ...fused.Option) (*Graph, error) {
	store := NewParams(Float64, d.Seed)
	if d.Float32 {
		store.dtype = Float32
	}
	return newGraph(store, m, d, options)
}

// NewOn is like New, for a graph whose Weights and State are the memory that was given to
// [ParamsOf], in its type. It has no Gradient until its first Backward.
func NewOn(params *Params, m Model, d Data, options ...fused.Option) (*Graph, error) {
	if params.flat == nil {
		return nil, errors.New("a model's graph needs its weights in one vector: make the Params with ParamsOf")
	}
	d.Float32 = params.dtype == Float32
	own := NewParams(params.dtype, params.seed) // since on other rows the model may cut the memory otherwise
	own.flat = new(*params.flat)
	return newGraph(own, m, d, options)
}

func newGraph(store *Params, m Model, d Data, options []fused.Option) (*Graph, error) {
	if m.Build == nil {
		return nil, errors.New("the model has no Build function")
	}
	if err := cmp.Or(checkStrength("L1", m.L1), checkStrength("L2", m.L2)); err != nil {
		return nil, err
	}
	if m.NoData && d.X == nil {
		d.X = tensor.New(tensor.WithShape(1, 1), tensor.Of(tensor.Float64)) // a stand-in, which nothing reads
		d.Y = d.X
	}
	if err := d.check(); err != nil {
		return nil, err
	}
	g := &Graph{model: m, options: options, rowWeights: d.Weights, columns: d.Columns}
	d = d.owned()
	g.bound = [2]*tensor.Dense{d.X, d.Y}
	start := func() *G.ExprGraph {
		g.scope = newScope(store, m, d)
		return g.scope.expr
	}
	err := exclusively(func() error {
		if err := node.Build(start, func() error { return g.build(m) }); err != nil {
			return err
		}
		if err := g.scope.checkForeignInputs(m); err != nil {
			return err
		}
		node.Repair(g.scope.expr.AllNodes())
		g.scope.fillMasks(g.Layout)
		return g.gatherParams()
	})
	if err != nil {
		return nil, explainTypes(err)
	}
	return g, nil
}

// explainTypes adds the cure to gorgonia's complaint about a constant of the wrong type.
func explainTypes(err error) error {
	if text := err.Error(); strings.Contains(text, "Type inference") && strings.Contains(text, "float64") && strings.Contains(text, "float32") {
		return fmt.Errorf("the model mixes float32 and float64: it is built in each, so make constants with Scope.Constant (%w)", err)
	}
	return err
}

func (g *Graph) build(m Model) (err error) {
	g.Prediction, g.Loss = m.Build(g.scope)
	switch {
	case g.Prediction == nil || g.Loss == nil:
		return errors.New("the model must return both a prediction and a loss")
	case !g.Loss.IsScalar():
		return fmt.Errorf("the loss has shape %v: reduce it to one number, with a mean or a sum", g.Loss.Shape())
	case len(g.scope.params) == 0:
		return errors.New("the model has no parameters: ask the scope for them with Param")
	}
	if err := node.CheckModel(g.Prediction, g.Loss); err != nil {
		return err
	}
	v := newSurvey(g.scope, g.Prediction, g.Loss)
	var rowTerms []term
	if g.Structure, rowTerms, err = v.structure(g.Prediction, g.Loss); err != nil {
		return err
	}
	if g.Supervised && g.scope.Targets() == 0 {
		return errors.New("the model uses the targets, and the data has none: give it some")
	}
	g.Form = v.form(m)
	g.rows = v.rowLoss(rowTerms)
	if g.scope.rowWeights != nil {
		if err := g.weigh(v); err != nil {
			return err
		}
	}
	g.penalise(m)
	return nil
}

// Tensors returns the graph's parameters and state, in the order in which the model asked for them.
func (g *Graph) Tensors() []*Tensor { return g.scope.store.Tensors() }

// Model returns the model that g was built from.
func (g *Graph) Model() Model { return g.model }

// Data returns what g was built on, or its copy of that.
func (g *Graph) Data() Data { return g.scope.data }

// Refusal returns the first reason that the model gave to [Scope.RefuseTraining], or nil.
func (g *Graph) Refusal() error { return g.scope.refusal }

// Inputs returns the nodes for numbers that never change, the data among them.
func (g *Graph) Inputs() G.Nodes { return g.scope.fixed }
