package kernel

import (
	"math"
	"unsafe"
)

// partial lists the operations whose vector forms cover only the usual arguments,
// and give NaN for the others.
var partial = []string{"^", "sin", "cos"}

// completed returns a loop that runs such a form, and then the portable one
// wherever that gave NaN. The results wait elsewhere, since c may be an operand.
func completed[T Float](vector vectorLoop, portable loop[T]) loop[T] {
	if vector == nil {
		return portable
	}
	part := func(operand []T, start, n int) []T {
		if len(operand) == 1 {
			return operand
		}
		return operand[start:][:n]
	}
	first := func(v []T) *byte { return (*byte)(unsafe.Pointer(&v[0])) }
	return func(c, a, b []T) {
		const batch = 512 // small beside the first-level cache
		room := rooms.Get().(*room)
		defer rooms.Put(room)
		single := singles(len(c), len(a), len(b))
		for start := 0; start < len(c); start += batch {
			n := min(batch, len(c)-start)
			x, y, results := part(a, start, n), part(b, start, n), numbersIn[T](room)[:n]
			vector(first(results), first(x), first(y), n, 1, 0, 0, 0, single)
			for i := nextNaN(results, 0); i < n; i = nextNaN(results, i+1) {
				portable(results[i:i+1], part(x, i, 1), part(y, i, 1))
			}
			copy(c[start:], results)
		}
	}
}

// nextNaN returns the index of the first NaN from i on, or the length of v.
func nextNaN[T Float](v []T, i int) int {
	for i < len(v) && !math.IsNaN(float64(v[i])) {
		i++
	}
	return i
}
