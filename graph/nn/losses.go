package nn

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/tensors"
)

// Each loss compares with s.Y, and returns what a model's Build does. A model that has
// other targets, as an autoencoder has, assigns them to s.Y first, and so does a graph.Func.

// CrossEntropy takes logits whose last axis runs over the classes, for one target in
// each row or for several. It returns their softmax, and the mean of −log of the
// probability of each target's class.
func CrossEntropy(s *graph.Scope, logits *G.Node) (probabilities, loss *G.Node) {
	targets := OneHot(s, labels("CrossEntropy", s, logits), width(logits))
	return array.Softmax(logits, -1), array.Mean(array.CrossEntropy(logits, targets, -1))
}

// CrossEntropyIgnoring is like [CrossEntropy], but leaves out the targets that equal ignored,
// as those of padding do. The mean is over the others, and is 0 if there are none.
func CrossEntropyIgnoring(s *graph.Scope, logits *G.Node, ignored int) (probabilities, loss *G.Node) {
	y := labels("CrossEntropyIgnoring", s, logits)
	counts := array.NotEqual(y, ignored)
	targets := array.Mul(OneHot(s, array.Mul(y, counts), width(logits)), array.ExpandDims(counts, -1))
	total := array.Sum(array.CrossEntropy(logits, targets, -1))
	return array.Softmax(logits, -1), array.Div(total, array.Maximum(array.Sum(counts), 1))
}

// SoftCrossEntropy is like [CrossEntropy], for targets that have a probability for each logit.
func SoftCrossEntropy(s *graph.Scope, logits *G.Node) (probabilities, loss *G.Node) {
	needLogits("SoftCrossEntropy", logits)
	_, y := withTargets("SoftCrossEntropy", s, logits)
	return array.Softmax(logits, -1), array.Mean(array.CrossEntropy(logits, y, -1))
}

// BinaryCrossEntropy takes a logit for each target, which lies between 0 and 1. It
// returns their sigmoid, and the mean cross-entropy.
func BinaryCrossEntropy(s *graph.Scope, logits *G.Node) (probabilities, loss *G.Node) {
	z, y := withTargets("BinaryCrossEntropy", s, logits)
	if given := s.Y.Value(); given != nil && s.Classes() == 0 {
		targets := tensors.Float64s(given)
		if least, most := slices.Min(targets), slices.Max(targets); least < 0 || most > 1 {
			s.RefuseTraining(fmt.Errorf("nn.BinaryCrossEntropy: the targets run from %.3g to %.3g, and must lie between 0 and 1: "+
				"mark the model as a Classifier if they are classes, or else rescale them, and keep them Raw if they are its inputs", least, most))
		}
	}
	return array.Sigmoid(z), array.Mean(array.BinaryCrossEntropy(z, y))
}

// MSE returns its prediction of the targets, and the mean squared error.
func MSE(s *graph.Scope, x *G.Node) (prediction, loss *G.Node) {
	prediction, y := withTargets("MSE", s, x)
	return prediction, array.Mean(array.Square(array.Sub(prediction, y)))
}

// MAE returns its prediction of the targets, and the mean absolute error.
func MAE(s *graph.Scope, x *G.Node) (prediction, loss *G.Node) {
	prediction, y := withTargets("MAE", s, x)
	return prediction, array.Mean(array.Abs(array.Sub(prediction, y)))
}

// Huber returns its prediction of the targets, and the mean of a loss that is r²/2 for
// an error r within delta of zero and grows in a straight line beyond.
func Huber(s *graph.Scope, x *G.Node, delta float64) (prediction, loss *G.Node) {
	if !basic.Positive(delta) {
		refuse("Huber", "", "delta is %v: make it positive and finite", delta)
	}
	prediction, y := withTargets("Huber", s, x)
	return prediction, array.Mean(array.Huber(array.Sub(prediction, y), delta))
}

// OneHot returns, along a new last axis, a one at each of the ids and zeros at the
// other whole numbers below count. Any other id makes the run fail.
func OneHot(_ *graph.Scope, ids *G.Node, count int) *G.Node {
	needPositive("OneHot", "", "the count of ids", count)
	return array.OneHot(array.Gather(array.Arange(ids, count), 0, ids), count) // Gather checks them
}

// labels returns the targets in the shape that the logits have without their last axis.
func labels(layer string, s *graph.Scope, logits *G.Node) *G.Node {
	needTargets(layer, s)
	needFeatures(layer, "", logits)
	if s.Classes() > 0 && width(logits) != s.Classes() {
		refuse(layer, "", "there are %d logits for %d classes: give the last layer s.Classes() outputs", width(logits), s.Classes())
	}
	needLogits(layer, logits)
	places := logits.Shape()[:logits.Dims()-1]
	if places.TotalSize() != tensors.Size(s.Y.Shape()) {
		refuse(layer, "", "the logits have shape %v and the targets %v: give it logits for each target, as nn.Flatten or nn.Step before the last layer does for one",
			logits.Shape(), s.Y.Shape())
	}
	return array.Reshape(s.Y, places...)
}

func needLogits(layer string, logits *G.Node) {
	needFeatures(layer, "", logits)
	if width(logits) == 1 {
		refuse(layer, "", "one logit is always certain: give the last layer an output for each class, or use nn.BinaryCrossEntropy")
	}
}

func needTargets(layer string, s *graph.Scope) {
	if s.Y == nil {
		refuse(layer, "", "there are no targets: assign them to s.Y first, from one of the function's inputs")
	}
}

// withTargets returns x and the targets in one shape: x's, or a vector for one target.
func withTargets(layer string, s *graph.Scope, x *G.Node) (prediction, targets *G.Node) {
	needTargets(layer, s)
	if x.IsScalar() || s.Y.IsScalar() || x.Shape()[0] != s.Y.Shape()[0] || x.Shape().TotalSize() != s.Y.Shape().TotalSize() {
		refuse(layer, "", "its input has shape %v and the targets %v: give the last layer an output for each target, or assign other targets to s.Y", x.Shape(), s.Y.Shape())
	}
	if s.Y.IsVector() {
		return array.Ravel(x), s.Y
	}
	return x, array.Reshape(s.Y, x.Shape()...)
}
