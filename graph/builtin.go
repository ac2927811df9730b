package graph

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/tensors"
)

// generalisedLinear returns the model whose loss is the mean of a loss for each row,
// which sees the weights only through z = X·w.
func generalisedLinear(spec Spec, hand Derivation, ofRows func(s *Scope, z *G.Node) (prediction, losses *G.Node)) Model {
	build := func(s *Scope) (prediction, loss *G.Node) {
		if s.Y.Dims() != 1 {
			panic(fmt.Errorf("the %s model has one target, and the data has %d: choose one", spec.Kind, s.Targets()))
		}
		prediction, losses := ofRows(s, array.MatMul(s.X, s.Param("w", s.Features())))
		return prediction, s.Mean(losses)
	}
	return Model{Name: spec.Kind, Build: spec.Describes(build), Hand: hand}
}

// HuberDeviations is the usual delta, in deviations of the residuals. It keeps 95% of
// least squares' efficiency where the noise is normal.
const HuberDeviations = 1.345

// Huber returns the linear model whose loss is r²/2 for a residual r within
// delta of zero and grows in a straight line beyond, so outliers pull less.
// A delta of zero stands for [HuberDeviations] times [Scope.Deviation]. A
// [Derivation] cannot see that, so the model then has no Hand.
func Huber(delta float64) Model {
	bound := cmp.Or(delta, HuberDeviations)
	hand := Derivation{
		Formula:  fmt.Sprintf("X.T @ maximum(-%v, minimum(%[1]v, X @ w - y)) / N", bound),
		Gradient: chainRule(func(z, y float64) float64 { return max(-bound, min(bound, z-y)) }),
	}
	if delta == 0 {
		hand = Derivation{}
	}
	return generalisedLinear(Spec{Kind: "huber", Delta: delta}, hand, func(s *Scope, z *G.Node) (prediction, losses *G.Node) {
		if !(bound > 0) {
			panic(fmt.Errorf("the Huber loss's delta is %v: it must be positive", delta))
		}
		corner := s.Constant(bound)
		if delta == 0 {
			corner = array.Mul(corner, s.Deviation())
		}
		return z, array.Huber(array.Sub(z, s.Y), corner)
	})
}

// Poisson returns regression for counts, whose mean is exp(X·w). Its loss is the
// mean negative log-likelihood, less the part that no weight changes.
func Poisson() Model {
	hand := Derivation{
		Formula:  "X.T @ (exp(X @ w) - y) / N",
		Gradient: chainRule(func(z, y float64) float64 { return math.Exp(z) - y }),
	}
	return generalisedLinear(Spec{Kind: "poisson"}, hand, func(s *Scope, z *G.Node) (mean, losses *G.Node) {
		if least := slices.Min(tensors.Float64s(s.y.Value())); least < 0 {
			panic(fmt.Errorf("the poisson model is for counts, and the target is %v in one row: correct it, or use another model", least))
		}
		mean = array.Exp(z)
		return mean, array.Sub(mean, array.Mul(s.Y, z))
	})
}

// Logistic returns logistic regression for two classes or for proportions, with mean cross-entropy.
func Logistic() Model {
	hand := Derivation{
		Formula:  "X.T @ (sigmoid(X @ w) - y) / N",
		Gradient: chainRule(func(z, y float64) float64 { return 1/(1+math.Exp(-z)) - y }),
	}
	m := generalisedLinear(Spec{Kind: "logistic"}, hand, func(s *Scope, z *G.Node) (probabilities, losses *G.Node) {
		if y := tensors.Float64s(s.y.Value()); s.Classes() == 0 && (slices.Min(y) < 0 || slices.Max(y) > 1) {
			panic(errors.New("the logistic model needs 2 classes, or proportions from 0 to 1: correct the target, or use another model"))
		} else if s.Classes() != 0 && s.Classes() != 2 {
			panic(fmt.Errorf("the logistic model needs 2 classes, and the target has %d: use the softmax model", s.Classes()))
		}
		return array.Sigmoid(z), array.BinaryCrossEntropy(z, s.Y)
	})
	m.Classifier, m.Proportions = true, true
	return m
}

// Softmax returns multinomial logistic regression, with mean cross-entropy.
func Softmax() Model {
	return Model{
		Name: "softmax", Classifier: true,
		Build: Spec{Kind: "softmax"}.Describes(func(s *Scope) (prediction, loss *G.Node) {
			return s.crossEntropy(array.MatMul(s.X, s.Param("W", s.Features(), s.Classes())))
		}),
		Hand: Derivation{Formula: "X.T @ (softmax(X @ W, axis=1) - Y) / N", Gradient: softmaxGradient},
	}
}

// crossEntropy returns the softmax of N×K logits, and its mean loss.
func (s *Scope) crossEntropy(logits *G.Node) (probabilities, loss *G.Node) {
	return array.Softmax(logits, 1), s.Mean(array.CrossEntropy(logits, s.OneHot(), 1))
}
