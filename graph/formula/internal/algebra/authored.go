package algebra

import (
	"math"
	"slices"
)

// Simplifying takes apart the sums and products that the author named. A layout
// puts them together again.

// namedSummands returns the summands of t, with each sum that the author named whole again.
func (l *layout) namedSummands(t *Term) []*Term {
	summands := t.args
	opposites := mapped(summands, l.Neg)
	for _, sum := range l.named {
		if sum.op != "+" || sum.id > t.id || len(sum.args) >= len(summands) {
			continue
		}
		switch {
		case containsAll(summands, sum.args):
			summands = replaced(summands, sum.args, sum)
			opposites = mapped(summands, l.Neg)
		case containsAll(opposites, sum.args):
			opposites = replaced(opposites, sum.args, sum)
			summands = mapped(opposites, l.Neg)
		}
	}
	return summands
}

func containsAll(terms, parts []*Term) bool {
	return all(parts, func(part *Term) bool { return slices.Contains(terms, part) })
}

// replaced returns the terms with the whole in place of its parts.
func replaced(terms, parts []*Term, whole *Term) []*Term {
	terms = slices.Clone(terms)
	terms[slices.Index(terms, parts[0])] = whole
	return slices.DeleteFunc(terms, func(t *Term) bool { return slices.Contains(parts, t) })
}

// namedFactors returns p with each product that the author named whole again.
func (l *layout) namedFactors(t *Term) product {
	p := t.product()
	for _, named := range l.named {
		if named.op != "*" || named.id >= t.id {
			continue
		}
		q := named.product()
		p = l.intoSum(p, q)
		k := p.timesContains(q)
		left := p.coefficient / math.Pow(q.coefficient, k)
		if k == 0 || math.Abs(q.coefficient) != 1 && math.Abs(left) != 1 {
			continue
		}
		at := slices.IndexFunc(p.factors, func(f factor) bool { return q.powerOf(f.base) != 0 })
		p = product{left, slices.Insert(slices.Clone(p.factors), at, factor{named, k})}
		for _, f := range q.factors {
			switch {
			case !f.isMask():
				p = p.times(f.base, -k*f.power)
			case !t.fragile:
				p = p.without(f)
			}
		}
	}
	return p
}

// timesContains returns the whole power of q that is among the factors of p.
func (p product) timesContains(q product) float64 {
	least, most := math.Inf(1), math.Inf(-1)
	for _, f := range q.factors {
		ratio := math.Trunc(p.powerOf(f.base) / f.power)
		if !f.isMask() || ratio != 1 {
			least, most = min(least, ratio), max(most, ratio)
		}
	}
	switch {
	case least > most: // there are only masks
		return 1
	case least > 0:
		return least
	case most < 0 && !q.hasMask():
		return most
	}
	return 0
}

// intoSum moves back into a sum in p the factors that make q with those inside,
// so that sum(G * (x - m), axis=0) / s becomes sum(G * h, axis=0).
func (l *layout) intoSum(p, q product) product {
	for _, f := range p.factors {
		sum := f.base
		if sum.op == "column" {
			sum = sum.args[0]
		}
		if sum.op != "sum" || f.power != 1 || sum.axis() == AllAxes || l.names[f.base] != "" {
			continue
		}
		moved, inside := q.split(func(g factor) bool { return !g.base.runsAlong(sum.axis(), 2) })
		if len(inside.factors) == 0 || sum.args[0].product().timesContains(inside) != 1 {
			continue
		}
		moved.coefficient = 1
		outside := l.multiply(moved)
		if sum == f.base {
			outside = l.ravel(outside)
		}
		if outside.isScalar() || p.timesContains(outside.product()) < 1 {
			continue
		}
		whole := l.along("sum", l.Mul(sum.args[0], l.multiply(moved)), sum.axis())
		if sum != f.base {
			whole = l.column(whole)
		}
		p = p.without(f).times(whole, 1)
		for _, g := range outside.product().factors {
			p = p.without(g)
		}
		return p
	}
	return p
}
