package graph

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/ops"
)

// axes knows which axes of a graph's nodes run over the same things, such as the
// data's rows or its features. It goes by what the ops do, so two axes that are
// equally long by chance stay apart.
//
// An axis of rows may have several places for each row, one after another. So it is
// when N sequences of T steps are reshaped into N·T rows of a matrix.
type axes map[axis]axis // each one's parent in a tree of equals

type axis struct {
	node  *G.Node
	index int
}

func (a axis) length() int { return node.Shape(a.node)[a.index] }

// outer returns the product of the lengths of the axes before a.
func (a axis) outer() int { return ops.Size(node.Shape(a.node)[:a.index]) }

// root returns the axis that stands for all those equal to a.
func (t axes) root(a axis) axis {
	parent, ok := t[a]
	if !ok {
		return a
	}
	t[a] = t.root(parent)
	return t[a]
}

func (t axes) join(a, b axis) {
	if a, b = t.root(a), t.root(b); a != b {
		t[a] = b
	}
}

// matching returns the indices of n's axes that are equal to a.
func (t axes) matching(n *G.Node, a axis) (indices []int) {
	for i := range node.Shape(n) {
		if t.root(axis{n, i}) == t.root(a) {
			indices = append(indices, i)
		}
	}
	return indices
}

// joinAxes joins the axes that n's op lines up.
func (v *survey) joinAxes(n *G.Node, op node.Op) {
	t := v.axes
	switch {
	case op.Kind == node.Input, op.Kind == node.Number, op.Kind == node.Constant, op.Kind == node.Size:
	case op.Kind == node.Unary, op.Kind == node.Binary, isSoftmax(op):
		for _, operand := range op.Operands {
			t.joinAll(axesOf(n), axesOf(operand))
		}
	case op.Kind == node.MatMul, op.Kind == node.BatchedMatMul, op.Kind == node.Dot:
		left, right := factorAxes(op, 0), factorAxes(op, 1)
		last, batch := len(left)-1, max(0, len(right)-2)
		t.joinAll(left[:batch], right[:batch])
		t.join(left[last], right[batch])
		t.joinAll(axesOf(n), slices.Concat(left[:last], right[batch+1:]))
	case op.Kind == node.Outer:
		t.joinAll(axesOf(n), slices.Concat(axesOf(op.Operands[0]), axesOf(op.Operands[1])))
	case op.Kind == node.Transpose:
		for to, from := range op.Axes {
			t.join(axis{n, to}, axis{op.Operands[0], from})
		}
	case op.Kind == node.Sum, op.Kind == node.Max:
		kept := slices.DeleteFunc(axesOf(op.Operands[0]), func(a axis) bool { return slices.Contains(op.Axes, a.index) })
		t.joinAll(axesOf(n), kept)
	case op.Kind == node.Repeat, op.Kind == node.Take, op.Kind == node.Spread:
		t.joinAllBut(op.Axes[0], n, op.Operands[0])
	case op.Function == "concat":
		for _, operand := range op.Operands {
			t.joinAllBut(op.Axes[0], n, operand)
		}
	case op.Kind == node.Reshape:
		v.joinReshaped(op.Operands[0], n)
	case op.Function == "gather":
		t.joinAll(axesOf(n), append(axesOf(op.Operands[1]), axis{op.Operands[0], 1}))
	case hasWindow(op):
		for _, operand := range op.Operands {
			t.join(axis{n, 0}, axis{operand, 0})
		}
	default:
		t.joinByLength(append(G.Nodes{n}, op.Operands...))
	}
}

// mixesRows reports whether n's op may move the numbers of an operand between rows,
// even though n has an axis of rows.
func (v *survey) mixesRows(n, operand *G.Node) bool {
	rows := v.rowAxes(operand)
	switch f := v.facts[n]; {
	case f.Kind == node.Take, f.Kind == node.Spread, f.Function == "concat":
		return slices.Contains(rows, f.Axes[0])
	case f.Kind == node.Reshape:
		return len(rows) != 1 || !slices.Contains(v.rowAxes(n), v.rowsAfterReshape(axis{operand, rows[0]}, n))
	case f.Function == "gather":
		return operand == f.Operands[0]
	case isSoftmax(f.Op):
		return slices.Contains(rows, 1)
	case hasWindow(f.Op):
		return !slices.Equal(rows, []int{0})
	default:
		return f.Kind == node.Other || f.Kind == node.Matrix
	}
}

func isSoftmax(op node.Op) bool { return op.Function == "softmax" || op.Function == "logsoftmax" }
func hasWindow(op node.Op) bool { return op.Function == "patches" || op.Function == "pool" }

// joinReshaped joins the axes that a reshape leaves whole, and follows the rows.
func (v *survey) joinReshaped(from, to *G.Node) {
	old, free := axesOf(from), axesOf(to)
	if rows := v.rowAxes(from); len(rows) > 0 {
		if i := v.rowsAfterReshape(old[rows[0]], to); i >= 0 {
			v.axes.join(old[rows[0]], free[i])
			old, free = slices.Delete(old, rows[0], rows[0]+1), slices.Delete(free, i, i+1)
		}
	}
	for _, a := range old {
		i := slices.IndexFunc(free, func(b axis) bool {
			return a.length() == b.length() && (a.length() == 1 || a.outer() == b.outer())
		})
		if i >= 0 {
			v.axes.join(a, free[i])
			free = slices.Delete(free, i, i+1)
		}
	}
}

// rowsAfterReshape returns the index of the axis that an axis of rows becomes, or -1.
func (v *survey) rowsAfterReshape(rows axis, to *G.Node) int {
	return slices.IndexFunc(axesOf(to), func(a axis) bool { return a.outer() == rows.outer() && a.length()%v.scope.Rows() == 0 })
}

func (t axes) joinAllBut(index int, n, operand *G.Node) {
	for _, a := range axesOf(operand) {
		if a.index != index {
			t.join(axis{n, a.index}, a)
		}
	}
}

func (t axes) joinAll(a, b []axis) {
	for i := range min(len(a), len(b)) {
		t.join(a[i], b[i])
	}
}

// joinByLength is the best that can be done for an unknown op: it
// joins the first axis of each length in each of the nodes.
func (t axes) joinByLength(nodes G.Nodes) {
	first := map[int]axis{}
	for _, n := range nodes {
		shape := node.Shape(n)
		for i, length := range shape {
			other, ok := first[length]
			switch {
			case !ok:
				first[length] = axis{n, i}
			case slices.Index(shape, length) == i:
				t.join(other, axis{n, i})
			}
		}
	}
}

func axesOf(n *G.Node) []axis {
	all := make([]axis, len(node.Shape(n)))
	for i := range all {
		all[i] = axis{n, i}
	}
	return all
}

// factorAxes returns the axes of a product's i-th operand as the product sees them.
func factorAxes(op node.Op, i int) []axis {
	all := axesOf(op.Operands[i])
	if op.Transposed[i] {
		slices.Reverse(all[max(0, len(all)-2):])
	}
	return all
}
