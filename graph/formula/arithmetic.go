package formula

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/array"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/op"
	"github.com/descent/descent/graph/kernel"
)

// fold does arithmetic on plain numbers, so that x**(1/2) has a known exponent. It
// returns nil for anything else.
func (b *builder) fold(kind *op.Kind, x, y *expr) *expr {
	if x.number == nil || y.number == nil {
		return nil
	}
	result := []float64{0}
	kind.Kernel.Apply(kernel.Column(result), kernel.Column([]float64{*x.number}), kernel.Column([]float64{*y.number}))
	if math.IsNaN(result[0]) || !basic.Finite(result[0]) && basic.Finite(*x.number) && basic.Finite(*y.number) {
		panic(b.at.Errorf("%s is %v: numbers must be finite, or made from inf", b.at.Quote(), result[0]))
	}
	return b.number(result[0])
}

func arithmetic(kind *op.Kind) function {
	define := func(b *builder, args ...*expr) *expr {
		x, y := args[0], args[1]
		conditions := x.boolean && y.boolean
		if conditions && (kind == op.Add || kind == op.Sub) {
			panic(b.at.Errorf("NumPy does not count with two conditions: write 1.0 * before the first, or | for either of them"))
		}
		if e := b.fold(kind, x, y); e != nil {
			return asBoolean(e, conditions && kind == op.Mul)
		}
		e := b.apply(kind, x, y)
		switch kind {
		case op.Mul:
			e.boolean, e.fragile = conditions, e.fragile || x.differentiable && y.differentiable
		case op.Div:
			e.fragile = x.fragile || y.fragile || y.length == nil && (y.number == nil || y.is(0))
		}
		return e
	}
	return function{"a, b", define, true}
}

func negative(b *builder, x ...*expr) *expr {
	switch {
	case x[0].boolean:
		panic(b.at.Errorf("NumPy does not negate a condition: write -1.0 * before it, or ~ for its opposite"))
	case x[0].number != nil:
		return b.number(0 - *x[0].number)
	}
	return b.apply(op.Neg, x...)
}

func absolute(b *builder, x ...*expr) *expr {
	if x[0].boolean {
		return x[0]
	}
	return b.apply(op.Abs, x...)
}

func power(b *builder, args ...*expr) *expr {
	x, p := args[0], args[1]
	if e := b.fold(op.Pow, x, p); e != nil {
		return e
	}
	switch {
	case p.is(0.5):
		return b.call("sqrt", x)
	case p.is(1):
		return asBoolean(x, false)
	}
	return asFragile(b.onEach(func(n ...*G.Node) *G.Node { return array.Pow(n[0], n[1]) }, x, p))
}

func comparison(kind *op.Kind) function {
	define := func(b *builder, args ...*expr) *expr {
		e := b.apply(kind, args...)
		e.boolean = b.language > 0 // at first they were numbers
		return e
	}
	return function{"a, b", define, true}
}

func logical(signature string, f build) function {
	define := func(b *builder, args ...*expr) *expr {
		if i := slices.IndexFunc(args, func(x *expr) bool { return !x.boolean }); i >= 0 {
			panic(b.at.Errorf("%s is not a condition: put each comparison in parentheses, as in (a > 0) & (b > 0)", b.quote(args[i])))
		}
		e := b.onEach(f, args...)
		e.boolean = true
		return e
	}
	return function{signature, define, true}
}

// convert is astype.
func convert(b *builder, args ...*expr) *expr {
	switch x, dtype := args[0], args[1]; {
	case dtype.isWord("float"):
		return marked(x, func(f *facts) { f.boolean, f.classes = false, false })
	case dtype.isWord("int") && (x.boolean || x.classes):
		return asBoolean(x, false)
	}
	panic(b.errorAt(args[1], "every number is a float64: write float here, or int for a condition"))
}
