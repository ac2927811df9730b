package ops

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
)

// gorgonia's own softmax overflows, and its gradient has no gradient.

var perRow = []byte{1}

// Softmax gives that of each row of a matrix.
func Softmax(rows, cols int) *Op {
	return &Op{
		Name: "softmax", Shape: []int{rows, cols}, differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 {
			result := logSoftmax(x[0], cols)
			for i, logarithm := range result {
				result[i] = math.Exp(logarithm)
			}
			return result
		},
		derive: func(_ G.Nodes, result, gradient *G.Node) G.Nodes {
			mean := G.Must(G.Sum(G.Must(G.HadamardProd(gradient, result)), 1))
			centred := G.Must(G.BroadcastSub(gradient, mean, nil, perRow))
			return G.Nodes{G.Must(G.HadamardProd(result, centred))}
		},
	}
}

// LogSoftmax gives the logarithm of [Softmax], even where that underflows.
func LogSoftmax(rows, cols int) *Op {
	return &Op{
		Name: "logsoftmax", Shape: []int{rows, cols}, differentiable: []bool{true},
		Compute: func(x ...[]float64) []float64 { return logSoftmax(x[0], cols) },
		derive: func(_ G.Nodes, result, gradient *G.Node) G.Nodes {
			shares := G.Must(G.BroadcastHadamardProd(G.Must(G.Exp(result)), G.Must(G.Sum(gradient, 1)), nil, perRow))
			return G.Nodes{G.Must(G.Sub(gradient, shares))}
		},
	}
}

func logSoftmax(x []float64, cols int) []float64 {
	result := slices.Clone(x)
	for row := range slices.Chunk(result, cols) {
		floats.AddConst(-floats.Max(row), row) // first, so that huge logits keep their differences
		floats.AddConst(-floats.LogSumExp(row), row)
	}
	return result
}
