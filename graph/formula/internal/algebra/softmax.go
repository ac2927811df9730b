package algebra

import "slices"

// A safe softmax shifts each row by its maximum, and autodiff follows the shift
// though it cancels. The rules here let it cancel on the page too.

// OneHot returns a variable whose rows each add up to 1.
func (a *Algebra) OneHot(name string, shape Shape) *Term {
	return a.intern(Term{op: variableMark + name, shape: shape, number: 1})
}

func (t *Term) rowsSumToOne() bool {
	return t.op == "softmax" || t.op != numberOp && len(t.args) == 0 && t.number == 1
}

// unshift returns z and m if t is the matrix z − m[:, None], and otherwise t and 0.
func (a *Algebra) unshift(t *Term) (z, m *Term) {
	if t.op == "+" && len(t.args) == 2 && slices.Equal(t.args[0].shape, t.shape) {
		if column := a.Neg(t.args[1]); column.op == "column" {
			return t.args[0], column.args[0]
		}
	}
	return t, a.Number(0)
}

// rowSumOfExp returns z if t is sum(exp(z), axis=1), and otherwise nil.
func rowSumOfExp(t *Term) *Term {
	if t.op == "sum" && t.number == 1 && t.args[0].op == "exp" {
		return t.args[0].args[0]
	}
	return nil
}

// softmax returns odds/totals if that is a softmax, and otherwise nil.
func (a *Algebra) softmax(odds, totals *Term) *Term {
	if totals.op != "column" || rowSumOfExp(totals.args[0]) != odds.args[0] {
		return nil
	}
	z, _ := a.unshift(odds.args[0])
	return a.intern(Term{op: "softmax", args: []*Term{z}, number: 1, shape: z.shape})
}

// logSumExp returns log(t) if t is a row sum of shifted exponentials, and otherwise nil.
func (a *Algebra) logSumExp(t *Term) *Term {
	if shifted := rowSumOfExp(t); shifted != nil {
		if z, m := a.unshift(shifted); z != shifted {
			return a.Sub(a.reduction("logsumexp", z, 1), m)
		}
	}
	return nil
}

// rowTotals returns a plainer form of sum(t, axis=1), or nil.
func (a *Algebra) rowTotals(t *Term) *Term {
	if p := t.product(); len(p.factors) == 2 && p.factors[0].power == 1 && p.factors[1].power == 1 {
		shares, shifted := p.factors[0].base, p.factors[1].base
		if z, m := a.unshift(shifted); z != shifted && shares.rowsSumToOne() {
			return a.Sub(a.Sum(a.Mul(shares, z), 1), m)
		}
	}
	total := 0.0
	for _, summand := range a.summands(t) {
		scale, shares := a.scalars(summand)
		if scale.op != numberOp || !shares.rowsSumToOne() {
			return nil
		}
		total += scale.number
	}
	return a.Number(total)
}
