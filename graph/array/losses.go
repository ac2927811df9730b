package array

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/op"
)

// Huber returns r²/2 for each residual r within delta of zero, and beyond that the straight line
// which continues it.
func Huber[D Operand](residual *G.Node, delta D) *G.Node {
	size, corner := pair(Abs(residual), delta)
	if fixed, ok := op.NumberOf(corner); ok && !(fixed > 0) {
		op.Refuse("delta is %v: make it positive", fixed)
	}
	// Choosing by a mask loses no digits to an outlier, and lets the machine move constant factors.
	far := Greater(size, corner)
	curve, line := Mul(0.5, Square(residual)), Mul(corner, Sub(size, Mul(0.5, corner)))
	return Add(Mul(Not(far), curve), Mul(far, line))
}

// BinaryCrossEntropy returns that of each logit and its target, which lies between 0 and 1. The
// textbook's log(1 − sigmoid(z)) is infinite for large z, and this is not.
func BinaryCrossEntropy(logits, targets *G.Node) *G.Node {
	checkTargets(logits, targets)
	return Sub(Softplus(logits), Mul(targets, logits))
}

// CrossEntropy returns −Σ targets·log softmax(logits) along an axis. The targets are the
// probabilities of the classes, as from [OneHot]. A logit may be −∞ where its target is 0.
func CrossEntropy(logits, targets *G.Node, axis int) *G.Node {
	checkTargets(logits, targets)
	return Neg(Sum(op.Keep.Of(targets, LogSoftmax(logits, axis)), axis))
}

// checkTargets refuses to broadcast, which would set each logit against every target.
func checkTargets(logits, targets *G.Node) {
	if !slices.Equal(logits.Shape(), targets.Shape()) {
		op.Refuse("the logits have shape %v and the targets %v: give it a probability for each logit, as array.OneHot makes of classes", logits.Shape(), targets.Shape())
	}
}
