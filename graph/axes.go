package graph

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
)

// axes knows which axes of a graph's nodes run over the same things, such as the
// data's rows or its features. It goes by what the ops do, so two axes that are
// equally long by chance stay apart.
type axes map[axis]axis // each one's parent in a tree of equals

type axis struct {
	node  *G.Node
	index int
}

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

// add joins the axes that n's op lines up.
func (t axes) add(n *G.Node, op node.Op) {
	switch op.Kind {
	case node.Input, node.Number, node.Constant, node.Size:
	case node.Unary, node.Binary:
		for _, operand := range op.Operands {
			t.joinAll(axesOf(n), axesOf(operand))
		}
	case node.MatMul, node.Dot:
		left, right := factorAxes(op, 0), factorAxes(op, 1)
		last := len(left) - 1
		t.join(left[last], right[0])
		t.joinAll(axesOf(n), slices.Concat(left[:last], right[1:]))
	case node.Outer:
		t.joinAll(axesOf(n), slices.Concat(axesOf(op.Operands[0]), axesOf(op.Operands[1])))
	case node.Transpose:
		for to, from := range op.Axes {
			t.join(axis{n, to}, axis{op.Operands[0], from})
		}
	case node.Sum, node.Max:
		kept := slices.DeleteFunc(axesOf(op.Operands[0]), func(a axis) bool { return slices.Contains(op.Axes, a.index) })
		t.joinAll(axesOf(n), kept)
	case node.Repeat, node.Take, node.Spread:
		for _, a := range axesOf(op.Operands[0]) {
			if a.index != op.Axes[0] {
				t.join(axis{n, a.index}, a)
			}
		}
	default:
		t.joinByLength(append(G.Nodes{n}, op.Operands...))
	}
}

func (t axes) joinAll(a, b []axis) {
	for i := range min(len(a), len(b)) {
		t.join(a[i], b[i])
	}
}

// joinByLength is the best that can be done for a reshape or an unknown op: it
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
		slices.Reverse(all)
	}
	return all
}
