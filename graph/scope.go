package graph

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/node"
)

// A Scope hands a model its data and parameters. Every input gets a name of
// its own, because gorgonia silently merges inputs that look alike.
type Scope struct {
	// X is the N×d matrix of features, and Y the vector of N targets: for a
	// classifier, the index of each row's class. With several targets Y is N×k.
	// A [Func] has neither, but may assign Y for the losses of package nn.
	X, Y *G.Node

	data       Data
	classifies bool
	expr       *G.ExprGraph
	like       *G.Node // any input, to give constants their graph and type
	store      *Params
	random     *rand.Rand // for the parameters' starts; nil if each has its own
	claims     []claim
	reusing    int // how many calls of [Scope.Reusing] are under way

	// The inputs.
	inputs     map[string]*G.Node // by name
	fixed      G.Nodes            // those that never change
	x, y       *G.Node            // X and Y, whatever the model assigns to those
	rowWeights *G.Node            // nil if the data has none
	params     []Param
	size       int                // of all the parameters
	masks      map[string]*G.Node // of what is penalised, by the parameter's name
	tuning     Tuning
	tunables   []tunable
	mode       mode

	// What the model has asked for, or said of itself.
	oneHot    *G.Node
	deviation *G.Node
	columns   map[string]*G.Node // by name
	choices   G.Nodes            // the products with X that pick them
	rowLosses G.Nodes
	usesUnits bool
	refusal   error
	record    record
	notes     node.Notes
}

// scopeOn returns a scope that has no inputs yet.
func scopeOn(store *Params, d Data) *Scope {
	return &Scope{
		data:    d,
		expr:    G.NewGraph(),
		store:   store,
		inputs:  map[string]*G.Node{},
		masks:   map[string]*G.Node{},
		tuning:  Tuning{Deviation: cmp.Or(d.Deviation, 1)},
		columns: map[string]*G.Node{},
		notes:   node.Notes{Calls: map[*G.Node]node.Call{}},
	}
}

func newScope(store *Params, m Model, d Data) *Scope {
	s := scopeOn(store, d)
	s.classifies, s.random = m.Classifier, rand.New(rand.NewPCG(d.Seed, 0))
	unused := func(name string) string {
		if slices.Contains(m.Hides, name) {
			return "the data's " + name
		}
		return name
	}
	s.x = s.Input(unused("X"), d.X.Float64s(), d.X.Shape()...)
	switch s.Targets() {
	case 0: // a stand-in, so that a model that needs targets gets as far as being told
		s.y = s.Input(unused("y"), make([]float64, s.Rows()), s.Rows())
	case 1:
		s.y = s.Input(unused("y"), d.Y.Float64s(), s.Rows())
	default:
		s.y = s.Input(unused("y"), d.Y.Float64s(), d.Y.Shape()...)
	}
	s.X, s.Y, s.like = s.x, s.y, s.x
	if d.Weights != nil {
		s.rowWeights = s.Input("weights of the rows", d.Weights, s.Rows())
	}
	return s
}

// Rows returns N, the number of rows of X.
func (s *Scope) Rows() int { return s.table()[0] }

// Features returns d, the number of columns of X, a column of ones included.
func (s *Scope) Features() int { return s.table()[1] }

func (s *Scope) table() tensor.Shape {
	if s.data.X == nil {
		panic(errors.New("a function of tensors has no X: take the sizes from the shapes of its inputs"))
	}
	return s.data.X.Shape()
}

// Targets returns k, the number of targets that each row has. It may be zero.
func (s *Scope) Targets() int {
	if s.data.Y == nil {
		return 0
	}
	return s.data.Y.Shape()[1]
}

// Type returns the type of the graph's numbers: float64, or float32 if [Data.Float32].
func (s *Scope) Type() tensor.Dtype {
	if s.data.Float32 {
		return tensor.Float32
	}
	return tensor.Float64
}

// Constant returns a scalar of the graph's type. A model that uses it in place of
// [G.NewConstant] works in float32 too.
func (s *Scope) Constant(x float64) *G.Node { return array.Full(s.like, x) }

// Classes returns the number of classes that a classifier must tell apart.
func (s *Scope) Classes() int { return len(s.data.Classes) }

// Mean returns the mean of a vector that has a loss for each row. It is array.Mean,
// and also vouches that each of those depends on its own row alone. That is
// otherwise read from the graph, which cannot be done through a custom op.
func (s *Scope) Mean(rowLoss *G.Node) *G.Node {
	if rowLoss.Dims() != 1 || rowLoss.Shape()[0] != s.Rows() {
		panic(fmt.Errorf("the row losses have shape %v: they must be a vector of %d, one for each row", rowLoss.Shape(), s.Rows()))
	}
	s.rowLosses = append(s.rowLosses, rowLoss)
	return array.Mean(rowLoss)
}

// MeanSquare is like Mean, for the squares of a residual for each row.
func (s *Scope) MeanSquare(residual *G.Node) *G.Node { return s.Mean(array.Square(residual)) }

// RefuseTraining says why the model must not be trained on this data. It may still be scored,
// served or checked on it.
func (s *Scope) RefuseTraining(reason error) { s.refusal = cmp.Or(s.refusal, reason) }

// InTargetUnits turns z, a prediction of the standardised target, into one of
// the target itself. A network that ends so trains alike in dollars or millions.
func (s *Scope) InTargetUnits(z *G.Node) *G.Node {
	s.usesUnits = true
	units := s.data.Units
	if units == (Units{}) {
		return z
	}
	return array.Add(array.Mul(z, units.Scale), units.Center)
}
