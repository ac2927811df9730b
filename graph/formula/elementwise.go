package formula

import (
	"slices"

	G "gorgonia.org/gorgonia"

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
	e.differentiable = e.differentiable && op.nature != flat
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

func fromGorgonia(kernelName string, op func(*G.Node) (*G.Node, error), n nature) function {
	o := unaryOperator(kernel.Lookup(kernelName), op, n)
	return function{"x", func(b *builder, x ...*expr) *expr { return b.apply(o, x...) }, true}
}

// writtenForEach is like [written], for a function of each element of x.
func writtenForEach(formula string) function {
	f := written("x", formula)
	f.elementwise = true
	return f
}

func smooth(name string, f func(float64) float64, slope string) function {
	return withDerivatives(name, kernel.Unary(f), "x", slope)
}

func smoothPair(name string, f func(a, b float64) float64, slopes ...string) function {
	return withDerivatives(name, kernel.Binary(f), "a, b", slopes...)
}

// withDerivatives returns a new op, whose derivative in each parameter is a formula.
func withDerivatives(name string, k *kernel.Op, signature string, formulas ...string) function {
	slopes := each(formulas, func(formula string) function { return written(signature, formula) })
	derive := func(operands G.Nodes, _, gradient *G.Node) G.Nodes {
		b, m := newBuilder(language), newEmitter(gradient, nil)
		args := each(operands, func(n *G.Node) *expr {
			return b.primitive(expr{shape: shapeOfLengths(n.Shape()), emit: func(*emitter, ...*G.Node) *G.Node { return n }})
		})
		return each(slopes, func(slope function) *G.Node { return times.node(m.node(slope.define(b, args...)), gradient) })
	}
	op := ownOperator(ops.Function{Name: name, Kernel: k, Differentiable: slices.Repeat([]bool{true}, len(slopes)), Derive: derive}, fragile)
	return function{signature, func(b *builder, x ...*expr) *expr { return b.apply(op, x...) }, true}
}
