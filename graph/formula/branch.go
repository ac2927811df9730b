package formula

import (
	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/internal/op"
)

// inBranch returns e for use in a branch of a choice. taken gives the condition for that branch.
func (b *builder) inBranch(e *expr, taken func() *expr) *expr {
	if e.fragile && e.differentiable {
		return b.guard(e, taken())
	}
	return e
}

func (b *builder) complement(share *expr) *expr { return b.apply(op.Sub, b.number(1), share) }

func (b *builder) isPositive(x *expr) *expr { return b.apply(op.Greater, x, b.number(0)) }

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
		guarded = b.apply(op.Gate, e, taken)
	case functions[e.function].elementwise || len(taken.shape) == 0:
		guarded = b.call(e.function, parts(e.args, taken)...)
	case taken.shape.has("N"): // to ask whether any row takes the branch would tie the rows together
		guarded = b.apply(op.Gate, e, taken)
	default: // one element of the result may need all of the arguments'
		anywhere := b.call(">", b.call("sum", taken), b.number(0))
		guarded = b.apply(op.Gate, b.guard(e, anywhere), taken)
	}
	b.gated[[2]*expr{e, taken}] = guarded
	return guarded
}

func where(b *builder, args ...*expr) *expr {
	condition := args[0]
	if !condition.boolean {
		condition = b.call("!=", condition, b.number(0))
	}
	x := b.inBranch(args[1], func() *expr { return condition })
	y := b.inBranch(args[2], func() *expr { return b.complement(condition) })
	e := b.onEach(func(n ...*G.Node) *G.Node { return array.Where(n[0], n[1], n[2]) }, condition, x, y)
	e.boolean = x.boolean && y.boolean
	return e
}

// extreme returns maximum or minimum, given the kind for the first operand's share of it.
func extreme(kind, share *op.Kind) function {
	define := func(b *builder, args ...*expr) *expr {
		x := b.inBranch(args[0], func() *expr { return b.isPositive(b.apply(share, args...)) })
		y := b.inBranch(args[1], func() *expr { return b.isPositive(b.complement(b.apply(share, args...))) })
		e := b.apply(kind, x, y)
		e.boolean = x.boolean && y.boolean
		return e
	}
	return function{"a, b", define, true}
}

func relu(b *builder, x ...*expr) *expr {
	return b.apply(op.ReLU, b.inBranch(x[0], func() *expr { return b.isPositive(x[0]) }))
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
