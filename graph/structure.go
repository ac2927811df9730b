package graph

import (
	"errors"
	"maps"
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// Structure says what a model is. All of it is read from the graph that Build
// made, before weights and penalties are applied, so it cannot outlive a change of Build.
type Structure struct {
	// Spec describes the graph if it is just what a built-in model builds.
	Spec Spec
	// Layout has an entry for each parameter, in the order that the model asked.
	Layout []Param

	// RowWise says that the loss adds up a loss for each row, and perhaps a penalty.
	RowWise bool
	// Penalty says that it has one: a term in the weights alone.
	Penalty bool
	// Piecewise says that the loss has branches or a root, and so may have kinks. Branches says the first.
	Piecewise, Branches bool
	// Periodic says that it has the sine or cosine of something that depends on the weights and the rows.
	Periodic bool

	// Detaches says that the model uses [array.Detach] on something that depends on the weights,
	// so that its gradient is not the slope of its loss.
	Detaches bool
	// Predicts says that the model has a prediction, and Estimates that this is one
	// of the target. A typed loss's X @ w is taken for that only if the loss sees it
	// through its difference from y alone.
	Predicts, Estimates bool
	// TargetUnits says that the model uses [Scope.InTargetUnits].
	TargetUnits bool
	// Robust says that it uses [Scope.Deviation].
	Robust bool

	// Supervised says that the model uses the targets, and Peeks that its prediction does.
	Supervised, Peeks bool
	// Outputs is the shape of the prediction after its first axis, which is the rows'.
	Outputs []int
	// Form says how the model wants its features.
	Form Form
	// HasTrainingMode says that the model asks [Scope.Training], so it has two graphs.
	HasTrainingMode bool

	// Sound says that it is made only of package array's ops, whose gradients need no check.
	Sound bool

	// Network says that a hidden layer feeds another, that embeddings are multiplied, or that the
	// model has a training mode. Such a model is not expected to settle at an optimum.
	Network bool
	// Linear says that the model is no network, and sees X only through products
	// X·W with its parameters. So they can be given in the data's own units.
	Linear bool
	// Invariant says that it is Linear and that each such W appears nowhere else.
	// So no invertible change of X's columns alters the least loss.
	Invariant bool
	// Squares is c if the loss is c times the sum of the squares of one residual for
	// each row, and otherwise 0.
	Squares float64
	// ByColumns says that the model sees X only through [Scope.Column], if at all, and
	// Columns lists the names that it gave.
	ByColumns bool
	Columns   []string
	// PicksColumns says that a typed loss takes single columns out of X, which must then keep their units.
	PicksColumns bool
	// Response is set if the residuals are not those of the target but of a function of it, such as its
	// logarithm. It returns that function of some numbers.
	Response func(targets []float64) []float64
	// LeastSquares says that the prediction is X·w and the loss its mean squared error.
	LeastSquares bool
}

// structure reads the model whose outputs v surveys. It also returns the terms of
// the loss that depend on the rows, if it is RowWise.
func (v *survey) structure(prediction, loss *G.Node) (s Structure, rowTerms []term, err error) {
	s.Sound = true
	embeds, multiplies := false, false
	for _, n := range v.nodes {
		f := v.facts[n]
		if _, hasMode := n.Op().(G.TrainModeOp); hasMode {
			return s, nil, errors.New("the model uses gorgonia's dropout or batch norm, which would stay in training mode when it predicts: use those of package nn")
		}
		s.Piecewise = s.Piecewise || f.learned && f.Kinks
		s.Branches = s.Branches || f.learned && f.Kinks && f.Exponent == 0
		s.Periodic = s.Periodic || f.learned && f.onRows && (f.Kind == op.Sin || f.Kind == op.Cos)
		s.Detaches = s.Detaches || f.learned && f.Kind == op.Detach
		s.Network = s.Network || v.isHiddenLayer(f)
		s.Sound = s.Sound && !node.IsForeign(n) && !f.HandDerived
		embeds = embeds || f.Kind == op.Gather && f.learned && f.onRows && len(f.Shape) > f.Operands[1].Dims()
		multiplies = multiplies || v.multipliesLearnedRows(f)
	}
	s.Spec = v.scope.specOf(prediction, loss)
	s.Layout = v.layout()
	s.TargetUnits = v.scope.usesUnits
	s.Robust = v.scope.deviation != nil
	s.Supervised = v.facts[v.scope.y] != nil
	s.Peeks = v.facts[prediction].peeks
	s.HasTrainingMode = v.scope.mode.asked
	s.Network = s.Network || s.HasTrainingMode || embeds && multiplies
	s.Predicts = prediction != loss
	if prediction.Dims() > 1 {
		s.Outputs = prediction.Shape()[1:]
	}
	assumed := s.Spec.Kind == "formula" && s.Spec.Predict == ""
	s.Estimates = s.Predicts && (!assumed || v.onlyInResiduals(prediction))
	s.ByColumns = v.byColumns()
	s.PicksColumns = s.Spec.Kind == "formula" && v.picksColumns()
	s.Columns = slices.Sorted(maps.Keys(v.scope.columns))
	s.Linear = !s.Network && v.linear(s.Layout)
	s.Invariant = s.Linear && !slices.ContainsFunc(s.Layout, func(p Param) bool {
		return p.FeatureAxis >= 0 && !v.onlyInProducts(p.node)
	})

	terms := v.terms(loss, 1)
	for _, t := range terms {
		switch {
		case t.factor == 0, !v.isLearned(t):
		case !v.isOnRows(t):
			s.Penalty = true
		default:
			rowTerms = append(rowTerms, t)
		}
	}
	s.RowWise = len(rowTerms) > 0 && !slices.ContainsFunc(rowTerms, func(t term) bool { return !v.addsRows(t) })
	if !s.RowWise {
		return s, nil, nil
	}
	if len(terms) == 1 && v.residual(terms[0]) != nil && terms[0].factor > 0 {
		s.Squares, s.Response = terms[0].factor, v.response(v.facts[v.residual(terms[0])])
	}
	s.LeastSquares = len(terms) == 1 && len(s.Layout) == 1 && !s.Layout[0].bias && v.isMSE(terms[0], prediction)
	return s, rowTerms, nil
}

// isHiddenLayer reports whether f multiplies weights by something that other
// weights have made of the rows.
func (v *survey) isHiddenLayer(f *facts) bool {
	if f.Kind != op.Contract || len(f.Axes) == 0 || len(f.Shape) == 0 {
		return false
	}
	a, b := v.facts[f.Operands[0]], v.facts[f.Operands[1]]
	return a.learned && b.learned && a.onRows != b.onRows
}

// multipliesLearnedRows reports whether f is the product of two things that weights have made of the rows.
func (v *survey) multipliesLearnedRows(f *facts) bool {
	if f.Kind != op.Mul && f.Kind != op.Contract || f.Operands[0] == f.Operands[1] {
		return false
	}
	a, b := v.facts[f.Operands[0]], v.facts[f.Operands[1]]
	return a.learned && b.learned && a.onRows && b.onRows
}

func (v *survey) linear(layout []Param) bool {
	multiplied := map[*G.Node]bool{}
	for _, n := range v.nodes {
		if w := v.weightsOnX(n); w.node != nil {
			multiplied[w.node] = true
		}
	}
	stray := slices.ContainsFunc(layout, func(p Param) bool { return p.FeatureAxis >= 0 && !multiplied[p.node] })
	return len(multiplied) > 0 && !stray && v.onlyInProducts(v.scope.x)
}

// onlyInProducts reports whether the numbers of an input are used only in X·W.
func (v *survey) onlyInProducts(input *G.Node) bool {
	isInput := func(n *G.Node) bool { return v.untransposed(axis{n, 0}).node == input }
	return !slices.ContainsFunc(v.nodes, func(n *G.Node) bool {
		f := v.facts[n]
		harmless := f.Kind == op.Transpose || v.weightsOnX(n).node != nil
		return !harmless && slices.ContainsFunc(f.Operands, isInput)
	})
}

// onlyInResiduals reports whether n is used, and only in its difference from y.
func (v *survey) onlyInResiduals(n *G.Node) bool {
	users := slices.DeleteFunc(slices.Clone(v.nodes), func(user *G.Node) bool {
		return !slices.Contains(v.facts[user].Operands, n)
	})
	return len(users) > 0 && !slices.ContainsFunc(users, func(user *G.Node) bool {
		return v.facts[user].Kind != op.Sub || !slices.Contains(v.facts[user].Operands, v.scope.y)
	})
}

// isMSE reports whether t is the mean squared error of a prediction X·w.
func (v *survey) isMSE(t term, prediction *G.Node) bool {
	residual := v.squared(t)
	if residual == nil || len(node.Shape(prediction)) != 1 || v.weightsOnX(prediction).node == nil {
		return false
	}
	difference := v.facts[residual]
	const rounding = 1e-15 // of 1/N, times N
	isMean := math.Abs(t.factor*float64(v.scope.Rows())-1) < rounding
	return isMean && difference.Kind == op.Sub &&
		slices.Contains(difference.Operands, prediction) && slices.Contains(difference.Operands, v.scope.y)
}
