package nn

import (
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// These end the names of two of the tensors that PyTorch's batch norm has.
const runningMean, batchCount = ".running_mean", ".num_batches_tracked"

// aliasAffine says what PyTorch calls the W and b of a layer, in each of some forms. A form
// follows the name of PyTorch's module, and has a * in place of "weight" or "bias".
func aliasAffine(s *graph.Scope, name string, pixels int, module string, forms ...string) {
	shape := s.Lookup(name + ".W").Shape()
	inputs, outputs := shape[0], shape[1]
	var weights, biases []graph.Alias
	for _, form := range forms {
		called := func(word string) string { return module + "." + strings.Replace(form, "*", word, 1) }
		weights = append(weights, reversed(called("weight"), []int{outputs, inputs}, outputs, inputs/pixels, pixels))
		biases = append(biases, graph.Alias{Name: called("bias"), Shape: []int{outputs}})
	}
	s.Alias(name+".W", weights...)
	s.Alias(name+".b", biases...)
}

// aliasFeatures says what PyTorch calls a vector that has a number for each feature of x.
func aliasFeatures(s *graph.Scope, name, theirs string, x *G.Node) {
	pixels := pixelsIn(x)
	s.Alias(name, reversed(theirs, []int{width(x)}, width(x)/pixels, pixels))
}

// reversed returns an alias whose numbers, in the shape split, have their axes in reverse order.
func reversed(name string, shape []int, split ...int) graph.Alias {
	order := make([]int, len(split))
	for i := range order {
		order[i] = len(split) - 1 - i
	}
	return graph.Alias{Name: name, Shape: shape, Split: split, Order: order}
}

// pixelsIn returns H·W if the columns of x are those of flattened images, and otherwise 1.
// Such columns go pixel by pixel here, and channel by channel in PyTorch. It looks back through
// every op that leaves the columns in their places, as dropout, norms and activations do.
func pixelsIn(x *G.Node) int {
	seen := map[*G.Node]bool{}
	for queue := (G.Nodes{x}); len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if seen[n] || n.Dims() != 2 || width(n) != width(x) {
			continue
		}
		seen[n] = true
		o := node.Decode(n)
		for i, operand := range o.Operands {
			switch from := operand.Shape(); {
			case o.Kind == op.Reshape && len(from) == 4 && from[0] == n.Shape()[0] && !channelsFirst(operand):
				return from[1] * from[2]
			case o.Links == nil || slices.Index(o.Links(o, i), 1) == 1:
				queue = append(queue, operand)
			}
		}
	}
	return 1
}

// channelsFirst reports whether x is images that have just been put into PyTorch's order.
func channelsFirst(x *G.Node) bool {
	o := node.Decode(x)
	return o.Kind == op.Transpose && slices.Equal(o.Axes, []int{0, 3, 1, 2})
}
