package explain

import (
	"fmt"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/syntax"
)

// arrayOperation reads the ops that the algebra has rules for. Most of those are for vectors and matrices.
func (r *reader) arrayOperation(n *G.Node, o op.Op, args []algebra.Array) (algebra.Array, bool) {
	switch o.Kind {
	case op.Broadcast:
		return r.broadcast(o, args[0]), true
	case op.Take, op.Spread:
		return r.indexing(n, o, args[0]), true
	case op.Concat:
		return r.concatenation(o, args), true
	case op.Reshape:
		if inner := node.Decode(o.Operands[0]); inner.Kind == op.Reshape && len(inner.Shape) > 2 && slices.Equal(inner.Operands[0].Shape(), o.Shape) {
			return r.read(inner.Operands[0]), true // this one undoes it
		}
	}
	if hasManyAxes(n) || slices.ContainsFunc(o.Operands, hasManyAxes) {
		return algebra.Array{}, false
	}
	axis := algebra.AllAxes
	if len(o.Axes) == 1 && len(args) > 0 && len(args[0].Shape) == 2 {
		axis = o.Axes[0]
	}
	switch o.Kind {
	case op.Contract:
		return r.contraction(o, args[0], args[1])
	case op.Transpose:
		return r.Transpose(args[0]), true
	case op.Sum:
		return r.Sum(args[0], axis), true
	case op.Max:
		return r.Max(args[0], axis), true
	case op.Softmax, op.LogSoftmax, op.LogSumExp:
		return r.Along(o.Name, args[0], axis), true
	case op.Reshape:
		return r.reshape(n, args[0]), true
	case op.Repeat: // as gorgonia broadcasts
		if axis, from := o.Axes[0], o.Operands[0].Shape(); axis < len(from) && from[axis] == 1 {
			return r.repeat(args[0], axis, r.read(o.Like).Term), true
		}
	case op.Eye:
		return r.identity(o, each(o.Shape, r.Count)), true
	case op.Inverse:
		return r.Inverse(args[0]), true
	case op.Solve:
		return r.Solve(args[0], args[1]), true
	case op.Det, op.LogDet, op.DetSign:
		return algebra.Whole(r.OfMatrix(o.Name, args[0])), true
	case op.Cofactors, op.CofactorSlope:
		return r.cofactors(args), true
	}
	return algebra.Array{}, false
}

// call reads any op as the table spells it. Its shape follows from the table's rule for axes.
func (r *reader) call(n *G.Node, o op.Op, args []algebra.Array) algebra.Array {
	shape := r.shapeOf(n)
	if o.Links != nil {
		shape = each(o.Shape, r.Count)
		if known, ok := r.knownShape(n, o); ok {
			shape = slices.Clone(known)
		}
		for i, x := range args {
			for axis, link := range o.Links(o, i) {
				if link != op.Unlinked && link < len(shape) && axis < len(x.Shape) {
					shape[link] = algebra.Broadcast(shape[link:][:1], x.Shape[axis:][:1])[0]
				}
			}
		}
	}
	if o.Kind == op.Reshape {
		r.reshaped[fmt.Sprint(o.Operands[0].Shape())] = args[0].Shape
	}
	sizes := strings.Join(each(shape, func(size *algebra.Term) string { return r.Spell(r.Length(size)) }), ", ")
	if len(shape) != 1 {
		sizes = "(" + sizes + ")"
	}
	named := *o.Kind // the name of a custom op is the user's text
	named.Name = strings.ReplaceAll(syntax.Printable(o.Name), "%s", "% s")
	o.Kind = &named
	return algebra.Whole(r.Call(o.Spell(o, sizes), shape, each(args, r.Fill)...))
}

// knownShape returns the one that was noted for n or, if n undoes a reshape, the one that the loss took away.
func (r *reader) knownShape(n *G.Node, o op.Op) (shape algebra.Shape, ok bool) {
	if call, noted := r.graph.Notes().Calls[n]; noted && len(call.Sizes) == n.Dims() {
		return each(call.Sizes, r.size), true
	}
	shape, ok = r.reshaped[fmt.Sprint(n.Shape())]
	return shape, ok && o.Kind == op.Reshape
}

// contraction reads a matrix product, an inner product or an outer one.
func (r *reader) contraction(o op.Op, x, y algebra.Array) (algebra.Array, bool) {
	left, right := o.Labels[0], o.Labels[1]
	if len(left)+len(right) != len(o.Sizes)+len(o.Axes) || len(o.Axes) > 1 { // they share an axis that is not summed, or two that are
		return x, false
	}
	if len(o.Axes) == 0 {
		return r.Outer(x, y), true
	}
	if len(left) == 2 && left[0] == o.Axes[0] {
		x = r.Transpose(x)
	}
	if len(right) == 2 && right[1] == o.Axes[0] {
		y = r.Transpose(y)
	}
	return r.MatMul(x, y), true
}

// broadcast gives x new axes of length 1, along which NumPy repeats it unasked.
func (r *reader) broadcast(o op.Op, x algebra.Array) algebra.Array {
	shape, thin := slices.Clone(x.Shape), slices.Clone(x.Shape)
	for _, axis := range o.Axes {
		shape, thin = slices.Insert(shape, axis, r.Count(o.Shape[axis])), slices.Insert(thin, axis, nil)
	}
	if o.Like != nil {
		shape = algebra.Broadcast(shape, r.read(o.Like).Shape)
	}
	switch {
	case len(x.Shape) == 0:
	case len(shape) == 2:
		x = r.Insert(x, o.Axes[0])
	case o.Axes[len(o.Axes)-1] >= len(o.Axes): // they are not all in front
		key := slices.Repeat([]string{":"}, len(shape))
		for _, axis := range o.Axes {
			key[axis] = "None"
		}
		x.Term = r.Call("%s["+strings.Join(key, ", ")+"]", thin, r.Fill(x))
	}
	return algebra.Array{Term: x.Term, Shape: shape}
}

// repeat stretches an axis of length 1.
func (r *reader) repeat(x algebra.Array, axis int, count *algebra.Term) algebra.Array {
	if len(x.Shape) == 2 && x.Shape[axis] != nil && x.Shape[1-axis] == nil {
		// A vector of length 1 became a row, and was taken for a column.
		x = r.Insert(r.Ravel(x), axis)
	}
	x.Shape = slices.Clone(x.Shape)
	if count != r.Number(1) {
		x.Shape[axis] = count
	}
	return x
}

func (r *reader) reshape(n *G.Node, x algebra.Array) algebra.Array {
	o := node.Decode(n)
	from, to := []int(o.Operands[0].Shape()), o.Shape
	r.reshaped[fmt.Sprint(o.Operands[0].Shape())] = x.Shape
	shape, known := r.knownShape(n, o)
	switch {
	case slices.Equal(from, to):
		return x
	case len(to) == 0:
		return r.Sum(x, algebra.AllAxes)
	case len(from) == 0:
		return algebra.Array{Term: x.Term, Shape: make(algebra.Shape, len(to))}
	case len(from) == 2 && slices.Contains(from, 1) && len(to) == 1:
		return r.Ravel(x)
	case len(from) == 2 && slices.Contains(from, 1) && slices.Contains(to, 1):
		return r.Transpose(x)
	case len(from) == 1 && to[0] == 1 && (to[1] != 1 || known && shape[0] == nil):
		return r.Insert(x, 0)
	case len(from) == 1 && to[1] == 1:
		return r.Insert(x, 1)
	case !known:
		shape = r.shapeOf(n)
	}
	return r.Reshape(x, shape)
}

// identity reads an Eye that has the given sizes.
func (r *reader) identity(o op.Op, shape algebra.Shape) algebra.Array {
	if o.Shape[0] == o.Shape[1] {
		return r.Eye(shape[1])
	}
	return algebra.Whole(r.Variable("eye("+r.Spell(r.Length(shape[0]))+", "+r.Spell(r.Length(shape[1]))+")", shape))
}

// cofactors reads the determinant's gradient or, if there is a direction, its Hessian times that.
func (r *reader) cofactors(args []algebra.Array) algebra.Array {
	a := args[0]
	b := r.Transpose(r.Inverse(a))
	if len(args) == 2 {
		g := args[1]
		inner := r.Sum(algebra.Array{Term: r.Mul(g.Term, b.Term), Shape: a.Shape}, algebra.AllAxes)
		b.Term = r.Sub(r.Mul(inner.Term, b.Term), r.MatMul(r.MatMul(b, r.Transpose(g)), b).Term)
	}
	b.Term = r.Mul(r.OfMatrix("det", a), b.Term)
	return b
}
