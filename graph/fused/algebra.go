package fused

import (
	"math"

	"github.com/descent/descent/graph/kernel"
)

// An algebra makes values, simplifying as it goes.
type algebra map[recipe]*value

func (al algebra) make(r recipe) *value {
	if al[r] == nil {
		al[r] = &value{recipe: r, invariant: (r.a == nil || r.a.invariant) && (r.b == nil || r.b.invariant)}
	}
	return al[r]
}

func (al algebra) number(x float64) *value {
	v := al.make(recipe{kind: number, rows: 1, cols: 1, bits: math.Float64bits(x)})
	v.whole = kernel.Matrix{Data: []float64{x}, Rows: 1, Cols: 1, Stride: 1}
	return v
}

func (al algebra) ones(rows int) *value {
	if rows == 1 {
		return al.number(1)
	}
	return al.make(recipe{kind: ones, rows: rows, cols: 1})
}

// apply returns op(a, b), or op(a) if b is nil.
func (al algebra) apply(op *kernel.Op, a, b *value) *value {
	if b == nil {
		b = a
	}
	if a.kind == number && b.kind == number {
		result := kernel.New(1, 1)
		op.Apply(&result, &a.whole, &b.whole)
		return al.number(result.Data[0])
	}
	if op == times {
		if a.kind == number {
			a, b = b, a
		}
		if factor, ok := b.known(); ok && factor == 1 {
			return a
		} else if x, inner := a.unscaled(); ok && inner != nil && moderate(factor) {
			return al.apply(times, x, al.apply(times, inner, b))
		}
	}
	return al.make(recipe{kind: apply, rows: max(a.rows, b.rows), cols: max(a.cols, b.cols), op: op, a: a, b: b})
}

// unscaled splits v into x·factor if the factor is a number that may be moved.
func (v *value) unscaled() (x, factor *value) {
	if v.op == times {
		if c, ok := v.b.known(); ok && moderate(c) {
			return v.a, v.b
		}
	}
	return v, nil
}

// moderate reports whether multiplying by x later, not sooner, is unlikely to
// change what overflows.
func moderate(x float64) bool { return 1e-12 < math.Abs(x) && math.Abs(x) < 1e12 }

// power returns xᵖ by multiplication, or nil unless p is a small whole or half.
func (al algebra) power(x *value, p float64) *value {
	switch {
	case !(math.Abs(p) <= 16) || math.Mod(p, 0.5) != 0:
		return nil
	case p < 0:
		return al.apply(over, al.number(1), al.power(x, -p))
	case p == 0:
		return al.number(1)
	case p == 0.5:
		return al.apply(root, x, nil)
	case math.Mod(p, 2) == 0:
		half := al.power(x, p/2)
		return al.apply(times, half, half)
	}
	return al.apply(times, al.power(x, p-1), x)
}

func (al algebra) transpose(a *value) *value {
	r := recipe{kind: transpose, rows: a.cols, cols: a.rows, a: a}
	switch {
	case a.rows == 1 && a.cols == 1:
		return a
	case a.kind == transpose || a.kind == load:
		return a.a
	case a.kind == dots:
		return al.dots(a.b, a.a)
	case a.kind == unbox && min(a.rows, a.cols) == 1:
		r.kind, r.a = unbox, a.a // a vector reads the same either way
	case a.kind == unbox:
		r.kind = load
	}
	if x, factor := a.unscaled(); factor != nil {
		return al.apply(times, al.transpose(x), factor)
	}
	return al.make(r)
}

func (al algebra) mul(a, b *value) *value {
	switch {
	case a.cols == 1:
		return al.apply(times, a, b)
	case a.kind == transpose || a.kind == unbox || a.rows == 1:
		return al.dots(al.transpose(a), b)
	}
	return al.make(recipe{kind: mul, rows: a.rows, cols: b.cols, a: a, b: b})
}

func (al algebra) dots(a, b *value) *value {
	// Scaling the result is cheaper than scaling every row.
	if x, factor := a.unscaled(); factor != nil {
		return al.apply(times, al.dots(x, b), factor)
	}
	if x, factor := b.unscaled(); factor != nil {
		return al.apply(times, al.dots(a, x), factor)
	}
	if a.op == times && a.cols == 1 && b.kind == ones && a.a.rows == a.b.rows {
		return al.dots(a.a, a.b)
	}
	return al.make(recipe{kind: dots, rows: a.cols, cols: b.cols, a: a, b: b})
}

// sums returns the sum of each of a's columns, as a column.
func (al algebra) sums(a *value) *value { return al.dots(a, al.ones(a.rows)) }

func (al algebra) maxima(a *value) *value {
	return al.make(recipe{kind: maxima, rows: a.cols, cols: 1, a: a})
}

// rowMaxima returns the largest element of each of a's rows.
func (al algebra) rowMaxima(a *value) *value {
	return al.make(recipe{kind: across, rows: a.rows, cols: 1, a: a})
}

// expand repeats a's lone row or column, which apply would otherwise leave to
// whoever reads it.
func (al algebra) expand(a *value, rows, cols int) *value {
	if a.cols < cols {
		a = al.apply(times, a, al.transpose(al.ones(cols)))
	}
	if a.rows < rows {
		a = al.apply(times, a, al.ones(rows))
	}
	return a
}
