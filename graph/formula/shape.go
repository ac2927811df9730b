package formula

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A size is the length of an axis. Sizes are symbols, so that a formula cannot
// work by the accident that N equals d, or 1.
type size int

const (
	unit size = iota
	rows
	features
)

func (s size) String() string { return [...]string{"1", "N", "d"}[s] }

// A shape has no sizes for a number, one for a vector and two for a matrix.
type shape []size

func (s shape) transposed() shape {
	t := slices.Clone(s)
	slices.Reverse(t)
	return t
}

// matrix returns s with ones put before it, as broadcasting does.
func (s shape) matrix() shape { return append(shape{unit, unit}, s...)[len(s):] }

// broadcast returns the shape of an operation on each element of a and b.
func broadcast(a, b shape) (shape, bool) {
	s := a.matrix()
	for axis, other := range b.matrix() {
		switch {
		case s[axis] == unit:
			s[axis] = other
		case other != unit && other != s[axis]:
			return nil, false
		}
	}
	return s[2-max(len(a), len(b)):], true
}

// crossed reports whether a is a column and b a vector of the same length.
// NumPy makes a square matrix of those, which nobody means.
func crossed(a, b shape) bool {
	return len(b) == 1 && b[0] != unit && slices.Equal(a, shape{b[0], unit})
}

// product returns the shape of a @ b.
func product(a, b shape) (shape, bool) {
	if len(a) == 0 || len(b) == 0 || a[len(a)-1] != b[0] {
		return nil, false
	}
	return slices.Concat(a[:len(a)-1], b[1:]), true
}

// lengths returns the sizes of s in the data at hand.
func (b *builder) lengths(s shape) []int {
	lengths := make([]int, len(s))
	for i, size := range s {
		lengths[i] = [...]int{1, b.scope.Rows(), b.scope.Features()}[size]
	}
	return lengths
}

// describe writes s as in "1000×101", adding "(N×d)" if the numbers leave doubt.
func (b *builder) describe(s shape) string {
	if len(s) == 0 {
		return "a number"
	}
	var numbers, symbols []string
	for i, n := range b.lengths(s) {
		numbers, symbols = append(numbers, strconv.Itoa(n)), append(symbols, s[i].String())
	}
	text := strings.Join(numbers, "×")
	if n, d := b.scope.Rows(), b.scope.Features(); n == d || n == 1 || d == 1 {
		text += " (" + strings.Join(symbols, "×") + ")"
	}
	return text
}

// predicate is like describe, to follow a subject that could be of any size.
func (b *builder) predicate(s shape) string {
	if len(s) == 0 {
		return "is one number"
	}
	return "has shape " + b.describe(s)
}

// mismatch returns the error for two operands of e that do not fit together.
func (b *builder) mismatch(e *expr, x, y value) *Error {
	return e.shapeErrorf("%s is %s and %s is %s: %s",
		x.quote(), b.describe(x.shape), y.quote(), b.describe(y.shape), remedy(e, x, y))
}

// remedy looks for a small change that would make the operands fit.
func remedy(e *expr, x, y value) string {
	suggest := func(format string) string { return fmt.Sprintf("did you mean "+format+"?", x.quote(), y.quote()) }
	multiplies := func(a, b shape) bool { _, ok := product(a, b); return ok }
	switch matrix := e.op == "@" || e.op == "dot"; {
	case matrix && (len(x.shape) == 0 || len(y.shape) == 0):
		return suggest("%s * %s")
	case !matrix && (crossed(x.shape, y.shape) || crossed(y.shape, x.shape)):
		return "NumPy would make a square matrix of them, so flatten the column with .ravel()"
	case !matrix && e.op != "*":
	case multiplies(x.shape, y.shape):
		return suggest("%s @ %s")
	case multiplies(x.shape.transposed(), y.shape) && !matrix:
		return suggest("%[1]s.T @ %[2]s, or %[1]s * %[2]s[:, None]")
	case multiplies(x.shape.transposed(), y.shape):
		return suggest("%s.T @ %s")
	case multiplies(x.shape, y.shape.transposed()):
		return suggest("%s @ %s.T")
	}
	if e.op == "@" || e.op == "dot" {
		return "the last size of the one must be the first of the other"
	}
	return "working element by element needs the same sizes"
}
