package algebra

import "slices"

// Fill returns t broadcast to the whole of a shape of one or two axes.
func (a *Algebra) Fill(t *Term, s Shape) *Term {
	if len(s) == 0 || len(s) > 2 {
		return t
	}
	if t.is(0) { // which would swallow any ones
		t = a.Call("zeros", s[len(s)-1:], a.Length(s[len(s)-1]))
		if len(s) == 2 {
			t = a.Insert(t, 0)
		}
	}
	have := Broadcast(make(Shape, len(s)), t.shape)
	for axis, size := range s {
		missing := have[axis] == nil && size != nil
		if lastChance := t.Scalar() && axis == len(s)-1; !missing && !lastChance {
			continue
		}
		ones := a.Call("ones", Shape{size}, a.Length(size))
		if len(s) == 2 {
			ones = a.Insert(ones, 1-axis)
		}
		t = a.Mul(t, ones)
	}
	if len(t.shape) < len(s) {
		return a.Insert(t, 0)
	}
	return t
}

// Length returns the length of an axis of a [Shape].
func (a *Algebra) Length(size *Term) *Term {
	if size == nil {
		return a.Number(1)
	}
	return size
}

// Insert makes a vector a row, with a new axis 0, or a column, with a new axis 1.
func (a *Algebra) Insert(t *Term, axis int) *Term {
	if t.Scalar() {
		return t
	}
	scale, f := a.scaledPower(t)
	matrix := a.Call([]string{"row", "column"}[axis], slices.Insert(slices.Clone(t.shape), axis, nil), f.base)
	return a.Mul(scale, a.Pow(matrix, a.Number(f.power)))
}

// Unwrap returns v if t is the row v[None, :], and otherwise t.
func (a *Algebra) Unwrap(t *Term) *Term {
	if _, f := a.scaledPower(t); f.base.op == "row" {
		return a.Ravel(t)
	}
	return t
}

// Ravel makes a row or a column a vector.
func (a *Algebra) Ravel(t *Term) *Term {
	if len(t.shape) < 2 {
		return t
	}
	scale, f := a.scaledPower(t)
	vector := a.Call("ravel", Broadcast(t.shape[:1], t.shape[1:]), f.base)
	if f.base.op == "row" || f.base.op == "column" {
		vector = f.base.args[0]
	}
	return a.Mul(scale, a.Pow(vector, a.Number(f.power)))
}

// scaledPower splits t into a scalar and a power of an array.
func (a *Algebra) scaledPower(t *Term) (scale *Term, f factor) {
	scale, rest := a.scalars(t)
	if p := rest.product(); len(p.factors) == 1 {
		return scale, p.factors[0]
	}
	return scale, factor{rest, 1}
}

// Transpose swaps the axes of a matrix.
func (a *Algebra) Transpose(t *Term) *Term {
	scale, t := a.scalars(t)
	if t.op == "T" {
		return a.Mul(scale, t.args[0])
	}
	return a.Mul(scale, a.Call("T", Shape{t.shape[1], t.shape[0]}, t))
}

// MatMul returns x @ y.
func (a *Algebra) MatMul(x, y *Term) *Term {
	return a.bilinear("@", slices.Concat(x.shape[:len(x.shape)-1], y.shape[1:]), x, y)
}

// Outer returns the outer product of two vectors.
func (a *Algebra) Outer(x, y *Term) *Term {
	return a.bilinear("outer", slices.Concat(x.shape, y.shape), x, y)
}

func (a *Algebra) bilinear(op string, s Shape, x, y *Term) *Term {
	scaleX, x := a.scalars(x)
	scaleY, y := a.scalars(y)
	return a.Mul(scaleX, scaleY, a.Call(op, s, x, y))
}

// Sum adds up t along an axis, or [AllAxes].
func (a *Algebra) Sum(t *Term, axis int) *Term {
	scale, t := a.scalars(t)
	if total := a.rowTotals(t); total != nil && axis == 1 {
		return a.Mul(scale, total)
	}
	return a.Mul(scale, a.reduction("sum", t, axis))
}

// Max returns the largest of t along an axis, or [AllAxes].
func (a *Algebra) Max(t *Term, axis int) *Term { return a.reduction("max", t, axis) }

func (a *Algebra) reduction(op string, t *Term, axis int) *Term {
	var s Shape
	if len(t.shape) < 2 {
		axis = AllAxes
	}
	if axis != AllAxes {
		s = slices.Delete(slices.Clone(t.shape), axis, axis+1)
	}
	return a.intern(Term{op: op, args: []*Term{t}, number: float64(axis), shape: s})
}

// count returns the length of the axis that t reduces, or nil if there are several.
func (t *Term) count() *Term {
	switch s := t.args[0].shape; {
	case t.number != AllAxes:
		return s[int(t.number)]
	case len(s) == 1:
		return s[0]
	}
	return nil
}
