package formula

import (
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tensors"
)

// permute returns x with its axes in the given order.
func (b *builder) permute(x *expr, order []int) *expr {
	if slices.IsSorted(order) {
		return x
	}
	s := each(order, func(axis int) size { return x.shape[axis] })
	e := b.derived(s, func(n ...*G.Node) *G.Node { return array.Transpose(n[0], order...) }, x)
	e.boolean = x.boolean
	return e
}

// transpose reverses the axes of x.
func (b *builder) transpose(x *expr) *expr {
	return b.permute(x, steps(len(x.shape)-1, len(x.shape), -1))
}

func transpose(b *builder, args ...*expr) *expr {
	x := args[0]
	if args[1].isNone() {
		return b.transpose(x)
	}
	order := b.axesAmong(len(x.shape), x, args[1])
	if len(order) != len(x.shape) {
		panic(b.shapeErrorf("%s %s: name each of its axes once, or exchange two with swapaxes", b.quote(x), x.shape.predicate()))
	}
	return b.permute(x, order)
}

func swapAxes(b *builder, args ...*expr) *expr {
	x := args[0]
	order, i, j := basic.Range(0, len(x.shape)), b.axis(x, args[1]), b.axis(x, args[2])
	order[i], order[j] = j, i
	return b.permute(x, order)
}

func dot(b *builder, args ...*expr) *expr {
	switch {
	case args[0].isScalar() || args[1].isScalar():
		return b.call("*", args...)
	case len(args[1].shape) > 2:
		panic(b.at.Errorf("past two axes, NumPy's dot is not the product of each pair of matrices: write @ for that, or einsum"))
	}
	return b.call("@", args...)
}

// diagonalOf returns v if e is diag(v), and otherwise nil.
func diagonalOf(e *expr) *expr {
	if e.function == "diag" && len(e.shape) == 2 {
		return e.args[0]
	}
	return nil
}

func (b *builder) refuseTwoConditions(factors ...*expr) {
	if !slices.ContainsFunc(factors, func(x *expr) bool { return !x.boolean }) {
		panic(b.at.Errorf("NumPy does not count with two conditions: write 1.0 * before the first, in parentheses"))
	}
}

func matMul(b *builder, args ...*expr) *expr {
	x, y := args[0], args[1]
	s, ok := product(x.shape, y.shape)
	if !ok {
		panic(b.mismatch("@", x, y))
	}
	switch b.refuseTwoConditions(x, y); {
	case diagonalOf(y) != nil: // it may be N×N
		return b.apply(op.Mul, x, diagonalOf(y))
	case diagonalOf(x) != nil && len(y.shape) == 1:
		return b.apply(op.Mul, diagonalOf(x), y)
	case diagonalOf(x) != nil:
		return b.apply(op.Mul, b.reshape(diagonalOf(x), shape{x.shape[0], unit}), y)
	case x.function == "transpose" && x.args[1].isNone() && len(x.shape) == 2 && len(y.shape) == 1:
		x, y = y, x.args[0] // X.T @ r is r @ X, with nothing to transpose
	}
	return b.derived(s, func(n ...*G.Node) *G.Node { return array.MatMul(n[0], n[1]) }, x, y)
}

func einsum(b *builder, args ...*expr) *expr {
	subscripts, isText := strings.CutPrefix(args[0].text, "'")
	if !isText {
		panic(b.errorAt(args[0], "the subscripts come first, in quotes: write einsum('ij,j->i', A, x)"))
	}
	subscripts = strings.TrimSuffix(subscripts, "'")
	factors := b.parts(b.sequence(tuple, unpacked(args[1])...))
	b.refuseTwoConditions(factors...)
	labels, result, err := tensors.ParseSubscripts(subscripts, each(factors, func(x *expr) int { return len(x.shape) }))
	if err != nil {
		panic(syntax.OfKind(ErrShape, b.errorAt(args[0], "these subscripts do not suit the arrays: %v", err)))
	}
	sizes := map[int]shape{}
	for i, x := range factors {
		for axis, label := range labels[i] {
			var ok bool
			sizes[label], ok = broadcast(sizes[label], x.shape[axis:][:1])
			if !ok || !x.shape[axis].fits(x.shape[slices.Index(labels[i], label)]) {
				panic(b.shapeErrorf("%s %s, and its axis %d differs from another with the same subscript: give those one size", b.quote(x), x.shape.predicate(), axis))
			}
		}
	}
	b.checkAxes(len(sizes))
	f := func(n ...*G.Node) *G.Node { return array.Einsum(subscripts, n...) }
	if len(factors) > 2 { // only the last product is checked with the others of the formula
		for _, n := range node.Sorted(node.Children(f(each(factors, (*expr).standIn)...))...) {
			if s := shapeOfLengths(n.Shape()); s.count() > max(maxElements, b.dataSize) {
				panic(b.at.Errorf("this would first make an array of %s, and the limit is %d numbers: use smaller arrays", s.describe(), maxElements))
			}
		}
	}
	return b.derived(each(result, func(label int) size { return sizes[label][0] }), f, factors...)
}

// of returns the primitive for a function of one array.
func (b *builder) of(s shape, f func(*G.Node) *G.Node, x *expr) *expr {
	return b.derived(s, func(n ...*G.Node) *G.Node { return f(n[0]) }, x)
}

func diagonal(b *builder, args ...*expr) *expr {
	switch x := args[0]; len(x.shape) {
	case 1:
		return asBoolean(b.of(shape{x.shape[0], x.shape[0]}, array.Diag, x), x.boolean)
	case 2:
		shorter := x.shape[basic.OneIf(x.shape[0].n > x.shape[1].n)]
		return asBoolean(b.of(shape{shorter}, array.Diagonal, x), x.boolean)
	}
	panic(b.wrongShape(args[0], "a vector or a matrix"))
}

func trace(b *builder, x ...*expr) *expr {
	if len(x[0].shape) != 2 {
		panic(b.wrongShape(x[0], "a matrix"))
	}
	return b.of(nil, array.Trace, x[0])
}

// batch returns the shape of x without its last two axes, which hold square matrices to be factored.
func (b *builder) batch(x *expr) shape {
	last := len(x.shape) - 1
	if last < 1 || !x.shape[last].fits(x.shape[last-1]) {
		panic(b.wrongShape(x, "a square matrix"))
	}
	if x.shape[last].n > maxOrder {
		panic(b.at.Errorf("%s %s, and the limit for factoring is %d rows: use a smaller matrix", b.quote(x), x.shape.predicate(), maxOrder))
	}
	return x.shape[:last-1]
}

// factored marks a primitive that was just made, and factors its first operand.
func factored(e *expr) *expr {
	e.fragile, e.stored = true, true
	return e
}

func determinant(b *builder, x ...*expr) *expr { return factored(b.of(b.batch(x[0]), array.Det, x[0])) }

func detSign(b *builder, x ...*expr) *expr {
	e := factored(b.of(b.batch(x[0]), func(n *G.Node) *G.Node { sign, _ := array.SlogDet(n); return sign }, x[0]))
	e.differentiable = false
	return e
}

func logDet(b *builder, x ...*expr) *expr {
	return factored(b.of(b.batch(x[0]), func(n *G.Node) *G.Node { _, size := array.SlogDet(n); return size }, x[0]))
}

// inverseShape returns the shape of the inverse of each matrix in x.
func (b *builder) inverseShape(x *expr) shape {
	batch := b.batch(x)
	return slices.Concat(batch, x.shape[len(batch):].transposed())
}

func inverse(b *builder, x ...*expr) *expr {
	return factored(b.of(b.inverseShape(x[0]), array.Inv, x[0]))
}

func solve(b *builder, args ...*expr) *expr {
	a, right := args[0], args[1]
	s, ok := product(b.inverseShape(a), right.shape)
	if !ok {
		panic(b.wrongShape(right, "a vector or a matrix with "+a.shape[len(a.shape)-2].String()+" rows"))
	}
	return factored(b.derived(s, func(n ...*G.Node) *G.Node { return array.Solve(n[0], n[1]) }, a, right))
}
