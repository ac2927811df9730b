package nn

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
)

// LSTM returns the hidden state, of the given size, after each step of the sequences.
// It starts from zeros. Its gates, and its two biases, are as in PyTorch.
func LSTM(s *graph.Scope, name string, x *G.Node, size int) *G.Node {
	ofInput, ofState, start := gates("LSTM", s, name, x, 4, size)
	cell := start
	return unroll(x, start, func(step, hidden *G.Node) *G.Node {
		z := split(array.Add(ofInput(step), ofState(hidden)), size)
		input, forget, candidate, output := Sigmoid(z[0]), Sigmoid(z[1]), Tanh(z[2]), Sigmoid(z[3])
		cell = array.Add(array.Mul(forget, cell), array.Mul(input, candidate))
		return array.Mul(output, Tanh(cell))
	})
}

// GRU is like [LSTM], for PyTorch's gated recurrent unit.
func GRU(s *graph.Scope, name string, x *G.Node, size int) *G.Node {
	ofInput, ofState, start := gates("GRU", s, name, x, 3, size)
	return unroll(x, start, func(step, hidden *G.Node) *G.Node {
		a, b := split(ofInput(step), size), split(ofState(hidden), size)
		reset, update := Sigmoid(array.Add(a[0], b[0])), Sigmoid(array.Add(a[1], b[1]))
		candidate := Tanh(array.Add(a[2], array.Mul(reset, b[2])))
		return array.Add(candidate, array.Mul(update, array.Sub(hidden, candidate)))
	})
}

// gates returns what a step and a state give to so many gates, and the first state.
func gates(layer string, s *graph.Scope, name string, x *G.Node, count, size int) (ofInput, ofState func(*G.Node) *G.Node, start *G.Node) {
	needSequences(layer, name, x)
	needPositive(layer, name, "the size of the state", size)
	ofInput, ofState = affine(s, name+".input", width(x), count*size, true), affine(s, name+".state", size, count*size, true)
	aliasAffine(s, name+".input", 1, name, "*_ih_l0")
	aliasAffine(s, name+".state", 1, name, "*_hh_l0")
	rows := x.Shape()[0]
	return ofInput, ofState, s.Input(name+".start", make([]float64, rows*size), rows, size)
}

// unroll returns the states that next makes of each step of the sequences in turn.
func unroll(x, hidden *G.Node, next func(step, hidden *G.Node) *G.Node) *G.Node {
	states := make(G.Nodes, x.Shape()[1])
	for t := range states {
		hidden = next(Step(x, t), hidden)
		states[t] = hidden
	}
	return array.Reshape(array.Concat(1, states...), -1, len(states), width(hidden))
}

// split cuts the last axis of x into parts of the given size.
func split(x *G.Node, size int) (parts G.Nodes) {
	for start := 0; start < width(x); start += size {
		parts = append(parts, array.Slice(x, -1, start, start+size))
	}
	return parts
}
