package formula

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/internal/ops"
	"github.com/descent/descent/graph/kernel"
)

// asTransposed views numbers that lie row by row as package kernel does, which
// takes them for the transpose.
func asTransposed(values []float64, s shape) *kernel.Matrix {
	m := s.matrix()
	return &kernel.Matrix{Data: values, Rows: m[1].n, Cols: m[0].n, Stride: m[1].n}
}

func transposeValues(values []float64, s shape) []float64 {
	result := make([]float64, len(values))
	kernel.Transpose(asTransposed(result, s.transposed()), asTransposed(values, s))
	return result
}

func (b *builder) transpose(x *expr) *expr {
	if len(x.shape) < 2 {
		return x
	}
	return b.primitive(expr{
		shape: x.shape.transposed(), facts: facts{boolean: x.boolean},
		emit:    func(_ *emitter, n ...*G.Node) *G.Node { return G.Must(G.Transpose(n[0])) },
		compute: func(values ...[]float64) []float64 { return transposeValues(values[0], x.shape) },
	}, x)
}

func dot(b *builder, args ...*expr) *expr {
	if args[0].isScalar() || args[1].isScalar() {
		return b.call("*", args...)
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

func matMul(b *builder, args ...*expr) *expr {
	x, y := args[0], args[1]
	s, ok := product(x.shape, y.shape)
	switch {
	case !ok:
		panic(b.mismatch("@", x, y))
	case x.boolean && y.boolean:
		panic(b.at.Errorf("NumPy does not count with two conditions: write 1.0 * before the first, in parentheses"))
	case diagonalOf(y) != nil: // it may be N×N
		return b.apply(times, x, diagonalOf(y))
	case diagonalOf(x) != nil && len(y.shape) == 1:
		return b.apply(times, diagonalOf(x), y)
	case diagonalOf(x) != nil:
		return b.apply(times, b.reshape(diagonalOf(x), shape{x.shape[0], unit}), y)
	case x.function == "transpose" && len(x.shape) == 2 && len(y.shape) == 1:
		x, y = y, x.args[0] // X.T @ r is r @ X, with nothing to transpose
	}
	compute := func(values ...[]float64) []float64 {
		result, left := make([]float64, int(s.count())), asTransposed(values[0], x.shape)
		if len(values[1]) == left.Rows {
			kernel.DotsAdd(kernel.Column(result), left, kernel.Column(values[1]))
		} else {
			kernel.Mul(asTransposed(result, s), asTransposed(values[1], y.shape), left)
		}
		return result
	}
	emit := func(_ *emitter, n ...*G.Node) *G.Node { return G.Must(G.Mul(n[0], n[1])) }
	return b.primitive(expr{shape: s, emit: emit, compute: compute}, x, y)
}

func diagonal(b *builder, args ...*expr) *expr {
	switch x := args[0]; len(x.shape) {
	case 1:
		return asBoolean(b.apply(keep, b.identity(x.shape[0], x.shape[0]), x), x.boolean)
	case 2:
		longer := 1
		if x.shape[0].n > x.shape[1].n {
			longer = 0
		}
		return asBoolean(total(b, b.apply(keep, b.identity(x.shape[0], x.shape[1]), x), longer), x.boolean)
	}
	panic(b.wrongShape(args[0], "a vector or a matrix"))
}

func trace(b *builder, args ...*expr) *expr {
	x := args[0]
	if len(x.shape) != 2 {
		panic(b.wrongShape(x, "a matrix"))
	}
	return total(b, b.apply(keep, b.identity(x.shape[0], x.shape[1]), x), everyAxis)
}

// order returns the number of rows of a square matrix that is to be factored.
func (b *builder) order(x *expr) int {
	if len(x.shape) != 2 || !x.shape[0].fits(x.shape[1]) {
		panic(b.wrongShape(x, "a square matrix"))
	}
	if x.shape[0].n > maxOrder {
		panic(b.at.Errorf("%s %s, and the limit for factoring is %d rows: use a smaller matrix", b.quote(x), x.shape.predicate(), maxOrder))
	}
	return x.shape[0].n
}

// factoring returns the primitive for an op that factors its first operand.
func (b *builder) factoring(op *ops.Op, s shape, operands ...*expr) *expr {
	e := b.fromOp(op, s, operands...)
	e.fragile, e.stored = true, true
	return e
}

// ofSquare returns a function from a square matrix to a number.
func ofSquare(op func(n int) *ops.Op) function {
	return function{signature: "x", define: func(b *builder, x ...*expr) *expr { return b.factoring(op(b.order(x[0])), nil, x...) }}
}

func inverse(b *builder, x ...*expr) *expr {
	return b.factoring(ops.Inverse(b.order(x[0])), x[0].shape.transposed(), x...)
}

func solve(b *builder, args ...*expr) *expr {
	a, right, n := args[0], args[1], b.order(args[0])
	s, ok := product(a.shape.transposed(), right.shape)
	if !ok {
		panic(b.wrongShape(right, "a vector or a matrix with "+a.shape[0].String()+" rows"))
	}
	columns := right.shape
	if len(columns) == 1 {
		columns = shape{columns[0], unit}
	}
	return b.reshape(b.factoring(ops.Solve(n, columns[1].n), columns, a, b.reshape(right, columns)), s)
}
