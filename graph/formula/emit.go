package formula

import (
	"fmt"
	"strings"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/internal/ops"
	"github.com/descent/descent/graph/internal/syntax"
)

// An emitter turns exprs into gorgonia's nodes. Like any model, it may panic.
type emitter struct {
	graph *G.ExprGraph
	dtype tensor.Dtype
	scope *graph.Scope // nil in the derivative of an op, which needs no input
	nodes map[*expr]*G.Node
	order map[*G.Node]int
}

// newEmitter returns one for the graph that a node is in, and for its type of float.
func newEmitter(like *G.Node, s *graph.Scope) *emitter {
	return &emitter{like.Graph(), like.Dtype(), s, map[*expr]*G.Node{}, map[*G.Node]int{}}
}

func (m *emitter) node(e *expr) *G.Node {
	if n := m.nodes[e]; n != nil {
		return n
	}
	var n *G.Node
	if e.body != nil {
		n = m.node(e.body)
	} else {
		n = e.emit(m, each(e.operands, m.node)...)
	}
	m.nodes[e] = n
	if m.order[n] == 0 {
		m.order[n] = len(m.nodes)
	}
	if m.scope != nil && e.number == nil && e.length == nil {
		m.note(e, n)
	}
	return n
}

// hasLogits reports whether e is probabilities whose argument has a node. A loss that
// takes their logarithm does without them, but its gradient is best put in their terms.
func (m *emitter) hasLogits(e *expr) bool {
	return e != nil && (e.function == "sigmoid" || e.function == "softmax") && m.nodes[e.args[0]] != nil
}

func (m *emitter) number(x float64) *G.Node { return m.graph.AddNode(ops.Constant(x, m.dtype)) }

func (m *emitter) target(...*G.Node) *G.Node {
	if k := m.scope.Targets(); k > 1 {
		panic(fmt.Errorf("a formula has one target, and the data has %d: choose one", k))
	}
	return m.scope.Y
}

// length returns N, d or K in a form that Explain can read.
func (m *emitter) length(s size) *G.Node {
	axis, of := 1, m.scope.X
	switch s.symbol {
	case "N":
		axis = 0
	case "K":
		of = m.scope.OneHot()
	}
	return G.Must(G.Mul(m.number(1), G.Must(G.SizeOf(axis, of)))) // gorgonia's unary ops reject a bare SizeOf
}

// note tells readers of the graph that n is an input, or the result of a named function.
func (m *emitter) note(e *expr, n *G.Node) {
	w := callWriter{emitter: m, result: n, ok: true}
	switch {
	case e.body == nil && e.text != "":
		w.WriteString(e.text)
	case e.function == "index":
		w.operand(e.args[0])
		w.sequence("[", e.args[1].items, w.option, "]")
	case syntax.IsName(e.function) && !isInternal(e.function):
		w.call(e)
	default:
		return
	}
	if w.ok {
		m.scope.Note(n, graph.Call{Function: e.function, Operands: w.operands, Format: w.String(), Sizes: e.shape.symbols()})
	}
}

// A callWriter writes the format of a [graph.Call].
type callWriter struct {
	*emitter
	strings.Builder
	result   *G.Node
	operands G.Nodes
	ok       bool // the call can be written in terms of earlier nodes
}

func (w *callWriter) call(e *expr) {
	w.WriteString(e.function)
	separator := "("
	for i, p := range functions[e.function].parameters() {
		arg := e.args[i]
		if p.isOption() && p.fallback != "" && spelling(arg) == p.fallback {
			continue
		}
		w.WriteString(separator)
		separator = ", "
		switch {
		case !p.isOption():
			w.operand(arg)
		case p.fallback != "":
			w.WriteString(p.name + "=")
			fallthrough
		default:
			w.option(arg)
		}
	}
	w.WriteString(")")
}

func (w *callWriter) sequence(open string, items []*expr, write func(*expr), closing string) {
	w.WriteString(open)
	for i, item := range items {
		if i > 0 {
			w.WriteString(", ")
		}
		write(item)
	}
	w.WriteString(closing)
}

func (w *callWriter) operand(e *expr) {
	switch n := w.nodes[e]; {
	case e.isSequence():
		w.sequence("[", e.items, w.operand, "]")
	case e.form == word:
		w.WriteString(e.text)
	case n != nil && w.order[n] < w.order[w.result]:
		w.WriteString("%s")
		w.operands = append(w.operands, n)
	case e.number != nil:
		w.WriteString(spelling(e))
	default:
		w.ok = false
	}
}

func (w *callWriter) option(e *expr) {
	switch e.form {
	case list:
		w.sequence("[", e.items, w.option, "]")
	case tuple:
		closing := ")"
		if len(e.items) == 1 {
			closing = ",)"
		}
		w.sequence("(", e.items, w.option, closing)
	case slice:
		for i, part := range e.items {
			if i == 1 || i == 2 && !part.isNone() {
				w.WriteString(":")
			}
			if !part.isNone() {
				w.option(part)
			}
		}
	default:
		w.WriteString(spelling(e))
		w.ok = w.ok && spelling(e) != ""
	}
}

// spelling returns the text of a word, an input or a fixed number, and otherwise "".
func spelling(e *expr) string {
	switch {
	case e.text != "":
		return e.text
	case e.length != nil:
		return e.length.symbol
	case (e.function == "-" || e.function == "+") && e.args[0].length != nil && e.args[1].number != nil:
		return spelling(e.args[0]) + " " + e.function + " " + spelling(e.args[1])
	case e.isScalar() && e.known:
		return formatNumber(new(machine).run(e, nil)[0])
	}
	return ""
}
