package formula

import (
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
)

// A reader turns nodes into terms.
type reader struct {
	*algebra.Algebra
	graph          *graph.Graph
	rows, features int
	readings       map[*G.Node]algebra.Array
	backward       bool                // the loss is read, and any new node is a derivative's
	defined        map[*G.Node]string  // the author's names
	steps          map[*G.Node]string  // the names of the gradients that are read whole
	originals      map[*G.Node]*G.Node // of the copies among a second derivative's nodes
}

func newReader(g *graph.Graph) *reader {
	x := g.Data().X.Shape()
	return &reader{Algebra: algebra.New(), graph: g, rows: x[0], features: x[1], readings: map[*G.Node]algebra.Array{}, steps: map[*G.Node]string{}}
}

func (r *reader) read(n *G.Node) algebra.Array {
	if original := r.originals[n]; original != nil {
		n = original
	}
	x, ok := r.readings[n]
	if !ok {
		x = r.operation(n)
		// The builder's scaffolding stands for something simpler.
		switch operand := func(n *G.Node, i int) *G.Node { return node.Operands(n)[i] }; {
		case n.Op() == nil:
		case n.Name() == tiedName:
			x.Term = r.read(operand(operand(operand(n, 0), 0), 0)).Term
		case n.Name() == "Y": // from the scope's OneHot
			x.Shape = r.shapeOf(n)
			x.Term = r.OneHot("Y", x.Shape)
		case n.Name() == zeroName:
			x.Term = r.Number(0)
		}
		if name := r.steps[n]; name != "" {
			x = r.Seal(x, name)
		}
		r.readings[n] = x
	}
	return x
}

func (r *reader) operation(n *G.Node) algebra.Array {
	op := node.Decode(n)
	args := make([]algebra.Array, len(op.Operands))
	for i, operand := range op.Operands {
		args[i] = r.read(operand)
	}
	switch op.Kind {
	case node.Input, node.Constant:
		return r.input(n)
	case node.Number:
		return algebra.Whole(r.Number(op.Number))
	case node.Size:
		if axis := op.Axes[0]; axis < len(args[0].Shape) {
			return algebra.Whole(r.Length(args[0].Shape[axis]))
		}
	case node.Unary:
		return algebra.Array{Term: r.unary(op.Function, args[0].Term), Shape: args[0].Shape}
	case node.Binary:
		return r.binary(n, op.Function, args[0], args[1])
	}
	if x, ok := r.arrayOperation(n, op, args); ok {
		return x
	}
	terms := make([]*algebra.Term, len(args))
	for i, arg := range args {
		terms[i] = r.Fill(arg)
	}
	return algebra.Whole(r.Call(n.Op().String(), r.shapeOf(n), terms...))
}

// shapeOf returns n's shape with N for the axes that are as long as the data.
func (r *reader) shapeOf(n *G.Node) algebra.Shape {
	shape := make(algebra.Shape, n.Dims())
	for axis, length := range n.Shape() {
		shape[axis] = r.Count(length)
		if axis == 0 && length == r.rows && !slices.Contains(r.graph.Params, n) {
			shape[axis] = r.Size("N")
		}
	}
	return shape
}

func (r *reader) input(n *G.Node) algebra.Array {
	name, shape, param := n.Name(), r.shapeOf(n), slices.Index(r.graph.Params, n)
	switch {
	case len(shape) == 0:
	case name == "X":
		shape[1] = r.Size("d")
	case name == "eye(N)":
		return r.Eye(r.Size("N"))
	case name == "eye(d)":
		return r.Eye(r.Size("d"))
	case param >= 0 && r.graph.Layout[param].FeatureAxis >= 0:
		shape[r.graph.Layout[param].FeatureAxis] = r.Size("d")
	case (name == "penalised" || name == "ones(d)") && n.Shape()[0] == r.features:
		shape[0] = r.Size("d")
	}
	if name == "ones(N)" || name == "ones(d)" {
		return algebra.Array{Term: r.Number(1), Shape: shape}
	}
	return algebra.Whole(r.Variable(name, shape))
}

var exponents = map[string]float64{"square": 2, "cube": 3, "sqrt": 0.5, "inv": -1, "invSqrt": -0.5}

func (r *reader) unary(op string, x *algebra.Term) *algebra.Term {
	switch {
	case exponents[op] != 0:
		return r.Pow(x, r.Number(exponents[op]))
	case op == "neg":
		return r.Neg(x)
	case op == "offset":
		return x
	case op == "ln":
		op = "log"
	}
	return r.Apply(op, x)
}

func (r *reader) binary(n *G.Node, op string, x, y algebra.Array) algebra.Array {
	// gorgonia pairs a vector with a column, where NumPy would cross them.
	if column := n.Dims() == 2 && n.Shape()[1] == 1; column && len(x.Shape) == 1 {
		x = r.Insert(x, 1)
	} else if column && len(y.Shape) == 1 {
		y = r.Insert(y, 1)
	}
	result := algebra.Array{Shape: algebra.Broadcast(x.Shape, y.Shape)}
	if r.backward && (op == "+" || op == "⊙") {
		x, y = y, x // autodiff meets the loss's terms last first
	}
	switch side := node.SideOf(n); {
	case side != nil && r.originals != nil:
		result.Term = r.Apply("side", r.read(side).Term)
	case op == "+":
		result.Term = r.Add(x.Term, y.Term)
	case op == "-":
		result.Term = r.Sub(x.Term, y.Term)
	case op == "gate":
		result.Term = y.Term
	case op == "⊙" || op == "keep":
		result.Term = r.Mul(x.Term, y.Term)
	case op == "÷":
		result.Term = r.Mul(x.Term, r.Pow(y.Term, r.Number(-1)))
	case op == "^":
		result.Term = r.Pow(x.Term, y.Term)
	default:
		result.Term = r.Compare(op, x.Term, y.Term)
	}
	result.Term = r.Simplify(result.Term)
	return result
}

// arrayOperation reads the ops that work on vectors and matrices as wholes.
func (r *reader) arrayOperation(n *G.Node, op node.Op, args []algebra.Array) (algebra.Array, bool) {
	if n.Dims() > 2 || slices.ContainsFunc(args, func(x algebra.Array) bool { return len(x.Shape) > 2 }) {
		return algebra.Array{}, false
	}
	axis := algebra.AllAxes
	if n.Dims() > 0 && len(op.Axes) > 0 {
		axis = op.Axes[0]
	}
	switch op.Kind {
	case node.MatMul, node.Dot:
		for i, transposed := range op.Transposed {
			if transposed {
				args[i] = r.Transpose(args[i])
			}
		}
		return r.MatMul(args[0], args[1]), true
	case node.Outer:
		return r.Outer(args[0], args[1]), true
	case node.Transpose:
		return r.Transpose(args[0]), true
	case node.Sum:
		return r.Sum(args[0], axis), true
	case node.Max:
		return r.Along("max", args[0], axis), true
	case node.Repeat:
		if axis, from := op.Axes[0], op.Operands[0].Shape(); axis < len(from) && from[axis] == 1 {
			return r.repeat(args[0], axis, args[1].Term), true
		}
	case node.Reshape:
		return r.reshape(args[0], op.Operands[0].Shape(), n.Shape())
	}
	return algebra.Array{}, false
}

// repeat stretches an axis of length 1, which broadcasting does unasked.
func (r *reader) repeat(x algebra.Array, axis int, count *algebra.Term) algebra.Array {
	if len(x.Shape) == 2 && x.Shape[axis] != nil && x.Shape[1-axis] == nil {
		// A vector of length 1 became a row, and was taken for a column.
		x = r.Insert(r.Ravel(x), axis)
	}
	x.Shape = slices.Clone(x.Shape)
	if count != r.Number(1) {
		x.Shape[axis] = count
	}
	return x
}

// reshape reads the reshapes that only add or drop axes of length 1.
func (r *reader) reshape(x algebra.Array, from, to []int) (algebra.Array, bool) {
	switch {
	case slices.Equal(from, to):
		return x, true
	case len(from) == 0:
		return algebra.Array{Term: x.Term, Shape: make(algebra.Shape, len(to))}, true
	case len(to) == 0:
		return r.Sum(x, algebra.AllAxes), true
	case len(from) == 1 && to[1] == 1:
		return r.Insert(x, 1), true
	case len(from) == 1 && to[0] == 1:
		return r.Insert(x, 0), true
	case len(to) == 1 && slices.Contains(from, 1):
		return r.Ravel(x), true
	}
	return algebra.Array{}, false
}
