package graph

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/tensors"
)

// A Tuning holds the numbers that training may settle between runs. They are inputs
// of the graph, so changing them takes no new one.
type Tuning struct {
	L1, L2    float64 // each counts only if the model's is [Validated]
	Deviation float64 // what [Scope.Deviation] gives
}

// Tune sets those numbers for all later runs.
func (g *Graph) Tune(t Tuning) {
	g.scope.tuning = t
	for _, input := range g.scope.tunables {
		tensors.Assign(input.node.Value(), []float64{*input.value})
	}
}

// Deviation returns a scalar for the spread of the model's own residuals: their median
// size, scaled to match the standard deviation of normal noise. Training finds it
// by fitting until it stays the same. A robust loss that uses it has no units.
func (s *Scope) Deviation() *G.Node {
	if s.deviation == nil {
		s.deviation = s.tunable("deviation of the residuals", &s.tuning.Deviation)
	}
	return s.deviation
}

// A tunable is a scalar input that follows a field of the scope's tuning.
type tunable struct {
	node  *G.Node
	value *float64
}

func (s *Scope) tunable(name string, value *float64) *G.Node {
	node := s.input(name, []float64{*value}, nil)
	s.tunables = append(s.tunables, tunable{node, value})
	return node
}
