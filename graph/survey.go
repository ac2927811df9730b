package graph

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
)

// A survey holds what can be known of each node of a model without running it.
type survey struct {
	scope *Scope
	nodes G.Nodes // operands first
	facts map[*G.Node]*facts
	axes  axes
}

type facts struct {
	node.Op
	number  float64 // its value if that is known, and otherwise NaN
	learned bool    // it depends on a parameter
	onRows  bool    // it depends on the data's rows
	pooled  bool    // one of its elements depends on several rows
}

func newSurvey(s *Scope, outputs ...*G.Node) *survey {
	v := &survey{scope: s, nodes: node.Sorted(outputs...), facts: map[*G.Node]*facts{}, axes: axes{}}
	v.axes.join(axis{s.y, 0}, axis{s.x, 0})
	for _, n := range s.rowLosses {
		v.axes.join(axis{n, 0}, axis{s.x, 0})
	}
	for _, n := range v.nodes {
		v.facts[n] = &facts{Op: node.Decode(n)}
		v.joinAxes(n, v.facts[n].Op)
	}
	for _, p := range s.params {
		if f := v.facts[p.node]; f != nil {
			f.learned = true
		}
	}
	for _, n := range v.nodes {
		v.deduce(n, v.facts[n])
	}
	return v
}

func (v *survey) deduce(n *G.Node, f *facts) {
	f.number = v.fold(f.Op)
	if f.Kind == node.Size { // it looks only at a shape
		return
	}
	rowAxes := len(v.rowAxes(n))
	f.onRows = rowAxes > 0
	f.pooled = rowAxes > 1 || f.learned && f.onRows // a parameter for each row ties it to its place
	for _, operand := range f.Operands {
		o := v.facts[operand]
		f.learned = f.learned || o.learned
		f.onRows = f.onRows || o.onRows
		f.pooled = f.pooled || o.pooled || o.onRows && (rowAxes == 0 || v.mixesRows(n, operand))
	}
	if slices.Contains(v.scope.rowLosses, n) { // the model vouches for it
		f.pooled = false
	}
}

// fold returns the value of arithmetic on plain numbers, and otherwise NaN.
func (v *survey) fold(op node.Op) float64 {
	switch {
	case op.Kind == node.Number, op.Kind == node.Size:
		return op.Number
	case op.Function == "neg":
		return -v.facts[op.Operands[0]].number
	case op.Kind != node.Binary:
		return math.NaN()
	}
	a, b := v.facts[op.Operands[0]].number, v.facts[op.Operands[1]].number
	switch op.Function {
	case "+":
		return a + b
	case "-":
		return a - b
	case "⊙":
		return a * b
	case "÷":
		return a / b
	}
	return math.NaN()
}

func (v *survey) rowAxes(n *G.Node) []int { return v.axes.matching(n, axis{v.scope.x, 0}) }

// perRow reports whether n has an element, or several, for each row, and each
// depends on no other row.
func (v *survey) perRow(n *G.Node) bool { return v.facts[n].onRows && !v.facts[n].pooled }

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
	case f.Kind == node.Sum:
		return v.terms(f.Operands[0], factor)
	case f.Kind == node.Dot:
		return []term{{factor, f.Operands}}
	case f.Function == "neg":
		return v.terms(f.Operands[0], -factor)
	case f.Function == "+" && scalar && f.onRows:
		return append(v.terms(f.Operands[0], factor), v.terms(f.Operands[1], factor)...)
	case f.Function == "-" && scalar && f.onRows:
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
	case f.Function == "⊙" && known(0):
		return f.Operands[1], v.facts[f.Operands[0]].number
	case f.Function == "⊙" && known(1):
		return f.Operands[0], v.facts[f.Operands[1]].number
	case f.Function == "÷" && known(1):
		return f.Operands[0], 1 / v.facts[f.Operands[1]].number
	}
	return n, 1
}

// squared returns the node that a term adds up the squares of, or nil.
func (v *survey) squared(t term) *G.Node {
	factors := t.nodes
	switch f := v.facts[factors[0]]; {
	case len(factors) == 2:
	case f.Function == "square", f.Function == "^" && v.facts[f.Operands[1]].number == 2:
		return f.Operands[0]
	case f.Function == "⊙":
		factors = f.Operands
	}
	if len(factors) == 2 && factors[0] == factors[1] {
		return factors[0]
	}
	return nil
}

// weightsOnX returns the parameter W and its axis of features if n is X·W,
// however it is transposed. Otherwise the axis has no node.
func (v *survey) weightsOnX(n *G.Node) axis {
	f := v.facts[n]
	if f.Kind != node.MatMul {
		return axis{}
	}
	left, right := factorAxes(f.Op, 0), factorAxes(f.Op, 1)
	x, w := v.untransposed(left[len(left)-1]), v.untransposed(right[0])
	if w.node == v.scope.x {
		x, w = w, x
	}
	if x != (axis{v.scope.x, 1}) || !v.isParam(w.node) {
		return axis{}
	}
	return w
}

func (v *survey) untransposed(a axis) axis {
	if f := v.facts[a.node]; f.Kind == node.Transpose {
		return v.untransposed(axis{f.Operands[0], f.Axes[a.index]})
	}
	return a
}

func (v *survey) isParam(n *G.Node) bool {
	return v.facts[n].Kind == node.Input && v.facts[n].learned
}
