// Package graph turns a model, which is an ordinary function, into a
// differentiated gorgonia graph that runs on the fused machine.
//
// A [Model]'s Build asks a [Scope] for the data and for parameters, and returns a
// prediction and a loss. [Linear], [Huber], [Logistic], [Softmax], [Poisson] and
// [MLP] are built in, package nn has layers, and package formula makes a model of text.
//
// To fit one, give it to train.Fit. To work with it yourself, [New] builds it on some
// [Data]. Set the [Graph]'s Weights, and then call:
//
//   - [Graph.Forward] for the loss, or [Graph.Backward] for the gradient too;
//   - [Graph.Hessian] or [Graph.HessianTimes] for second derivatives;
//   - [Graph.Eval] for the numbers of any node, such as the prediction;
//   - [Graph.Bind] to move to other rows.
package graph

import G "gorgonia.org/gorgonia"

// A Model says how to predict and what a prediction costs. Only Build is
// required: what kind of model it is, is read from its graph. See [Structure].
type Model struct {
	// Build asks the scope for data and parameters and returns the prediction
	// and a scalar loss. It may panic, as [G.Must] does: [New] returns an error.
	// It is called more than once, and must build the same graph each time.
	Build func(s *Scope) (prediction, loss *G.Node)

	// Name appears in reports and in saved models.
	Name string

	// Start gives parameters their first values, by name: one for each weight, row by
	// row, or one for all. A curve needs none, but is fitted sooner with them.
	Start map[string][]float64

	// L1 adds L1·‖w‖₁ to the loss and L2 adds L2·‖w‖², sparing the intercept and the
	// biases. Either may be [None] or [Validated]. For a sum of squares that ends in
	// [Scope.InTargetUnits], they are multiplied by the target's deviation and variance.
	L1, L2 float64

	// Hand is the gradient as derived by hand. Training never uses it.
	Hand Derivation

	// Classifier says that the targets are classes, and that the prediction is
	// the probability of each (N×K) or, with two, of the second (N).
	Classifier bool
	// MayClassify lets training set Classifier if the target has labels or just two
	// values. Only then does training give Build any [Scope.Classes].
	MayClassify bool

	// Proportions lets training unset Classifier if the target holds shares between 0 and 1.
	Proportions bool

	// Apart names features that training leaves out of X, since the model takes them by [Scope.Column].
	Apart []string

	// Raw says that the model wants the features as they are: not standardised, and
	// with no column of ones. An embedding need not say so: see [Structure.Form].
	Raw bool

	// NoData says that the model is a plain function of its parameters. [New] then
	// accepts a [Data] that has only a seed.
	NoData bool

	// Hides lists those of the names X and y that the model takes for a parameter
	// or an input of its own.
	Hides []string
}
