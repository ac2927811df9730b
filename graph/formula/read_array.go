package formula

import (
	"fmt"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
)

// arrayOperation reads the ops that work on vectors and matrices as wholes.
func (r *reader) arrayOperation(n *G.Node, op node.Op, args []algebra.Array) (algebra.Array, bool) {
	if n.Dims() > 2 || slices.ContainsFunc(args, func(x algebra.Array) bool { return len(x.Shape) > 2 }) {
		return algebra.Array{}, false
	}
	axis := algebra.AllAxes
	if n.Dims() > 0 && len(op.Axes) > 0 {
		axis = op.Axes[0]
	}
	switch op.Kind {
	case node.MatMul, node.Dot:
		for i, transposed := range op.Transposed {
			if transposed {
				args[i] = r.Transpose(args[i])
			}
		}
		return r.MatMul(args[0], args[1]), true
	case node.Outer:
		return r.Outer(args[0], args[1]), true
	case node.Transpose:
		return r.Transpose(args[0]), true
	case node.Sum:
		return r.Sum(args[0], axis), true
	case node.Max:
		return r.Max(args[0], axis), true
	case node.Take, node.Spread:
		return r.indexing(n, op, args[0]), true
	case node.Matrix:
		return r.matrixFunction(op.Function, args), true
	case node.Repeat:
		if axis, from := op.Axes[0], op.Operands[0].Shape(); axis < len(from) && from[axis] == 1 {
			return r.repeat(args[0], axis, args[1].Term), true
		}
	case node.Reshape:
		return r.reshape(n, args[0]), true
	}
	return algebra.Array{}, false
}

// repeat stretches an axis of length 1, which broadcasting does unasked.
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
	from, to := []int(node.Operands(n)[0].Shape()), []int(n.Shape())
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
	case len(from) == 1 && to[1] == 1:
		return r.Insert(x, 1)
	case len(from) == 1 && to[0] == 1:
		return r.Insert(x, 0)
	}
	// A gradient is given back the shape that the loss took away.
	r.reshaped[fmt.Sprint(from)] = x.Shape
	shape, known := r.reshaped[fmt.Sprint(to)]
	if !known {
		shape = r.shapeOf(n)
	}
	return r.Reshape(x, shape)
}

// matrixFunction reads a function of a whole square matrix.
func (r *reader) matrixFunction(name string, args []algebra.Array) algebra.Array {
	a := args[0]
	switch name {
	case "inv":
		return r.Inverse(a)
	case "solve":
		return r.Solve(a, args[1])
	case "cofactors", "cofactorSlope":
		b := r.Transpose(r.Inverse(a))
		if name == "cofactorSlope" {
			g := args[1]
			inner := r.Sum(algebra.Array{Term: r.Mul(g.Term, b.Term), Shape: a.Shape}, algebra.AllAxes)
			b.Term = r.Sub(r.Mul(inner.Term, b.Term), r.MatMul(r.MatMul(b, r.Transpose(g)), b).Term)
		}
		b.Term = r.Mul(r.OfMatrix("det", a), b.Term)
		return b
	}
	return algebra.Whole(r.OfMatrix(name, a))
}
