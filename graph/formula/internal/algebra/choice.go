package algebra

import (
	"slices"

	"github.com/descent/descent/graph/basic"
)

var (
	// opposite negates a comparison, and mirrored swaps its sides.
	opposite = map[string]string{"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
	mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
)

// A mask is a comparison, whose elements are 0 or 1.
func (t *Term) isMask() bool { return opposite[t.op] != "" }

func (t *Term) isEquality() bool { return t.op == "==" || t.op == "!=" }

func (f factor) isMask() bool { return f.base.isMask() && f.power > 0 }

// hasMask counts relu(x), which is (x > 0)·x.
func (p product) hasMask() bool {
	return slices.ContainsFunc(p.factors, func(f factor) bool { return f.isMask() || f.base.op == "relu" && f.power > 0 })
}

// onlyMasks reports whether t is a product of masks, to NumPy an array of bools.
func (t *Term) onlyMasks() bool {
	masks, rest := t.product().split(factor.isMask)
	return masks.coefficient == 1 && len(masks.factors) > 0 && len(rest.factors) == 0
}

// Compare returns the mask x op y, where op is one of Python's comparisons.
func (a *Algebra) Compare(op string, x, y *Term) *Term {
	if x.op == "number" && y.op == "number" {
		holds := x.number < y.number && op[0] == '<' || x.number > y.number && op[0] == '>'
		return a.Number(float64(basic.OneIf(holds || op[len(op)-1] == '=' && (x == y) == (op != "!="))))
	}
	if x.op == "number" {
		op, x, y = mirrored[op], y, x
	}
	if x.product().coefficient < 0 && y.product().coefficient < 0 && y.op != "number" {
		op, x, y = mirrored[op], a.Neg(x), a.Neg(y)
	}
	if x.op == "maximum" && x.args[1].op == "number" && y.op == "number" && x.args[1].number < y.number {
		x = x.args[0] // as in a clip
	}
	if op == ">" && x.onlyMasks() && a.Neg(y).onlyMasks() { // as the language spells |
		one := a.Number(1)
		return a.Sub(one, a.Mul(a.Sub(one, x), a.Sub(one, a.Neg(y))))
	}
	if (op == "==" || op == "!=") && y.op != "number" && y.id < x.id {
		x, y = y, x
	}
	if x.onlyMasks() && y.is(0) && (op == ">" || op == "!=") {
		return x
	}
	return a.Apply(op, x, y)
}

// Condition makes one mask of a product of several, so that it has an opposite.
func (a *Algebra) Condition(t *Term) *Term {
	if t.op == "*" && t.onlyMasks() {
		return a.Apply("!=", t, a.Number(0))
	}
	return t
}

// countsTies reports whether t is a sum such as sum(x == max(x)), which is at least 1.
func (t *Term) countsTies() bool {
	if t.op == "column" {
		t = t.args[0]
	}
	return t.op == "sum" && t.args[0].op == "==" && slices.ContainsFunc(t.args[0].args, func(side *Term) bool {
		if side.op == "column" {
			side = side.args[0]
		}
		return (side.op == "max" || side.op == "min") && side.axis() == t.axis() && slices.Contains(t.args[0].args, side.args[0])
	})
}

func (a *Algebra) not(mask *Term) *Term { return a.Apply(opposite[mask.op], mask.args...) }

// Sub returns x − y.
func (a *Algebra) Sub(x, y *Term) *Term {
	switch {
	case x.is(1) && y.onlyMasks():
		return a.not(a.Condition(y))
	case x.is(1) && y.op == "sigmoid":
		return a.Apply("sigmoid", a.Neg(y.args[0]))
	}
	return a.Add(x, a.Neg(y))
}

// masked returns a plainer form of mask·g, or nil.
func (a *Algebra) masked(mask *Term, g factor) *Term {
	x, positive := mask.args[0], mask.args[1].is(0) && (mask.op == ">" || mask.op == ">=")
	switch t := g.base; {
	case t.op == "+" && slices.Contains(t.args, a.not(mask)):
		return a.Mul(mask, a.raise(factor{a.Sub(t, a.not(mask)), g.power}))
	case g.power < 0:
	case t == a.not(mask):
		return a.Number(0)
	case positive && (t == x || t.op == "relu" && t.args[0] == x):
		return a.Pow(a.Apply("relu", x), a.Number(g.power))
	}
	return nil
}

// choice returns t + u as one term if they have opposite masks, and otherwise nil.
func (a *Algebra) choice(t, u *Term) *Term {
	p, q := t.product(), u.product()
	for _, f := range p.factors {
		// The older of the two masks is the author's.
		if f.isMask() && f.base.id < a.not(f.base).id && q.powerOf(a.not(f.base)) == 1 {
			return a.where(f.base, a.multiply(p.times(f.base, -1)), a.multiply(q.times(a.not(f.base), -1)))
		}
	}
	return nil
}

func (a *Algebra) where(mask, yes, no *Term) *Term {
	x, y := mask.args[0], mask.args[1]
	if !mask.isEquality() && (yes == x && no == y || yes == y && no == x) {
		if (mask.op[0] == '>') == (yes == x) {
			return a.Apply("maximum", x, y)
		}
		return a.Apply("minimum", x, y)
	}
	if yes == no {
		return yes
	}
	if mask.op == ">" && x.op == "abs" && x.args[0] == no && y.op == "number" && y.number > 0 && yes == a.Mul(y, a.Apply("sign", no)) {
		return a.Apply("clip", no, a.Neg(y), y)
	}
	if common, rest := a.factorise(yes, no); common != nil {
		return a.Mul(common, a.where(mask, rest[0], rest[1]))
	}
	return a.Apply("where", mask, yes, no)
}
