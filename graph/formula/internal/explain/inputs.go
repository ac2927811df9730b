package explain

import (
	"slices"
	"strconv"
	"strings"

	G "gorgonia.org/gorgonia"

	"github.com/descent/descent/graph/formula/internal/algebra"
	"github.com/descent/descent/graph/internal/tensors"
)

// lengthsInData spells the sizes for a model whose own inputs have their names.
var lengthsInData = map[string]string{"N": "len(y)", "d": "X.shape[1]", "K": "Y.shape[1]"}

// size returns the length of an axis that has a symbol or a number.
func (r *reader) size(symbol string) *algebra.Term {
	if n, err := strconv.Atoi(symbol); err == nil {
		return r.Count(n)
	}
	if slices.ContainsFunc(r.graph.Inputs(), func(n *G.Node) bool { return n.Name() == symbol }) {
		symbol = lengthsInData[symbol]
	}
	r.used[symbol] = true
	return r.Size(symbol)
}

// shapeOf returns the shape that was noted for n or, failing that, guesses which
// of its axes are the data's.
func (r *reader) shapeOf(n *G.Node) algebra.Shape {
	if call, noted := r.graph.Notes().Calls[n]; noted && len(call.Sizes) == n.Dims() {
		return each(call.Sizes, r.size)
	}
	data, shape := r.graph.Data(), algebra.Shape(each(n.Shape(), r.Count))
	guess := func(axis, length int, symbol string) {
		if axis >= 0 && axis < len(shape) && n.Shape()[axis] == length {
			shape[axis] = r.size(symbol)
		}
	}
	rows, features := data.X.Shape()[0], data.X.Shape()[1]
	switch param := slices.Index(r.graph.Params, n); {
	case param >= 0 && len(r.graph.Params) == 1:
		guess(1, len(data.Classes), "K")
		fallthrough
	case param >= 0:
		guess(r.graph.Layout[param].FeatureAxis, features, "d")
	case strings.HasPrefix(n.Name(), "penalised"):
		guess(0, features, "d")
	case n.Name() == "X":
		guess(1, features, "d")
		guess(0, rows, "N")
	case n.Name() == "Y":
		guess(1, len(data.Classes), "K")
		fallthrough
	default:
		guess(0, rows, "N")
	}
	return shape
}

// input reads data, a parameter, or a constant whose name is a formula for it.
func (r *reader) input(n *G.Node) algebra.Array {
	name, shape := n.Name(), r.shapeOf(n)
	if _, typed := r.graph.Notes().Calls[n]; typed {
		switch function, _, _ := strings.Cut(name, "("); {
		case function == name:
		case function == "ones":
			return algebra.Array{Term: r.Number(1), Shape: shape}
		case function == "eye" && shape[0] == shape[1]:
			return r.Eye(shape[0])
		case function == "array":
			return r.List(each(tensors.Float64s(n.Value()), func(x float64) algebra.Array { return algebra.Whole(r.Number(x)) }))
		}
	}
	r.used[name] = true
	return algebra.Whole(r.Variable(name, shape))
}

// nameDefinitions lets the author's names stand for their terms. One that took over
// the name of an input, as in y = 2*y - 1, of a function or of a result gets another.
func (r *reader) nameDefinitions(results []string, isFunction func(string) bool) {
	unchanged, layers := map[string]bool{}, r.narrowingLayers()
	if layers != nil { // read the loss again, with those whole
		clear(r.readings)
		r.nameColumns()
	}
	for _, d := range r.graph.Notes().Definitions {
		x := r.read(d.Node)
		name, term := d.Name, r.Fill(x)
		unchanged[name] = term == r.Size(name) || d.Node.Op() == nil && d.Node.Name() == name
		if d.Node == r.graph.Loss {
			continue
		}
		if r.used[name] || isFunction(name) || slices.Contains(results, name) {
			name = r.Fresh(name)
		}
		r.Name(term, name)
		r.defined[d.Node] = name
		if slices.Contains(layers, d.Node) {
			r.steps[d.Node] = name
			delete(r.readings, d.Node)
		}
	}
	for _, name := range r.assigned {
		if r.used[name] && !unchanged[name] && !slices.Contains(r.redefined, name) {
			r.redefined = append(r.redefined, name)
		}
	}
}
