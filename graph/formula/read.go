package formula

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
)

// A reading is a node as a term. The term need only broadcast to the shape, which
// is how the repeats that fill gorgonia's gradients come to vanish.
type reading struct {
	term  *algebra.Term
	shape algebra.Shape
}

// A reader turns nodes into terms.
type reader struct {
	algebra.Algebra
	params         G.Nodes
	layout         []graph.Param
	rows, features int
	readings       map[*G.Node]reading
	backward       bool // the loss is read, and any new node is a gradient's
}

func newReader(g *graph.Graph) *reader {
	x := g.Loss.Graph().ByName("X")[0].Shape()
	return &reader{params: g.Params, layout: g.Layout, rows: x[0], features: x[1], readings: map[*G.Node]reading{}}
}

func (r *reader) whole(x reading) *algebra.Term { return r.Fill(x.term, x.shape) }

func (r *reader) read(n *G.Node) reading {
	x, ok := r.readings[n]
	if !ok {
		x = r.operation(n)
		// The builder's scaffolding stands for something simpler.
		switch operand := func(n *G.Node, i int) *G.Node { return node.Operands(n)[i] }; {
		case n.Op() == nil:
		case n.Name() == guardedName:
			x.term = r.read(operand(operand(n, 0), 1)).term
		case n.Name() == tiedName:
			x.term = r.read(operand(operand(operand(n, 0), 0), 0)).term
		case n.Name() == "Y": // from the scope's OneHot
			x.shape = r.shapeOf(n)
			x.term = r.OneHot("Y", x.shape)
		case n.Name() == zeroName:
			x.term = r.Number(0)
		}
		r.readings[n] = x
	}
	return x
}

func (r *reader) operation(n *G.Node) reading {
	op := node.Decode(n)
	args := make([]reading, len(op.Operands))
	for i, operand := range op.Operands {
		args[i] = r.read(operand)
	}
	switch op.Kind {
	case node.Input, node.Constant:
		return r.input(n)
	case node.Number:
		return reading{term: r.Number(op.Number)}
	case node.Size:
		if axis := op.Axes[0]; axis < len(args[0].shape) {
			return reading{term: r.Length(args[0].shape[axis])}
		}
	case node.Unary:
		return reading{r.unary(op.Function, args[0].term), args[0].shape}
	case node.Binary:
		return r.binary(n, op.Function, args[0], args[1])
	}
	if x, ok := r.arrayOperation(n, op, args); ok {
		return x
	}
	terms := make([]*algebra.Term, len(args))
	for i, arg := range args {
		terms[i] = r.whole(arg)
	}
	shape := r.shapeOf(n)
	return reading{r.Call(n.Op().String(), shape, terms...), shape}
}

// shapeOf returns n's shape with N for the axes that are as long as the data.
func (r *reader) shapeOf(n *G.Node) algebra.Shape {
	shape := make(algebra.Shape, n.Dims())
	for axis, length := range n.Shape() {
		switch {
		case axis == 0 && length == r.rows && !slices.Contains(r.params, n):
			shape[axis] = r.size(rows)
		case length > 1:
			shape[axis] = r.Number(float64(length))
		}
	}
	return shape
}

func (r *reader) size(s size) *algebra.Term { return r.Variable(s.String(), nil) }

func (r *reader) input(n *G.Node) reading {
	name, shape, param := n.Name(), r.shapeOf(n), slices.Index(r.params, n)
	switch {
	case len(shape) == 0:
	case name == "X":
		shape[1] = r.size(features)
	case name == "eye(N)":
		shape[1] = shape[0]
	case name == "eye(d)":
		shape = algebra.Shape{r.size(features), r.size(features)}
	case param >= 0 && r.layout[param].FeatureAxis >= 0:
		shape[r.layout[param].FeatureAxis] = r.size(features)
	case (name == "penalised" || name == "ones(d)") && n.Shape()[0] == r.features:
		shape[0] = r.size(features)
	}
	if name == "ones(N)" || name == "ones(d)" {
		return reading{r.Number(1), shape}
	}
	return reading{r.Variable(name, shape), shape}
}

var exponents = map[string]float64{"square": 2, "cube": 3, "sqrt": 0.5, "inv": -1, "invSqrt": -0.5}

func (r *reader) unary(op string, x *algebra.Term) *algebra.Term {
	switch {
	case exponents[op] != 0:
		return r.Pow(x, r.Number(exponents[op]))
	case op == "neg":
		return r.Neg(x)
	case op == "ln":
		op = "log"
	}
	return r.Apply(op, x)
}

func (r *reader) binary(n *G.Node, op string, x, y reading) reading {
	// gorgonia pairs a vector with a column, where NumPy would cross them.
	if column := n.Dims() == 2 && n.Shape()[1] == 1; column && len(x.shape) == 1 {
		x = r.insert(x, 1)
	} else if column && len(y.shape) == 1 {
		y = r.insert(y, 1)
	}
	result := reading{shape: algebra.Broadcast(x.shape, y.shape)}
	if r.backward && (op == "+" || op == "⊙") {
		x, y = y, x // autodiff meets the loss's terms last first
	}
	switch op {
	case "+":
		result.term = r.Add(x.term, y.term)
	case "-":
		result.term = r.Sub(x.term, y.term)
	case "⊙":
		result.term = r.Mul(x.term, y.term)
	case "÷":
		result.term = r.Mul(x.term, r.Pow(y.term, r.Number(-1)))
	case "^":
		result.term = r.Pow(x.term, y.term)
	default:
		result.term = r.Compare(op, x.term, y.term)
	}
	return result
}

// arrayOperation reads the ops that work on vectors and matrices as wholes.
func (r *reader) arrayOperation(n *G.Node, op node.Op, args []reading) (reading, bool) {
	if n.Dims() > 2 || slices.ContainsFunc(args, func(x reading) bool { return len(x.shape) > 2 }) {
		return reading{}, false
	}
	switch op.Kind {
	case node.MatMul, node.Dot, node.Outer:
		return r.product(op, args[0], args[1]), true
	case node.Transpose:
		return r.transpose(args[0]), true
	case node.Sum, node.Max:
		axis := algebra.AllAxes
		if n.Dims() > 0 {
			axis = op.Axes[0]
		}
		return r.reduce(op.Kind == node.Sum, args[0], axis), true
	case node.Repeat:
		if axis, from := op.Axes[0], op.Operands[0].Shape(); axis < len(from) && from[axis] == 1 {
			return r.repeat(args[0], axis, args[1].term), true
		}
	case node.Reshape:
		return r.reshape(args[0], op.Operands[0].Shape(), n.Shape())
	}
	return reading{}, false
}

func (r *reader) product(op node.Op, x, y reading) reading {
	if op.Transposed[0] {
		x = r.transpose(x)
	}
	if op.Transposed[1] {
		y = r.transpose(y)
	}
	if op.Kind == node.Outer {
		return reading{r.Outer(r.whole(x), r.whole(y)), slices.Concat(x.shape, y.shape)}
	}
	return reading{r.MatMul(r.whole(x), r.whole(y)), slices.Concat(x.shape[:len(x.shape)-1], y.shape[1:])}
}

func (r *reader) transpose(x reading) reading {
	return reading{r.Transpose(r.whole(x)), algebra.Shape{x.shape[1], x.shape[0]}}
}

func (r *reader) reduce(sum bool, x reading, axis int) reading {
	var result reading
	reduced := x.shape
	if axis != algebra.AllAxes {
		reduced, result.shape = x.shape[axis:axis+1], algebra.Shape{x.shape[1-axis]}
	}
	switch {
	case !sum:
		result.term = r.Max(r.whole(x), axis)
	case !x.term.Scalar():
		result.term = r.Sum(r.whole(x), axis)
	default:
		result.term = x.term
		for _, size := range reduced {
			result.term = r.Mul(result.term, r.Length(size))
		}
	}
	return result
}

// repeat stretches an axis of length 1, which broadcasting does unasked.
func (r *reader) repeat(x reading, axis int, count *algebra.Term) reading {
	if len(x.shape) == 2 && x.shape[axis] != nil && x.shape[1-axis] == nil {
		// A vector of length 1 became a row, and was taken for a column.
		x = r.insert(r.ravel(x), axis)
	}
	shape := slices.Clone(x.shape)
	if count != r.Number(1) {
		shape[axis] = count
	}
	if len(shape) == 2 && axis == 0 && shape[0] != shape[1] {
		x.term = r.Unwrap(x.term) // X * w reads better than X * w[None, :]
	}
	return reading{x.term, shape}
}

// reshape reads the reshapes that only add or drop axes of length 1.
func (r *reader) reshape(x reading, from, to []int) (reading, bool) {
	switch {
	case slices.Equal(from, to):
		return x, true
	case len(from) == 0:
		return reading{x.term, make(algebra.Shape, len(to))}, true
	case len(to) == 0:
		return r.reduce(true, x, algebra.AllAxes), true
	case len(from) == 1 && to[1] == 1:
		return r.insert(x, 1), true
	case len(from) == 1 && to[0] == 1:
		return r.insert(x, 0), true
	case len(to) == 1 && slices.Contains(from, 1):
		return r.ravel(x), true
	}
	return reading{}, false
}

func (r *reader) insert(x reading, axis int) reading {
	return reading{r.Insert(x.term, axis), slices.Insert(slices.Clone(x.shape), axis, nil)}
}

func (r *reader) ravel(x reading) reading {
	return reading{r.Ravel(x.term), algebra.Broadcast(x.shape[:1], x.shape[1:])}
}
