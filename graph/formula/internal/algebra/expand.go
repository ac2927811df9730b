package algebra

// maxDepth is how many levels of brackets are multiplied out, in search of
// something that cancels.
const maxDepth = 3

type expansion struct {
	*Term
	depth int
}

// Simplify returns t multiplied out, or over one denominator, if something then
// cancels. A gain of one symbol is not worth the loss of its factors.
func (a *Algebra) Simplify(t *Term) *Term {
	best := a.lightest(t, t, func(parts []*Term) *Term { return a.Add(parts...) })
	for _, f := range t.product().factors {
		if f.base.op != "+" || f.power != 1 || !a.searches() {
			continue
		}
		candidate := a.Mul(a.multiply(t.product().without(f)), a.overOneDenominator(f.base))
		if candidate.weight < best.weight {
			best = candidate
		}
	}
	if best.weight+1 < t.weight {
		return best
	}
	return t
}

func (a *Algebra) overOneDenominator(sum *Term) *Term {
	denominator := product{coefficient: 1}
	for _, summand := range sum.args {
		p := summand.product()
		if p.hasMask() { // which may be keeping a denominator of 0 away from the others
			return sum
		}
		for _, f := range p.factors {
			if missing := -f.power - denominator.powerOf(f.base); missing > 0 && f.base.op == "+" {
				denominator = denominator.times(f.base, missing)
			}
		}
	}
	if len(denominator.factors) == 0 || len(sum.args) > maxFlat {
		return sum
	}
	below := a.multiply(denominator)
	var above []*Term
	for _, summand := range sum.args {
		above = append(above, a.expand(a.Mul(summand, below), 1)...)
	}
	return a.Mul(a.Add(above...), a.Pow(below, a.Number(-1)))
}

// lightest returns best, or what join makes of an expansion of t if that is shorter.
func (a *Algebra) lightest(best, t *Term, join func(parts []*Term) *Term) *Term {
	for depth, tried := 1, 1; depth <= maxDepth && a.searches(); depth++ {
		parts := a.expand(t, depth)
		if len(parts) == tried {
			continue
		}
		tried = len(parts)
		if candidate := join(parts); candidate.weight < best.weight {
			best = candidate
		}
	}
	return best
}

// expand returns terms whose sum is t. It leaves the brackets that would make too many.
func (a *Algebra) expand(t *Term, depth int) []*Term {
	if depth == 0 {
		return []*Term{t}
	}
	if known := a.expansions[expansion{t, depth}]; known != nil {
		return known
	}
	rest, terms := t.product(), []*Term{a.Number(1)}
	for _, f := range t.product().factors {
		if f.power != 1 {
			continue
		}
		parts := a.parts(f.base, depth)
		if len(parts) < 2 || len(parts)*len(terms) > maxFlat {
			continue
		}
		var crossed []*Term
		for _, term := range terms {
			for _, part := range parts {
				crossed = append(crossed, a.Mul(term, part))
			}
		}
		rest, terms = rest.times(f.base, -1), crossed
	}
	common := a.multiply(rest)
	terms = mapped(terms, func(term *Term) *Term { return a.Mul(common, term) })
	a.expansions[expansion{t, depth}] = terms
	return terms
}

// parts is like expand for one factor, and returns nil unless that is a sum.
func (a *Algebra) parts(t *Term, depth int) (parts []*Term) {
	switch t.op {
	case "+":
		for _, summand := range t.args {
			parts = append(parts, a.expand(summand, depth-1)...)
		}
	case "column":
		parts = mapped(a.parts(t.args[0], depth), a.column)
	}
	return parts
}
