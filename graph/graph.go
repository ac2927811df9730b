package graph

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/fused"
	"github.com/descent/descent/graph/internal/node"
)

// Data is what a model is built on. It must not change while a graph uses it.
type Data struct {
	X, Y      *tensor.Dense // N×d and N×1, float64
	Features  []string      // the names of X's columns; optional
	Classes   []string      // for a classifier, the labels that Y indexes
	Intercept bool          // X's first column is the intercept's
	Seed      uint64        // for parameters that start at random
	Units     Units         // for [Scope.InTargetUnits]; optional
}

// Units are the mean and the deviation of the training targets.
type Units struct {
	Center float64 `json:"center"`
	Scale  float64 `json:"scale"`
}

// A Graph is a model built on data. It serves one goroutine at a time.
type Graph struct {
	Prediction, Loss *G.Node
	Params           G.Nodes

	// Weights is the memory of all the parameters, in the order in which the
	// model asked for them and each row by row. Write to it to move the model.
	Weights []float64
	// Gradient is laid out like Weights, and filled by [Graph.Backward].
	Gradient []float64

	scope             *Scope
	options           []fused.Option
	joined            []G.ValueGrad
	derivatives       G.Nodes
	forward, backward *fused.Machine
	hessian           *hessian
}

// New builds m on d. The options reach the machines that run the graph.
func New(m Model, d Data, options ...fused.Option) (*Graph, error) {
	switch {
	case m.Build == nil:
		return nil, errors.New("the model has no Build function")
	case !(m.L2 >= 0) || math.IsInf(m.L2, 0):
		return nil, fmt.Errorf("the L2 penalty is %v: it must be zero or more, and finite", m.L2)
	}
	if err := d.check(); err != nil {
		return nil, err
	}
	g := &Graph{options: options}
	start := func() *G.ExprGraph {
		g.scope = newScope(d)
		return g.scope.expr
	}
	build := func() error {
		g.Prediction, g.Loss = m.Build(g.scope)
		switch {
		case g.Prediction == nil || g.Loss == nil:
			return errors.New("the model must return both a prediction and a loss")
		case !g.Loss.IsScalar():
			return fmt.Errorf("the loss has shape %v: reduce it to one number, with a mean or a sum", g.Loss.Shape())
		case len(g.scope.params) == 0:
			return errors.New("the model has no parameters: ask the scope for them with Param")
		case m.Linear && (len(g.scope.params) > 1 || !g.scope.namesRows(0)):
			return errors.New("a Linear model has one parameter, with a row for each feature: leave Linear unset for this one")
		}
		if m.L2 > 0 {
			g.Loss = g.scope.penalise(g.Loss, m.L2)
		}
		return nil
	}
	err := exclusively(func() error {
		if err := node.Build(start, build); err != nil {
			return err
		}
		return g.gatherParams()
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

func (d Data) check() error {
	for _, t := range []*tensor.Dense{d.X, d.Y} {
		if t == nil || t.Dtype() != tensor.Float64 || t.Dims() != 2 || t.Size() == 0 || t.RequiresIterator() || t.DataOrder().IsColMajor() {
			return errors.New("the data's X and Y must be row-major float64 matrices, neither empty nor views: use Materialize on a view")
		}
	}
	if x, y := d.X.Shape(), d.Y.Shape(); y[0] != x[0] || y[1] != 1 {
		return fmt.Errorf("the data's X is %d×%d, so Y must be %d×1, not %d×%d", x[0], x[1], x[0], y[0], y[1])
	}
	return nil
}

// gatherParams moves the parameters and their gradients into two flat slices.
func (g *Graph) gatherParams() error {
	g.Weights = make([]float64, g.scope.size)
	g.Gradient = make([]float64, g.scope.size)
	at := 0
	for _, p := range g.scope.params {
		end := at + copy(g.Weights[at:], floats(p.node.Value()))
		if err := G.Let(p.node, view(g.Weights[at:end], p.node.Shape())); err != nil {
			return err
		}
		G.WithGrad(view(g.Gradient[at:end], p.node.Shape()))(p.node)
		g.Params = append(g.Params, p.node)
		at = end
	}
	return nil
}

// Derivatives returns gorgonia's symbolic gradient for each parameter.
func (g *Graph) Derivatives() (G.Nodes, error) {
	if g.derivatives != nil {
		return g.derivatives, nil // a second Grad would corrupt the graph
	}
	err := exclusively(func() (err error) {
		g.derivatives, err = node.Grad(g.Loss, g.Params...)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("gorgonia cannot differentiate the loss; check that it depends smoothly on every parameter: %w", err)
	}
	return g.derivatives, nil
}

// Forward returns the loss at the current weights.
func (g *Graph) Forward() (loss float64, err error) {
	if g.forward == nil {
		if g.forward, err = g.compile(nil); err != nil {
			return 0, err
		}
	}
	return g.run(g.forward)
}

// Backward returns the loss at the current weights and fills Gradient.
func (g *Graph) Backward() (loss float64, err error) {
	if g.backward == nil {
		if _, err = g.Derivatives(); err != nil {
			return 0, err
		}
		if g.backward, err = g.compile(g.Params); err != nil {
			return 0, err
		}
	}
	return g.run(g.backward)
}

// compile returns a machine for the loss that is meant to run many times.
func (g *Graph) compile(params G.Nodes) (*fused.Machine, error) {
	return fused.New(g.Loss, params, append([]fused.Option{fused.Fixed(g.scope.fixed...)}, g.options...)...)
}

func (g *Graph) run(m *fused.Machine) (float64, error) {
	if err := m.RunAll(); err != nil {
		return 0, err
	}
	if loss, ok := g.Loss.Value().(*G.F64); ok {
		return float64(*loss), nil
	}
	return floats(g.Loss.Value())[0], nil
}

// Eval returns the numbers of any node at the current weights, row by row. It
// compiles the node each time, so keep it out of loops.
func (g *Graph) Eval(node *G.Node) ([]float64, error) {
	m, err := fused.New(node, nil, g.options...) // packing does not pay for one run
	if err != nil {
		return nil, err
	}
	defer m.Close()
	if err := m.RunAll(); err != nil {
		return nil, err
	}
	return floats(node.Value()), nil
}

// Names returns a name for each weight: the feature's, as in "age" or
// "age:setosa", where there is one, and otherwise a place, as in "W2[3,1]".
func (g *Graph) Names() []string {
	names := make([]string, 0, len(g.Weights))
	features, classes := g.scope.data.Features, g.scope.data.Classes
	for i, p := range g.Params {
		shape := p.Shape()
		named := g.scope.namesRows(i) && len(features) == shape[0]
		alone := named && len(g.Params) == 1
		for at := range len(floats(p.Value())) {
			place := make([]string, len(shape))
			for axis, rest := len(shape)-1, at; axis >= 0; axis-- {
				place[axis] = strconv.Itoa(rest % shape[axis])
				if named && axis == 0 {
					place[axis] = features[rest]
				}
				rest /= shape[axis]
			}
			switch {
			case len(shape) == 0:
				names = append(names, p.Name())
			case named && len(shape) == 1:
				names = append(names, place[0])
			case alone && len(shape) == 2 && shape[1] == len(classes):
				names = append(names, place[0]+":"+classes[at%len(classes)])
			default:
				names = append(names, p.Name()+"["+strings.Join(place, ",")+"]")
			}
		}
	}
	return names
}

// Penalised reports, for each weight, whether an L2 penalty covers it.
func (g *Graph) Penalised() []bool {
	covered := make([]bool, 0, len(g.Weights))
	for i, p := range g.Params {
		spared := g.scope.spared(i)
		for at := range len(floats(p.Value())) {
			covered = append(covered, at >= spared)
		}
	}
	return covered
}

// Scales returns, for each weight, a change that matters but does not swamp the
// model: if all the weights move so far at random, predictions move by about 1.
func (g *Graph) Scales() []float64 {
	scales := make([]float64, 0, len(g.Weights))
	for i, p := range g.Params {
		fanIn := 1
		if p.Dims() > 0 {
			fanIn = p.Shape()[0]
		}
		perRow := len(floats(p.Value())) / fanIn
		for row := range fanIn {
			scale := 1 / math.Sqrt(float64(fanIn))
			if g.scope.namesRows(i) {
				scale /= g.scope.data.magnitude(row)
			}
			scales = append(scales, slices.Repeat([]float64{scale}, perRow)...)
		}
	}
	return scales
}

// magnitude returns the root mean square of a sample of column j, or 1 for zeros.
func (d Data) magnitude(j int) float64 {
	const sample = 500
	x, rows, cols := d.X.Float64s(), d.X.Shape()[0], d.X.Shape()[1]
	var norm, count float64
	for i := 0; i < rows; i += 1 + rows/sample {
		norm, count = math.Hypot(norm, x[i*cols+j]), count+1
	}
	if norm == 0 {
		return 1
	}
	return norm / math.Sqrt(count)
}

// Close releases the threads of the graph's machines.
func (g *Graph) Close() error {
	err := g.hessian.close()
	for _, m := range []*fused.Machine{g.forward, g.backward} {
		if m != nil {
			err = errors.Join(err, m.Close())
		}
	}
	return err
}

// gorgonia races when graphs are built at the same time, even separate ones.
var building sync.Mutex

// exclusively runs build while no other graph is being built, and turns a panic
// into an error.
func exclusively(build func() error) (err error) {
	building.Lock()
	defer building.Unlock()
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			err = cause
		default:
			err = fmt.Errorf("building the model: %v", cause)
		}
	}()
	return build()
}
