package graph

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// A term is a factor times the sum of the elements of a node, or of the product
// of two.
type term struct {
	factor float64
	nodes  G.Nodes
}

// terms splits factor times the sum of n's elements as far as it goes.
func (v *survey) terms(n *G.Node, factor float64) []term {
	f := v.facts[n]
	if len(node.Shape(n)) > 0 && !f.pooled {
		return []term{{factor, G.Nodes{n}}}
	}
	switch scalar := len(node.Shape(n)) == 0; {
	case f.Kind == op.Sum:
		return v.terms(f.Operands[0], factor)
	case f.Kind == op.Contract && scalar && slices.Equal(f.Labels[0], f.Labels[1]):
		return []term{{factor, f.Operands}}
	case f.Kind == op.Neg:
		return v.terms(f.Operands[0], -factor)
	case f.Kind == op.Add && scalar && f.onRows:
		return append(v.terms(f.Operands[0], factor), v.terms(f.Operands[1], factor)...)
	case f.Kind == op.Sub && scalar && f.onRows:
		return append(v.terms(f.Operands[0], factor), v.terms(f.Operands[1], -factor)...)
	}
	if inner, by := v.unscaled(n); inner != n {
		return v.terms(inner, factor*by)
	}
	return []term{{factor, G.Nodes{n}}}
}

// unscaled returns what n is a known multiple of, which may be n itself.
func (v *survey) unscaled(n *G.Node) (inner *G.Node, factor float64) {
	f := v.facts[n]
	known := func(i int) bool { return !math.IsNaN(v.facts[f.Operands[i]].number) }
	switch {
	case f.Kind == op.Mul && known(0):
		return f.Operands[1], v.facts[f.Operands[0]].number
	case f.Kind == op.Mul && known(1):
		return f.Operands[0], v.facts[f.Operands[1]].number
	case f.Kind == op.Div && known(1):
		return f.Operands[0], 1 / v.facts[f.Operands[1]].number
	}
	return n, 1
}

// squared returns the node that a term adds up the squares of, or nil.
func (v *survey) squared(t term) *G.Node {
	factors := t.nodes
	switch f := v.facts[factors[0]]; {
	case len(factors) == 2:
	case f.Kind == op.Square, f.Kind == op.Pow && v.facts[f.Operands[1]].number == 2:
		return f.Operands[0]
	case f.Kind == op.Mul:
		factors = f.Operands
	}
	if len(factors) == 2 && factors[0] == factors[1] {
		return factors[0]
	}
	return nil
}

// isLearned reports whether t depends on a parameter.
func (v *survey) isLearned(t term) bool {
	return slices.ContainsFunc(t.nodes, func(n *G.Node) bool { return v.facts[n].learned })
}

// isOnRows reports whether t depends on the data's rows.
func (v *survey) isOnRows(t term) bool {
	return slices.ContainsFunc(t.nodes, func(n *G.Node) bool { return v.facts[n].onRows })
}

// addsRows reports whether t adds up a part for each row, which depends on no other.
func (v *survey) addsRows(t term) bool {
	return !slices.ContainsFunc(t.nodes, func(n *G.Node) bool { return !v.perRow(n) })
}
