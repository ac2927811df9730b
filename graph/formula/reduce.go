package formula

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// axis returns the axis of x that an option names.
func (b *builder) axis(x, option *expr) int { return b.axisAmong(len(x.shape), x, option) }

// axisAmong is like axis, for a result that has the given number of axes.
func (b *builder) axisAmong(rank int, x, option *expr) int {
	axis := b.integer(option, "an axis")
	switch {
	case -rank <= axis && axis < rank:
		return (axis + rank) % rank
	case rank > len(x.shape):
		panic(b.shapeErrorf("%s %s, so it cannot have a new axis %d", b.quote(x), x.shape.predicate(), axis))
	}
	panic(b.shapeErrorf("%s %s, so it has no axis %d", b.quote(x), x.shape.predicate(), axis))
}

// axesAmong is like axisAmong, for an option that may name several.
func (b *builder) axesAmong(rank int, x, option *expr) []int {
	axes := each(unpacked(option), func(item *expr) int { return b.axisAmong(rank, x, item) })
	if len(axes) == 0 || hasRepeats(axes) {
		panic(b.errorAt(option, "name each axis once, as in axis=0"))
	}
	return axes
}

// axes returns those of x that an option names, in ascending order. None names all.
func (b *builder) axes(x, option *expr) []int {
	if option.isNone() {
		return basic.Range(0, len(x.shape))
	}
	return slices.Sorted(slices.Values(b.axesAmong(len(x.shape), x, option)))
}

// A reducer removes some axes of x.
type reducer func(b *builder, x *expr, axes []int) *expr

func reduction(r reducer) function {
	return function{signature: reducing, define: func(b *builder, args ...*expr) *expr { return b.reduce(r, args[0], args[1], args[2]) }}
}

func (b *builder) reduce(r reducer, x, axisOption, keepDims *expr) *expr {
	axes := b.axes(x, axisOption)
	result := r(b, x, axes)
	if b.scalar(keepDims, "keepdims") != 0 {
		return b.reshape(result, x.shape.collapsed(axes))
	}
	return result
}

// along returns the primitive for one of package array's reductions.
func (b *builder) along(f func(*G.Node, ...int) *G.Node, x *expr, axes ...int) *expr {
	return b.derived(tensors.Without(x.shape, axes), func(n ...*G.Node) *G.Node { return f(n[0], axes...) }, x)
}

// plainly is the reducer for one that is finite wherever its operand is.
func plainly(f func(*G.Node, ...int) *G.Node) reducer {
	return func(b *builder, x *expr, axes []int) *expr { return b.along(f, x, axes...) }
}

// choosing is like plainly, for one that picks an element.
func choosing(f func(*G.Node, ...int) *G.Node) reducer {
	return func(b *builder, x *expr, axes []int) *expr { return asBoolean(b.along(f, x, axes...), x.boolean) }
}

// asFragile marks a primitive that was just made.
func asFragile(e *expr) *expr {
	e.fragile = true
	return e
}

// elements returns how many x has along some axes.
func (b *builder) elements(x *expr, axes []int) *expr {
	count := b.number(1)
	for _, axis := range axes {
		switch length := b.length(x.shape[axis]); {
		case count.is(1):
			count = length
		case !length.is(1):
			count = b.call("*", count, length)
		}
	}
	return count
}

func productAlong(b *builder, x *expr, axes []int) *expr {
	if b.plainProducts {
		return b.call("exp", b.along(array.Sum, b.apply(op.Log, x), axes...))
	}
	for _, axis := range axes {
		b.countIndices(2 * x.shape[axis].n)
	}
	e := asFragile(b.along(array.Prod, x, axes...))
	e.stored = slices.Contains(axes, 0)
	return e
}

// normalising returns a softmax or its logarithm. It refuses to guess the axis: SciPy would take
// a whole matrix, and JAX its rows.
func normalising(kind *op.Kind) function {
	return function{signature: "x, axis=unsaid", define: func(b *builder, args ...*expr) *expr {
		x, option := args[0], args[1]
		if option.isWord("unsaid") {
			if len(x.shape.squeezed()) > 1 || len(x.shape) > 1 && x.shape[len(x.shape)-1] == unit {
				panic(b.at.Errorf("libraries differ on the softmax of a matrix: add axis=1 for each row, or axis=0 for each column"))
			}
			option = b.none()
		}
		return b.within(kind, x, b.axes(x, option))
	}}
}

// spreadBy returns the variance or the standard deviation.
func spreadBy(f func(x *G.Node, ddof float64, axes ...int) *G.Node) function {
	return function{signature: reducing + ", ddof=0", define: func(b *builder, args ...*expr) *expr {
		return b.reduce(func(b *builder, x *expr, axes []int) *expr {
			ddof := b.scalar(args[3], "ddof")
			if ddof > b.scalar(b.elements(x, axes), "ddof") {
				panic(b.errorAt(args[3], "ddof is more than the number of elements: make it 0 or 1"))
			}
			return asFragile(b.along(func(n *G.Node, axes ...int) *G.Node { return f(n, ddof, axes...) }, x, axes...))
		}, args[0], args[1], args[2])
	}}
}

func isEuclidean(order *expr) bool { return order.isNone() || order.is(2) || order.isWord("'fro'") }

func norm(b *builder, args ...*expr) *expr {
	order := args[1]
	return b.reduce(func(b *builder, x *expr, axes []int) *expr {
		switch {
		case order.isWord("'fro'") && len(axes) != 2, order.isNone() && len(axes) > 2 && !args[2].isNone():
			panic(b.wrongShape(x, "a whole matrix"))
		case !order.isNone() && !order.isWord("'fro'") && len(axes) != 1: // NumPy's norms of a matrix are something else
			panic(b.wrongShape(x, "a vector"))
		}
		p := 2.0
		if !isEuclidean(order) {
			p = b.scalar(order, "a norm's order")
		}
		if p != 1 && p != 2 && !math.IsInf(p, 1) {
			panic(b.errorAt(order, "a norm's order must be 1, 2 or inf: for another, write sum(abs(x)**p)**(1/p)"))
		}
		e := b.along(func(n *G.Node, axes ...int) *G.Node { return array.Norm(n, p, axes...) }, x, axes...)
		e.fragile = e.fragile || p == 2
		return e
	}, args[0], args[2], args[3])
}
