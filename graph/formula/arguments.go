package formula

import (
	"cmp"
	"math"
)

// array returns e as one, converting a list or a tuple as NumPy does.
func (b *builder) array(e *expr) *expr {
	switch {
	case e.isSequence():
		return b.call("array", e)
	case e.form != numeric:
		panic(b.errorAt(e, "%s is not a number or an array: put one here", cmp.Or(e.text, b.quote(e))))
	}
	return e
}

// scalar returns an option that must be a number fixed by the formula itself.
func (b *builder) scalar(e *expr, what string) float64 {
	if !e.isScalar() || !e.known {
		panic(b.errorAt(e, "%s must be a fixed number, such as 2 or d - 1", what))
	}
	return b.values(e)[0]
}

// integer is like scalar, for a whole number.
func (b *builder) integer(e *expr, what string) int {
	x := b.scalar(e, what)
	if x != math.Trunc(x) || e.boolean {
		panic(b.errorAt(e, "%s must be a whole number, and %s is not", what, b.quote(e)))
	}
	return int(max(-math.MaxInt32, min(x, math.MaxInt32)))
}

// size returns an option that is the length of an axis.
func (b *builder) size(e *expr) size {
	if e.length != nil {
		return *e.length
	}
	n := b.integer(e, "a size")
	if n < 1 || n > maxElements {
		panic(b.errorAt(e, "this size is %v: it must be at least 1, and the limit is %d", b.scalar(e, "a size"), maxElements))
	}
	return size{n: n}
}

// unpacked returns the items of a tuple or a list, and otherwise e alone.
func unpacked(e *expr) []*expr {
	if e.isSequence() {
		return e.items
	}
	return []*expr{e}
}

func (b *builder) checkAxes(count int) {
	if count > maxAxes {
		panic(b.shapeErrorf("this would have %d axes, and the limit is %d: use fewer", count, maxAxes))
	}
}
