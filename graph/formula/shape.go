package formula

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A size is the length of an axis. N, d and K keep their symbols, so that a
// formula cannot work by the accident that N equals d, or 1.
type size struct {
	n      int
	symbol string
}

var unit = size{n: 1}

func (s size) String() string { return cmp.Or(s.symbol, strconv.Itoa(s.n)) }

// fits reports whether two axes may run over the same things.
func (s size) fits(t size) bool {
	return s.n == t.n && (s.symbol == t.symbol || s.symbol == "" || t.symbol == "")
}

// A shape has a size for each axis.
type shape []size

func shapeOfLengths(lengths []int) shape {
	return each(lengths, func(n int) size { return size{n: n} })
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

func (s shape) lengths() []int { return each(s, func(s size) int { return s.n }) }

func (s shape) symbols() []string { return each(s, size.String) }

// count returns the number of elements, which may be too many for an int.
func (s shape) count() float64 {
	count := 1.0
	for _, size := range s {
		count *= float64(size.n)
	}
	return count
}

func (s shape) fits(t shape) bool { return slices.EqualFunc(s, t, size.fits) }

func (s shape) has(symbol string) bool { return slices.Contains(s.symbols(), symbol) }

func (s shape) transposed() shape {
	t := slices.Clone(s)
	slices.Reverse(t)
	return t
}

// with returns s with another size along one axis.
func (s shape) with(axis int, length size) shape {
	t := slices.Clone(s)
	t[axis] = length
	return t
}

// squeezed returns s without its axes of length 1.
func (s shape) squeezed() shape {
	return slices.DeleteFunc(slices.Clone(s), func(s size) bool { return s == unit })
}

// padded returns s with ones put before it, as broadcasting does, until it has so many axes.
func (s shape) padded(rank int) shape {
	return append(slices.Repeat(shape{unit}, max(0, rank-len(s))), s...)
}

// collapsed returns s with the length 1 along some axes.
func (s shape) collapsed(axes []int) shape {
	for _, axis := range axes {
		s = s.with(axis, unit)
	}
	return s
}

// broadcast returns the shape of an operation on each element of a and b.
func broadcast(a, b shape) (shape, bool) {
	s := a.padded(len(b))
	for axis, other := range b.padded(len(a)) {
		switch {
		case other == unit:
		case s[axis] == unit, s[axis].fits(other):
			s[axis] = size{other.n, cmp.Or(other.symbol, s[axis].symbol)}
		default:
			return nil, false
		}
	}
	return s, true
}

// crossed reports whether one is a column of N, d or K and the other a vector of
// as many. NumPy makes a square matrix of those, which is nearly always a slip.
func crossed(a, b shape) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	return len(b) == 1 && b[0].symbol != "" && slices.Equal(a, shape{b[0], unit})
}

// product returns the shape of a @ b.
func product(a, b shape) (shape, bool) {
	left, right := max(0, len(a)-2), max(0, len(b)-2) // where the matrices start
	batch, ok := broadcast(a[:left], b[:right])
	if !ok || len(a) == 0 || len(b) == 0 || !a[len(a)-1].fits(b[right]) {
		return nil, false
	}
	return slices.Concat(batch, a[left:len(a)-1], b[right+1:]), true
}

// describe writes s as in "1000×101", adding "(N×d)" if the numbers leave doubt
// that it differs from the others.
func (s shape) describe(others ...size) string {
	if len(s) == 0 {
		return "a number"
	}
	text := strings.Join(each(s.lengths(), strconv.Itoa), "×")
	for _, own := range s {
		lookalike := func(other size) bool { return own.n == other.n && own != other }
		if own.symbol != "" && slices.ContainsFunc(slices.Concat(s, others, shape{unit}), lookalike) {
			return text + " (" + strings.Join(s.symbols(), "×") + ")"
		}
	}
	return text
}

// predicate is like describe, to follow a subject that could be of any size.
func (s shape) predicate(others ...size) string {
	if len(s) == 0 {
		return "is one number"
	}
	return "has shape " + s.describe(others...)
}
