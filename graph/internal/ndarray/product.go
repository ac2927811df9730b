package ndarray

import (
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tape"
	"github.com/descent/descent/graph/internal/tensors"
)

// MatMul returns a @ b.
func MatMul(a, b *Array) *Array {
	if len(a.Shape) == 0 || len(b.Shape) == 0 {
		refuse("@ needs two arrays, and one of these is a number: multiply with *")
	}
	left, right := a, b
	if len(a.Shape) == 1 {
		left = a.Get(NewAxis{})
	}
	if len(b.Shape) == 1 {
		right = b.Get(Ellipsis{}, NewAxis{})
	}
	i, j := len(left.Shape)-2, len(right.Shape)-2
	m, k, n := left.Shape[i], left.Shape[i+1], right.Shape[j+1]
	batch, ok := tensors.Broadcast(left.Shape[:i], right.Shape[:j])
	if !ok || k != right.Shape[j] {
		refuse("the shapes %s and %s do not fit a matrix product: the first must have as many columns as the second has rows", Text(a.Shape), Text(b.Shape))
	}
	shape := slices.Concat(batch, []int{m}[:min(1, len(a.Shape)-1)], []int{n}[:min(1, len(b.Shape)-1)])
	checkedSize(shape)
	left, right = left.BroadcastTo(slices.Concat(batch, []int{m, k})), right.BroadcastTo(slices.Concat(batch, []int{k, n}))
	product := a.like(a.Tape.Products(left.Cells(), right.Cells(), tensors.Size(batch), m, k, n), shape, max(Int, a.Type, b.Type))
	if product.Type == Int {
		wholeNumbers(product.memory)
	}
	if product.Torch = a.Torch || b.Torch; a.Type == Bool && b.Type == Bool {
		return product.As(Bool)
	}
	return product
}

// Einsum is NumPy's.
func Einsum(subscripts string, operands []*Array) *Array {
	ranks := make([]int, len(operands))
	for i, x := range operands {
		x.Tape.Spend(10 * len(subscripts))
		ranks[i] = len(x.Shape)
	}
	labels, result, err := tensors.ParseSubscripts(subscripts, ranks)
	if err != nil {
		refuse("the subscripts do not fit the arrays: %v", err)
	}
	all := slices.Clone(result)
	for _, label := range slices.Concat(labels...) {
		if !slices.Contains(all, label) {
			all = append(all, label)
		}
	}
	var product *Array
	for i, x := range operands {
		v := x.view(slices.Repeat([]int{1}, len(all)), make([]int, len(all))) // with an axis for each label
		for axis, label := range labels[i] {
			at := slices.Index(all, label)
			if first := slices.Index(labels[i], label); x.Shape[first] != x.Shape[axis] {
				refuse("the shape %s has no diagonal: axes with the same letter must be equally long", Text(x.Shape))
			}
			v.Shape[at], v.strides[at] = x.Shape[axis], v.strides[at]+x.strides[axis]
		}
		if i > 0 {
			v = Map(op.Mul, product, v)
		}
		product = v
	}
	if len(all) == len(result) {
		return product // of one operand, this is a view
	}
	sum := product.Sum(basic.Range(len(result), len(all)))
	if product.Type == Bool {
		return sum.As(Bool)
	}
	return sum
}

// Factored applies Inverse, Det or LogDet to the matrices on the last two axes.
func (a *Array) Factored(kind *op.Kind) *Array {
	last := len(a.Shape) - 1
	if last < 1 || a.Shape[last] != a.Shape[last-1] || a.Size() == 0 {
		refuse("the shape %s is not that of a square matrix: give one", Text(a.Shape))
	}
	shape := a.Shape[:last-1]
	if kind == op.Inverse {
		shape = a.Shape
	}
	cells := a.Cells()
	results, isNaN := a.Tape.Factored(kind, cells, a.Shape[last]), func(c tape.Cell) bool { return math.IsNaN(c.X) }
	if kind == op.Inverse && slices.ContainsFunc(results, isNaN) && !slices.ContainsFunc(cells, isNaN) {
		refuse("the matrix is singular, and so has no inverse: add a little to its diagonal")
	}
	return a.like(results, shape, Float)
}
