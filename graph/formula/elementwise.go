package formula

import (
	"math"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/ops"
	"github.com/descent/descent/graph/kernel"
)

// An operator is a primitive that works on each element of one array or two.
type operator struct {
	kernel *kernel.Op
	node   func(operands ...*G.Node) *G.Node
	nature nature
}

type nature int

const (
	safe    nature = iota // it and its derivative are finite wherever the operands are
	fragile               // they may not be
	flat                  // it has no derivative
)

var (
	plus    = binaryOperator("+", G.Add, safe)
	minus   = binaryOperator("-", G.Sub, safe)
	times   = binaryOperator("⊙", G.HadamardProd, safe)
	over    = binaryOperator("÷", G.HadamardDiv, safe)
	raised  = binaryOperator("^", G.Pow, fragile)
	negated = unaryOperator(kernel.Unary(func(x float64) float64 { return -x }), G.Neg, safe)
	squared = unaryOperator(kernel.Unary(func(x float64) float64 { return x * x }), G.Square, fragile)
	cubed   = unaryOperator(kernel.Unary(func(x float64) float64 { return x * x * x }), G.Cube, fragile)
	keep    = ownOperator(ops.Keep(), safe)
	gate    = ownOperator(ops.Gate(), safe)
	offset  = ownOperator(ops.Offset(), flat)
)

func unaryOperator(k *kernel.Op, op func(*G.Node) (*G.Node, error), n nature) operator {
	return operator{k, func(x ...*G.Node) *G.Node { return G.Must(op(x[0])) }, n}
}

func binaryOperator(name string, op func(a, b *G.Node) (*G.Node, error), n nature) operator {
	return operator{kernel.Lookup(name), func(x ...*G.Node) *G.Node { return G.Must(op(x[0], x[1])) }, n}
}

func ownOperator(f ops.Function, n nature) operator { return operator{f.Kernel, f.Apply, n} }

// apply broadcasts operands that are known to fit together.
func (b *builder) apply(op operator, operands ...*expr) *expr {
	x, y := operands[0].shape, operands[len(operands)-1].shape
	s, ok := broadcast(x, y)
	if !ok { // a size without a symbol has met two different ones
		panic(b.mismatch("", operands[0], operands[1]))
	}
	e := b.primitive(expr{shape: s}, operands...)
	e.sloped = e.sloped && op.nature != flat
	e.fragile = op.nature == fragile || e.fragile && op.nature != flat
	e.emit = func(_ *emitter, nodes ...*G.Node) *G.Node {
		if len(nodes) == 2 && len(x) > 0 && len(y) > 0 {
			nodes = stretch(nodes, [2]shape{x, y}, s)
		}
		return op.node(nodes...)
	}
	e.compute = func(values ...[]float64) []float64 {
		result := make([]float64, int(s.count()))
		op.kernel.Apply(asTransposed(result, s), asTransposed(values[0], x), asTransposed(values[len(values)-1], y))
		return result
	}
	return e
}

// stretch repeats two nodes of the given shapes to fill another.
func stretch(nodes G.Nodes, shapes [2]shape, to shape) G.Nodes {
	var axes [2][]byte
	for i, from := range shapes {
		if len(from) < len(to) {
			from = from.matrix()
			nodes[i] = G.Must(G.Reshape(nodes[i], from.lengths()))
		}
		for axis := range from {
			if from[axis] == unit && to[axis] != unit {
				axes[i] = append(axes[i], byte(axis))
			}
		}
	}
	left, right, err := G.Broadcast(nodes[0], nodes[1], G.NewBroadcastPattern(axes[0], axes[1]))
	return G.Nodes{G.Must(left, err), right}
}

// marked returns what stands for e, with other facts. It is a function's whole result.
func marked(e *expr, mark func(*facts)) *expr {
	changed := *e
	changed.function, changed.args, changed.body = "", nil, e
	mark(&changed.facts)
	return &changed
}

// asBoolean returns e as True and False if the condition holds, and else as numbers.
func asBoolean(e *expr, condition bool) *expr {
	return marked(e, func(f *facts) { f.boolean = condition })
}

func builtIn(kernelName string, op func(*G.Node) (*G.Node, error), n nature) function {
	o := unaryOperator(kernel.Lookup(kernelName), op, n)
	return function{"x", func(b *builder, x ...*expr) *expr { return b.apply(o, x...) }, true}
}

// onEach is like [written], for a function of each element of x.
func onEach(formula string) function {
	f := written("x", formula)
	f.elementwise = true
	return f
}

func smooth(name string, f func(float64) float64, slope string) function {
	return withSlopes(name, kernel.Unary(f), "x", slope)
}

func smoothPair(name string, f func(a, b float64) float64, slopes ...string) function {
	return withSlopes(name, kernel.Binary(f), "a, b", slopes...)
}

// withSlopes returns a new op, whose derivative in each parameter is a formula.
func withSlopes(name string, k *kernel.Op, signature string, formulas ...string) function {
	slopes := each(formulas, func(formula string) function { return written(signature, formula) })
	derive := func(operands G.Nodes, _, gradient *G.Node) G.Nodes {
		b, m := newBuilder(language), newEmitter(gradient, nil)
		args := each(operands, func(n *G.Node) *expr {
			return b.primitive(expr{shape: shapeOfLengths(n.Shape()), emit: func(*emitter, ...*G.Node) *G.Node { return n }})
		})
		return each(slopes, func(slope function) *G.Node { return times.node(m.node(slope.define(b, args...)), gradient) })
	}
	op := ownOperator(ops.Function{Name: name, Kernel: k, Sloped: slices.Repeat([]bool{true}, len(slopes)), Derive: derive}, fragile)
	return function{signature, func(b *builder, x ...*expr) *expr { return b.apply(op, x...) }, true}
}

// fold does arithmetic on plain numbers, so that x**(1/2) has a known exponent. It
// returns nil for anything else.
func (b *builder) fold(op operator, x, y *expr) *expr {
	if x.number == nil || y.number == nil {
		return nil
	}
	result := []float64{0}
	op.kernel.Apply(kernel.Column(result), kernel.Column([]float64{*x.number}), kernel.Column([]float64{*y.number}))
	if math.IsNaN(result[0]) || !basic.Finite(result[0]) && basic.Finite(*x.number) && basic.Finite(*y.number) {
		panic(b.at.Errorf("%s is %v: numbers must be finite, or made from inf", b.at.Quote(), result[0]))
	}
	return b.number(result[0])
}

func arithmetic(op operator) function {
	define := func(b *builder, args ...*expr) *expr {
		x, y := args[0], args[1]
		conditions := x.boolean && y.boolean
		if conditions && (op.kernel == plus.kernel || op.kernel == minus.kernel) {
			panic(b.at.Errorf("NumPy does not count with two conditions: write 1.0 * before the first, or | for either of them"))
		}
		if e := b.fold(op, x, y); e != nil {
			return asBoolean(e, conditions && op.kernel == times.kernel)
		}
		e := b.apply(op, x, y)
		switch op.kernel {
		case times.kernel:
			e.boolean, e.fragile = conditions, e.fragile || x.sloped && y.sloped
		case over.kernel:
			e.fragile = e.fragile || y.length == nil && (y.number == nil || y.is(0))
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
	return b.apply(negated, x...)
}

func absolute(b *builder, x ...*expr) *expr {
	if x[0].boolean {
		return x[0]
	}
	return b.apply(unaryOperator(kernel.Lookup("abs"), G.Abs, safe), x...)
}

func power(b *builder, args ...*expr) *expr {
	x, p := args[0], args[1]
	if e := b.fold(raised, x, p); e != nil {
		return e
	}
	switch {
	case p.is(0): // gorgonia's gradient would be 0·∞ at 0
		return b.apply(plus, b.apply(keep, b.number(0), x), b.number(1))
	case p.is(0.5):
		return b.call("sqrt", x)
	case p.is(1):
		return asBoolean(x, false)
	case p.is(2):
		return b.apply(squared, x)
	case p.is(3):
		return b.apply(cubed, x)
	case !p.sloped || x.number != nil && !x.is(0):
		return b.apply(raised, x, p)
	}
	// The slope in p has a factor log(x), which must not make a NaN where x is 0.
	zero := b.isZero(x)
	elsewhere := b.apply(keep, b.complement(zero), b.apply(raised, b.apply(plus, x, zero), p))
	return b.apply(plus, elsewhere, b.apply(keep, zero, b.apply(raised, x, b.apply(offset, p))))
}

func comparison(name string, compare func(a, b *G.Node, retSame bool) (*G.Node, error)) function {
	op := binaryOperator(name, func(a, b *G.Node) (*G.Node, error) { return compare(a, b, true) }, flat)
	define := func(b *builder, args ...*expr) *expr {
		e := b.apply(op, args...)
		e.boolean = b.language > 0 // at first they were numbers
		return e
	}
	return function{"a, b", define, true}
}

func logical(signature, formula string) function {
	numeric := written(signature, formula)
	define := func(b *builder, args ...*expr) *expr {
		if i := slices.IndexFunc(args, func(x *expr) bool { return !x.boolean }); i >= 0 {
			panic(b.at.Errorf("%s is not a condition: put each comparison in parentheses, as in (a > 0) & (b > 0)", b.quote(args[i])))
		}
		return asBoolean(numeric.define(b, args...), true)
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
