package kernel

import "slices"

// An Op is an operation on each element of one matrix, or of two, in either type.
type Op struct {
	loop32 loop[float32]
	loop64 loop[float64]
	vector [2]vectorLoop // for float32 and float64, where the processor has them
}

// A vectorLoop takes strides in bytes. Its last argument is 0, singleA or singleB.
type vectorLoop func(c, a, b *byte, rows, cols, cStride, aStride, bStride, single int)

// These mark an operand that has a single number for each column.
const singleA, singleB = 1, 2

// ops has each operation under the name that its portable and generated loops share.
var ops = namedOps()

func namedOps() map[string]*Op {
	named, loops32 := map[string]*Op{}, portableLoops[float32]()
	for name, loop64 := range portableLoops[float64]() {
		op := &Op{loops32[name], loop64, vectorLoops(name)}
		if slices.Contains(partial, name) {
			op = &Op{loop32: completed(op.vector[0], op.loop32), loop64: completed(op.vector[1], op.loop64)}
		}
		named[name] = op
	}
	return named
}

// Unary returns the operation that applies f to each element. In float32 it
// rounds f's result.
func Unary(f func(x float64) float64) *Op {
	return &Op{
		loop32: func(c, a, _ []float32) { unary(c, a, f) },
		loop64: func(c, a, _ []float64) { unary(c, a, f) },
	}
}

// Binary is [Unary] for pairs of elements.
func Binary(f func(x, y float64) float64) *Op {
	return &Op{
		loop32: func(c, a, b []float32) { binary(c, a, b, f) },
		loop64: func(c, a, b []float64) { binary(c, a, b, f) },
	}
}

// Apply is the function [Apply] for the usual type. If it were inlined in another
// package, the compiler would lose track of its operands and move them to the heap.
//
//go:noinline
func (op *Op) Apply(c, a, b *Matrix) { Apply(op, c, a, b) }

// Apply sets c = op(a, b), or c = op(a) if b is nil. An operand with one row or
// one column is repeated to c's size, and one of c's size may be c itself.
// Columns are done in order, so c's may overlap: with a stride of 0 and a = c,
// it folds all the columns of b into one.
func Apply[T Float](op *Op, c, a, b *Dense[T]) {
	if b == nil {
		b = a
	}
	rows, cols := c.Rows, c.Cols
	mustFit(a.repeatsTo(c) && b.repeatsTo(c))
	if c.empty() {
		return
	}
	single := singles(rows, a.Rows, b.Rows)
	if cols > 1 && c.Stride == rows { // one long column is faster than many short ones
		switch aFlat, bFlat := a.flatLike(c), b.flatLike(c); {
		case aFlat && bFlat:
			rows, cols = rows*cols, 1
		case aFlat && b.Rows*b.Cols == 1:
			rows, cols, single = rows*cols, 1, singleB
		case bFlat && a.Rows*a.Cols == 1:
			rows, cols, single = rows*cols, 1, singleA
		}
	}
	if single == singleA|singleB && op == Copy { // a fill is common enough for a vector form
		single = singleA
	}
	vector := op.vector[sizeOf[T]()/8]
	if vector == nil || single == singleA|singleB {
		applyLoop(loopOf[T](op), c, a, b, rows, cols)
		return
	}
	vector(c.first(), a.first(), b.first(), rows, cols, c.byteStep(), a.byteStep(), b.byteStep(), single)
}

func singles(rows, aRows, bRows int) (single int) {
	if aRows < rows {
		single = singleA
	}
	if bRows < rows {
		single |= singleB
	}
	return single
}

// applyLoop takes c to have the given size, which may join its columns into one.
func applyLoop[T Float](apply loop[T], c, a, b *Dense[T], rows, cols int) {
	column := func(m *Dense[T], j int) []T {
		if cols == 1 {
			return m.Data[:m.Rows*m.Cols]
		}
		return m.Col(min(j, m.Cols-1))
	}
	for j := range cols {
		to, x, y := column(c, j), column(a, j), column(b, j)
		if len(x) == rows || len(y) == rows {
			apply(to, x, y)
			continue
		}
		apply(to[:1], x, y)
		result := to[0]
		for i := range to {
			to[i] = result
		}
	}
}

func loopOf[T Float](op *Op) loop[T] {
	if loop, ok := any(op.loop32).(loop[T]); ok {
		return loop
	}
	return any(op.loop64).(loop[T])
}

func (m *Dense[T]) repeatsTo(c *Dense[T]) bool {
	return (m.Rows == c.Rows || m.Rows == 1) && (m.Cols == c.Cols || m.Cols == 1)
}

func (m *Dense[T]) flatLike(c *Dense[T]) bool {
	return m.Rows == c.Rows && m.Cols == c.Cols && m.Stride == m.Rows
}

// byteStep returns the distance between columns, a lone one being repeated.
func (m *Dense[T]) byteStep() int {
	if m.Cols == 1 {
		return 0
	}
	return sizeOf[T]() * m.Stride
}

// Convert writes some numbers to the start of to, in its type, and returns it.
func Convert[To, From Float](to []To, from []From) []To {
	for i, x := range from {
		to[i] = To(x)
	}
	return to
}
