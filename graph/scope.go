package graph

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/internal/ops"
)

// A Scope hands a model its data and parameters. Every input gets a name of
// its own, because gorgonia silently merges inputs that look alike.
type Scope struct {
	// X is the N×d matrix of features, and Y the vector of N targets: for a
	// classifier, the index of each row's class. With several targets Y is N×k.
	X, Y *G.Node

	data       Data
	classifies bool
	x, y       *G.Node // X and Y, whatever the model assigns to those
	expr       *G.ExprGraph
	random     *rand.Rand
	inputs     map[string]*G.Node // by name
	fixed      G.Nodes
	params     []Param
	size       int

	masks      map[string]*G.Node // by the parameter's name
	oneHot     *G.Node
	columns    map[string]*G.Node // by name
	choices    G.Nodes            // the products with X that pick them
	rowWeights *G.Node            // nil if the data has none
	rowLosses  G.Nodes
	record     record
	usesUnits  bool
	tuning     Tuning
	dials      []dial
	deviation  *G.Node
	mode       mode

	calls       map[*G.Node]Call
	definitions []Definition
}

func newScope(m Model, d Data) *Scope {
	s := &Scope{
		data: d, classifies: m.Classifier, expr: G.NewGraph(), random: rand.New(rand.NewPCG(d.Seed, 0)),
		inputs: map[string]*G.Node{}, masks: map[string]*G.Node{}, columns: map[string]*G.Node{}, calls: map[*G.Node]Call{},
	}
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
	s.X, s.Y = s.x, s.y
	if d.Weights != nil {
		s.rowWeights = s.Input("weights of the rows", d.Weights, s.Rows())
	}
	s.tuning.Deviation = cmp.Or(d.Deviation, 1)
	return s
}

// Rows returns N, the number of rows of X.
func (s *Scope) Rows() int { return s.data.X.Shape()[0] }

// Features returns d, the number of columns of X, a column of ones included.
func (s *Scope) Features() int { return s.data.X.Shape()[1] }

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
func (s *Scope) Constant(x float64) *G.Node { return s.expr.AddNode(ops.Constant(x, s.Type())) }

// Classes returns the number of classes that a classifier must tell apart.
func (s *Scope) Classes() int { return len(s.data.Classes) }

// Input returns a node for numbers that never change, given row by row. Use it
// in place of a tensor [G.NewConstant], which gorgonia may merge with another.
func (s *Scope) Input(name string, values []float64, shape ...int) *G.Node {
	node := s.input(name, values, shape)
	s.fixed = append(s.fixed, node)
	return node
}

// RandomInput is like Input, for standard-normal numbers that depend only on the
// name and the data's seed.
func (s *Scope) RandomInput(name string, shape ...int) *G.Node {
	random := rand.New(rand.NewPCG(s.data.Seed, uint64(crc32.ChecksumIEEE([]byte(name)))))
	values := make([]float64, tensor.Shape(shape).TotalSize())
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return s.Input(name, values, shape...)
}

// Lookup returns the parameter or input of the given name, or nil.
func (s *Scope) Lookup(name string) *G.Node {
	return s.inputs[name]
}

// OneHot returns the N×K matrix that has a one at each row's class. It is a
// comparison of Y with the classes, so the machine never stores it.
func (s *Scope) OneHot() *G.Node {
	if s.oneHot == nil {
		indices := make([]float64, s.Classes())
		for k := range indices {
			indices[k] = float64(k)
		}
		column := G.Must(G.Reshape(s.y, tensor.Shape{s.Rows(), 1}))
		y, classes, err := G.Broadcast(column, s.Input("class indices", indices, 1, len(indices)), G.NewBroadcastPattern([]byte{1}, []byte{0}))
		if err != nil {
			panic(err)
		}
		s.oneHot = G.Must(G.Eq(y, classes, true))
		G.WithName("Y")(s.oneHot)
	}
	return s.oneHot
}

// Mean returns the mean of a vector that has a loss for each row. It is G.Mean,
// and also vouches that each of those depends on its own row alone. That is
// otherwise read from the graph, which cannot be done through a custom op.
func (s *Scope) Mean(rowLoss *G.Node) *G.Node {
	if rowLoss.Dims() != 1 || rowLoss.Shape()[0] != s.Rows() {
		panic(fmt.Errorf("the row losses have shape %v: they must be a vector of %d, one for each row", rowLoss.Shape(), s.Rows()))
	}
	s.rowLosses = append(s.rowLosses, rowLoss)
	return G.Must(G.Mean(rowLoss))
}

// MeanSquare is like Mean, for the squares of a residual for each row.
func (s *Scope) MeanSquare(residual *G.Node) *G.Node { return s.Mean(G.Must(G.Square(residual))) }

// InTargetUnits turns z, a prediction of the standardised target, into one of
// the target itself. A network that ends so trains alike in dollars or millions.
func (s *Scope) InTargetUnits(z *G.Node) *G.Node {
	s.usesUnits = true
	units := s.data.Units
	if units == (Units{}) {
		return z
	}
	return G.Must(G.Add(G.Must(G.Mul(z, s.Constant(units.Scale))), s.Constant(units.Center)))
}

// Deviation returns a scalar for the spread of the model's own residuals: their median
// size, scaled to match the standard deviation of normal noise. Training finds it
// by fitting until it stays the same. A robust loss that uses it has no units.
func (s *Scope) Deviation() *G.Node {
	if s.deviation == nil {
		s.deviation = s.dial("deviation of the residuals", &s.tuning.Deviation)
	}
	return s.deviation
}

// A dial is a scalar input that follows a field of the scope's tuning.
type dial struct {
	node  *G.Node
	value *float64
}

func (s *Scope) dial(name string, value *float64) *G.Node {
	node := s.input(name, []float64{*value}, nil)
	s.dials = append(s.dials, dial{node, value})
	return node
}

// input returns a new leaf. Reach its memory through the node from then on: that is
// not always values, even in float64, since a graph may be built several times.
func (s *Scope) input(name string, values []float64, shape []int) *G.Node {
	if name == "" || s.Lookup(name) != nil {
		panic(fmt.Errorf("the name %q is empty or taken: give each parameter and input a name of its own", name))
	}
	var node *G.Node
	if value := G.WithValue(ops.Value(values, shape, s.Type())); len(shape) == 0 {
		node = G.NewScalar(s.expr, s.Type(), G.WithName(name), value)
	} else {
		node = G.NewTensor(s.expr, s.Type(), len(shape), G.WithName(name), G.WithShape(shape...), value)
	}
	s.inputs[name] = node
	return node
}
