package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/tensors"
)

// The functions here make arrays, join them and change their shapes.

func ones(b *builder, args ...*expr) *expr {
	items := unpacked(args[0])
	b.checkAxes(len(items))
	return b.ones(each(items, b.size))
}

func (b *builder) ones(s shape) *expr {
	switch len(s) {
	case 0:
		return b.number(1)
	case 1:
		return b.constant(fmt.Sprintf("ones(%v)", s[0]), s, func(int) float64 { return 1 })
	}
	return b.apply(op.Mul, b.reshape(b.ones(s[:1]), s.collapsed(basic.Range(1, len(s)))), b.ones(s[1:]))
}

// like returns the function that fills an array of another's shape and type.
func like(filler string) function {
	return function{signature: "x, dtype=None", define: func(b *builder, args ...*expr) *expr {
		filled := asBoolean(b.call(filler, b.call("shape", args[0])), args[0].boolean)
		return b.call("array", filled, args[1])
	}}
}

func eye(b *builder, args ...*expr) *expr {
	if args[1].isNone() {
		return b.identity(b.size(args[0]), b.size(args[0]))
	}
	return b.identity(b.size(args[0]), b.size(args[1]))
}

func (b *builder) identity(rows, cols size) *expr {
	name := "eye(" + strings.Join(slices.Compact(shape{rows, cols}.symbols()), ", ") + ")"
	return b.constant(name, shape{rows, cols}, func(i int) float64 { return float64(basic.OneIf(i/cols.n == i%cols.n)) })
}

func arange(b *builder, args ...*expr) *expr {
	first, last := args[0], args[1]
	if last.isNone() {
		first, last = b.number(0), first
	}
	start, stop, step := b.scalar(first, "the start"), b.scalar(last, "the end"), b.scalar(args[2], "the step")
	count := math.Ceil((stop - start) / step)
	if !(1 <= count && count <= maxElements) {
		panic(b.at.Errorf("this range has %v numbers: it must have at least 1, and the limit is %d", max(count, 0), maxElements))
	}
	length, name := size{n: int(count)}, fmt.Sprintf("arange(%v, %v, %v)", start, stop, step)
	if start == 0 && step == 1 {
		if last.length != nil {
			length = *last.length
		}
		name = fmt.Sprintf("arange(%v)", length)
	}
	return b.constant(name, shape{length}, func(i int) float64 { return start + float64(i)*step })
}

func newArray(b *builder, args ...*expr) *expr {
	x := args[0]
	if x.isSequence() {
		x = b.fromItems(x)
	}
	if args[1].isNone() {
		return b.array(x)
	}
	return b.call("astype", x, args[1])
}

// fromItems makes one constant of plain numbers, and otherwise stacks the items.
func (b *builder) fromItems(items *expr) *expr {
	parts := b.parts(items)
	if slices.ContainsFunc(parts, func(x *expr) bool { return x.number == nil || x.boolean }) {
		return stack(b, items, b.number(0))
	}
	name := "array([" + strings.Join(each(parts, func(x *expr) string { return formatNumber(*x.number) }), ", ") + "])"
	e := b.constant(name, shape{{n: len(parts)}}, func(i int) float64 { return *parts[i].number })
	return marked(e, func(f *facts) { f.fragile = items.fragile })
}

// parts returns the arrays in a list.
func (b *builder) parts(items *expr) []*expr {
	if !items.isSequence() || len(items.items) == 0 {
		panic(b.errorAt(items, "a list of one or more arrays must come here, as in [a, b]"))
	}
	return each(items.items, b.array)
}

func stack(b *builder, args ...*expr) *expr {
	parts := b.parts(args[0])
	for _, part := range parts {
		if !part.shape.fits(parts[0].shape) {
			panic(b.mismatch("stack", parts[0], part))
		}
	}
	b.integer(args[1], "the axis")
	parts = each(parts, func(x *expr) *expr { return expandDims(b, x, args[1]) })
	return concatenate(b, b.sequence(list, parts...), args[1])
}

func concatenate(b *builder, args ...*expr) *expr {
	parts := b.parts(args[0])
	first := parts[0]
	axis, length := b.axis(first, args[1]), 0
	for _, part := range parts {
		if len(part.shape) != len(first.shape) || !part.shape.with(axis, unit).fits(first.shape.with(axis, unit)) {
			panic(b.mismatch("concatenate", first, part))
		}
		length += part.shape[axis].n
		b.checkLength(float64(length))
	}
	b.countIndices(length)
	joined := b.derived(first.shape.with(axis, size{n: length}), func(n ...*G.Node) *G.Node { return array.Concat(axis, n...) }, parts...)
	joined.stored = axis == 0
	return asBoolean(joined, !slices.ContainsFunc(parts, func(x *expr) bool { return !x.boolean }))
}

func (b *builder) checkLength(n float64) {
	if n > maxElements {
		panic(b.at.Errorf("this would have %.0f numbers along an axis, and the limit is %d: use smaller arrays", n, maxElements))
	}
}

// steps returns so many indices from start on.
func steps(start, count, step int) []int {
	indices := make([]int, count)
	for i := range indices {
		indices[i] = start + i*step
	}
	return indices
}

// take returns x at the indices along an axis.
func (b *builder) take(x *expr, axis int, indices []int) *expr {
	b.countIndices(len(indices))
	e := b.of(x.shape.with(axis, size{n: len(indices)}), func(n *G.Node) *G.Node { return array.Take(n, axis, indices...) }, x)
	e.stored = axis == 0
	return e
}

// spread puts x at the indices along an axis of zeros of the given length.
func (b *builder) spread(x *expr, axis int, indices []int, length size) *expr {
	b.countIndices(len(indices))
	e := b.of(x.shape.with(axis, length), func(n *G.Node) *G.Node { return op.SpreadOut(n, axis, indices, length.n) }, x)
	e.stored = axis == 0
	return e
}

// countIndices counts indices, which are the only memory that an expr holds.
func (b *builder) countIndices(indices int) {
	b.indices += indices
	if b.indices > maxElements {
		panic(b.at.Errorf("the formula's indices and slices pick more than %d places, which is the limit: use smaller arrays", maxElements))
	}
}

func (b *builder) reshape(x *expr, s shape) *expr {
	if slices.Equal(x.shape, s) {
		return x
	}
	b.checkAxes(len(s))
	e := b.of(s, func(n *G.Node) *G.Node { return array.Reshape(n, s.lengths()...) }, x)
	e.boolean, e.stored = x.boolean, !s.squeezed().fits(x.shape.squeezed()) && (!s.isTiled() || !x.shape.isTiled())
	return e
}

func reshape(b *builder, args ...*expr) *expr {
	x, items := args[0], unpacked(args[1])
	b.checkAxes(len(items))
	s, free := slices.Repeat(shape{unit}, len(items)), slices.IndexFunc(items, func(item *expr) bool { return item.is(-1) })
	for i, item := range items {
		if i != free {
			s[i] = b.size(item)
		}
	}
	if free >= 0 {
		s[free] = b.remaining(x.shape, s)
	}
	if s.count() != x.shape.count() {
		panic(b.shapeErrorf("%s %s, which does not fill this shape: give sizes with the same product, or -1 for one", b.quote(x), x.shape.predicate()))
	}
	return b.reshape(x, s)
}

// remaining returns the size that a -1 stands for, beside the others of a new shape.
func (b *builder) remaining(old, others shape) size {
	left := old.squeezed()
	for _, other := range others.squeezed() {
		if i := slices.IndexFunc(left, other.fits); i >= 0 {
			left = slices.Delete(left, i, i+1)
		}
	}
	n := math.Floor(old.count() / others.count())
	if len(left) == 1 && float64(left[0].n) == n {
		return left[0]
	}
	b.checkLength(n)
	return size{n: int(n)}
}

func expandDims(b *builder, args ...*expr) *expr {
	x, s := args[0], slices.Clone(args[0].shape)
	for _, axis := range slices.Sorted(slices.Values(b.axesAmong(len(s)+len(unpacked(args[1])), x, args[1]))) {
		s = slices.Insert(s, axis, unit)
	}
	return b.reshape(x, s)
}

func squeeze(b *builder, args ...*expr) *expr {
	x := args[0]
	if args[1].isNone() {
		return b.reshape(x, x.shape.squeezed())
	}
	axes := b.axes(x, args[1])
	if !slices.Equal(x.shape, x.shape.collapsed(axes)) {
		panic(b.shapeErrorf("%s %s: name only axes of length 1", b.quote(x), x.shape.predicate()))
	}
	return b.reshape(x, tensors.Without(x.shape, axes))
}

func broadcastTo(b *builder, args ...*expr) *expr {
	x, filler := args[0], ones(b, args[1])
	if filled, ok := broadcast(filler.shape, x.shape); !ok || !filled.fits(filler.shape) {
		panic(b.wrongShape(x, "one number, or fit "+filler.shape.describe()))
	}
	return asBoolean(b.apply(op.Mul, x, filler), x.boolean)
}
