package formula

import G "gorgonia.org/gorgonia"

// A choice is a sum of branches, each kept where it is taken. The nodes that only
// make an edge case right carry these names, and Explain reads through them.
const (
	tiedName = "formula.tied" // ((a > b) − (a < b))/2 + 1/2, which stands for a > b
	zeroName = "formula.zero" // 0 == x, which stands for 0
)

// named gives a name to the node of a primitive that was just made.
func named(name string, e *expr) *expr {
	emit := e.emit
	e.emit = func(m *emitter, operands ...*G.Node) *G.Node {
		n := emit(m, operands...)
		G.WithName(name)(n)
		return n
	}
	return e
}

// compare is a comparison that broadcasts whatever fits.
func (b *builder) compare(op string, x, y *expr) *expr { return functions[op].define(b, x, y) }

func (b *builder) isZero(x *expr) *expr { return named(zeroName, b.compare("==", b.number(0), x)) }

func (b *builder) complement(share *expr) *expr { return b.apply(minus, b.number(1), share) }

// choose returns share·x + (1 − share)·y, where share is 0, 1 or, at a tie, ½.
func (b *builder) choose(share, x, y *expr) *expr {
	branch := func(part, e *expr) *expr {
		if e.fragile && e.differentiable {
			taken := part
			if !share.boolean {
				taken = b.compare(">", part, b.number(0))
			}
			e = b.guard(e, taken)
		}
		return b.apply(keep, part, e)
	}
	e := b.apply(plus, branch(share, x), branch(b.complement(share), y))
	e.boolean = x.boolean && y.boolean
	return e
}

// guard returns e with a gate on each safe value that it is made of. Where a branch
// is not taken its gradient is 0, but 0 times a slope that is not finite is NaN.
// The gates stop that from going further.
func (b *builder) guard(e, taken *expr) *expr {
	if known := b.gated[[2]*expr{e, taken}]; known != nil {
		return known
	}
	parts := func(all []*expr, taken *expr) []*expr {
		return each(all, func(part *expr) *expr { return b.guard(part, taken) })
	}
	var guarded *expr
	switch {
	case !e.differentiable:
		guarded = e
	case e.isSequence():
		guarded = b.sequence(e.form, parts(e.items, taken)...)
	case !e.fragile || e.function == "":
		guarded = b.apply(gate, taken, e)
	case functions[e.function].elementwise || len(taken.shape) == 0:
		guarded = b.call(e.function, parts(e.args, taken)...)
	case taken.shape.has("N"): // to ask whether any row takes the branch would tie the rows together
		guarded = b.apply(gate, taken, e)
	default: // one element of the result may need all of the arguments'
		anywhere := b.call(">", b.call("sum", taken), b.number(0))
		guarded = b.apply(gate, taken, b.guard(e, anywhere))
	}
	b.gated[[2]*expr{e, taken}] = guarded
	return guarded
}

func where(b *builder, args ...*expr) *expr {
	condition := args[0]
	if !condition.boolean {
		condition = b.call("!=", condition, b.number(0))
	}
	return b.choose(condition, args[1], args[2])
}

// extreme returns maximum or minimum. A tie shares the gradient evenly, so that a
// smooth loss such as maximum(z, 0) + log1p(exp(-abs(z))) has its true gradient at
// zero, where training starts. A NaN counts as a tie, and so spreads.
func extreme(wins, loses string) function {
	define := func(b *builder, args ...*expr) *expr {
		x, y, half := args[0], args[1], b.number(0.5)
		lead := b.apply(minus, b.compare(wins, x, y), b.compare(loses, x, y))
		return b.choose(named(tiedName, b.apply(plus, b.apply(times, lead, half), half)), x, y)
	}
	return function{"a, b", define, true}
}

func clip(b *builder, args ...*expr) *expr {
	x := args[0]
	if !args[1].isNone() {
		x = b.call("maximum", x, args[1])
	}
	if !args[2].isNone() {
		x = b.call("minimum", x, args[2])
	}
	return x
}

// root finishes a norm. At zero its gradient is 0, where gorgonia's is NaN.
func (b *builder) root(squares *expr) *expr {
	zero := b.isZero(squares)
	return b.apply(minus, b.call("sqrt", b.apply(plus, squares, zero)), zero)
}
