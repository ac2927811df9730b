package formula

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/syntax"
)

// An interpreter reads syntax into exprs.
type interpreter struct {
	*builder
	names   map[string]binding
	defined []string // by the text, in order
	// read has the value of each node of the user's text. It is nil in the table's
	// own formulas, whose faults are blamed on the call.
	read map[*syntax.Node]*expr
}

// value returns what n stands for.
func (in *interpreter) value(n *syntax.Node) *expr {
	if n == nil { // a slice's bound
		return in.none()
	}
	args := each(n.Args, in.value)
	if in.read == nil {
		return in.operate(n, args)
	}
	in.at = n.Span
	e := in.operate(n, args)
	in.spans[e], in.read[n] = n.Span, e
	return e
}

func (in *interpreter) operate(n *syntax.Node, args []*expr) *expr {
	switch n.Kind {
	case syntax.Number:
		x, err := strconv.ParseFloat(strings.ReplaceAll(n.Op, "_", ""), 64)
		if err != nil {
			panic(n.Errorf("%s is too large: numbers must be finite, or inf", n.Quote()))
		}
		return in.number(x)
	case syntax.String:
		return in.word("'" + n.Op + "'")
	case syntax.Name:
		return in.variable(n)
	case syntax.Unary:
		return in.operator(map[string]string{"+": "copy", "-": "neg", "~": "~"}[n.Op], args...)
	case syntax.Binary:
		return in.operator(n.Op, args...)
	case syntax.Call, syntax.Method:
		return in.invoke(n, args)
	case syntax.Attribute:
		return in.call(attributes[n.Op], args...)
	case syntax.Index:
		return in.subscript(n, args[0], args[1:])
	case syntax.Slice:
		return in.sequence(slice, args...)
	case syntax.List:
		return in.sequence(list, args...)
	case syntax.Tuple:
		return in.sequence(tuple, args...)
	}
	return args[0] // a group
}

// attributes are the functions that need no parentheses.
var attributes = map[string]string{"T": "transpose", "shape": "shape", "size": "size"}

// constants are the names that mean the same in every formula.
var constants = map[string]float64{"pi": math.Pi, "π": math.Pi, "inf": math.Inf(1), "Inf": math.Inf(1)}

// words are the names that are not numbers, by what they stand for.
var words = map[string]string{
	"None": "None", "newaxis": "None", "...": "...", "float": "float", "float64": "float", "int": "int", "int64": "int",
}

func (in *interpreter) variable(n *syntax.Node) *expr {
	if bound, ok := in.names[n.Op]; ok && n.Module == "" {
		if bound.fault != nil {
			panic(bound.fault)
		}
		return bound.expr
	}
	switch {
	case words[n.Op] != "":
		return in.word(words[n.Op])
	case constants[n.Op] != 0:
		return in.number(constants[n.Op])
	case n.Op == "e":
		return in.number(math.E)
	}
	return in.truth(n.Op) // the names have been checked
}

// operator refuses what Python would do to the lists themselves.
func (in *interpreter) operator(op string, args ...*expr) *expr {
	hasAxes := func(x *expr) bool { return len(x.shape) > 0 }
	if i := slices.IndexFunc(args, (*expr).isSequence); i >= 0 && !slices.ContainsFunc(args, hasAxes) {
		panic(in.at.Errorf("Python does no arithmetic on a list or a tuple: write array(%s)", in.quote(args[i])))
	}
	return in.call(op, args...)
}

func (in *interpreter) invoke(n *syntax.Node, args []*expr) *expr {
	arguments := make([]argument, len(args))
	for i, arg := range args {
		arguments[i] = argument{n.Args[i].Label, arg}
	}
	if draws[n.Op].define != nil {
		return in.draw(n, arguments)
	}
	name := in.meaning(n, args)
	result := in.call(name, in.bind(n.Op, functions[name], arguments)...)
	if isExtreme(n) && isPyTorch(n) && name == n.Op && len(args) > 1 && in.language > 0 {
		return marked(result, func(f *facts) { f.pair = true })
	}
	return result
}

// refusePair refuses to take apart what PyTorch's max or min gives along an axis.
func (in *interpreter) refusePair(x *expr, at syntax.Span) {
	if x.pair {
		panic(at.Errorf("PyTorch's max and min give values and indices, and here they give the values alone: leave this index out, or use amax or amin"))
	}
}

func hasLabel(n *syntax.Node, labels ...string) bool {
	return slices.ContainsFunc(n.Args, func(arg *syntax.Node) bool { return slices.Contains(labels, arg.Label) })
}

func isPyTorch(n *syntax.Node) bool { return n.Module == "torch" || hasLabel(n, "dim", "keepdim") }

func isExtreme(n *syntax.Node) bool {
	return (n.Kind == syntax.Call || n.Kind == syntax.Method) && (n.Op == "max" || n.Op == "min")
}

// meaning returns the function that n calls. It refuses the spellings that mean
// one thing in NumPy and another in Python itself or in PyTorch.
func (in *interpreter) meaning(n *syntax.Node, args []*expr) string {
	name := cmp.Or(synonyms[n.Op], n.Op)
	switch {
	case (name == "var" || name == "std") && isPyTorch(n) && !hasLabel(n, "ddof", "correction"):
		panic(n.Errorf("PyTorch's %s divides by one less than NumPy's: add ddof=1 for the one, or ddof=0 for the other", name))
	case n.Op == "transpose" && len(args) == 3:
		panic(n.Errorf("PyTorch's transpose exchanges two axes, and NumPy's puts them in this order: write swapaxes(x, i, j), or transpose(x, (i, j))"))
	case n.Op == "range" && n.Module == "torch":
		panic(n.Errorf("PyTorch's range includes its end, and Python's does not: write arange"))
	case n.Op == "diagonal" && len(args) > 0 && len(args[0].shape) < 2:
		panic(in.wrongShape(args[0], "a matrix"))
	case !isExtreme(n) || len(args) != 2 || hasLabel(n, "axis", "dim", "keepdims", "keepdim"):
		return name
	}
	ofPairs := name + "imum"
	isPython := n.Kind == syntax.Call && n.Module == ""
	rank := max(2, len(args[0].shape))
	isAxis := args[1].form != numeric || slices.ContainsFunc(basic.Range(-rank, rank), func(axis int) bool { return args[1].is(float64(axis)) })
	switch {
	case in.language == 0, isPython && args[0].isScalar() && args[1].isScalar(), n.Module == "torch" && args[1].number == nil:
		return ofPairs
	case isPython || !isAxis:
		panic(n.Errorf("NumPy's %s takes an axis second: write %s(a, b) to compare element by element, or %[1]s(a, axis=0) to reduce", name, ofPairs))
	}
	return name
}

func (in *interpreter) subscript(n *syntax.Node, x *expr, key []*expr) *expr {
	in.refusePair(x, n.Span)
	if !x.isSequence() {
		return in.call("index", x, in.key(key))
	}
	if len(key) > 1 {
		panic(n.Errorf("a list or a tuple takes one index: write array(%s) first", in.quote(x)))
	}
	i := in.integer(key[0], "the index of a list or a tuple")
	if i < -len(x.items) || i >= len(x.items) {
		panic(in.shapeErrorf("%s has %d items, so it has no index %d", in.quote(x), len(x.items), i))
	}
	return x.items[(i+len(x.items))%len(x.items)]
}

// key returns what is between an index's brackets as one tuple.
func (in *interpreter) key(items []*expr) *expr {
	if len(items) == 1 && items[0].form == tuple {
		return items[0]
	}
	return in.sequence(tuple, items...)
}
