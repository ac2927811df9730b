package array

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// MatMul returns the matrix product a @ b. As in NumPy, the last two axes hold the matrices and
// any others broadcast, while a vector serves as a row on the left and as a column on the right.
func MatMul(a, b *G.Node) *G.Node {
	left, right := a.Shape(), b.Shape()
	if len(left) == 0 || len(right) == 0 || left[len(left)-1] != right[max(0, len(right)-2)] {
		op.Refuse("cannot multiply the shapes %v and %v: the first's last length must be the second's number of rows", left, right)
	}
	subscripts := [2][2]string{{"k,k->", "k,...kj->...j"}, {"...ik,k->...i", "...ik,...kj->...ij"}}
	return Einsum(subscripts[min(len(left)-1, 1)][min(len(right)-1, 1)], a, b)
}

// Outer returns the matrix of the product of each element of a with each of b.
func Outer(a, b *G.Node) *G.Node { return Einsum("i,j->ij", Ravel(a), Ravel(b)) }

// Diag returns a diagonal matrix for each vector on the last axis of x.
func Diag(x *G.Node) *G.Node {
	last := axisOf(x, -1)
	n := x.Shape()[last]
	return op.Keep.Of(Eye(x, n, n), op.Stretched(x, append(x.Shape(), n), []int{last}))
}

// Diagonal returns that of each matrix on the last two axes of x.
func Diagonal(x *G.Node) *G.Node { return diagonalOf(x, axisOf(x, -2), axisOf(x, -1)) }

// diagonalOf keeps the elements that have one index on two axes, of which it removes the longer.
func diagonalOf(x *G.Node, first, second int) *G.Node {
	shape, longer := x.Shape(), second
	if shape[first] > shape[second] {
		longer = first
	}
	others := tensors.Without(basic.Range(0, len(shape)), []int{first, second})
	return Sum(op.Keep.Of(op.Stretched(Eye(x, shape[first], shape[second]), shape, others), x), longer)
}

// Trace returns the sum of each [Diagonal].
func Trace(x *G.Node) *G.Node {
	shape := x.Shape()[axisOf(x, -2):]
	return Sum(op.Keep.Of(Eye(x, shape[0], shape[1]), x), -2, -1)
}

// Det returns the determinant of each square matrix on the last two axes of x. Its two
// derivatives are right at singular matrices too.
func Det(x *G.Node) *G.Node { return factored(op.Det, batchOf(x), x) }

// SlogDet returns the sign of each determinant, and the logarithm of its absolute value.
func SlogDet(x *G.Node) (sign, logarithm *G.Node) {
	return factored(op.DetSign, batchOf(x), x), factored(op.LogDet, batchOf(x), x)
}

// Inv returns the inverse of each square matrix on the last two axes of x, or NaN for a singular one.
func Inv(x *G.Node) *G.Node {
	batchOf(x)
	return factored(op.Inverse, x.Shape(), x)
}

// Solve returns MatMul(Inv(a), b), with more accuracy.
func Solve(a, b *G.Node) *G.Node {
	batch, right := batchOf(a), b.Shape()
	n := a.Shape()[len(batch)]
	switch {
	case len(right) == 0 || right[max(0, len(right)-2)] != n:
		op.Refuse("cannot solve with the shapes %v and %v: the second must have %d rows", a.Shape(), right, n)
	case len(right) == 1:
		return Squeeze(Solve(a, ExpandDims(b, -1)), -1)
	}
	batch, ok := tensors.Broadcast(batch, right[:len(right)-2])
	if !ok {
		op.Refuse("cannot solve with the shapes %v and %v: their axes before the last two must broadcast", a.Shape(), right)
	}
	shape := slices.Concat(batch, right[len(right)-2:])
	return factored(op.Solve, shape, op.BroadcastTo(a, slices.Concat(batch, []int{n, n})), op.BroadcastTo(b, shape))
}

// batchOf returns the shape of x without its last two axes, which must hold square matrices.
func batchOf(x *G.Node) []int {
	shape := x.Shape()
	if last := len(shape) - 1; last < 1 || shape[last] != shape[last-1] {
		op.Refuse("the shape %v is not that of a square matrix: make its last two lengths equal", shape)
	}
	return shape[:len(shape)-2]
}

func factored(kind *op.Kind, shape []int, operands ...*G.Node) *G.Node {
	return op.Op{Kind: kind, Operands: operands, Shape: shape}.Node()
}
