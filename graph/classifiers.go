package graph

import (
	"fmt"
	"math"

	vec "gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	G "gorgonia.org/gorgonia"
)

// Logistic returns logistic regression for two classes, with mean
// cross-entropy.
func Logistic() Model {
	return Model{
		Name: "logistic", Classifier: true,
		Build: Spec{Kind: "logistic"}.Describes(func(s *Scope) (prediction, loss *G.Node) {
			if s.Classes() != 2 {
				panic(fmt.Errorf("the logistic model needs 2 classes, and the target has %d: use the softmax model", s.Classes()))
			}
			z := G.Must(Predict(s.X, s.Param("w", s.Features())))
			// The textbook's log(sigmoid(z)) is infinite for large z; this is not.
			entropy := G.Must(G.Sub(G.Must(G.Softplus(z)), G.Must(G.HadamardProd(s.Y, z))))
			return G.Must(G.Sigmoid(z)), s.Mean(entropy)
		}),
		Hand: Derivation{
			Formula:  "X.T @ (sigmoid(X @ w) - y) / N",
			Gradient: chainRule(func(z, y float64) float64 { return 1/(1+math.Exp(-z)) - y }),
		},
	}
}

// Softmax returns multinomial logistic regression, with mean cross-entropy.
func Softmax() Model {
	return Model{
		Name: "softmax", Classifier: true,
		Build: Spec{Kind: "softmax"}.Describes(func(s *Scope) (prediction, loss *G.Node) {
			return s.crossEntropy(G.Must(Predict(s.X, s.Param("W", s.Features(), s.Classes()))))
		}),
		Hand: Derivation{Formula: "X.T @ (softmax(X @ W, axis=1) - Y) / N", Gradient: softmaxGradient},
	}
}

// crossEntropy returns the softmax of N×K logits, and its mean loss.
func (s *Scope) crossEntropy(logits *G.Node) (probabilities, loss *G.Node) {
	// gorgonia's own SoftMax and LogSumExp are wrong or overflow.
	perRow := []byte{1}
	z := G.Must(G.BroadcastSub(logits, G.Must(G.Max(logits, 1)), nil, perRow))
	odds := G.Must(G.Exp(z))
	total := G.Must(G.Sum(odds, 1))
	chosen := G.Must(G.Sum(G.Must(G.HadamardProd(s.OneHot(), z)), 1))
	entropy := G.Must(G.Sub(G.Must(G.Log(total)), chosen))
	return G.Must(G.BroadcastHadamardDiv(odds, total, nil, perRow)), s.Mean(entropy)
}

func softmaxGradient(x *mat.Dense, y, w []float64) []float64 {
	_, d := x.Dims()
	var z, gradient mat.Dense
	z.Mul(x, mat.NewDense(d, len(w)/d, w))
	for i, class := range y {
		row := z.RawRowView(i)
		logTotal := vec.LogSumExp(row)
		for k := range row {
			row[k] = math.Exp(row[k] - logTotal)
		}
		row[int(class)]--
	}
	gradient.Mul(x.T(), &z)
	gradient.Scale(1/float64(len(y)), &gradient)
	return gradient.RawMatrix().Data
}
