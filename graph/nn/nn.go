// Package nn has the layers and the losses of neural networks, as short functions
// over package array for a [graph.Model] or a [graph.Func] to call. Each works in float32
// and in float64, and has second derivatives.
//
// The first axis of every node runs over the rows, and the last over the features.
// So sequences are N×T×D, and images N×H×W×C.
//
// A layer that has parameters takes the scope and a name, and asks for them under
// names such as "hidden.W" and "hidden.b". Bad shapes make a layer panic with an
// error, which [graph.New] or the call returns. [LoadTorch] and [SaveTorch] exchange
// the parameters with PyTorch.
package nn

import (
	"fmt"

	G "gorgonia.org/gorgonia"
)

// refuse panics with an error that begins with the layer, and its name if it has one.
func refuse(layer, name, format string, args ...any) {
	if name != "" {
		layer += fmt.Sprintf(" %q", name)
	}
	panic(fmt.Errorf("nn.%s: %s", layer, fmt.Sprintf(format, args...)))
}

func needPositive(layer, name, what string, number int) {
	if number < 1 {
		refuse(layer, name, "%s is %d: make it 1 or more", what, number)
	}
}

func needFeatures(layer, name string, x *G.Node) {
	if x.Dims() < 2 {
		refuse(layer, name, "its input has shape %v, and needs an axis of rows and one of features: add one with nn.Reshape", x.Shape())
	}
}

func needSequences(layer, name string, x *G.Node) {
	if x.Dims() != 3 {
		refuse(layer, name, "its input has shape %v, not N×T×D: make sequences with nn.Embedding or nn.Reshape", x.Shape())
	}
}

func needImages(layer, name string, x *G.Node) {
	if x.Dims() != 4 {
		refuse(layer, name, "its input has shape %v, not N×H×W×C: make images with nn.Image", x.Shape())
	}
}
