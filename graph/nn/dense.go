package nn

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
)

// Dense returns x·W + b along the last axis of x, which becomes outputs long.
func Dense(s *graph.Scope, name string, x *G.Node, outputs int) *G.Node {
	needFeatures("Dense", name, x)
	return SharedDense(s, name, width(x), outputs)(x)
}

// Linear is [Dense] without a bias.
func Linear(s *graph.Scope, name string, x *G.Node, outputs int) *G.Node {
	needFeatures("Linear", name, x)
	return dense("Linear", s, name, width(x), outputs, false)(x)
}

// SharedDense returns a [Dense] layer that can be applied many times, with the same weights.
func SharedDense(s *graph.Scope, name string, inputs, outputs int) func(x *G.Node) *G.Node {
	return dense("Dense", s, name, inputs, outputs, true)
}

func dense(layer string, s *graph.Scope, name string, inputs, outputs int, biased bool) func(x *G.Node) *G.Node {
	if outputs == 0 && s.Classes() == 0 {
		refuse(layer, name, "it has no outputs: for Scope.Classes to count any, mark the model as a Classifier")
	}
	needPositive(layer, name, "the number of outputs", outputs)
	apply, aliased := affine(s, name, inputs, outputs, biased), false
	return func(x *G.Node) *G.Node {
		needFeatures(layer, name, x)
		if width(x) != inputs {
			refuse(layer, name, "its input has shape %v: give it one whose last axis is %d long", x.Shape(), inputs)
		}
		if !aliased { // PyTorch's order of the rows depends on what the input is
			aliasAffine(s, name, pixelsIn(x), name, "*")
			aliased = true
		}
		return apply(x)
	}
}

// affine returns the function x·W, plus b if it is biased.
func affine(s *graph.Scope, name string, inputs, outputs int, biased bool) func(x *G.Node) *G.Node {
	w := s.RandomParam(name+".W", inputs, outputs)
	if !biased {
		return func(x *G.Node) *G.Node { return array.MatMul(x, w) }
	}
	b := s.Bias(name+".b", outputs)
	return func(x *G.Node) *G.Node { return array.Add(array.MatMul(x, w), b) }
}

// addBias adds a learned number to each feature of x.
func addBias(s *graph.Scope, name string, x *G.Node) *G.Node {
	b := s.Bias(name+".b", width(x))
	aliasFeatures(s, name+".b", name+".bias", x)
	return array.Add(x, b)
}

// Flatten returns a matrix with all the numbers of each row of x.
func Flatten(x *G.Node) *G.Node {
	needFeatures("Flatten", "", x)
	return array.Reshape(x, x.Shape()[0], -1)
}

// Add returns a + b, as in a residual connection. Unlike [array.Add], it does not broadcast.
func Add(a, b *G.Node) *G.Node {
	if !slices.Equal(a.Shape(), b.Shape()) {
		refuse("Add", "", "cannot add the shapes %v and %v: give both branches as many outputs", a.Shape(), b.Shape())
	}
	return array.Add(a, b)
}

// width returns the length of x's last axis.
func width(x *G.Node) int { return x.Shape()[x.Dims()-1] }
