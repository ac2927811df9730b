package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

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

	data   Data
	expr   *G.ExprGraph
	random *rand.Rand
	inputs G.Nodes
	fixed  G.Nodes
	params []param
	size   int

	penalised *G.Node
}

type param struct {
	node *G.Node
	bias bool
}

func newScope(d Data) *Scope {
	s := &Scope{data: d, expr: G.NewGraph(), random: rand.New(rand.NewPCG(d.Seed, 0))}
	s.X = s.Input("X", d.X.Float64s(), d.X.Shape()...)
	s.Y = s.Input("y", d.Y.Float64s(), s.Rows())
	return s
}

// Rows returns N, the number of rows of X.
func (s *Scope) Rows() int { return s.data.X.Shape()[0] }

// Features returns d, the number of columns of X, a column of ones included.
func (s *Scope) Features() int { return s.data.X.Shape()[1] }

// Classes returns the number of classes that a classifier must tell apart.
func (s *Scope) Classes() int { return len(s.data.Classes) }

// Param returns a new parameter that starts at zero. With no shape it is a
// scalar. If the model's first parameter has one row for each feature, reports
// name its rows after them.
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
	s.size += size
	node := s.input(name, make([]float64, size), shape)
	s.params = append(s.params, param{node: node})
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

// OneHot returns the N×K matrix that has a one at each row's class.
func (s *Scope) OneHot() *G.Node {
	k := s.Classes()
	hot := make([]float64, s.Rows()*k)
	for i, class := range s.data.Y.Float64s() {
		hot[i*k+int(class)] = 1
	}
	return s.Input("Y", hot, s.Rows(), k)
}

// Penalised returns a node shaped like the model's first parameter, with a zero
// for each weight that an L2 penalty spares and a one for the others.
func (s *Scope) Penalised() *G.Node {
	if s.penalised == nil {
		shape := s.params[0].node.Shape()
		mask := slices.Repeat([]float64{1}, len(floats(s.params[0].node.Value())))
		clear(mask[:s.spared(0)])
		s.penalised = s.Input("penalised", mask, shape...)
	}
	return s.penalised
}

// InTargetUnits turns z, a prediction of the standardised target, into one of
// the target itself. A network that ends so trains alike in dollars or millions.
func (s *Scope) InTargetUnits(z *G.Node) *G.Node {
	units := s.data.Units
	if units == (Units{}) {
		return z
	}
	return G.Must(G.Add(G.Must(G.Mul(z, G.NewConstant(units.Scale))), G.NewConstant(units.Center)))
}

func (s *Scope) input(name string, values []float64, shape []int) *G.Node {
	if name == "" || slices.ContainsFunc(s.inputs, func(n *G.Node) bool { return n.Name() == name }) {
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

// namesRows reports whether the i-th parameter has one row for each feature.
func (s *Scope) namesRows(i int) bool {
	shape := s.params[i].node.Shape()
	return i == 0 && len(shape) > 0 && shape[0] == s.Features()
}

// spared returns how many leading weights of the i-th parameter are intercepts.
func (s *Scope) spared(i int) int {
	switch size := len(floats(s.params[i].node.Value())); {
	case s.params[i].bias:
		return size
	case s.data.Intercept && s.namesRows(i):
		return size / s.Features()
	}
	return 0
}

// penalise returns loss + l2·‖w‖².
func (s *Scope) penalise(loss *G.Node, l2 float64) *G.Node {
	for i, p := range s.params {
		if p.bias {
			continue
		}
		squares := G.Must(G.Square(p.node))
		if s.spared(i) > 0 {
			squares = G.Must(G.HadamardProd(s.Penalised(), squares))
		}
		loss = G.Must(G.Add(loss, G.Must(G.Mul(G.NewConstant(l2), G.Must(G.Sum(squares))))))
	}
	return loss
}

// view returns a gorgonia value that shares its memory with values.
func view(values []float64, shape []int) G.Value {
	if len(shape) == 0 {
		return (*G.F64)(&values[0])
	}
	return tensor.New(tensor.WithShape(shape...), tensor.WithBacking(values))
}

// floats returns the numbers of v. Only a tensor's are shared.
func floats(v G.Value) []float64 {
	if t, ok := v.(*tensor.Dense); ok {
		return t.Float64s()
	}
	return []float64{v.Data().(float64)}
}
