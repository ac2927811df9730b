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

// SharedDense returns a [Dense] layer that can be applied many times, with the same weights.
func SharedDense(s *graph.Scope, name string, inputs, outputs int) func(x *G.Node) *G.Node {
	if outputs == 0 && s.Classes() == 0 {
		refuse("Dense", name, "it has no outputs: for Scope.Classes to count any, mark the model as a Classifier")
	}
	needPositive("Dense", name, "the number of outputs", outputs)
	w, b := s.RandomParam(name+".W", inputs, outputs), s.Bias(name+".b", outputs)
	return func(x *G.Node) *G.Node {
		needFeatures("Dense", name, x)
		if width(x) != inputs {
			refuse("Dense", name, "its input has shape %v: give it one whose last axis is %d long", x.Shape(), inputs)
		}
		return array.Add(array.MatMul(x, w), b)
	}
}

// Dropout sets a share of x's numbers to zero in each training step, and scales up
// the rest to make up for them. When the model predicts it returns x.
func Dropout(s *graph.Scope, x *G.Node, share float64) *G.Node {
	if !(0 <= share && share < 1) {
		refuse("Dropout", "", "the share to drop is %v: make it at least 0 and less than 1", share)
	}
	if share == 0 || !s.Training() {
		return x
	}
	kept := array.GreaterEqual(s.Noise(x.Shape()...), share)
	return array.Mul(x, array.Mul(kept, 1/(1-share)))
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
