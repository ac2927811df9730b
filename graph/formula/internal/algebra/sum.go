package algebra

import (
	"math"
	"slices"
)

// summands returns the terms whose sum is t.
func (a *Algebra) summands(t *Term) []*Term {
	p := t.product()
	if math.Abs(p.coefficient) != 1 || len(p.factors) != 1 || p.factors[0].power != 1 {
		return []*Term{t}
	}
	sum := p.factors[0].base
	if sum.op != "+" || len(sum.args) > maxFlat {
		return []*Term{t}
	}
	terms := make([]*Term, len(sum.args))
	for i, arg := range sum.args {
		terms[i] = a.Mul(a.Number(p.coefficient), arg)
	}
	return terms
}

// Add returns the sum of the terms.
func (a *Algebra) Add(terms ...*Term) *Term {
	terms = a.collect(terms)
	for _, join := range []func(t, u *Term) *Term{a.complementary, a.choice, a.joinLists, a.joinLinear} {
		for i, t := range terms {
			for j, u := range terms {
				if i == j {
					continue
				}
				if joined := join(t, u); joined != nil {
					terms[i] = joined
					return a.Add(slices.Delete(terms, j, j+1)...)
				}
			}
		}
	}
	switch len(terms) {
	case 0:
		return a.Number(0)
	case 1:
		return terms[0]
	}
	if common, rest := a.factorise(terms...); common != nil {
		return a.Mul(common, a.Add(rest...))
	}
	if vectors := a.insideColumns(terms); vectors != nil {
		return a.column(a.Add(vectors...))
	}
	// a − b and b − a must be seen to be one thing.
	opposite := Term{op: "+", args: mapped(terms, a.Neg)}
	if known := a.terms[opposite.key()]; known != nil {
		return a.Neg(known)
	}
	return a.term("+", spanned(terms), terms...)
}

// complementary returns t + u as p + (q − p)·sigmoid(z) if t is p·sigmoid(−z), u
// is q·sigmoid(z) and q − p is a scalar, as in cross-entropy. Otherwise it is nil.
func (a *Algebra) complementary(t, u *Term) *Term {
	if !a.searches() {
		return nil
	}
	for _, f := range u.product().factors {
		if f.base.op != "sigmoid" || f.power != 1 {
			continue
		}
		if other := a.Apply("sigmoid", a.Neg(f.base.args[0])); t.product().powerOf(other) == 1 {
			p, q := a.multiply(t.product().times(other, -1)), a.multiply(u.product().times(f.base, -1))
			if p.weight+q.weight > maxWeight { // trying and failing at every level would take for ever
				continue
			}
			if gap := a.Sub(q, p); gap.isScalar() {
				return a.Add(a.Mul(gap, f.base), p)
			}
		}
	}
	return nil
}

// rounding is the share of a coefficient that folding constants may leave behind.
const rounding = 1e-15

// collect adds up the summands that differ only in their coefficients.
func (a *Algebra) collect(terms []*Term) []*Term {
	var kinds []*Term
	totals := map[*Term]float64{}
	for _, t := range terms {
		for _, summand := range a.summands(t) {
			p := summand.product()
			kind := a.multiply(product{1, p.factors})
			if _, seen := totals[kind]; !seen {
				kinds = append(kinds, kind)
			}
			totals[kind] += p.coefficient
			if math.Abs(totals[kind]) < rounding*math.Abs(p.coefficient) {
				totals[kind] = 0
			}
		}
	}
	var collected []*Term
	for _, kind := range kinds {
		if totals[kind] != 0 {
			collected = append(collected, a.Mul(a.Number(totals[kind]), kind))
		}
	}
	return collected
}

// factorise returns what all the terms have in common and what is left of each,
// or nil if they have nothing.
func (a *Algebra) factorise(terms ...*Term) (common *Term, rest []*Term) {
	products := mapped(terms, (*Term).product)
	shared := product{coefficient: 1}
	if size := math.Abs(products[0].coefficient); size > 0 && all(products, func(p product) bool { return math.Abs(p.coefficient) == size }) {
		shared.coefficient = size
	}
	if all(products, func(p product) bool { return p.coefficient < 0 }) {
		shared.coefficient *= -1
	}
	for _, f := range products[0].factors {
		if f.power < 0 { // the least of the denominators
			for _, p := range products {
				f.power = max(f.power, min(p.powerOf(f.base), 0))
			}
		}
		has := func(p product) bool { return f.power < 0 || p.powerOf(f.base) == f.power }
		if f.power != 0 && all(products, func(p product) bool { return has(p) && !p.protects(f) }) {
			shared.factors = append(shared.factors, f)
		}
	}
	if shared.coefficient == 1 && len(shared.factors) == 0 {
		return nil, nil
	}
	for _, p := range products {
		p.coefficient /= shared.coefficient
		for _, f := range shared.factors {
			p = p.times(f.base, -f.power)
		}
		rest = append(rest, a.multiply(p))
	}
	return a.multiply(shared), rest
}
