package algebra

import (
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
)

// maxFlat is the most factors or summands of a term that is merged into a larger
// one. Beyond it, copying them would make work and output grow quadratically.
const maxFlat = 12

type factor struct {
	base  *Term
	power float64
}

// A product is a term taken apart. Its factors may be the term's own, so copy them to change them.
type product struct {
	coefficient float64
	factors     []factor
}

func (t *Term) product() product {
	switch t.op {
	case "number":
		return product{t.number, nil}
	case "*":
		return product{t.number, t.factors}
	}
	return product{1, []factor{{t, 1}}}
}

// hasFactor reports whether t, or one of its factors, has one of the ops.
func (t *Term) hasFactor(ops ...string) bool {
	is := func(t *Term) bool { return slices.Contains(ops, t.op) }
	return is(t) || t.op == "*" && slices.ContainsFunc(t.args, is)
}

func (p product) powerOf(base *Term) float64 {
	for _, f := range p.factors {
		if f.base == base {
			return f.power
		}
	}
	return 0
}

// times returns p·base^power.
func (p product) times(base *Term, power float64) product {
	p.factors = slices.Clone(p.factors)
	i := slices.IndexFunc(p.factors, func(f factor) bool { return f.base == base })
	if i < 0 {
		i, p.factors = len(p.factors), append(p.factors, factor{base, 0})
	}
	switch p.factors[i].power += power; {
	case p.factors[i].power == 0:
		p.factors = slices.Delete(p.factors, i, i+1)
	case p.factors[i].isMask():
		p.factors[i].power = 1
	}
	return p
}

func (p product) without(f factor) product { return p.times(f.base, -f.power) }

// split returns the coefficient with the factors that pass a test, and the rest.
func (p product) split(test func(factor) bool) (passed, rest product) {
	passed.coefficient, rest.coefficient = p.coefficient, 1
	for _, f := range p.factors {
		if test(f) {
			passed.factors = append(passed.factors, f)
		} else {
			rest.factors = append(rest.factors, f)
		}
	}
	return passed, rest
}

func (f factor) fragile() bool {
	return f.base.fragile || f.base.op != "size" && !f.base.countsTies() && (f.power < 0 || f.power != math.Trunc(f.power))
}

func (a *Algebra) raise(f factor) *Term {
	if f.power == 1 {
		return f.base
	}
	return a.Pow(f.base, a.Number(f.power))
}

// Mul returns the product of the terms, element by element. A comparison among
// them is a choice: where it is false the product is 0, even of a NaN.
func (a *Algebra) Mul(terms ...*Term) *Term {
	p := product{coefficient: 1}
	for _, t := range terms {
		q := t.product()
		if len(q.factors) > maxFlat {
			q = product{1, []factor{{t, 1}}}
		}
		if p.coefficient != 0 && q.coefficient != 0 && !inRange(p.coefficient*q.coefficient) {
			q = q.times(a.apart(q.coefficient), 1)
			q.coefficient = 1
		}
		p.coefficient *= q.coefficient
		for _, f := range q.factors {
			p = p.times(f.base, f.power)
		}
	}
	return a.multiply(p)
}

func inRange(coefficient float64) bool { return basic.Positive(math.Abs(coefficient)) }

// apart returns a number that is not folded into others, since that would overflow.
func (a *Algebra) apart(x float64) *Term {
	return a.intern(Term{op: "sealed", args: []*Term{a.intern(Term{op: "number", number: x})}, fragile: true})
}

// Neg returns −t.
func (a *Algebra) Neg(t *Term) *Term { return a.Mul(a.Number(-1), t) }

// Pow returns t to a power.
func (a *Algebra) Pow(t, exponent *Term) *Term {
	p, n := t.product(), exponent.number
	switch {
	case exponent.op != "number", t.is(0) && n < 0:
		return a.Apply("**", t, exponent)
	case n == 0:
		return a.Number(1)
	case n != math.Trunc(n) && (t.op != "number" || t.number < 0): // sqrt(x**2) is not x
		return a.multiply(product{1, []factor{{t, n}}})
	}
	raised := product{coefficient: math.Pow(p.coefficient, n)}
	if !t.is(0) && !inRange(raised.coefficient) {
		raised = product{1, []factor{{a.apart(p.coefficient), n}}}
	}
	for _, f := range p.factors {
		raised = raised.times(f.base, f.power*n)
	}
	return a.multiply(raised)
}

// multiply puts a product together again.
func (a *Algebra) multiply(p product) *Term {
	if p.coefficient == 0 || len(p.factors) == 0 {
		return a.Number(p.coefficient)
	}
	for _, f := range p.factors {
		if x := f.base; x.op == "relu" && f.power > 0 && p.without(f).isFragile() { // its mask may be needed
			return a.Mul(a.multiply(p.without(f)), a.Compare(">", x.args[0], a.Number(0)), a.raise(factor{x.args[0], f.power}))
		}
		if t := a.shorten(f); t != nil {
			return a.Mul(a.multiply(p.without(f)), t)
		}
		for _, g := range p.factors {
			if t := a.fuse(f, g); t != nil && !p.without(g).losesMask(f, t) {
				return a.Mul(a.multiply(p.without(f).without(g)), t)
			}
		}
	}
	if p.coefficient == 1 && len(p.factors) == 1 && p.factors[0].power == 1 {
		return p.factors[0].base
	}
	t := Term{op: "*", number: p.coefficient, fragile: p.isFragile()}
	t.factors, t.args = slices.Clip(p.factors), mapped(p.factors, func(f factor) *Term { return f.base })
	t.shape = spanned(t.args)
	return a.intern(t)
}

// shorten returns a plainer form of f, or nil.
func (a *Algebra) shorten(f factor) *Term {
	switch t := f.base; {
	case t.op == "abs" && math.Mod(f.power, 2) == 0:
		return a.Pow(t.args[0], a.Number(f.power))
	case t.op == "side" && f.power != 1:
		return a.raise(factor{t, math.Abs(math.Mod(f.power, 2))})
	case t.op == "var" && math.Abs(math.Mod(f.power, 1)) == 0.5:
		return a.raise(factor{a.along("std", t.args[0], t.axis()), 2 * f.power})
	case t.op == "sum" && math.Abs(math.Mod(f.power, 1)) == 0.5:
		if p := t.args[0].product(); p.coefficient == 1 && len(p.factors) == 1 && p.factors[0].power == 2 {
			return a.raise(factor{a.along("norm", p.factors[0].base, t.axis()), 2 * f.power})
		}
	}
	return nil
}

// fuse returns a plainer form of f·g, or nil.
func (a *Algebra) fuse(f, g factor) *Term {
	t, u := f.base, g.base
	switch {
	case f.power != 1 || t == u:
	case t.op == "exp" && g.power == -1:
		return a.softmax(t, u)
	case (t.op == "eye" || t.op == "diag") && u.runsAlong(0, 2) != u.runsAlong(1, 2) && !u.isMask():
		return a.Diag(Array{a.Mul(a.axisTotal(Whole(t), 0), a.ravel(a.raise(g))), t.shape[:1]}).Term
	case (t.op == "sign" || t.op == "side") && u.op == "abs" && u.args[0] == t.args[0] && (g.power == 1 || g.power == 2):
		return a.Mul(t.args[0], a.Pow(u, a.Number(g.power-1)))
	case (t.op == "sign" || t.op == "side") && u == t.args[0] && (g.power == 1 || g.power == 2):
		return a.Mul(a.Pow(u, a.Number(g.power-1)), a.Apply("abs", u))
	case t.op == "sign" && u.op == "minimum" && g.power == 1:
		if size, limit := u.args[0], u.args[1]; size.op == "abs" && size.args[0] == t.args[0] && limit.op == "number" && limit.number > 0 {
			return a.Apply("clip", t.args[0], a.Neg(limit), limit)
		}
	case f.isMask():
		return a.masked(t, g)
	}
	return nil
}

func (p product) isFragile() bool { return slices.ContainsFunc(p.factors, factor.fragile) }

// losesMask reports whether fusing f into t would bare a factor that f protects.
func (p product) losesMask(f factor, t *Term) bool {
	return f.isMask() && p.isFragile() && t.hasFactor("relu")
}

// protects reports whether f may be NaN where a mask in p is 0.
func (p product) protects(f factor) bool { return f.fragile() && p.hasMask() }

// separate splits t into the factors that can move out of a linear operation and
// the rest. Those that a mask protects must stay with it.
func (a *Algebra) separate(t *Term, constant func(*Term) bool) (outside, inside *Term) {
	p := t.product()
	moved, kept := p.split(func(f factor) bool { return constant(f.base) && !p.protects(f) })
	return a.multiply(moved), a.multiply(kept)
}

func (a *Algebra) scalars(t *Term) (scale, rest *Term) { return a.separate(t, (*Term).isScalar) }
