package algebra

import "slices"

// Sum adds up x along an axis, or [AllAxes]. It adds up the parts of a sum
// separately if that makes something cancel.
func (a *Algebra) Sum(x Array, axis int) Array {
	x = a.bare(x)
	if _, core := a.scalars(x.Term); core.op == "sealed" { // as for a shift that the author typed into a softmax
		if sum := a.Sum(Array{core.args[0], x.Shape}, axis); sum.is(0) {
			return sum
		}
	}
	if varying, shift := a.withoutShift(x.Term, axis); shift != nil {
		sum := a.Sum(Array{varying, x.Shape}, axis)
		return Array{a.Add(sum.Term, shift), sum.Shape}
	}
	total := func(t *Term) *Term { return a.total(Array{t, x.Shape}, axis) }
	best := a.lightest(total(x.Term), x.Term, func(parts []*Term) *Term { return a.Add(mapped(parts, total)...) })
	return Array{best, reduced(x.Shape, axis)}
}

func (a *Algebra) total(x Array, axis int) *Term {
	if axis == AllAxes || len(x.Shape) < 2 {
		return a.grandTotal(x)
	}
	outside, inside := a.separate(x.Term, func(t *Term) bool { return !t.runsAlong(axis, 2) })
	return a.Mul(a.ravel(outside), a.axisTotal(Array{inside, x.Shape}, axis))
}

func (a *Algebra) grandTotal(x Array) *Term {
	scale, t := a.scalars(x.Term)
	for axis, size := range x.Shape {
		if !t.runsAlong(axis, len(x.Shape)) {
			scale = a.Mul(scale, a.Length(size))
		}
	}
	if len(t.shape) == 2 && !t.isMatrix() {
		t = a.ravel(t)
	}
	switch {
	case t.isScalar():
		return a.Mul(scale, t)
	case t.op == "T" || t.op == "diag":
		return a.Mul(scale, a.grandTotal(Whole(t.args[0])))
	case t.op == "eye":
		return a.Mul(scale, t.args[0])
	case a.besideEye(t) != nil:
		return a.Mul(scale, a.term("trace", nil, a.besideEye(t)))
	case t.sumsToOne(AllAxes), t.op == "sum" && t.args[0].sumsToOne(AllAxes):
		return scale
	}
	return a.Mul(scale, a.along("sum", t, AllAxes))
}

// axisTotal adds up a matrix, from which all that can move out has gone.
func (a *Algebra) axisTotal(x Array, axis int) *Term {
	switch {
	case !x.runsAlong(axis, 2):
		return a.Mul(a.ravel(x.Term), a.Length(x.Shape[axis]))
	case !x.isMatrix():
		return a.grandTotal(Whole(x.Term))
	case x.sumsToOne(axis) || x.op == "eye":
		return a.Number(1)
	case x.op == "diag":
		return x.args[0]
	case a.besideEye(x.Term) != nil:
		return a.term("diagonal", x.Shape[:1], a.besideEye(x.Term))
	case x.op == "T":
		return a.total(Whole(x.args[0]), 1-axis)
	case x.op == "@" && x.args[0].op == "diag" && axis == 0:
		return a.MatMul(Whole(x.args[0].args[0]), Whole(x.args[1])).Term
	}
	vector, matrix := a.separate(x.Term, func(t *Term) bool { return !t.runsAlong(1-axis, 2) })
	if vector.isScalar() || matrix.fragile && vector.product().hasMask() {
		return a.along("sum", x.Term, axis)
	}
	weights := Array{a.ravel(vector), x.Shape[axis : axis+1]}
	if axis == 0 {
		return a.MatMul(weights, Array{matrix, x.Shape}).Term
	}
	return a.MatMul(Array{matrix, x.Shape}, weights).Term
}

// besideEye returns m if t is the identity times a matrix m, element by element.
func (a *Algebra) besideEye(t *Term) *Term {
	eyes, rest := t.product().split(func(f factor) bool { return f.base.op == "eye" && f.power > 0 })
	if len(eyes.factors) == 0 || eyes.coefficient != 1 {
		return nil
	}
	return a.Fill(Array{a.multiply(rest), t.shape})
}

// Max returns the largest of x along an axis, or [AllAxes].
func (a *Algebra) Max(x Array, axis int) Array {
	if x.product().coefficient > 0 {
		return a.Along("max", x, axis)
	}
	least := a.Along("min", Array{a.Neg(x.Term), x.Shape}, axis)
	return Array{a.Neg(least.Term), least.Shape}
}

// Along returns a function, such as max or softmax, that works along an axis or
// [AllAxes]. Unless it is a softmax or its logarithm, it removes the axis.
func (a *Algebra) Along(function string, x Array, axis int) Array {
	return Whole(a.along(function, a.Fill(x), axis))
}

func (a *Algebra) along(function string, t *Term, axis int) *Term {
	if len(t.shape) < 2 {
		axis = AllAxes
	}
	shape := reduced(t.shape, axis)
	if function == "softmax" || function == "log_softmax" {
		shape = t.shape
	}
	return a.intern(Term{op: function, name: alongAxis, args: []*Term{t}, number: float64(axis), shape: shape})
}

// alongAxis is the name of the terms whose number is an axis. No variable can have it.
const alongAxis = "along an axis"

func (t *Term) hasAxis() bool { return t.name == alongAxis }

func (t *Term) axis() int { return int(t.number) }

func reduced(s Shape, axis int) Shape {
	if axis == AllAxes {
		return nil
	}
	return slices.Delete(slices.Clone(s), axis, axis+1)
}

// reducedSizes returns the lengths of the axes that t removes.
func (t *Term) reducedSizes() Shape {
	s := t.args[0].shape
	if t.axis() == AllAxes {
		return s
	}
	return s[t.axis() : t.axis()+1]
}

// spread returns a reduction with its axis put back.
func (a *Algebra) spread(reduction *Term) *Term {
	if reduction.axis() == 1 {
		return a.column(reduction)
	}
	return reduction
}

// unspread is the inverse of spread. It returns nil unless t is a reduction by
// the function, lined up with its argument.
func (a *Algebra) unspread(t *Term, function string) *Term {
	reduction := t
	if t.op == "column" {
		reduction = t.args[0]
	}
	if reduction.op != function || a.spread(reduction) != t {
		return nil
	}
	return reduction
}
