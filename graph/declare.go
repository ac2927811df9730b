package graph

import (
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/tensors"
)

const maxWeights = 20_000_000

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

// Gain is like Bias, for a parameter that starts at one.
func (s *Scope) Gain(name string, shape ...int) *G.Node {
	node := s.Bias(name, shape...)
	tensors.Assign(node.Value(), filled(1, shape))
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
	start := tensors.Float64s(node.Value())
	for i := range start {
		start[i] = s.random.NormFloat64() * math.Sqrt(2/float64(fan))
	}
	tensors.Assign(node.Value(), start)
	return node
}
