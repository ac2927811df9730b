package algebra

// A safe softmax shifts its argument by the maximum, and autodiff follows every
// step of that. Written as softmax(z)·exp(logsumexp(z) − max(z)), the shifted
// exponential has a total that cancels, and so the shift cancels on the page too.

// OneHot returns a variable whose rows each add up to 1.
func (a *Algebra) OneHot(name string, shape Shape) *Term {
	a.Reserve(name)
	return a.intern(Term{op: "variable", name: name, shape: shape, number: 1})
}

func (t *Term) sumsToOne(axis int) bool {
	switch t.op {
	case "softmax":
		return t.axis() == axis || len(t.shape) == 1
	case "variable":
		return t.number == 1 && axis == 1
	case "selection":
		return axis == len(t.shape)-1
	}
	return false
}

// exponential returns a plainer form of exp(t) or log(t), or nil.
func (a *Algebra) exponential(function string, t *Term) *Term {
	switch {
	case function == "log" && t.op == "exp":
		return t.args[0]
	case function == "log" && t.op == "sum" && t.args[0].op == "exp":
		return a.along("logsumexp", t.args[0].args[0], t.axis())
	case function == "exp" && t.op == "log_softmax":
		return a.along("softmax", t.args[0], t.axis())
	case function != "exp" || t.op != "+":
		return nil
	}
	for _, summand := range t.args {
		shift := a.Neg(summand)
		if total := a.unspread(shift, "logsumexp"); total != nil && a.Add(t, shift) == total.args[0] {
			return a.along("softmax", total.args[0], total.axis())
		}
		if largest := a.unspread(shift, "max"); largest != nil && a.Add(t, shift) == largest.args[0] {
			return a.shiftedExponential(largest)
		}
	}
	return nil
}

// shiftedExponential returns exp(z − max(z)).
func (a *Algebra) shiftedExponential(largest *Term) *Term {
	z, axis := largest.args[0], largest.axis()
	gap := a.Sub(a.along("logsumexp", z, axis), largest)
	total := a.term("exp", gap.shape, gap) // from 1 to the axis's length, so not fragile
	if axis == 1 {
		total = a.column(total)
	}
	return a.Mul(a.along("softmax", z, axis), total)
}

// softmax returns odds/totals if that is a softmax, and otherwise nil.
func (a *Algebra) softmax(odds, totals *Term) *Term {
	if sum := a.unspread(totals, "sum"); sum != nil && sum.args[0] == odds {
		return a.along("softmax", odds.args[0], sum.axis())
	}
	return nil
}
