package graph

import (
	"strconv"

	G "gorgonia.org/gorgonia"
)

// MLP returns a multilayer perceptron with mean squared error. The activation,
// such as [G.Tanh] or [G.Rectify], follows each hidden layer.
func MLP(activation func(*G.Node) (*G.Node, error), hidden ...int) Model {
	return Model{
		Name: "mlp", NoOptimum: true,
		Build: func(s *Scope) (prediction, loss *G.Node) {
			h, width := s.X, s.Features()
			for i, size := range hidden {
				layer := strconv.Itoa(i + 1)
				h = G.Must(G.Mul(h, s.RandomParam("W"+layer, width, size)))
				if i > 0 { // X's column of ones is the first layer's bias
					h = G.Must(G.BroadcastAdd(h, s.Bias("b"+layer, 1, size), nil, []byte{0}))
				}
				h, width = G.Must(activation(h)), size
			}
			prediction = G.Must(G.Add(G.Must(G.Mul(h, s.RandomParam("v", width))), s.Bias("c")))
			return prediction, G.Must(MSE(s.Y, prediction))
		},
	}
}
