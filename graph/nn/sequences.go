package nn

import (
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
)

// Embedding returns a learned vector for each of the ids, which are whole numbers from
// 0 to count−1. So it makes N×T×size sequences of N×T ids.
func Embedding(s *graph.Scope, name string, ids *G.Node, count, size int) *G.Node {
	needPositive("Embedding", name, "the count of ids", count)
	needPositive("Embedding", name, "the size of a vector", size)
	return Gather(s.RandomParam(name+".W", count, size), ids)
}

// Positions adds a learned vector to each step of the sequences, so that attention
// can tell their order.
func Positions(s *graph.Scope, name string, x *G.Node) *G.Node {
	needSequences("Positions", name, x)
	return array.Add(x, s.RandomParam(name+".W", x.Shape()[1:]...))
}

// Step returns the N×D matrix of the sequences' t-th step. The last is also -1.
func Step(x *G.Node, t int) *G.Node {
	needSequences("Step", "", x)
	steps := x.Shape()[1]
	if t < -steps || t >= steps {
		refuse("Step", "", "sequences of %d steps have no step %d: choose one from %d to %d", steps, t, -steps, steps-1)
	}
	return array.Select(x, 1, t)
}

// LSTM returns the hidden state, of the given size, after each step of the sequences.
// It starts from zeros. Its gates, and its two biases, are as in PyTorch.
func LSTM(s *graph.Scope, name string, x *G.Node, size int) *G.Node {
	needSequences("LSTM", name, x)
	needPositive("LSTM", name, "the size of the state", size)
	rows, steps := x.Shape()[0], x.Shape()[1]
	ofInput := SharedDense(s, name+".input", width(x), 4*size)
	ofState := SharedDense(s, name+".state", size, 4*size)
	hidden := s.Input(name+".start", make([]float64, rows*size), rows, size)
	cell := hidden
	outputs := make(G.Nodes, steps)
	for t := range steps {
		z := array.Add(ofInput(Step(x, t)), ofState(hidden))
		gate := func(i int) *G.Node { return array.Slice(z, 1, i*size, (i+1)*size) }
		input, forget, candidate, output := Sigmoid(gate(0)), Sigmoid(gate(1)), Tanh(gate(2)), Sigmoid(gate(3))
		cell = array.Add(array.Mul(forget, cell), array.Mul(input, candidate))
		hidden = array.Mul(output, Tanh(cell))
		outputs[t] = hidden
	}
	return array.Reshape(array.Concat(1, outputs...), rows, steps, size)
}

// Attention lets each step of the sequences draw on all the steps, with several heads
// that share out the features. The result has x's shape.
func Attention(s *graph.Scope, name string, x *G.Node, heads int) *G.Node {
	needSequences("Attention", name, x)
	return attend(s, name, x, heads, nil)
}

// CausalAttention is like [Attention], but no step sees those after it.
func CausalAttention(s *graph.Scope, name string, x *G.Node, heads int) *G.Node {
	needSequences("Attention", name, x)
	const unseen = -1e30 // a score that leaves no share, and is finite in float32
	steps := x.Shape()[1]
	mask := make([]float64, steps*steps)
	for i := range mask {
		if i%steps > i/steps {
			mask[i] = unseen
		}
	}
	return attend(s, name, x, heads, s.Input(name+".mask", mask, steps, steps))
}

// attend adds any T×T mask to the scores.
func attend(s *graph.Scope, name string, x *G.Node, heads int, mask *G.Node) *G.Node {
	rows, steps, size := x.Shape()[0], x.Shape()[1], width(x)
	needPositive("Attention", name, "the number of heads", heads)
	if size%heads != 0 {
		refuse("Attention", name, "%d heads cannot share %d features equally: choose a number that divides them", heads, size)
	}
	qkv := Dense(s, name+".qkv", x, 3*size)
	byHead := func(i int) *G.Node {
		part := array.Reshape(array.Slice(qkv, 2, i*size, (i+1)*size), rows, steps, heads, -1)
		return array.SwapAxes(part, 1, 2)
	}
	query, key, value := array.Mul(byHead(0), 1/math.Sqrt(float64(size/heads))), byHead(1), byHead(2)
	scores := array.Einsum("nhqd,nhkd->nhqk", query, key)
	if mask != nil {
		scores = array.Add(scores, mask)
	}
	seen := array.MatMul(array.Softmax(scores, -1), value)
	return Dense(s, name+".mix", array.Reshape(array.SwapAxes(seen, 1, 2), x.Shape()...), size)
}
