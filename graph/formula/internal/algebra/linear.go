package algebra

import "slices"

// Matrix returns the matrix M for which x is M @ v, given a vector x that is linear
// in the vector v. It is not ok if v is a matrix, or passes through one on the way
// to x. A scalar v must be 1.
func (a *Algebra) Matrix(x Array, v *Term) (m Array, ok bool) {
	switch {
	case v.isScalar():
		return x, true
	case len(v.shape) > 1:
		return m, false
	}
	l := linearMap{a, v, map[*Term]bool{v: true}, map[*Term]*Term{v: a.Eye(v.shape[0]).Term}}
	m = l.matrix(x)
	return m, m.Term != nil
}

// A linearMap moves v to the right of terms.
type linearMap struct {
	*Algebra
	v        *Term
	holds    map[*Term]bool
	matrices map[*Term]*Term
}

func (l linearMap) holdsV(t *Term) bool {
	holds, known := l.holds[t]
	if !known {
		holds = slices.ContainsFunc(t.args, l.holdsV)
		l.holds[t] = holds
	}
	return holds
}

// matrix returns what multiplies v in x: a vector if x is a scalar. Its term is
// nil if there is no such thing.
func (l linearMap) matrix(x Array) Array {
	m, known := l.matrices[x.Term]
	switch {
	case l.bare(x).is(0):
		m = l.Number(0)
	case !known && len(x.shape) < 2 && l.holdsV(x.Term):
		m = l.factorOut(x.Term)
		l.matrices[x.Term] = m
	}
	return Array{m, slices.Concat(x.Shape, l.v.shape)}
}

func (l linearMap) factorOut(t *Term) *Term {
	if t.op == "*" {
		return l.product(t)
	}
	var constants, matrices []Array
	for _, arg := range t.args {
		if !l.holdsV(arg) && !arg.is(0) {
			constants = append(constants, Whole(arg))
			continue
		}
		m := l.matrix(Whole(arg))
		if m.Term == nil {
			return nil
		}
		matrices = append(matrices, m)
	}
	terms := mapped(matrices, func(m Array) *Term { return m.Term })
	switch {
	case t.op == "+" && constants == nil:
		return l.Add(terms...)
	case t.op == "array" && constants == nil:
		return l.List(matrices).Term
	case t.op == "sum":
		return l.Sum(matrices[0], 0).Term
	case t.op == "where" && len(constants) == 1:
		return l.where(l.column(t.args[0]), terms[0], terms[1])
	case (t.op == "@" || t.op == "dot") && len(constants) == 1:
		return l.chain(constants[0], matrices[0])
	}
	return nil
}

func (l linearMap) product(t *Term) *Term {
	rest, linear := t.product().split(func(f factor) bool { return !l.holdsV(f.base) })
	if len(linear.factors) != 1 || linear.factors[0].power != 1 {
		return nil
	}
	weights, u := l.multiply(rest), linear.factors[0].base
	m := l.matrix(Whole(u))
	switch {
	case m.Term == nil:
		return nil
	case !u.runsAlong(0, 1) || weights.isScalar() || rest.hasMask() && m.fragile:
		return l.Mul(l.column(weights), m.Term)
	}
	return l.chain(l.Diag(Array{weights, u.shape}), m)
}

// chain returns x @ m as textbooks write it, with no brackets on the right. It
// keeps them where the product of the first two could be N×N.
func (l linearMap) chain(x, m Array) *Term {
	_, left := l.scalars(x.Term)
	small := left.op == "diag" || len(x.Shape) == 2 && x.Shape[0] == l.v.shape[0]
	if !small || !l.searches() {
		return l.MatMul(x, m).Term
	}
	return l.Add(mapped(l.expand(m.Term, 1), func(part *Term) *Term {
		scale, right := l.scalars(part)
		if right.op != "@" || len(right.shape) != 2 {
			return l.MatMul(x, Array{part, m.Shape}).Term
		}
		first := Array{l.chain(x, Whole(right.args[0])), Shape{x.Shape[0], right.args[0].shape[1]}}
		return l.Mul(scale, l.MatMul(first, Whole(right.args[1])).Term)
	})...)
}
