package compiler

import (
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// An Array is the operand or the result of an op, with its elements in row-major order.
// It has no shape: the methods that need one are given it.
type Array struct {
	// Sole says that only one op uses the array. If it is a sum, that op may then add terms
	// to it in place of storing it.
	Sole bool

	view view
	sum  *sum // until it is stored
}

func viewed(v view) *Array { return &Array{view: v} }

func pending(s *sum) *Array { return &Array{sum: s} }

// Size returns the number of elements.
func (x *Array) Size() int {
	if x.sum != nil {
		return x.sum.size
	}
	return x.view.size()
}

// Known returns the number that x repeats, if it does.
func (x *Array) Known() (number float64, ok bool) {
	if x.view.of == nil {
		return 0, false
	}
	return x.view.known()
}

// Follow gives x the layout of another array, unless x has one or the other has none yet.
// It is for a gradient, since most of what is done with that is done with its array too.
func (x *Array) Follow(model *Array) {
	if x.sum != nil && model != nil && model.view.of != nil && model.Size() == x.Size() {
		x.sum.model = model.view
	}
}

// view returns x's numbers, and stores them if they are still a sum.
func (b *Builder) view(x *Array) view {
	if x.sum != nil {
		x.view, x.sum = b.store(x.sum), nil
	}
	v := x.view.of
	v.borrowed = v.borrowed || v.node != nil
	return x.view
}

// open reports whether x is a sum that its one user may take.
func (x *Array) open() bool { return x.Sole && x.sum != nil }

// take empties an open array, so that a second use cannot go unnoticed.
func (x *Array) take() (s *sum) {
	s, x.sum = x.sum, nil
	return s
}

// Same returns an array that has x's elements, as a reshape does.
func (b *Builder) Same(x *Array) *Array {
	if x.open() {
		return pending(x.take())
	}
	return viewed(b.view(x))
}

// Number returns an array of one element.
func (b *Builder) Number(x float64) *Array { return viewed(b.number(x)) }

// Stretch repeats an array of one element, and leaves one of the given size as it is.
func (b *Builder) Stretch(x *Array, size int) *Array { return viewed(b.stretch(b.view(x), size)) }

// Apply returns op of each pair of elements. An operand with one element is repeated.
func (b *Builder) Apply(op *kernel.Op, x, y *Array) *Array {
	if op == kernel.Plus {
		if s := b.joinSums(x, y); s != nil {
			return pending(s)
		}
	}
	return viewed(b.apply(op, b.view(x), b.view(y)))
}

// joinSums returns x + y as one sum, or nil unless one of them is a sum to add to.
func (b *Builder) joinSums(x, y *Array) *sum {
	size := max(x.Size(), y.Size())
	extensible := func(x *Array) bool { return x.open() && x.sum.size == size && x.sum.start == 0 && x.sum.factor == 0 }
	if !extensible(x) || extensible(y) && len(y.sum.terms) > len(x.sum.terms) {
		x, y = y, x
	}
	switch {
	case !extensible(x):
		return nil
	case extensible(y):
		x.sum.terms = append(x.sum.terms, y.take().terms...)
	default:
		b.add(x.sum, b.view(y))
	}
	return x.take()
}

// Unary returns op of each element.
func (b *Builder) Unary(op *kernel.Op, x *Array) *Array { return b.Apply(op, x, x) }

// Scale returns x times a number.
func (b *Builder) Scale(x *Array, factor float64) *Array { return viewed(b.scale(b.view(x), factor)) }

// Power returns xᵖ for a p that [ByMultiplying] accepts.
func (b *Builder) Power(x *Array, p float64) *Array { return viewed(b.power(b.view(x), p)) }

// Transpose puts the axes of x, which has the given shape, into another order.
func (b *Builder) Transpose(x *Array, shape, order []int) *Array {
	return viewed(b.pick(b.view(x), 0, permuted(rowMajor(shape), order)...))
}

// rowMajor returns the axes of an array that is stored row by row.
func rowMajor(shape []int) []axis {
	axes := make([]axis, len(shape))
	for i, l := range grid(shape...).spanningAll(left) {
		axes[i] = axis{l.size, l.stride[left]}
	}
	return axes
}

func permuted(axes []axis, order []int) []axis {
	ordered := make([]axis, len(order))
	for i, from := range order {
		ordered[i] = axes[from]
	}
	return ordered
}

// reducing returns the loops over a shape, for a result that lacks some of its axes.
func reducing(shape, axes []int) nest {
	return grid(shape...).spanning(result, tensors.Without(basic.Range(0, len(shape)), axes)...)
}

// Sum adds up x, which has the given shape, along some axes.
func (b *Builder) Sum(x *Array, shape, axes []int) *Array {
	return pending(b.total(reducing(shape, axes), b.view(x)))
}

// Max is like Sum, for the largest elements.
func (b *Builder) Max(x *Array, shape, axes []int) *Array {
	return pending(b.maximum(reducing(shape, axes), b.view(x)))
}

// Broadcast is the transpose of Sum. It repeats x along those axes of the shape.
func (b *Builder) Broadcast(x *Array, shape, axes []int) *Array {
	return viewed(b.pick(b.view(x), 0, reducing(shape, axes).axes(result)...))
}

// Contract multiplies x by y and adds up the products. It runs a loop for each of the
// sizes, and the labels say which loop each axis of x and of y follows. The first rank
// loops are the result's axes, and it sums over the others.
func (b *Builder) Contract(x, y *Array, labels [2][]int, sizes []int, rank int) *Array {
	loops := grid(sizes...).spanning(result, basic.Range(0, rank)...).spanning(left, labels[0]...).spanning(right, labels[1]...)
	return pending(b.multiply(loops, b.view(x), b.view(y)))
}
