package formula

import G "gorgonia.org/gorgonia"

// gorgonia cannot select, so a choice is a sum of masked branches. The nodes
// that only make this safe carry these names, and Explain reads through them.
const (
	guardedName = "formula.guarded" // mask·x + (1 − mask), which stands for x
	tiedName    = "formula.tied"    // ((a > b) − (a < b))/2 + 1/2, which stands for a > b
	zeroName    = "formula.zero"    // a sum of squares == 0, which stands for 0
)

func (v value) named(name string) value {
	G.WithName(name)(v.node)
	return v
}

// guard replaces x by 1 wherever mask is 0. A mask cannot remove a NaN or an
// infinity from a branch's result or its gradient, so none must arise there.
func (b *builder) guard(e *expr, x, mask value) value {
	return b.combine(e, "+", b.combine(e, "*", mask, x), b.complement(e, mask)).named(guardedName)
}

func (b *builder) complement(e *expr, share value) value {
	return b.combine(e, "-", b.number(1), share)
}

// choose returns share·x + (1 − share)·y, where share is 0, 1 or, at a tie, ½.
func (b *builder) choose(e *expr, share value, x, y *expr, outer *value) value {
	branch := func(share value, arg *expr) value {
		// Unmasked, the branch has the shapes that the author can see.
		result := b.combine(e, "*", share, b.build(arg, nil))
		if arg.fragile {
			mask := b.combine(e, ">", share, b.number(0))
			if outer != nil {
				mask = b.combine(e, "*", *outer, mask)
			}
			result = b.combine(e, "*", share, b.build(arg, &mask))
		}
		result.place = arg.place
		return result
	}
	rest := b.complement(e, share)
	rest.place = share.place
	return b.combine(e, "+", branch(share, x), branch(rest, y))
}

func (b *builder) where(e *expr, mask *value) value {
	condition := b.build(e.args[0], mask)
	if !e.args[0].isComparison() {
		condition = b.combine(e, "!=", condition, b.number(0))
		condition.place = e.args[0].place
	}
	return b.choose(e, condition, e.args[1], e.args[2], mask)
}

// extreme returns a maximum or a minimum. A tie shares the gradient evenly, so
// that a smooth loss such as maximum(z, 0) + log1p(exp(-abs(z))) has its true
// gradient at zero, where training starts. A NaN counts as a tie, and so spreads.
func (b *builder) extreme(e *expr, mask *value) value {
	wins, loses := ">", "<"
	if e.op == "minimum" {
		wins, loses = loses, wins
	}
	x, y, half := b.build(e.args[0], mask), b.build(e.args[1], mask), b.number(0.5)
	lead := b.combine(e, "-", b.combine(e, wins, x, y), b.combine(e, loses, x, y))
	share := b.combine(e, "+", b.combine(e, "*", lead, half), half).named(tiedName)
	return b.choose(e, share, e.args[0], e.args[1], mask)
}

// root finishes a norm. At zero its gradient is 0, where gorgonia's is NaN.
func (b *builder) root(e *expr, squares value) value {
	zero := b.combine(e, "==", b.number(0), squares).named(zeroName)
	return b.combine(e, "-", b.combine(e, "+", squares, zero).apply(G.Sqrt), zero)
}
