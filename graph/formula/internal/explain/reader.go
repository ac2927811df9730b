package explain

import (
	"cmp"
	"slices"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/op"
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
		name(r.graph.Column(column), syntax.QuoteName(column))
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
		x = r.operation(n)
	}
	if name := r.steps[n]; name != "" {
		x = r.Seal(x, name)
	}
	r.readings[n] = x
	return x
}

// gatesOnly returns the conditions that only keep a NaN in a branch from spreading.
func gatesOnly(loss *G.Node) map[*G.Node]bool {
	only := map[*G.Node]bool{}
	for _, n := range node.Sorted(loss) {
		o := node.Decode(n)
		only[n] = o.Kind == op.Greater
		for i, operand := range o.Operands {
			only[operand] = only[operand] && o.Kind == op.Gate && i == 1
		}
	}
	return only
}

func (r *reader) operation(n *G.Node) algebra.Array {
	o := node.Decode(n)
	if n.Op() != nil && n.Name() == "Y" { // from the scope's OneHot
		r.used["Y"] = true
		return algebra.Whole(r.OneHot("Y", r.shapeOf(n)))
	}
	if x, ok := r.paired(n, o); ok {
		return x
	}
	args := each(o.Operands, r.read)
	switch {
	case o.Kind == node.Input, o.Kind == node.Literal:
		return r.input(n)
	case o.Kind == node.Number:
		return algebra.Whole(r.Number(o.Numbers[0]))
	case o.Kind == op.Size:
		return algebra.Whole(r.count(r.read(o.Like).Shape, o.Axes))
	case o.Kernel != nil:
		return r.elementwise(o, args)
	case o.Invisible:
		return args[0]
	}
	if x, ok := r.arrayOperation(n, o, args); ok {
		return x
	}
	return r.call(n, o, args)
}

// count returns the number of elements along some axes of a shape.
func (r *reader) count(shape algebra.Shape, axes []int) *algebra.Term {
	count := r.Number(1)
	for axis, size := range shape {
		if slices.Contains(axes, axis) {
			count = r.Mul(count, r.Length(size))
		}
	}
	return count
}

func (r *reader) elementwise(o op.Op, args []algebra.Array) algebra.Array {
	if len(args) == 1 {
		return algebra.Array{Term: r.unary(o, args[0].Term), Shape: args[0].Shape}
	}
	// gorgonia pairs a vector with a column, where NumPy would cross them.
	for i, x := range args {
		if len(o.Shape) == 2 && o.Shape[1] == 1 && len(x.Shape) == 1 {
			args[i] = r.Insert(x, 1)
		}
	}
	shape := algebra.Broadcast(args[0].Shape, args[1].Shape)
	return algebra.Array{Term: r.Simplify(r.binary(o, args[0], args[1], shape)), Shape: shape}
}

func (r *reader) unary(o op.Op, x *algebra.Term) *algebra.Term {
	switch {
	case o.Invisible:
		return x
	case o.Exponent != 0:
		return r.Pow(x, r.Number(o.Exponent))
	case o.Kind == op.Neg:
		return r.Neg(x)
	case o.Kind == op.ReLU:
		return r.Simplify(r.Mul(r.Compare(">", x, r.Number(0)), x))
	}
	return r.Apply(o.Name, x)
}

func (r *reader) binary(o op.Op, a, b algebra.Array, shape algebra.Shape) *algebra.Term {
	x, y := a.Term, b.Term
	if r.backward && (o.Kind == op.Add || o.Kind == op.Mul) {
		x, y = y, x // autodiff meets the loss's terms last first
	}
	switch o.Kind {
	case op.Add:
		return r.Add(x, y)
	case op.Sub:
		return r.Sub(x, y)
	case op.Mul:
		return r.Mul(x, y)
	case op.Div:
		return r.Mul(x, r.Pow(y, r.Number(-1)))
	case op.Pow:
		return r.Pow(x, y)
	case op.Keep:
		return r.keep(o.Operands[0], x, y, shape)
	case op.Above, op.Below:
		return r.winner(o.Name, o, x, y)
	case op.Maximum, op.Minimum:
		wins := r.winner(map[*op.Kind]string{op.Maximum: ">", op.Minimum: "<"}[o.Kind], o, x, y)
		return r.Add(r.Simplify(r.Mul(wins, x)), r.Simplify(r.Mul(r.Sub(r.Number(1), wins), y)))
	}
	switch {
	case o.Invisible:
		return x
	case o.Compares():
		return r.Compare(o.Name, x, y)
	}
	return r.Apply(o.Name, x, y)
}

// winner reads the comparison that decides a maximum or a minimum. A tie goes to a
// number, as in the textbook's z > 0 for the slope of maximum(0, z).
func (r *reader) winner(comparison string, o op.Op, x, y *algebra.Term) *algebra.Term {
	if _, isNumber := op.NumberOf(o.Operands[0]); isNumber {
		comparison += "="
	}
	return r.Compare(comparison, x, y)
}

// keep reads mask·x, which is 0 where the mask is whatever x may be.
func (r *reader) keep(maskNode *G.Node, mask, x *algebra.Term, shape algebra.Shape) *algebra.Term {
	switch o := node.Decode(maskNode); {
	case r.gatesOnly[cmp.Or(r.originals[maskNode], maskNode)] && !x.Fragile():
		return x
	case o.Kind == op.Eye: // its size may be d − 1, where the op has a number
		mask = r.identity(o, shape).Term
	}
	return r.Mul(r.Condition(mask), x)
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
