package homework

import (
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/graph/gradcheck/internal/edit"
	"github.com/descent/descent/graph/internal/ndarray"
	"github.com/descent/descent/graph/internal/python"
	"github.com/descent/descent/graph/internal/syntax"
	"github.com/descent/descent/graph/internal/tape"
)

// A spelling writes an application as a formula, if it can.
type spelling func(w *writer, o *origin) (text string, ok bool)

// spellings has those of the operators and the library's functions. Any other function
// is written as what it applies.
var spellings = map[string]spelling{}

func init() {
	for symbol := range strings.FieldsSeq("+ - * / ** @ < <= > >= == != & | ~") {
		spellings[symbol] = operator
	}
	for name := range strings.FieldsSeq("abs sign square sqrt exp expm1 log1p log2 log10 sin cos tan arctan sinh cosh tanh sigmoid softplus erf trace") {
		spellings["np."+name] = format(name + "(%s)")
	}
	for name, text := range map[string]string{
		"add": "%s + %s", "subtract": "%s - %s", "multiply": "%s * %s", "divide": "%s / %s", "power": "%s ** %s", "matmul": "%s @ %s",
		"maximum": "maximum(%s, %s)", "minimum": "minimum(%s, %s)", "logaddexp": "logaddexp(%s, %s)", "outer": "outer(%s, %s)",
		"_root": "sqrt(%s)", "_where": "where(%s, %s, %s)", "linalg.inv": "inv(%s)", "linalg.det": "det(%s)", "linalg._logdet": "slogdet(%s)[1]",
	} {
		spellings["np."+name] = format(text)
	}
	for _, name := range []string{"sum", "mean", "max", "min"} {
		spellings["np."+name] = reduction
	}
	spellings["np.log"], spellings["[]"], spellings["[]="] = logarithm, index, write
	spellings["np._reshape"], spellings["np._transpose"], spellings["np.einsum"], spellings["np._concatenate"] = reshape, transpose, einsum, concatenate
}

func format(text string) spelling {
	return func(w *writer, o *origin) (string, bool) {
		operands := make([]any, strings.Count(text, "%s"))
		for i := range operands {
			operands[i] = w.text(o.Arguments[i])
		}
		return fmt.Sprintf(text, operands...), true
	}
}

// operator keeps the name of a constant, such as reg or N, where the file has that.
func operator(w *writer, o *origin) (string, bool) {
	if len(o.Arguments) == 1 {
		return o.Name + w.text(o.Arguments[0]), true
	}
	if o.Name == "-" && w.unshifted && w.isMaximum(o.Arguments[1]) {
		return w.text(o.Arguments[0]), true
	}
	return w.operand(o, 0) + " " + o.Name + " " + w.operand(o, 1), true
}

func (w *writer) isMaximum(v python.Value) bool {
	key, _ := w.key(v)
	o := w.origins[key]
	return o != nil && (o.Name == "np.max" || (o.Name == "np._reshape" || o.Name == "[]") && w.isMaximum(o.Arguments[0]))
}

func (w *writer) operand(o *origin, i int) string {
	n, isNumber := o.Arguments[i].(python.Number)
	if node := o.Expression; isNumber && !w.varies([]tape.Cell{n.Cell}) && strings.TrimSuffix(node.Op, "=") == o.Name && len(node.Args) == 2 {
		return w.constant(node.Args[i], n)
	}
	return w.text(o.Arguments[i])
}

// constant returns a number as the file writes it, if that is a name or arithmetic on names.
func (w *writer) constant(node *syntax.Node, n python.Number) string {
	node = edit.Ungrouped(node)
	key, _ := w.key(n)
	switch o := w.origins[key]; {
	case node.Kind == syntax.Name || node.Kind == syntax.Attribute:
		key += uint64(len(node.Op))<<8 + uint64(node.Op[0]) // so that two names for one number stay two
		if w.written[key] == "" {
			w.written[key] = w.given(node.Op, w.machine.Array(n))
		}
		return w.written[key]
	case node.Kind == syntax.Binary && o != nil && o.Expression == node && o.Name == node.Op:
		text, _ := operator(w, o)
		return "(" + text + ")"
	}
	return w.text(n)
}

func reduction(w *writer, o *origin) (string, bool) {
	arguments := []string{w.text(o.Arguments[0])}
	if axis := o.Arguments[1]; axis != nil {
		arguments = append(arguments, "axis=("+commas(w.ints(axis))+")")
	}
	if slices.ContainsFunc(w.ints(o.Arguments[len(o.Arguments)-1]), func(keep int) bool { return keep != 0 }) {
		arguments = append(arguments, "keepdims=True")
	}
	return strings.TrimPrefix(o.Name, "np.") + "(" + strings.Join(arguments, ", ") + ")", true
}

func (w *writer) ints(v python.Value) (all []int) {
	for _, c := range w.machine.Array(v).Cells() {
		all = append(all, int(c.X))
	}
	return all
}

func reshape(w *writer, o *origin) (string, bool) {
	shape := w.machine.Array(o.Result).Shape
	if len(shape) == 0 {
		return "sum(" + w.text(o.Arguments[0]) + ")", true
	}
	return fmt.Sprintf("reshape(%s, (%s,))", w.text(o.Arguments[0]), commas(shape)), true
}

func transpose(w *writer, o *origin) (string, bool) {
	return fmt.Sprintf("transpose(%s, (%s,))", w.text(o.Arguments[0]), commas(w.ints(o.Arguments[1]))), true
}

func (w *writer) list(v python.Value) string {
	_, items, _ := w.machine.Entries(v)
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = w.text(item)
	}
	return strings.Join(texts, ", ")
}

func einsum(w *writer, o *origin) (string, bool) {
	return fmt.Sprintf("einsum('%s', %s)", o.Arguments[0], w.list(o.Arguments[1])), true
}

func concatenate(w *writer, o *origin) (string, bool) {
	return fmt.Sprintf("concatenate([%s], axis=%d)", w.list(o.Arguments[0]), w.ints(o.Arguments[1])[0]), true
}

// oneHot returns the matrix that marks what A[range(N), y] picks, if that is the index.
func (w *writer) oneHot(o *origin) (text string, ok bool) {
	a, isArray := o.Arguments[0].(*python.Array)
	key, _ := o.Arguments[1].(python.Tuple)
	if !isArray || len(a.Shape) != 2 || len(key) != 2 {
		return "", false
	}
	_, isList := key[0].(*python.List)
	_, hasRows := key[0].(*python.Array)
	labels, hasLabels := key[1].(*python.Array)
	if !isList && !hasRows || !hasLabels || len(labels.Shape) != 1 || len(w.ints(key[0])) != a.Shape[0] || !slices.IsSorted(w.ints(key[0])) {
		return "", false
	}
	marks := ndarray.New(a.Tape, a.Shape, ndarray.Float)
	marks.Set(ndarray.Of(a.Tape, []tape.Cell{{X: 1}}, nil, ndarray.Float), w.machine.Array(key[0]), labels)
	own, _ := w.key(marks)
	of, _ := w.key(labels)
	w.names[own] = "one_hot_" + w.names[of]
	return w.text(marks), true
}

// logarithm takes the log before it picks, as a textbook does, since that simplifies.
func logarithm(w *writer, o *origin) (string, bool) {
	key, _ := w.key(o.Arguments[0])
	if pick := w.origins[key]; pick != nil && pick.Name == "[]" {
		if marks, ok := w.oneHot(pick); ok {
			return fmt.Sprintf("sum(%s * log(%s), axis=1)", marks, w.text(pick.Arguments[0])), true
		}
	}
	return "log(" + w.text(o.Arguments[0]) + ")", true
}

func index(w *writer, o *origin) (string, bool) {
	if marks, ok := w.oneHot(o); ok {
		return fmt.Sprintf("sum(%s * %s, axis=1)", marks, w.text(o.Arguments[0])), true
	}
	if _, isArray := o.Arguments[0].(*python.Array); !isArray {
		return "", false
	}
	key, ok := o.Arguments[1].(python.Tuple)
	if !ok {
		key = python.Tuple{o.Arguments[1]}
	}
	items := make([]string, len(key))
	for i, item := range key {
		if a, ok := item.(*python.Array); ok && a.Type == ndarray.Bool {
			return "", false
		} else if ok {
			items[i] = w.text(a)
		} else {
			items[i] = w.machine.IndexText(item)
		}
	}
	return w.text(o.Arguments[0]) + "[" + strings.Join(items, ", ") + "]", true
}

// write spells the two that losses have: a number under a mask, or in each row's own class.
func write(w *writer, o *origin) (string, bool) {
	if _, isNumber := o.Arguments[2].(python.Number); !isNumber {
		return "", false
	}
	condition, ok := w.oneHot(o)
	if mask, isArray := o.Arguments[1].(*python.Array); isArray && mask.Type == ndarray.Bool {
		condition, ok = w.text(mask), true
	}
	if !ok {
		return "", false
	}
	return fmt.Sprintf("where(%s, %s, %s)", condition, w.text(o.Arguments[2]), w.text(o.Arguments[0])), true
}
