package explain

import (
	"slices"
	"strconv"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/node"
	"github.com/descent/descent/graph/internal/syntax"
)

// transparent lists the functions that are read from the ops that they are made
// of, because the algebra has rules for those. Any other is printed by its name.
var transparent = strings.Fields(`square where maximum minimum relu sum mean max min prod logsumexp softmax dot outer einsum solve concatenate swapaxes broadcast_to
	transpose reshape ravel squeeze expand_dims ones zeros ones_like zeros_like eye arange size len astype float copy`)

// composed lists those of them that the algebra puts together again from their ops, but only for
// vectors and matrices.
var composed = []string{"mean", "min", "prod"}

func hasManyAxes(n *G.Node) bool { return n.Dims() > 2 }

// reductions lists the functions, among the others, whose axis the algebra needs to know.
var reductions = []string{"var", "std", "norm"}

// byName reads n as the result of the function that its author called. It is not
// ok if there is none, or if n's own op says as much.
func (r *reader) byName(n *G.Node) (x algebra.Array, ok bool) {
	call, noted := r.graph.Notes().Calls[n]
	o := node.Decode(n)
	isOwnOp := (o.Kernel != nil && len(o.Operands) == 1 || o.Name == call.Function) && slices.Equal(o.Operands, call.Operands)
	manyAxes := hasManyAxes(n) || slices.ContainsFunc(call.Operands, hasManyAxes)
	byOps := slices.Contains(transparent, call.Function) && (!manyAxes || !slices.Contains(composed, call.Function))
	if !noted || call.Function == "" || isOwnOp || byOps {
		return x, false
	}
	args := each(call.Operands, r.read)
	switch {
	case call.Function == "array" && !manyAxes:
		return r.list(call.Args[0], &args), true
	case len(args) == 0, call.Function == "index" && r.noteIndex(n, call, args[0].Shape) && !manyAxes:
		return x, false
	case call.Function == "diag" && n.Dims() == 2:
		return r.Diag(args[0]), true
	}
	axis, keepsAxis, plain := reductionOptions(call.Args[1:], len(args[0].Shape))
	if plain && !manyAxes && slices.Contains(reductions, call.Function) {
		return r.reduction(call.Function, args[0], axis, keepsAxis), true
	}
	return algebra.Whole(r.Call(call.Format(), r.operation(n).Shape, each(args, r.Fill)...)), true
}

// reductionOptions reads axis= and keepdims=. plain says that there are no other options.
func reductionOptions(options []*syntax.Node, rank int) (axis int, keepsAxis, plain bool) {
	axis, plain = algebra.AllAxes, true
	for _, option := range options {
		n, err := strconv.Atoi(option.Op)
		switch {
		case option.Label == "axis" && err == nil && rank > 0:
			axis = (n + rank) % rank
		case option.Label == "keepdims" && option.Op == "True":
			keepsAxis = true
		default:
			plain = false
		}
	}
	return axis, keepsAxis, plain
}

func (r *reader) reduction(function string, x algebra.Array, axis int, keepsAxis bool) algebra.Array {
	result := r.Along(function, x, axis)
	switch {
	case !keepsAxis:
		return result
	case len(result.Shape) == 0:
		return algebra.Array{Term: result.Term, Shape: make(algebra.Shape, len(x.Shape))}
	}
	return r.Insert(result, axis)
}

// list reads nested lists, and takes their operands from the front of args.
func (r *reader) list(n *syntax.Node, args *[]algebra.Array) algebra.Array {
	if n.Kind == syntax.List {
		return r.List(each(n.Args, func(item *syntax.Node) algebra.Array { return r.list(item, args) }))
	}
	if number, err := strconv.ParseFloat(n.Op, 64); err == nil {
		return algebra.Whole(r.Number(number))
	}
	if n != node.Operand { // True or False
		return algebra.Whole(r.Call(n.Op, nil))
	}
	x := (*args)[0]
	*args = (*args)[1:]
	return x
}
