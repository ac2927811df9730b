package formula

import (
	"cmp"
	"slices"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/syntax"
)

// A reader turns nodes into terms.
type reader struct {
	*algebra.Algebra
	graph    *graph.Graph
	readings map[*G.Node]algebra.Array
	backward bool // gorgonia met the terms of what is being read last first

	used       map[string]bool             // the inputs and sizes, by name
	defined    map[*G.Node]string          // the author's names
	assigned   []string                    // the same, and those that have no node
	redefined  []string                    // the inputs whose names the author gave to something else
	selections map[string]algebra.Array    // by placesKey
	pairs      map[string][2]algebra.Array // likewise: the rows and the columns that x[rows, columns] picks
	gatesOnly  map[*G.Node]bool
	reshaped   map[string]algebra.Shape // the shapes that the loss reshapes, by their lengths
	steps      map[*G.Node]string       // the names of the layers and gradients that are read whole
	originals  map[*G.Node]*G.Node      // of the copies among a second derivative's nodes
}

func newReader(g *graph.Graph) *reader {
	r := &reader{
		Algebra: algebra.New(), graph: g, readings: map[*G.Node]algebra.Array{},
		used: map[string]bool{}, defined: map[*G.Node]string{}, steps: map[*G.Node]string{},
		selections: map[string]algebra.Array{}, pairs: map[string][2]algebra.Array{},
		reshaped: map[string]algebra.Shape{}, gatesOnly: gatesOnly(g.Loss),
	}
	statements, _ := syntax.Parse(g.Spec.Loss) // only a typed loss has any
	for _, s := range statements {
		r.assigned = append(r.assigned, s.Assigned()...)
	}
	for _, name := range slices.Concat(r.assigned, each(g.Inputs(), (*G.Node).Name)) {
		r.Reserve(name)
	}
	r.nameColumns()
	return r
}

// nameColumns lets a curve's columns stand for themselves, under their own names.
func (r *reader) nameColumns() {
	name := func(n *G.Node, name string) {
		r.Reserve(name)
		r.used[name] = true
		r.readings[n] = algebra.Whole(r.Variable(name, algebra.Shape{r.size("N")}))
	}
	for _, column := range r.graph.Columns {
		name(r.graph.Column(column), quoted(column))
	}
	if target := r.graph.Spec.Target; target != "" {
		name(r.graph.Targets(), target)
	}
}

func (r *reader) read(n *G.Node) algebra.Array {
	n = cmp.Or(r.originals[n], n)
	x, ok := r.readings[n]
	if ok {
		return x
	}
	x, ok = r.byName(n)
	if !ok {
		x = r.withoutScaffolding(n)
	}
	if name := r.steps[n]; name != "" {
		x = r.Seal(x, name)
	}
	r.readings[n] = x
	return x
}

// withoutScaffolding reads through the nodes that only make an edge case right.
func (r *reader) withoutScaffolding(n *G.Node) algebra.Array {
	first := func(n *G.Node) *G.Node { return node.Operands(n)[0] }
	switch {
	case n.Op() == nil:
	case n.Name() == tiedName:
		return r.winner(first(first(first(n))))
	case n.Name() == zeroName:
		return algebra.Array{Term: r.Number(0), Shape: r.operation(n).Shape}
	case n.Name() == "Y": // from the scope's OneHot
		r.used["Y"] = true
		return algebra.Whole(r.OneHot("Y", r.shapeOf(n)))
	}
	return r.operation(n)
}

// winner reads the comparison that decides a maximum or a minimum. A tie goes to a
// number, as in the textbook's z > 0 for the slope of maximum(0, z).
func (r *reader) winner(comparison *G.Node) algebra.Array {
	x, op := r.read(comparison), node.Decode(comparison)
	if node.Decode(op.Operands[0]).Kind == node.Number {
		x.Term = r.Compare(op.Function+"=", r.read(op.Operands[0]).Term, r.read(op.Operands[1]).Term)
	}
	return x
}

// gatesOnly returns the conditions that only keep a NaN in a branch from spreading.
func gatesOnly(loss *G.Node) map[*G.Node]bool {
	only := map[*G.Node]bool{}
	for _, n := range node.Sorted(loss) {
		op := node.Decode(n)
		only[n] = op.Function == ">"
		for i, operand := range op.Operands {
			only[operand] = only[operand] && op.Function == "gate" && i == 0
		}
	}
	return only
}

// keep reads mask·x, which is 0 where the mask is whatever x may be.
func (r *reader) keep(maskNode *G.Node, mask, x algebra.Array) *algebra.Term {
	maskNode = cmp.Or(r.originals[maskNode], maskNode)
	switch eye := strings.HasPrefix(maskNode.Name(), "eye("); {
	case r.gatesOnly[maskNode] && !x.Fragile():
		return x.Term
	case eye && len(x.Shape) > 0 && maskNode.Shape()[0] == maskNode.Shape()[1]:
		size := algebra.Broadcast(mask.Shape, x.Shape)[1] // which may be d − 1, where the name has a number
		mask = r.Eye(size)
	}
	return r.Mul(r.Condition(mask.Term), x.Term)
}

func (r *reader) operation(n *G.Node) algebra.Array {
	op := node.Decode(n)
	if x, ok := r.paired(n, op); ok {
		return x
	}
	args := each(op.Operands, r.read)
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
	operands := strings.Join(slices.Repeat([]string{"%s"}, len(args)), ", ")
	format := strings.ReplaceAll(syntax.Printable(n.Op().String()), "%s", "% s") + "(" + operands + ")"
	return algebra.Whole(r.Call(format, r.shapeOf(n), each(args, r.Fill)...))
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
	case op == "keep":
		result.Term = r.keep(node.Operands(n)[0], x, y)
	case op == "⊙":
		result.Term = r.Mul(x.Term, y.Term)
	case op == "÷":
		result.Term = r.Mul(x.Term, r.Pow(y.Term, r.Number(-1)))
	case op == "^":
		result.Term = r.Pow(x.Term, y.Term)
	case syntax.IsName(op):
		result.Term = r.Apply(op, x.Term, y.Term)
	default:
		result.Term = r.Compare(op, x.Term, y.Term)
	}
	result.Term = r.Simplify(result.Term)
	return result
}
