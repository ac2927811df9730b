package algebra

// A safe softmax shifts its argument by the maximum, and autodiff follows every
// step of that. Written as softmax(z)·exp(logsumexp(z) − max(z)), the shifted
// exponential has a total that cancels, and so the shift cancels on the page too.

// OneHot returns a variable whose rows each add up to 1.
func (a *Algebra) OneHot(name string, shape Shape) *Term {
	return a.intern(Term{op: "variable", name: name, shape: shape, number: 1})
}

func (t *Term) sumsToOne(axis int) bool {
	switch t.op {
	case "softmax":
		return t.axis() == axis
	case "variable":
		return t.number == 1 && axis == 1
	case "selection":
		return axis == 1 || axis == AllAxes && len(t.shape) == 1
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
	case function == "log" && t.op == "detsign": // as the language spells log(det(A))
		return a.Sub(a.Apply("log", a.OfMatrix("det", Whole(t.args[0]))), a.OfMatrix("logdet", Whole(t.args[0])))
	case function == "exp" && a.antilogarithm(t) != nil:
		return a.antilogarithm(t)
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
			return a.shiftedExponential(largest.args[0], largest, largest.axis())
		}
		if least := a.unspread(summand, "min"); least != nil && a.Sub(summand, t) == least.args[0] {
			return a.shiftedExponential(a.Neg(least.args[0]), a.Neg(least), least.axis())
		}
	}
	return nil
}

// antilogarithm returns exp(t) if t adds up logarithms, as for a prod, and otherwise nil.
func (a *Algebra) antilogarithm(t *Term) *Term {
	count, rest := t.product().split(func(f factor) bool { return f.base.op == "size" && f.power == 1 })
	if count.coefficient != 1 || len(rest.factors) != 1 || rest.factors[0].power != 1 {
		return nil
	}
	t = rest.factors[0].base
	var x *Term
	if t.op == "sum" || t.op == "ravel" {
		x = a.antilogarithm(t.args[0])
	}
	switch {
	case t.op == "log":
		x = t.args[0]
	case x == nil:
		return nil
	case t.op == "sum":
		x = a.along("prod", x, t.axis())
	default:
		x = a.ravel(x)
	}
	return a.Pow(x, a.multiply(count))
}

// shiftedExponential returns exp(z − max(z)).
func (a *Algebra) shiftedExponential(z, largest *Term, axis int) *Term {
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

// withoutShift splits Y·(z + shift) into Y·z and the shift's vector, if Y is one-hot
// along the axis and the shift is constant along it. Otherwise the shift is nil.
func (a *Algebra) withoutShift(t *Term, axis int) (varying, shift *Term) {
	shares, rest := t.product().split(func(f factor) bool { return f.power == 1 && f.base.op == "variable" && f.base.sumsToOne(axis) })
	sum := a.multiply(rest)
	if len(shares.factors) != 1 || sum.op != "+" {
		return nil, nil
	}
	var moving, constant []*Term
	for _, summand := range sum.args {
		if summand.runsAlong(axis, 2) {
			moving = append(moving, summand)
		} else {
			constant = append(constant, a.ravel(summand))
		}
	}
	if constant == nil {
		return nil, nil
	}
	return a.Mul(a.multiply(shares), a.Add(moving...)), a.Mul(a.Number(shares.coefficient), a.Add(constant...))
}
