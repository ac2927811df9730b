package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tensors"
)

// An op that indexes holds the places for the data at hand, while an explanation
// must serve any data. So the reader notes how the loss spelled each set of places,
// and uses that again for the ops of the derivatives.

// placesKey is the same for a Take and for the Spread that undoes it.
func placesKey(n *G.Node) string {
	o := node.Decode(n)
	if o.Kind == op.Take {
		o.Shape = o.Operands[0].Shape()
	}
	return keyOfPlaces(o.Shape, o.Axes[0], o.Indices)
}

func keyOfPlaces(whole []int, axis int, indices []int) string {
	return fmt.Sprint(whole, axis, indices)
}

// noteIndex notes the spelling of each Take in n, which indexes an array of the given
// shape. It reports false for an index by classes or by pairs, which has other ops.
func (r *reader) noteIndex(n *G.Node, call node.Call, shape algebra.Shape) bool {
	items := slices.DeleteFunc(slices.Clone(call.Args[1:]), func(item *syntax.Node) bool { return item.Op == "None" })
	if dots := slices.IndexFunc(items, func(item *syntax.Node) bool { return item.Op == "..." }); dots >= 0 {
		items = slices.Replace(items, dots, dots+1, make([]*syntax.Node, len(shape)-len(items)+1)...)
	}
	for ; n != call.Operands[0]; n = node.Children(n)[0] {
		o := node.Decode(n)
		switch {
		case o.Kind == op.Take && o.Operands[0].Dims() == len(shape):
			axis := o.Axes[0]
			r.selections[placesKey(n)] = r.selection(items[axis], o.Indices, shape[axis], o.Operands[0].Shape()[axis])
		case o.Kind == op.Take && len(items) == 2 && !slices.ContainsFunc(items, isSingle):
			count := r.listLength(items[0], len(o.Indices), shape[0], call.Operands[0].Shape()[0])
			r.pairs[placesKey(n)] = [2]algebra.Array{r.Selection(node.Spell(items[0]), count, shape[0]), r.Selection(node.Spell(items[1]), count, shape[1])}
			return false
		case o.Kind != op.Reshape:
			return false
		}
	}
	return true
}

// isSingle reports whether an index is a list of one, which NumPy repeats to match another.
func isSingle(item *syntax.Node) bool { return item.Kind == syntax.List && len(item.Args) == 1 }

// selection returns the rows of the identity that item picks on an axis of the given size and length.
func (r *reader) selection(item *syntax.Node, places []int, size *algebra.Term, length int) algebra.Array {
	switch {
	case item.Kind == syntax.Slice && item.Args[2] == nil:
		start := r.bound(item.Args[0], places[0], size, length)
		stop := size
		if item.Args[1] != nil {
			stop = r.bound(item.Args[1], places[len(places)-1]+1, size, length)
		}
		return r.Slice(node.Spell(item), start, stop, size)
	case len(places) > 1:
		return r.Selection(node.Spell(item), r.listLength(item, len(places), size, length), size)
	case item.Kind == syntax.Slice || item.Kind == syntax.List:
		item = item.Args[0]
	}
	return r.Unit(r.bound(item, places[0], size, length), size)
}

// bound returns how far from the start an index is, for data of any size, given
// its place in the data at hand.
func (r *reader) bound(index *syntax.Node, place int, size *algebra.Term, length int) *algebra.Term {
	switch {
	case index == nil:
	case index.Kind == syntax.Number && strings.HasPrefix(index.Op, "-"):
		return r.SumOfSizes(size, r.Number(float64(place-length)))
	case index.Op == "inf":
		return size
	case syntax.IsName(index.Op):
		return r.size(index.Op)
	case index.Kind == syntax.Binary: // such as d - 1
		offset, _ := strconv.ParseFloat(index.Args[1].Op, 64)
		if index.Op == "-" {
			offset = -offset
		}
		return r.SumOfSizes(r.size(index.Args[0].Op), r.Number(offset))
	}
	return r.Number(float64(place))
}

// listLength returns how many places an item picks, given how many for the data at hand.
func (r *reader) listLength(item *syntax.Node, count int, size *algebra.Term, length int) *algebra.Term {
	switch {
	case item.Kind == syntax.List || size == r.Count(length):
	case count == length:
		return size
	case item.Kind == syntax.Slice:
		return r.Size(fmt.Sprintf("len(arange(%s)[%s])", r.Spell(size), node.Spell(item)))
	}
	return r.Count(count)
}

// paired reads x[rows, columns], which is a Take from x made flat, and its gradient.
func (r *reader) paired(n *G.Node, o op.Op) (x algebra.Array, ok bool) {
	if o.Kind != op.Take && o.Kind != op.Reshape {
		return x, false
	}
	inner := o.Operands[0]
	switch kinds := [2]*op.Kind{o.Kind, node.Decode(inner).Kind}; kinds {
	case [2]*op.Kind{op.Take, op.Reshape}:
		if pair, known := r.pairs[placesKey(n)]; known {
			x = r.MatMul(pair[0], r.read(node.Children(inner)[0]))
			x.Term = r.Mul(x.Term, pair[1].Term)
			return r.Sum(x, 1), true
		}
	case [2]*op.Kind{op.Reshape, op.Spread}:
		if pair, known := r.pairs[placesKey(inner)]; known {
			x = pair[1]
			x.Term = r.Mul(r.Insert(r.read(node.Children(inner)[0]), 1).Term, x.Term)
			return r.MatMul(r.Transpose(pair[0]), x), true
		}
	}
	return x, false
}

// concatenation reads a Concat, and notes the slices that its parts fill.
func (r *reader) concatenation(o op.Op, parts []algebra.Array) algebra.Array {
	axis := o.Axes[0]
	var whole algebra.Array
	if len(o.Shape) > 2 {
		shape := slices.Clone(parts[0].Shape)
		shape[axis] = r.SumOfSizes(each(parts, func(part algebra.Array) *algebra.Term { return part.Shape[axis] })...)
		whole = algebra.Whole(r.Call(o.Spell(o, ""), shape, each(parts, r.Fill)...))
	} else {
		whole = r.Concatenate(parts, axis)
	}
	start := r.Number(0)
	for i, part := range parts {
		stop := r.SumOfSizes(start, part.Shape[axis])
		text := strings.TrimPrefix(r.Spell(start)+":", "0")
		if i < len(parts)-1 {
			text += r.Spell(stop)
		}
		r.selections[keyOfPlaces(o.Shape, axis, basic.Range(o.Indices[i], o.Indices[i+1]))] = r.Slice(text, start, stop, whole.Shape[axis])
		start = stop
	}
	return whole
}

// indexing reads a Take or a Spread as a product with some rows of the identity.
func (r *reader) indexing(n *G.Node, o op.Op, x algebra.Array) algebra.Array {
	axis := o.Axes[0]
	rows, known := r.selections[placesKey(n)]
	length := n.Shape()[axis]
	reversed := basic.Range(0, length)
	slices.Reverse(reversed)
	if length > 1 && length == o.Operands[0].Shape()[axis] && slices.Equal(o.Indices, reversed) {
		o.Kind, rows = op.Take, r.Selection("::-1", x.Shape[axis], x.Shape[axis]) // a reversal is its own transpose
	} else if !known {
		size := x.Shape[axis]
		if o.Kind == op.Spread {
			size = r.Count(n.Shape()[axis])
		}
		rows = r.listed(o.Indices, size)
	}
	if hasManyAxes(n) {
		return r.alongAxis(x, axis, rows, o.Kind == op.Spread)
	}
	if (o.Kind == op.Spread) == (axis == 0) {
		rows = r.Transpose(rows)
	}
	if axis == 0 {
		return r.MatMul(rows, x)
	}
	return r.MatMul(x, rows)
}

// alongAxis multiplies each vector along an axis of x by a matrix, or by its transpose.
func (r *reader) alongAxis(x algebra.Array, axis int, matrix algebra.Array, transposed bool) algebra.Array {
	rank := len(x.Shape)
	labels := [2][]int{tensors.With(basic.Range(0, rank), axis, rank), {axis, rank}}
	if transposed {
		slices.Reverse(labels[1])
	}
	shape := slices.Clone(x.Shape)
	shape[axis] = matrix.Shape[basic.OneIf(transposed)]
	return algebra.Whole(r.Call(op.SpellProduct(labels, rank), shape, r.Fill(x), r.Fill(matrix)))
}

func (r *reader) listed(places []int, size *algebra.Term) algebra.Array {
	first, count := places[0], len(places)
	switch {
	case count == 1:
		return r.Unit(r.Number(float64(first)), size)
	case slices.Equal(places, basic.Range(first, first+count)):
		return r.Slice(fmt.Sprintf("%d:%d", first, first+count), r.Number(float64(first)), r.Number(float64(first+count)), size)
	}
	return r.Selection("["+strings.Join(each(places, strconv.Itoa), ", ")+"]", r.Count(count), size)
}
