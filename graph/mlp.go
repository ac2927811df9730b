package graph

import (
	"fmt"
	"strconv"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
)

// An Activation is the function that follows each hidden layer of an [MLP].
type Activation string

// The activations.
const (
	Tanh    Activation = "tanh"
	ReLU    Activation = "relu"
	Sigmoid Activation = "sigmoid"
)

// MLP returns a multilayer perceptron with the given sizes of hidden layer. Its loss
// is the mean squared error or, as a [Model.Classifier], the mean cross-entropy.
func MLP(activation Activation, hidden ...int) Model {
	return Model{
		Name: "mlp", MayClassify: true,
		Build: Spec{Kind: "mlp", Hidden: hidden, Activation: activation}.Describes(func(s *Scope) (prediction, loss *G.Node) {
			activate := map[Activation]func(*G.Node) *G.Node{Tanh: array.Tanh, ReLU: array.ReLU, Sigmoid: array.Sigmoid}[activation]
			if activate == nil {
				panic(fmt.Errorf("there is no activation %q: use tanh, relu or sigmoid", activation))
			}
			h, width := s.X, s.Features()
			for i, size := range hidden {
				layer := strconv.Itoa(i + 1)
				h = array.MatMul(h, s.RandomParam("W"+layer, width, size))
				if i > 0 { // X's column of ones is the first layer's bias
					h = array.Add(h, array.Ravel(s.Bias("b"+layer, 1, size)))
				}
				h, width = activate(h), size
			}
			if s.classifies {
				classes := s.Classes()
				logits := array.MatMul(h, s.RandomParam("V", width, classes))
				return s.crossEntropy(array.Add(logits, array.Ravel(s.Bias("c", 1, classes))))
			}
			prediction = s.InTargetUnits(array.Add(array.MatMul(h, s.RandomParam("v", width)), s.Bias("c")))
			return prediction, G.Must(MSE(s.Y, prediction))
		}),
	}
}
