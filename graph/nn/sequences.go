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
	return Gather(table(s, name, count, size), ids)
}

// Unembed returns a logit for each id of the [Embedding] of that name: the product of the
// id's vector with the last axis of x. So the two layers share their weights.
func Unembed(s *graph.Scope, name string, x *G.Node) *G.Node {
	needFeatures("Unembed", name, x)
	vectors := s.Lookup(name + ".W")
	if vectors == nil {
		refuse("Unembed", name, "there is no embedding of that name: call nn.Embedding with it first")
	}
	if vectors.Dims() != 2 || width(vectors) != width(x) {
		refuse("Unembed", name, "its input has shape %v and the embedding %v: give their last axes one length", x.Shape(), vectors.Shape())
	}
	return array.Einsum("...d,vd->...v", x, vectors)
}

// table returns a matrix of learned vectors, which PyTorch lays out in the same way.
func table(s *graph.Scope, name string, count, size int) *G.Node {
	vectors := s.RandomParam(name+".W", count, size)
	s.Alias(name+".W", graph.Alias{Name: name + ".weight", Shape: []int{count, size}})
	return vectors
}

// Positions adds a learned vector to each step of the sequences, so that attention
// can tell their order.
func Positions(s *graph.Scope, name string, x *G.Node) *G.Node {
	needSequences("Positions", name, x)
	return array.Add(x, table(s, name, x.Shape()[1], width(x)))
}

// PositionsUpTo is like [Positions], with one set of weights for sequences of any length up to most.
func PositionsUpTo(s *graph.Scope, name string, x *G.Node, most int) *G.Node {
	needSequences("PositionsUpTo", name, x)
	steps := x.Shape()[1]
	if steps > most {
		refuse("PositionsUpTo", name, "the sequences have %d steps, and it has vectors for %d: shorten them, or give it more", steps, most)
	}
	return array.Add(x, array.Slice(table(s, name, most, width(x)), 0, 0, steps))
}

// Rotary encodes the positions in N×T×D or N×H×T×D queries or keys. As in Llama, feature i is
// paired with feature i + D/2, and at step t that pair is turned by the angle t / 10000^(2i/D).
func Rotary(x *G.Node) *G.Node {
	if x.Dims() != 3 && x.Dims() != 4 || width(x)%2 != 0 {
		refuse("Rotary", "", "its input has shape %v: give it N×T×D or N×H×T×D, with an even D", x.Shape())
	}
	steps, half := x.Shape()[x.Dims()-2], width(x)/2
	sines, cosines := make([]float64, steps*half), make([]float64, steps*half)
	for i := range sines {
		step, pair := float64(i/half), float64(i%half)
		sines[i], cosines[i] = math.Sincos(step / math.Pow(10000, pair/float64(half)))
	}
	sin, cos := array.Constant(x, sines, steps, half), array.Constant(x, cosines, steps, half)
	a, b := array.Slice(x, -1, 0, half), array.Slice(x, -1, half, 2*half)
	return array.Concat(-1, array.Sub(array.Mul(a, cos), array.Mul(b, sin)), array.Add(array.Mul(b, cos), array.Mul(a, sin)))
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
