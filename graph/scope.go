package graph

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"unsafe"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

const maxWeights = 20_000_000

// A Scope hands a model its data and parameters. Every input gets a name of
// its own, because gorgonia silently merges inputs that look alike.
type Scope struct {
	// X is the N×d matrix of features, and Y the vector of N targets: for a
	// classifier, the index of each row's class.
	X, Y *G.Node

	data       Data
	classifies bool
	x, y       *G.Node // X and Y, whatever the model assigns to those
	expr       *G.ExprGraph
	random     *rand.Rand
	inputs     G.Nodes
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
	deviation  *G.Node

	calls       map[*G.Node]Call
	definitions []Definition
}

func newScope(m Model, d Data) *Scope {
	s := &Scope{
		data: d, classifies: m.Classifier, expr: G.NewGraph(), random: rand.New(rand.NewPCG(d.Seed, 0)),
		masks: map[string]*G.Node{}, columns: map[string]*G.Node{}, calls: map[*G.Node]Call{},
	}
	unused := func(name string) string {
		if slices.Contains(m.Hides, name) {
			return "the data's " + name
		}
		return name
	}
	s.x = s.Input(unused("X"), d.X.Float64s(), d.X.Shape()...)
	s.y = s.Input(unused("y"), d.Y.Float64s(), s.Rows())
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

// Classes returns the number of classes that a classifier must tell apart.
func (s *Scope) Classes() int { return len(s.data.Classes) }

// Param returns a new parameter that starts at zero. With no shape it is a
// scalar. If the graph lines its rows up with the features, as X·w does, reports
// name them so and the L2 penalty spares the intercept's.
func (s *Scope) Param(name string, shape ...int) *G.Node {
	size := 1
	for _, n := range shape {
		if n < 1 {
			panic(fmt.Errorf("parameter %s has shape %v: sizes must be positive", name, shape))
		} else if n > (maxWeights-s.size)/size {
			panic(fmt.Errorf("a model may have at most %d weights, and %s of shape %v takes this one past that: make it smaller", maxWeights, name, shape))
		}
		size *= n
	}
	node := s.input(name, make([]float64, size), shape)
	s.params = append(s.params, Param{
		Name: name, Shape: slices.Clone(shape), Offset: s.size, Size: size, FeatureAxis: -1,
		node: node, intercept: s.data.Intercept,
	})
	s.size += size
	return node
}

// Bias is like Param, for a parameter that the L2 penalty spares.
func (s *Scope) Bias(name string, shape ...int) *G.Node {
	node := s.Param(name, shape...)
	s.params[len(s.params)-1].bias = true
	return node
}

// RandomParam is like Param, with a seeded start that is scaled to keep a
// layer's outputs about as large as its inputs (Glorot's rule).
func (s *Scope) RandomParam(name string, shape ...int) *G.Node {
	node := s.Param(name, shape...)
	fan := 1
	for _, n := range shape {
		fan += n
	}
	start := floats(node.Value())
	for i := range start {
		start[i] = s.random.NormFloat64() * math.Sqrt(2/float64(fan))
	}
	return node
}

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
	if i := slices.IndexFunc(s.inputs, func(n *G.Node) bool { return n.Name() == name }); i >= 0 {
		return s.inputs[i]
	}
	return nil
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

// Penalised returns a node shaped like the model's first parameter other than a
// bias, with a zero for each weight that an L2 penalty spares and a one for the rest.
// If that has as many rows as X has columns, this declares them to be the features.
func (s *Scope) Penalised() *G.Node {
	first := slices.IndexFunc(s.params, func(p Param) bool { return !p.bias })
	if first < 0 {
		panic(errors.New("there is nothing to penalise yet: ask for a parameter with Param first"))
	}
	return s.PenalisedOf(s.params[first].Name)
}

// PenalisedOf is like Penalised, for the parameter of the given name.
func (s *Scope) PenalisedOf(name string) *G.Node {
	i := slices.IndexFunc(s.params, func(p Param) bool { return p.Name == name })
	if i < 0 {
		panic(fmt.Errorf("there is no parameter %q to penalise: ask for it with Param first", name))
	}
	p := &s.params[i]
	if len(p.Shape) > 0 && p.Shape[0] == s.Features() {
		p.FeatureAxis = 0
	}
	return s.mask(*p)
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
	return G.Must(G.Add(G.Must(G.Mul(z, G.NewConstant(units.Scale))), G.NewConstant(units.Center)))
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

// dial returns a scalar input that each run reads anew.
func (s *Scope) dial(name string, value *float64) *G.Node {
	return s.input(name, unsafe.Slice(value, 1), nil)
}

func (s *Scope) input(name string, values []float64, shape []int) *G.Node {
	if name == "" || s.Lookup(name) != nil {
		panic(fmt.Errorf("the name %q is empty or taken: give each parameter and input a name of its own", name))
	}
	var node *G.Node
	if value := G.WithValue(view(values, shape)); len(shape) == 0 {
		node = G.NewScalar(s.expr, G.Float64, G.WithName(name), value)
	} else {
		node = G.NewTensor(s.expr, G.Float64, len(shape), G.WithName(name), G.WithShape(shape...), value)
	}
	s.inputs = append(s.inputs, node)
	return node
}

// view returns a gorgonia value that shares its memory with values.
func view(values []float64, shape []int) G.Value {
	if len(shape) == 0 {
		return (*G.F64)(&values[0])
	}
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(values))
}

// floats returns the numbers of v, in its own memory.
func floats(v G.Value) []float64 {
	if t, ok := v.(*tensor.Dense); ok {
		return t.Float64s()
	}
	return unsafe.Slice((*float64)(v.(*G.F64)), 1)
}
