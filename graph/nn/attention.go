package nn

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
)

// AttentionOptions are the settings of [AttentionWith].
type AttentionOptions struct {
	Heads  int  // how many share out the features; it has no default
	Causal bool // keeps each step from seeing those after it
	Rotary bool // applies [Rotary] to each head's queries and keys
	NoBias bool // leaves out both biases
	// Keep, unless it is nil, is an N×T mask that is 1 at real steps and 0 at padding, which
	// no step sees. A step that is left with nothing to see draws zeros.
	Keep *G.Node
}

// unseen is a score that leaves no share. Twice as much is still finite in float32.
const unseen = -1e30

// Attention lets each step of the sequences draw on all the steps, with several heads
// that share out the features. The result has x's shape.
func Attention(s *graph.Scope, name string, x *G.Node, heads int) *G.Node {
	return AttentionWith(s, name, x, AttentionOptions{Heads: heads})
}

// CausalAttention is like [Attention], but no step sees those after it.
func CausalAttention(s *graph.Scope, name string, x *G.Node, heads int) *G.Node {
	return AttentionWith(s, name, x, AttentionOptions{Heads: heads, Causal: true})
}

// AttentionWith is [Attention] with options.
func AttentionWith(s *graph.Scope, name string, x *G.Node, o AttentionOptions) *G.Node {
	o.check(name, x)
	rows, steps, size := x.Shape()[0], x.Shape()[1], width(x)
	project, mix := affine(s, name+".qkv", size, 3*size, !o.NoBias), affine(s, name+".mix", size, size, !o.NoBias)
	aliasAffine(s, name+".qkv", 1, name, "in_proj_*", "qkv.*")
	aliasAffine(s, name+".mix", 1, name, "out_proj.*", "mix.*")
	qkv := split(project(x), size)
	byHead := func(i int) *G.Node { return array.SwapAxes(array.Reshape(qkv[i], rows, steps, o.Heads, -1), 1, 2) }
	query, key, value := array.Mul(byHead(0), 1/math.Sqrt(float64(size/o.Heads))), byHead(1), byHead(2)
	if o.Rotary {
		query, key = Rotary(query), Rotary(key)
	}
	seen := array.MatMul(o.shares(s, name, array.Einsum("nhqd,nhkd->nhqk", query, key)), value)
	return mix(array.Reshape(array.SwapAxes(seen, 1, 2), x.Shape()...))
}

func (o AttentionOptions) check(name string, x *G.Node) {
	needSequences("Attention", name, x)
	needPositive("Attention", name, "the number of heads", o.Heads)
	switch size := width(x); {
	case size%o.Heads != 0:
		refuse("Attention", name, "%d heads cannot share %d features equally: choose a number that divides them", o.Heads, size)
	case o.Rotary && size/o.Heads%2 != 0:
		refuse("Attention", name, "each head has %d features, and Rotary turns them in pairs: give each an even number", size/o.Heads)
	case o.Keep != nil && !slices.Equal(o.Keep.Shape(), x.Shape()[:2]):
		refuse("Attention", name, "its input has shape %v and Keep %v: give Keep a number for each step of each row", x.Shape(), o.Keep.Shape())
	}
}

// shares turns N×H×T×T scores into the share that each step draws from each.
func (o AttentionOptions) shares(s *graph.Scope, name string, scores *G.Node) *G.Node {
	if steps := width(scores); o.Causal {
		mask := make([]float64, steps*steps)
		for i := range mask {
			if i%steps > i/steps {
				mask[i] = unseen
			}
		}
		scores = array.Add(scores, s.Input(name+".mask", mask, steps, steps))
	}
	if o.Keep == nil {
		return array.Softmax(scores, -1)
	}
	scores = array.Add(scores, array.Mul(array.Equal(array.ExpandDims(o.Keep, 1, 2), 0), unseen))
	// Softmax alone would share evenly among steps that are all unseen.
	return array.Mul(array.Softmax(scores, -1), array.Greater(scores, unseen/2))
}
