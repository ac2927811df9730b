package graph

import (
	"fmt"
	"reflect"
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/tensors"
)

// Input returns a node for numbers that never change, given row by row. Use it
// in place of a tensor [G.NewConstant], which gorgonia may merge with another.
func (s *Scope) Input(name string, values []float64, shape ...int) *G.Node {
	if node := s.Lookup(name); node != nil && s.reusing > 0 {
		name = fmt.Sprintf("%s (%d)", name, len(s.inputs)) // its shape may differ this time
	}
	node := s.input(name, values, shape)
	s.fixed = append(s.fixed, node)
	return node
}

// RandomInput is like Input, for standard-normal numbers that depend only on the
// name and the data's seed.
func (s *Scope) RandomInput(name string, shape ...int) *G.Node {
	random := basic.RandomFor(name, s.data.Seed)
	values := make([]float64, tensor.Shape(shape).TotalSize())
	for i := range values {
		values[i] = random.NormFloat64()
	}
	return s.Input(name, values, shape...)
}

// Seed returns the data's.
func (s *Scope) Seed() uint64 { return s.data.Seed }

// Lookup returns the parameter or input of the given name, or nil.
func (s *Scope) Lookup(name string) *G.Node {
	return s.inputs[name]
}

// OneHot returns the N×K matrix that has a one at each row's class. It is a
// comparison of Y with the classes, so the machine never stores it.
func (s *Scope) OneHot() *G.Node {
	if s.oneHot == nil {
		s.oneHot = array.OneHot(s.y, s.Classes())
		G.WithName("Y")(s.oneHot)
	}
	return s.oneHot
}

// input returns a new leaf. Reach its memory through the node from then on: that is
// not always values, even in float64, since a graph may be built several times.
func (s *Scope) input(name string, values []float64, shape []int) *G.Node {
	return s.leaf(name, tensors.Value(values, shape, s.Type()), shape)
}

func (s *Scope) checkFree(name string) {
	if name == "" || s.Lookup(name) != nil {
		panic(fmt.Errorf("the name %q is empty or taken: give each parameter and input a name of its own", name))
	}
}

func (s *Scope) leaf(name string, numbers G.Value, shape []int) *G.Node {
	s.checkFree(name)
	var node *G.Node
	value := G.WithValue(tensors.Part(numbers, 0, shape))
	if len(shape) == 0 {
		node = G.NewScalar(s.expr, s.Type(), G.WithName(name), value)
	} else {
		node = G.NewTensor(s.expr, s.Type(), len(shape), G.WithName(name), G.WithShape(shape...), value)
	}
	s.inputs[name] = node
	return node
}

// checkForeignInputs refuses an input that m made with gorgonia itself, if that gets
// other numbers in each build. It was meant for a parameter, and would never be trained.
func (s *Scope) checkForeignInputs(m Model) error {
	first := s.foreignInputs()
	if len(first) == 0 {
		return nil
	}
	again := newScope(s.store, m, s.data)
	m.Build(again)
	same := func(a, b *G.Node) bool { return reflect.DeepEqual(a.Value().Data(), b.Value().Data()) }
	for _, n := range again.foreignInputs() {
		if !slices.ContainsFunc(first, func(earlier *G.Node) bool { return same(earlier, n) }) {
			return fmt.Errorf("the model's input %q is drawn anew in each build, and would be neither trained nor saved: "+
				"ask the scope for it with RandomParam, or with RandomInput to keep it fixed", n.Name())
		}
	}
	return nil
}

func (s *Scope) foreignInputs() G.Nodes {
	return slices.DeleteFunc(s.expr.Inputs(), func(n *G.Node) bool { return n.Value() == nil || s.inputs[n.Name()] == n })
}
