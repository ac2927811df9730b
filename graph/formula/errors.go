package formula

import (
	"fmt"
	"strings"

	"github.com/descent/descent/graph/internal/syntax"
)

// quote returns the text that gave e, for a message.
func (b *builder) quote(e *expr) string {
	if span, ok := b.spans[e]; ok {
		return span.Quote()
	}
	return "the argument"
}

// errorAt returns an error that points at e if that is part of the text being read.
func (b *builder) errorAt(e *expr, format string, args ...any) *Error {
	span, ok := b.spans[e]
	if !ok || span.Source != b.at.Source || span.From < b.at.From || span.To > b.at.To {
		span = b.at
	}
	return span.Errorf(format, args...)
}

func (b *builder) shapeErrorf(format string, args ...any) *Error {
	return syntax.OfKind(ErrShape, b.at.Errorf(format, args...))
}

// wrongShape returns the error for an argument that is not what it must be.
func (b *builder) wrongShape(x *expr, needed string) *Error {
	return b.shapeErrorf("%s %s, but must be %s here", b.quote(x), x.shape.predicate(), needed)
}

// mismatch returns the error for two operands that do not fit together.
func (b *builder) mismatch(op string, x, y *expr) *Error {
	left, right := b.quote(x), b.quote(y)
	cure := remedy(op, x.shape, y.shape)
	if column, transposed := strings.CutSuffix(right, ".T"); transposed && op == "@" && len(x.shape) == 1 && len(y.shape) == 1 {
		cure, right = "outer(%s, %s)", column
	}
	if strings.Contains(cure, "%") {
		cure = fmt.Sprintf("did you mean "+cure+"?", left, right)
	}
	return b.shapeErrorf("%s is %s and %s is %s: %s", left, x.shape.describe(y.shape...), b.quote(y), y.shape.describe(x.shape...), cure)
}

// remedy returns advice, or the format of a small change that makes x and y fit.
func remedy(op string, x, y shape) string {
	multiplies := func(a, b shape) bool { _, ok := product(a, b); return ok }
	switch matrix := op == "@"; {
	case matrix && (len(x) == 0 || len(y) == 0):
		return "%s * %s"
	case !matrix && crossed(x, y):
		return "NumPy would make a square matrix of them, so flatten the column with .ravel(), or make the vector a row with [None, :]"
	case op == "*" && multiplies(x, y), matrix && multiplies(x, y):
		return "%s @ %s"
	case op == "*" && len(y) == 1 && multiplies(x.transposed(), y):
		return "%[1]s.T @ %[2]s, or %[1]s * %[2]s[:, None]"
	case !matrix && len(x) == 2 && len(y) == 1 && x[0].fits(y[0]):
		return "to go row by row, keep the axis with keepdims=True or add one with [:, None]"
	case !matrix && op != "*":
	case multiplies(x.transposed(), y):
		return "%s.T @ %s"
	case multiplies(x, y.transposed()):
		return "%s @ %s.T"
	case matrix:
		return "the last size of the one must be the first of the other"
	}
	return "working element by element needs the same sizes"
}
