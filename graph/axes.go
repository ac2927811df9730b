package graph

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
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
func (a axis) outer() int { return tensors.Size(node.Shape(a.node)[:a.index]) }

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
func (v *survey) joinAxes(n *G.Node, o op.Op) {
	if o.Links == nil {
		v.axes.joinByLength(append(G.Nodes{n}, o.Operands...))
		return
	}
	linked := map[int]axis{}
	for _, a := range axesOf(n) {
		linked[a.index] = a
	}
	for i, operand := range o.Operands {
		for index, link := range v.links(n, o, i) {
			switch other, ok := linked[link]; {
			case link == op.Unlinked || index >= operand.Dims():
			case ok:
				v.axes.join(other, axis{operand, index})
			default:
				linked[link] = axis{operand, index}
			}
		}
	}
	if o.Kind == op.Broadcast && o.Like != nil {
		for _, a := range axesOf(n) {
			v.axes.join(a, axis{o.Like, a.index})
		}
	}
}

// links returns the table's rule for the axes of operand i. It adds what the table cannot know: that
// the rows stay apart when a reshape splits them from the next axis, or joins them with it.
func (v *survey) links(n *G.Node, o op.Op, i int) []int {
	links := o.Links(o, i)
	if o.Kind != op.Reshape {
		return links
	}
	if rows := v.rowAxes(o.Operands[0]); len(rows) > 0 {
		from := axis{o.Operands[0], rows[0]}
		to := slices.IndexFunc(axesOf(n), func(a axis) bool { return a.outer() == from.outer() && a.length()%v.scope.Rows() == 0 })
		if rival := slices.Index(links, to); rival >= 0 {
			links[rival] = op.Unlinked
		}
		links[from.index] = to
	}
	return links
}

// mixesRows reports whether n's op may move the numbers of operand i between rows,
// even though n has an axis of rows.
func (v *survey) mixesRows(n *G.Node, i int) bool {
	o := v.facts[n].Op
	if o.Links == nil {
		return true
	}
	links := v.links(n, o, i)
	return slices.ContainsFunc(v.rowAxes(o.Operands[i]), func(rows int) bool {
		return rows < len(links) && (links[rows] == op.Unlinked || links[rows] >= n.Dims() || o.Mixes && slices.Contains(o.Axes, rows))
	})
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

// summedAxis returns the axis of a product's i-th operand that it sums over. It has no node
// unless o is a product that sums over one axis, and leaves others.
func summedAxis(o op.Op, i int) axis {
	if o.Kind != op.Contract || len(o.Axes) != 1 || len(o.Shape) == 0 {
		return axis{}
	}
	return axis{o.Operands[i], slices.Index(o.Labels[i], o.Axes[0])}
}
