package algebra

import "slices"

// An Array is a term that need only broadcast to its shape, which is how the
// repeats that fill gorgonia's gradients come to vanish.
type Array struct {
	*Term
	Shape Shape
}

// Whole returns t as an array of its own shape.
func Whole(t *Term) Array { return Array{t, t.shape} }

// Fill returns a term that has the whole shape of x.
func (a *Algebra) Fill(x Array) *Term {
	if len(x.Shape) == 0 {
		return x.Term
	}
	lengths := mapped(x.Shape, a.Length)
	if x.is(0) { // which would swallow any ones
		return a.term("zeros", x.Shape, lengths...)
	}
	if x.isScalar() {
		return a.Mul(x.Term, a.term("ones", x.Shape, lengths...))
	}
	t := x.Term
	if len(x.Shape) > 2 {
		for axis, size := range x.Shape {
			if len(t.shape) < len(x.Shape) || size != nil && !t.runsAlong(axis, len(x.Shape)) {
				return a.Mul(t, a.term("ones", x.Shape, lengths...))
			}
		}
		return t
	}
	for axis, size := range x.Shape {
		if size == nil || t.runsAlong(axis, len(x.Shape)) {
			continue
		}
		ones := a.term("ones", Shape{size}, size)
		if len(x.Shape) == 2 && axis == 0 {
			ones = a.column(ones)
		}
		t = a.Mul(t, ones)
	}
	if len(t.shape) < len(x.Shape) {
		scale, vector := a.scalars(t)
		return a.Mul(scale, a.term("row", x.Shape, vector))
	}
	return t
}

// bare undoes [Algebra.Fill].
func (a *Algebra) bare(x Array) Array {
	return Array{a.eachFactor(x.Term, func(t *Term) *Term {
		switch {
		case t.op == "ones", t.op == "column" && t.args[0].op == "ones":
			return a.Number(1)
		case t.op == "zeros":
			return a.Number(0)
		case t.op == "row":
			return t.args[0]
		}
		return t
	}), x.Shape}
}

// runsAlong reports whether t has the given axis of an array of that rank.
func (t *Term) runsAlong(axis, rank int) bool {
	axis -= rank - len(t.shape)
	return axis >= 0 && t.shape[axis] != nil
}

// isMatrix reports whether t has two axes, and is neither a row nor a column.
func (t *Term) isMatrix() bool { return t.runsAlong(0, 2) && t.runsAlong(1, 2) }

// eachFactor rearranges the arrays in a product. It goes inside a comparison,
// which so remains a mask.
func (a *Algebra) eachFactor(t *Term, change func(*Term) *Term) *Term {
	p := t.product()
	factors := []*Term{a.Number(p.coefficient)}
	for _, f := range p.factors {
		switch base := f.base; {
		case base.isScalar():
		case base.isMask() && base.weight <= maxWeight && !base.isEquality():
			f.base = a.Apply(base.op, a.eachFactor(base.args[0], change), a.eachFactor(base.args[1], change))
		case base.isMask() && (!base.isEquality() || !base.isMatrix()):
			f.base = a.Apply(base.op, mapped(base.args, func(side *Term) *Term { return unlessScalar(side, change) })...)
		default:
			f.base = change(base)
		}
		factors = append(factors, a.raise(f))
	}
	return a.Mul(factors...)
}

func unlessScalar(t *Term, change func(*Term) *Term) *Term {
	if t.isScalar() {
		return t
	}
	return change(t)
}

// Insert makes a vector a row, with a new axis 0, or a column, with a new axis 1.
func (a *Algebra) Insert(x Array, axis int) Array {
	shape := slices.Insert(slices.Clone(x.Shape), axis, nil)
	if axis == 1 {
		return Array{a.column(x.Term), shape}
	}
	return Array{a.eachFactor(x.Term, func(t *Term) *Term {
		if t.op == "ravel" && !t.args[0].runsAlong(0, 2) {
			return t.args[0]
		}
		return t // a vector broadcasts as a row
	}), shape}
}

func (a *Algebra) column(vector *Term) *Term {
	return a.eachFactor(vector, func(t *Term) *Term {
		if t.op == "ravel" && t.args[0].runsAlong(0, 2) {
			return t.args[0]
		}
		return a.term("column", Shape{t.shape[0], nil}, t)
	})
}

// Ravel makes a row or a column a vector.
func (a *Algebra) Ravel(x Array) Array {
	return Array{a.ravel(x.Term), Broadcast(x.Shape[:1], x.Shape[1:])}
}

func (a *Algebra) ravel(t *Term) *Term {
	return a.eachFactor(t, func(t *Term) *Term {
		switch {
		case len(t.shape) < 2:
			return t
		case t.op == "column" || t.op == "row":
			return t.args[0]
		}
		return a.term("ravel", Broadcast(t.shape[:1], t.shape[1:]), t)
	})
}

// Reshape gives x another shape, in which its elements lie in the same order.
func (a *Algebra) Reshape(x Array, shape Shape) Array {
	scale, t := a.scalars(a.Fill(x))
	if t.op == "reshape" {
		t = t.args[0]
	}
	switch {
	case a.bare(Whole(t)).isScalar():
		t = a.bare(Whole(t)).Term
	case !slices.Equal(t.shape, shape):
		t = a.intern(Term{op: "reshape", args: slices.Concat([]*Term{t}, mapped(shape, a.Length)), shape: shape})
	}
	return Array{a.Mul(scale, t), shape}
}

// insideColumns returns the terms as vectors if each is a scalar or was made a
// column, and one is a column. Otherwise it returns nil.
func (a *Algebra) insideColumns(terms []*Term) []*Term {
	if len(spanned(terms)) != 2 || !all(terms, (*Term).madeColumn) {
		return nil
	}
	return mapped(terms, a.ravel)
}

func (t *Term) madeColumn() bool {
	if t.op == "*" || t.isMask() && t.weight <= maxWeight {
		return t.isScalar() || all(t.args, (*Term).madeColumn)
	}
	return t.isScalar() || t.op == "column"
}

// Transpose swaps the axes of a matrix.
func (a *Algebra) Transpose(x Array) Array {
	return Array{a.transpose(a.bare(x).Term), Shape{x.Shape[1], x.Shape[0]}}
}

// transpose goes inside t if that costs no more, as when t is symmetric.
func (a *Algebra) transpose(t *Term) *Term {
	switch {
	case !t.runsAlong(0, 2):
		return a.column(a.ravel(t))
	case !t.isMatrix():
		return a.ravel(t)
	}
	if known := a.transposes[t]; known != nil {
		return known
	}
	scale, rest := a.scalars(t)
	result := a.term("T", Shape{t.shape[1], t.shape[0]}, rest)
	inside := a.transposeInside(rest)
	if inside != nil && (inside.weight < result.weight || rest.isMask()) {
		result = inside
	}
	a.transposes[t] = a.Mul(scale, result)
	return a.transposes[t]
}

func (a *Algebra) transposeInside(t *Term) *Term {
	switch {
	case t.op == "T":
		return t.args[0]
	case t.op == "eye" || t.op == "diag":
		return t
	case !a.searches() && !t.isMask():
	case t.op == "inv":
		return a.inverse(a.Transpose(Whole(t.args[0])), t.name).Term
	case t.op == "@":
		return a.MatMul(a.Transpose(Whole(t.args[1])), a.Transpose(Whole(t.args[0]))).Term
	case t.op == "+":
		return a.Add(mapped(t.args, a.transpose)...)
	case t.isEquality(): // whose sides must be computed just as before
		return a.Apply(t.op, mapped(t.args, func(side *Term) *Term {
			if side.isMatrix() {
				return a.term("T", Shape{side.shape[1], side.shape[0]}, side)
			}
			return a.transpose(side)
		})...)
	case t.op == "*" || t.isMask():
		return a.eachFactor(t, a.transpose)
	}
	return nil
}
