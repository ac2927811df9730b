package formula

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	G "gorgonia.org/gorgonia"
)

// everyAxis is the axis of a reduction to one number.
const everyAxis = -1

// axis returns the axis of x that an option names, or everyAxis.
func (b *builder) axis(x, option *expr) int {
	if option.isNone() {
		return everyAxis
	}
	axes := each(unpacked(option), func(item *expr) int {
		axis := b.integer(item, "an axis")
		if axis < -len(x.shape) || axis >= len(x.shape) {
			panic(b.shapeErrorf("%s %s, so it has no axis %d", b.quote(x), x.shape.predicate(), axis))
		}
		return (axis + len(x.shape)) % len(x.shape)
	})
	switch {
	case len(axes) == 1 && len(x.shape) == 2:
		return axes[0]
	case len(axes) == 1, len(axes) == 2 && axes[0] != axes[1]:
		return everyAxis
	}
	panic(b.errorAt(option, "name each axis once, as in axis=0"))
}

// without returns the shape that is left by a reduction.
func (s shape) without(axis int) shape {
	if axis == everyAxis {
		return nil
	}
	return shape{s[1-axis]}
}

// restore gives the result of a reduction of x its axes back, with length 1.
func (b *builder) restore(result, x *expr, axis int) *expr {
	if axis == everyAxis {
		return b.reshape(result, slices.Repeat(shape{unit}, len(x.shape)))
	}
	return b.reshape(result, x.shape.with(axis, unit))
}

// against is like restore, for a result that need only broadcast against x.
func (b *builder) against(result, x *expr, axis int) *expr {
	if axis == everyAxis {
		return result
	}
	return b.restore(result, x, axis)
}

type reducer func(b *builder, x *expr, axis int) *expr

func reduction(r reducer) function {
	return function{signature: reducing, define: func(b *builder, args ...*expr) *expr { return b.reduce(r, args[0], args[1], args[2]) }}
}

func (b *builder) reduce(r reducer, x, axisOption, keepDims *expr) *expr {
	axis := b.axis(x, axisOption)
	result := r(b, x, axis)
	if b.scalar(keepDims, "keepdims") != 0 {
		return b.restore(result, x, axis)
	}
	return result
}

// along returns a primitive that applies f to each line of x along the axis.
func (b *builder) along(x *expr, axis int, op func(*G.Node, ...int) (*G.Node, error), f func([]float64) float64) *expr {
	emit := func(_ *emitter, n ...*G.Node) *G.Node {
		if axis == everyAxis {
			return G.Must(op(n[0]))
		}
		return G.Must(op(n[0], axis))
	}
	compute := func(values ...[]float64) []float64 {
		lines := values[0]
		if axis == everyAxis {
			return []float64{f(lines)}
		}
		if axis == 0 {
			lines = transposeValues(lines, x.shape)
		}
		return each(slices.Collect(slices.Chunk(lines, x.shape[axis].n)), f)
	}
	return b.primitive(expr{shape: x.shape.without(axis), emit: emit, compute: compute}, x)
}

// elements returns how many x has along the axis.
func (b *builder) elements(x *expr, axis int) *expr {
	switch {
	case axis != everyAxis:
		return b.length(x.shape[axis])
	case len(x.shape.squeezed()) == 2:
		return b.call("*", b.length(x.shape[0]), b.length(x.shape[1]))
	}
	return b.length(append(x.shape.squeezed(), unit)[0])
}

func total(b *builder, x *expr, axis int) *expr { return b.along(x, axis, G.Sum, floats.Sum) }

func mean(b *builder, x *expr, axis int) *expr {
	return b.along(x, axis, G.Mean, func(line []float64) float64 { return floats.Sum(line) / float64(len(line)) })
}

// plainMax is gorgonia's Max, which gives each tie the whole gradient.
func plainMax(b *builder, x *expr, axis int) *expr { return b.along(x, axis, G.Max, slices.Max) }

// largest shares the gradient evenly between ties.
func largest(b *builder, x *expr, axis int) *expr {
	if x.differentiable {
		ties := total(b, b.compare("==", x, b.against(plainMax(b, x, axis), x, axis)), axis)
		x = b.apply(gate, b.against(b.apply(over, b.number(1), ties), x, axis), x)
	}
	return asBoolean(plainMax(b, x, axis), x.boolean)
}

func smallest(b *builder, x *expr, axis int) *expr {
	return asBoolean(b.apply(negated, largest(b, b.apply(negated, x), axis)), x.boolean)
}

// productAlong multiplies halves until one is left. With no division in them, its
// derivatives are right where a factor is 0.
func productAlong(b *builder, x *expr, axis int) *expr {
	if b.plainProducts {
		return b.call("exp", total(b, functions["log"].define(b, x), axis))
	}
	result := x.shape.without(axis)
	if axis == everyAxis {
		x, axis = b.call("ravel", x), 0
	}
	var odd []*expr
	for n := x.shape[axis].n; n > 1; n /= 2 {
		if n%2 == 1 {
			odd = append(odd, b.take(x, axis, []int{n - 1}))
		}
		x = b.call("*", b.take(x, axis, steps(0, n/2, 1)), b.take(x, axis, steps(n/2, n/2, 1)))
	}
	for _, factor := range odd {
		x = b.call("*", x, factor)
	}
	return asBoolean(b.reshape(x, result), false)
}

// shifted returns x less its largest element along the axis, and that element.
func (b *builder) shifted(x *expr, axis int) (lowered, shift *expr) {
	shift = b.apply(offset, plainMax(b, x, axis))
	return b.apply(minus, x, b.against(shift, x, axis)), shift
}

func logSumExp(b *builder, x *expr, axis int) *expr {
	lowered, shift := b.shifted(x, axis)
	return b.apply(plus, shift, b.call("log", total(b, b.call("exp", lowered), axis)))
}

// softmaxAxis refuses to guess: SciPy would take a whole matrix, and JAX its rows.
func (b *builder) softmaxAxis(x, option *expr) int {
	switch {
	case !option.isWord("unsaid"):
		return b.axis(x, option)
	case len(x.shape.squeezed()) == 2, len(x.shape) == 2 && x.shape[1] == unit:
		panic(b.at.Errorf("libraries differ on the softmax of a matrix: add axis=1 for each row, or axis=0 for each column"))
	}
	return everyAxis
}

func softmax(b *builder, args ...*expr) *expr {
	x, axis := args[0], b.softmaxAxis(args[0], args[1])
	lowered, _ := b.shifted(x, axis)
	odds := b.call("exp", lowered)
	return b.apply(over, odds, b.against(total(b, odds, axis), x, axis))
}

func logSoftmax(b *builder, args ...*expr) *expr {
	x, axis := args[0], b.softmaxAxis(args[0], args[1])
	lowered, _ := b.shifted(x, axis)
	return b.apply(minus, lowered, b.against(b.call("log", total(b, b.call("exp", lowered), axis)), x, axis))
}

func variance(b *builder, args ...*expr) *expr {
	ddof := args[3]
	return b.reduce(func(b *builder, x *expr, axis int) *expr {
		squares := b.apply(squared, b.apply(minus, x, b.against(mean(b, x, axis), x, axis)))
		if b.scalar(ddof, "ddof") == 0 {
			return mean(b, squares, axis)
		}
		freedom := b.call("-", b.elements(x, axis), ddof)
		if b.scalar(freedom, "ddof") < 0 {
			panic(b.errorAt(ddof, "ddof is more than the number of elements: make it 0 or 1"))
		}
		return b.apply(over, total(b, squares, axis), freedom)
	}, args[0], args[1], args[2])
}

func deviation(b *builder, args ...*expr) *expr { return b.root(b.call("var", args...)) }

func isEuclidean(order *expr) bool { return order.isNone() || order.is(2) || order.isWord("'fro'") }

func norm(b *builder, args ...*expr) *expr {
	order := args[1]
	return b.reduce(func(b *builder, x *expr, axis int) *expr {
		switch ofMatrix := axis == everyAxis && len(x.shape) == 2; {
		case order.isNone():
		case order.isWord("'fro'") && !ofMatrix:
			panic(b.wrongShape(x, "a whole matrix"))
		case !order.isWord("'fro'") && (ofMatrix || len(x.shape) == 0): // NumPy's norms of a matrix are something else
			panic(b.wrongShape(x, "a vector"))
		}
		if isEuclidean(order) {
			return b.root(total(b, b.apply(squared, x), axis))
		}
		sizes := b.call("abs", b.call("float", x))
		switch p := b.scalar(order, "a norm's order"); {
		case p == 1:
			return total(b, sizes, axis)
		case math.IsInf(p, 1):
			return largest(b, sizes, axis)
		}
		panic(b.errorAt(order, "a norm's order must be 1, 2 or inf: for another, write sum(abs(x)**p)**(1/p)"))
	}, args[0], args[2], args[3])
}
