package graph

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
)

// A survey holds what can be known of each node of a model without running it.
type survey struct {
	scope *Scope
	nodes G.Nodes // operands first
	facts map[*G.Node]*facts
	axes  axes
}

type facts struct {
	op.Op
	number  float64 // its value if that is known, and otherwise NaN
	learned bool    // it depends on a parameter
	onRows  bool    // it depends on the data's rows
	peeks   bool    // it depends on the targets
	pooled  bool    // one of its elements depends on several rows
}

func newSurvey(s *Scope, outputs ...*G.Node) *survey {
	v := &survey{scope: s, nodes: node.Sorted(outputs...), facts: map[*G.Node]*facts{}, axes: axes{}}
	v.axes.join(axis{s.y, 0}, axis{s.x, 0})
	for _, n := range slices.Concat(s.rowLosses, s.apart()) {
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
	rowAxes := len(v.rowAxes(n))
	f.onRows = rowAxes > 0
	f.peeks = n == v.scope.y
	f.pooled = rowAxes > 1 || f.learned && f.onRows // a parameter for each row ties it to its place
	for i, operand := range f.Operands {
		o := v.facts[operand]
		f.learned = f.learned || o.learned
		f.onRows = f.onRows || o.onRows
		f.peeks = f.peeks || o.peeks
		f.pooled = f.pooled || o.pooled || o.onRows && (rowAxes == 0 || v.mixesRows(n, i))
	}
	if slices.Contains(v.scope.rowLosses, n) { // the model vouches for it
		f.pooled = false
	}
}

// fold returns the value of arithmetic on plain numbers, and otherwise NaN.
func (v *survey) fold(o op.Op) float64 {
	if o.Kind == node.Number || o.Kind == op.Size {
		return o.Numbers[0]
	}
	var numbers [][]float64
	for _, x := range o.Operands {
		if math.IsNaN(v.facts[x].number) {
			return math.NaN()
		}
		numbers = append(numbers, []float64{v.facts[x].number})
	}
	if o.Kernel == nil || len(o.Shape) > 0 {
		return math.NaN()
	}
	return o.Value(o, numbers...)[0]
}

func (v *survey) rowAxes(n *G.Node) []int { return v.axes.matching(n, axis{v.scope.x, 0}) }

// perRow reports whether n has an element, or several, for each row, and each
// depends on no other row.
func (v *survey) perRow(n *G.Node) bool { return v.facts[n].onRows && !v.facts[n].pooled }

// weightsOnX returns the parameter W and its axis of features if n is X·W,
// however it is transposed. Otherwise the axis has no node.
func (v *survey) weightsOnX(n *G.Node) axis {
	f := v.facts[n]
	left, right := summedAxis(f.Op, 0), summedAxis(f.Op, 1)
	if left.node == nil || n.Dims() != left.node.Dims()+right.node.Dims()-2 {
		return axis{}
	}
	x, w := v.untransposed(left), v.untransposed(right)
	if w.node == v.scope.x {
		x, w = w, x
	}
	if x != (axis{v.scope.x, 1}) || !v.isParam(w.node) {
		return axis{}
	}
	return w
}

func (v *survey) untransposed(a axis) axis {
	if f := v.facts[a.node]; f.Kind == op.Transpose {
		return v.untransposed(axis{f.Operands[0], f.Axes[a.index]})
	}
	return a
}

func (v *survey) isParam(n *G.Node) bool {
	return v.facts[n].Kind == node.Input && v.facts[n].learned
}
